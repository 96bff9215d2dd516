#!/usr/bin/env bash
# Installs the committed tree from its git URL and from its crate, and does the main job with each binary elsewhere.
set -euo pipefail
repository=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Both installs use the profile of the tests, so that the dependencies are not compiled again.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$repository/target}
quick=--config=profile.dev.package.whospoke.opt-level=0
cd "$work"

git clone --quiet "$repository" clone
(cd clone && cargo package --quiet --locked --no-verify --target-dir "$work/packed")
crate=$(echo packed/package/whospoke-*.crate)
bytes=$(wc -c <"$crate")
[ "$bytes" -lt 10000000 ] || { echo "The crate has $bytes bytes, which is over 10 MB." >&2; exit 1; }
mkdir crate && tar -xzf "$crate" -C crate --strip-components 1

cargo install --quiet --locked --debug "$quick" --root from-git --git "file://$work/clone"
cargo install --quiet --locked --debug "$quick" --root from-crate --path crate
cp clone/fixtures/conversation.wav talk.wav
rm -rf clone crate

for root in from-git from-crate; do
    speakers=$("$root/bin/whospoke" diarize talk.wav | cut -d' ' -f8 | sort -u | wc -l)
    [ "$speakers" -eq 3 ] || { echo "The binary $root found $speakers speakers, not 3." >&2; exit 1; }
done
echo "Both installs find three speakers. The crate has $bytes bytes."
