#!/usr/bin/env bash
# Runs the tests on aarch64 under qemu-user, and holds its turns for the sample against this machine's.
# Run it after `cargo build`. Needs Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=aarch64-unknown-linux-gnu
mkdir -p target/arm
target/debug/whospoke diarize fixtures/conversation.wav >target/arm/native.rttm

if ! rustup target add $target; then
    # Rust from conda-forge, for a machine whose rustup is missing or cannot download.
    micromamba create --yes --quiet --prefix "$PWD/target/arm/rust" -c conda-forge rust=1.94.0 rust-std-$target=1.94.0
    PATH=$PWD/target/arm/rust/bin:$PATH
fi
# A folder of its own, so that other builds need not wait for it.
export CARGO_TARGET_DIR=$PWD/target/arm
qemu="qemu-aarch64 -cpu max,sve=off,pauth=off -L /usr/aarch64-linux-gnu"
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER=$qemu
export WHOSPOKE_UNDER_TEST=$PWD/target/arm/whospoke
printf '#!/bin/sh\nexec %s "%s" "$@"\n' "$(command -v qemu-aarch64) ${qemu#* }" "$CARGO_TARGET_DIR/$target/debug/whospoke" \
    >"$WHOSPOKE_UNDER_TEST"
chmod +x "$WHOSPOKE_UNDER_TEST"
# qemu is about 25 times slower, so the other tests of the binary run only if they are named.
cargo test --locked --target $target --lib --test models
cargo test --locked --target $target --test product -- formats:: library:: "$@"

"$WHOSPOKE_UNDER_TEST" diarize fixtures/conversation.wav >target/arm/arm.rttm
# That processor has `i8mm` and `sdot`. The first of these has only `sdot`, and the second has neither.
for older in neoverse-n1 cortex-a72; do
    qemu-aarch64 -cpu $older -L /usr/aarch64-linux-gnu "$CARGO_TARGET_DIR/$target/debug/whospoke" \
        diarize fixtures/conversation.wav | cmp - target/arm/arm.rttm
done
paste -d' ' target/arm/native.rttm target/arm/arm.rttm | awk '
    function far(a, b) { return a - b > 0.0205 || b - a > 0.0205 }
    NF != 20 || $8 != $18 || far($4, $14) || far($4 + $5, $14 + $15) { print "These turns differ: " $0; failed = 1 }
    END { if (failed || NR == 0) exit 1; print "aarch64 gives the same " NR " turns, within 20 ms." }'
