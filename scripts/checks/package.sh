#!/usr/bin/env bash
# Installs the Python package from its source distribution, and runs its tests, linters and type checks.
#
# package.sh VENV      after `cargo build`, whose binary the tests compare with
set -euo pipefail
cd "$(dirname "$0")/../.."
tools=$1/bin

$tools/python -m pip install --quiet -r python/requirements.txt
# The tests call one function of it, which needs none of its gigabytes of dependencies.
$tools/python -m pip install --quiet --no-deps whisperx==3.8.6
rm -rf target/sdist
# With the usual fixed dates, Cargo would take an earlier build of the library for this one.
SOURCE_DATE_EPOCH=$(date +%s) $tools/maturin sdist --out target/sdist
# The profile of the tests has most of the dependencies compiled already.
CARGO_TARGET_DIR=$PWD/target MATURIN_PEP517_ARGS="--profile dev" \
    $tools/python -m pip install --quiet --force-reinstall --no-deps target/sdist/*.tar.gz

$tools/pytest
$tools/ruff format --check python examples
$tools/ruff check python examples
$tools/mypy python/whospoke examples
$tools/stubtest --mypy-config-file pyproject.toml whospoke._native
