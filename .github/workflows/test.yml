# The tests of the library, the command and the Python package on each system. `.ci/run` has the other checks.
name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup update stable --no-self-update && rustup default stable
      - run: cargo test --locked
      - run: |
          pip install -r python/requirements.txt
          pip install --no-deps whisperx==3.8.6
          MATURIN_PEP517_ARGS="--profile dev" pip install .
          pytest
