#!/usr/bin/env bash
# Writes dist/whospoke.html and the npm package's tarball. Needs Node 20, and Rust's library for wasm32.
set -euo pipefail
cd "$(dirname "$0")"
target=wasm32-unknown-unknown
export CARGO_TARGET_DIR=$(dirname "$PWD")/target/web

if ! rustup target add $target; then
    # Rust from conda-forge, for a machine whose rustup is missing or cannot download.
    micromamba create --yes --quiet --prefix "$CARGO_TARGET_DIR/rust" -c conda-forge rust=1.94.0 rust-std-$target=1.94.0
    PATH=$CARGO_TARGET_DIR/rust/bin:$PATH
fi
# The second flag keeps this machine's folders out of the messages of panics.
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C target-feature=+simd128 --remap-path-prefix=$HOME=~ --remap-path-prefix=$(dirname "$PWD")=."
cargo build --locked --release --target $target
cargo run --locked --package bindings -- "$CARGO_TARGET_DIR/$target/release/whospoke_web.wasm" "$CARGO_TARGET_DIR/bindings"
cp package/package.json "$CARGO_TARGET_DIR/bindings/module"
node assemble.mjs "$CARGO_TARGET_DIR/bindings" ../dist
