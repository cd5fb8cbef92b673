name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

concurrency: release

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchain
      - run: deno task check
      - run: deno task release --with deno
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/release
          compression-level: 0
          if-no-files-found: error

  test:
    needs: build
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: ./.github/actions/toolchain
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: dist/release

      - name: Install this platform's archive as a user would
        run: |
          folder="$PWD"
          if [[ "$RUNNER_OS" == Windows ]]; then folder="/$(cygpath --mixed "$PWD")"; fi
          TESTIMONY_RELEASE_URL="file://$folder/dist/release" TESTIMONY_INSTALL_DIR=dist/installed sh dist/release/install.sh

      - run: deno task test tests/e2e
        env:
          TESTIMONY_BINARY: dist/installed/testimony${{ runner.os == 'Windows' && '.exe' || '' }}

  publish:
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: release
      - name: Publish the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
          PRERELEASE: ${{ contains(github.ref_name, '-') }}
        run: gh release create "$GITHUB_REF_NAME" release/* --verify-tag --generate-notes --prerelease="$PRERELEASE"

  packages:
    name: Update ${{ matrix.repository }}
    needs: publish
    if: ${{ !contains(github.ref_name, '-') }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - repository: ${{ vars.HOMEBREW_TAP || format('{0}/homebrew-tap', github.repository_owner) }}
            folder: Formula
            file: testimony.rb
          - repository: ${{ vars.SCOOP_BUCKET || format('{0}/scoop-bucket', github.repository_owner) }}
            folder: bucket
            file: testimony.json
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: release
          path: release
      - uses: actions/checkout@v5
        with:
          repository: ${{ matrix.repository }}
          token: ${{ secrets.PACKAGES_TOKEN }}
          path: packages
      - name: Commit the new version
        working-directory: packages
        env:
          FOLDER: ${{ matrix.folder }}
          FILE: ${{ matrix.file }}
        run: |
          mkdir -p "$FOLDER"
          cp "../release/$FILE" "$FOLDER/"
          git add "$FOLDER/$FILE"
          if git diff --cached --quiet; then exit; fi
          git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
            commit --message "testimony ${GITHUB_REF_NAME#v}"
          git push
