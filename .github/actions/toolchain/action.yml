name: Toolchain
description: Deno, Python and the locked packages
runs:
  using: composite
  steps:
    - uses: denoland/setup-deno@v2
      with:
        deno-version: 2.9.6
        cache: true
    - uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        cache: pip
        cache-dependency-path: fixtures/python/*.txt
    - run: deno install --frozen
      shell: bash
