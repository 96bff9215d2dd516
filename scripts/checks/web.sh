#!/usr/bin/env bash
# Builds the page and the npm package, and runs their tests, linters and type checks.
#
# web.sh VENV      after `cargo build`, whose binary the tests compare with
set -euo pipefail
cd "$(dirname "$0")/../.."
web/build.sh
"$1/bin/python" scripts/checks/page.py target/debug/whospoke

cd web
node --test tests/
npm install --silent --no-package-lock
npx oxlint --deny-warnings --config lint.json . "$(dirname "$PWD")/src/page/script"
for part in editor app worker package-and-build; do npx tsc --project "types/$part.json"; done
cargo fmt --check --package whospoke-web --package bindings
cargo clippy --locked --workspace --target-dir ../target -- -D warnings
