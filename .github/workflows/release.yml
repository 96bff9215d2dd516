# Builds the wheels, the binaries, the page and the npm package, and keeps them with the run. It publishes nothing.
name: release

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  dist:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"
      - run: rustup update stable --no-self-update && rustup default stable
      - if: runner.os == 'Linux'
        run: make dist
      - if: runner.os != 'Linux'
        run: |
          pip install maturin==1.17.1
          maturin build --release --out dist
          maturin sdist --out dist
          cargo build --release --locked
          suffix=
          if [ "$RUNNER_OS" = Windows ]; then suffix=.exe; fi
          cp "target/release/whospoke$suffix" "dist/whospoke-$RUNNER_OS-$RUNNER_ARCH$suffix"
      - name: The wheel and the binary agree on the sample
        run: |
          pip install dist/*.whl
          whospoke diarize fixtures/conversation.wav -o wheel.rttm
          target/release/whospoke diarize fixtures/conversation.wav -o binary.rttm
          cmp wheel.rttm binary.rttm
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist

  web:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - run: rustup update stable --no-self-update && rustup default stable
      - run: make web
      - uses: actions/upload-artifact@v4
        with:
          name: web
          path: dist
