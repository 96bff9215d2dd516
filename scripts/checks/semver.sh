#!/usr/bin/env bash
# Checks that programs written against the released API still compile: by cargo-semver-checks, and by its own examples.
set -euo pipefail
cd "$(dirname "$0")/../.."
repository=$PWD
released=2fc9a1f7b3bfbf8a74dfc4e618e0b74a300d4e64
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if ! git cat-file -e "$released^{commit}" 2>/dev/null && ! git fetch --quiet origin "$released"; then
    echo "This clone lacks the released commit $released. Fetch the whole history with: git fetch --unshallow" >&2
    exit 1
fi
mkdir -p "$work/released" "$work/client"
git archive "$released" | tar -x -C "$work/released"

export PATH=$repository/target/tools/bin:$PATH
# Without optimisation it builds several times faster, and this API is small.
command -v cargo-semver-checks >/dev/null ||
    cargo install --quiet --locked --debug --config 'profile.dev.package."*".opt-level=0' --root target/tools \
        cargo-semver-checks@0.51.0
# Whatever the version numbers say, nothing may break.
for features in --default-features --only-explicit-features; do
    cargo semver-checks --package whospoke --baseline-root "$work/released" --release-type minor "$features"
done

cp -r "$work/released/examples" Cargo.lock "$work/client"
cat >"$work/client/Cargo.toml" <<END
[package]
name = "client"
edition = "2024"

[dependencies]
hound = "3.5"
whospoke = { path = "$repository", default-features = false }
END
cargo check --quiet --examples --manifest-path "$work/client/Cargo.toml" --target-dir "${CARGO_TARGET_DIR:-target}"
echo "The released examples compile unchanged."
