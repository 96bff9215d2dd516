#!/usr/bin/env bash
# Makes the audio files that the tests cannot write themselves. Needs ffmpeg. A file that is there already stays.
set -euo pipefail
cd "$(dirname "$0")/../fixtures"
mkdir -p formats clock

save() {
    local file=$1
    shift
    [ -e "$file" ] || ffmpeg -nostdin -v error "$@" -map_metadata -1 -bitexact "$file"
}

# 1.5 s of the sample, from 0.2 s on, in each form.
while read -r name options; do
    # shellcheck disable=SC2086
    save "formats/$name" -ss 0.2 -t 1.5 -i conversation.wav $options
done <<'LIST'
ima.wav -c:a adpcm_ima_wav
ms.wav -c:a adpcm_ms
mulaw.wav -ar 8000 -c:a pcm_mulaw
alaw.wav -ar 8000 -c:a pcm_alaw
rf64.wav -ar 8000 -c:a pcm_u8 -rf64 always
clip.flac -ar 8000
clip.mp3 -ar 44100 -ac 2 -b:a 64k
clip.ogg
clip.m4a -b:a 48k
clip.aac -b:a 24k
clip.aiff -ar 8000
clip.caf -ar 8000 -c:a adpcm_ima_qt
clip.opus -b:a 16k
clip.webm -ac 2 -b:a 32k
clip.mka -c:a libvorbis -q:a 0
fragments.mp4 -b:a 24k -movflags empty_moov -frag_duration 300000
gsm.wav -ar 8000 -c:a gsm_ms
LIST

# 3 s of silence with a beep at 2 s, as it is left by cameras, editors and streams.
beep="-f lavfi -i aevalsrc=between(t\,2\,2.2)*sin(2*PI*700*t)/2:d=3:s=24000"
early="-f lavfi -i aevalsrc=between(t\,1\,1.2)*sin(2*PI*700*t)/2:d=3:s=24000"
picture="-f lavfi -i color=s=16x16:r=2:d=3"
dropout="-af aselect=not(between(t\,0.5\,1.5))"
set -f
while read -r name options; do
    # shellcheck disable=SC2086
    save "clock/$name" $options
done <<LIST
video.mp4 $picture $beep -c:v libx265 -x265-params log-level=none:info=0 -b:a 16k
trimmed.mp4 -ss 0.8 -i clock/video.mp4 -c copy
late.mp4 $picture -itsoffset 1.5 $beep -c:v mpeg4 -b:a 16k
late.webm $picture -itsoffset 1.5 $beep -c:v libvpx -b:a 16k
offset.mkv $picture $beep -c:v mpeg4 -c:a aac -b:a 16k -output_ts_offset 7200
offset.opus $beep -b:a 16k -output_ts_offset 7200
dropout.m4a $beep $dropout -b:a 16k
dropout.mp4 $beep $dropout -b:a 16k -c:a libopus -movflags empty_moov+dash -frag_duration 400000
dropout.webm $beep $dropout -b:a 16k -live 1 -cluster_time_limit 400
two.m4a $early $beep -map 0 -map 1 -disposition:a:0 0 -disposition:a:1 default -b:a 16k
two.mka $early $beep -map 0 -map 1 -disposition:a:0 0 -disposition:a:1 default -c:a libopus -b:a 16k
two.opus $beep $early -map 0 -map 1 -b:a 16k
surround.opus $beep -af pan=5.1|FC=c0 -b:a 64k
lossless.caf $beep -ar 8000 -c:a alac
samples.mov $beep -ar 4000 -c:a pcm_s8
mono.mp3 $beep -ar 16000 -b:a 8k
stereo.mp3 $beep -ar 44100 -ac 2 -q:a 9 -write_xing 0
mono.aac $beep -b:a 16k
stereo.aac $beep -ar 44100 -ac 2 -b:a 32k
mono.flac $beep -ar 8000 -metadata_header_padding 0
mono.opus $beep -b:a 16k -page_duration 200000
stereo.ogg $beep -ar 44100 -ac 2 -q:a 0
LIST
