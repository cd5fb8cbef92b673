name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    env:
      TESTIMONY_COMPILER: deno
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchain

      - name: Check and test, with PostgreSQL and every shell
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -qq postgresql zsh fish ruby shellcheck
          .ci/run

      - name: Test
        if: runner.os != 'Linux'
        run: deno task test

      - name: Summarise the failures
        if: failure() && hashFiles('dist/junit.xml') != ''
        run: deno run -A main.ts report dist/junit.xml --github
