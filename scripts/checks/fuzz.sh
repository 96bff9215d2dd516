#!/usr/bin/env bash
# Fuzzes each reader, starting from the fixtures. It needs `cargo install cargo-fuzz`, and `cargo build` before it.
#
# fuzz.sh [SECONDS] [RUN...]      each run takes 300 s by default; what fails is kept in .fuzz/artifacts
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:-300}
work=$PWD/target/fuzz
# Our only unsafe code touches no memory, so stable Rust will do.
cargo fuzz build --fuzz-dir .fuzz --sanitizer none --debug-assertions --codegen-units 16 --target-dir "$work"
programs=$(dirname "$work"/*/release/turns)

seed() { mkdir -p "$work/corpus/$1" && cp "${@:2}" "$work/corpus/$1"; }
seed containers-pcm fixtures/formats/*.{wav,aiff,caf} fixtures/clock/*.caf
seed containers-mp4 fixtures/{formats,clock}/*.{mp4,m4a} fixtures/clock/*.mov
seed containers-matroska fixtures/{formats,clock}/*.{mka,webm} fixtures/clock/*.mkv
seed containers-frames fixtures/{formats,clock}/*.{mp3,aac,ogg,opus,flac} fixtures/narrow/*
mkdir -p "$work"/corpus/{turns,transcripts,counts} .fuzz/artifacts
for format in rttm json csv txt textgrid vtt srt; do
    target/debug/whospoke convert fixtures/conversation.rttm --format $format >"$work/corpus/turns/$format"
done
echo '{"segments":[{"start":1,"end":9,"text":"So é.","words":[{"word":"So","start":1,"end":2},{"word":" é.","start":8}]}]}' \
    >"$work/corpus/transcripts/json"
for format in srt vtt; do
    target/debug/whospoke label "$work/corpus/transcripts/json" --turns fixtures/conversation.rttm --format $format \
        >"$work/corpus/transcripts/$format"
done
printf 'id,speakers\n"a b",2\nc.wav,3\n' >"$work/corpus/counts/csv"

runs=("${@:2}")
[ ${#runs[@]} -gt 0 ] || runs=(containers-{pcm,mp4,matroska,frames} turns transcripts counts)
for run in "${runs[@]}"; do
    echo "== $run"
    PATH= "$programs/${run%-*}" -max_total_time="$seconds" -timeout=20 -malloc_limit_mb=512 -verbosity=0 \
        -print_final_stats=1 -artifact_prefix=".fuzz/artifacts/$run-" "$work/corpus/$run"
done
