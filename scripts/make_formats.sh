#!/usr/bin/env bash
# Saves 1.5 s of the sample, from 0.2 s on, in each form that the tests cannot write themselves. Needs ffmpeg.
set -euo pipefail
cd "$(dirname "$0")/../fixtures"
mkdir -p formats
while read -r name options; do
    # shellcheck disable=SC2086
    ffmpeg -nostdin -v error -y -ss 0.2 -t 1.5 -i conversation.wav $options -map_metadata -1 -bitexact "formats/$name"
done <<'LIST'
ima.wav -c:a adpcm_ima_wav
ms.wav -c:a adpcm_ms
mulaw.wav -ar 8000 -c:a pcm_mulaw
alaw.wav -ar 8000 -c:a pcm_alaw
clip.flac -ar 8000
clip.mp3 -ar 44100 -ac 2 -b:a 64k
clip.ogg
clip.m4a -b:a 48k
clip.aiff -ar 8000
clip.opus -b:a 16k
gsm.wav -ar 8000 -c:a gsm_ms
LIST
