//! ffmpeg as the reader of other formats, and as the player that our own readers must agree with.
//!
//! `MEDIA_CASES=1000 cargo test --test ffmpeg -- --ignored` is the long run.
#![cfg(unix)]

use crate::common::sound::{Sound, clock_file};
use crate::common::*;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};
use std::os::unix::fs::PermissionsExt;

const ANY_RATE: &[u32] = &[8_000, 11_025, 16_000, 22_050, 32_000, 44_100, 48_000];
const HIGH_RATE: &[u32] = &[32_000, 44_100, 48_000];
const AAC: &str = "aac -aac_coder fast";
const PICTURE: &str = "-f lavfi -i color=s=32x32:r=25:d=3";

/// The extension, the picture's codec if it can have one, the built-in codecs, and some that are not.
const CONTAINERS: [(&str, &str, &[&str], &[&str]); 18] = [
    ("mp4", "libx264", &[AAC, "libmp3lame", "libopus", "alac", "flac"], &["ac3"]),
    ("mp4", "mpeg4", &[AAC], &[]),
    ("mov", "libx264", &[AAC, "alac", "pcm_s16le", "pcm_s24le", "pcm_s24be", "pcm_f32le", "pcm_mulaw"], &["ac3"]),
    ("mkv", "libx264", &[AAC, "libopus", "libvorbis", "libmp3lame", "flac", "alac", "pcm_s24le"], &["ac3"]),
    ("mkv", "mpeg4", &[AAC, "mp2 -b:a 128k", "pcm_s16be", "pcm_u8"], &["wavpack"]),
    ("webm", "libvpx", &["libopus", "libvorbis"], &[]),
    ("ogg", "libtheora", &["libopus", "libvorbis"], &[]),
    ("oga", "", &["flac"], &[]),
    ("wav", "", &["pcm_u8", "pcm_s16le", "pcm_s32le", "pcm_f64le", "pcm_alaw", "adpcm_ms", "adpcm_ima_wav"], &[]),
    ("caf", "", &["pcm_s16be", "pcm_s24le", "pcm_f32le", "pcm_mulaw", "alac", "adpcm_ima_qt"], &[]),
    ("aiff", "", &["pcm_s8", "pcm_s16be", "pcm_s16le", "pcm_s24be", "pcm_f32be", "pcm_alaw", "adpcm_ima_qt"], &[]),
    ("flac", "", &["flac"], &[]),
    ("mp3", "", &["libmp3lame", "libmp3lame -q:a 5", "libmp3lame -q:a 5 -write_xing 0"], &[]),
    ("aac", "", &[AAC], &[]),
    ("ts", "mpeg2video", &[], &[AAC, "mp2", "ac3"]),
    ("flv", "flv", &[], &[AAC]),
    ("avi", "mpeg4", &[], &["libmp3lame", "pcm_s16le"]),
    ("wma", "", &[], &["wmav2"]),
];

/// Gives what it writes to standard output.
#[track_caller]
fn ffmpeg(folder: &Folder, line: &str) -> Vec<u8> {
    let mut command = std::process::Command::new("ffmpeg");
    command.current_dir(folder.path("")).args(["-nostdin", "-v", "error", "-y"]).args(line.split_whitespace());
    let output = command.output().unwrap();
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

/// 5 s of silence, with a beep at `time`.
fn beep(time: f64, rate: u32) -> String {
    format!(r"-f lavfi -i aevalsrc=between(t\,{time}\,{time}+0.2)*sin(2*PI*700*t)/2:d=5:s={rate}:n=256")
}

/// The sound as it lies on the timestamps.
fn played(folder: &Folder, name: &str) -> Sound {
    let filter = "aresample=async=1:min_hard_comp=0.04:first_pts=0";
    // What a cut leaves before the time 0 is not played. In Ogg Opus, ffmpeg would move it to there.
    let times = if name == "cut.ogg" { "-copyts" } else { "" };
    let line = format!("{times} -i {name} -map 0:a -af {filter} -ac 1 -ar 8000 -f f32le - -map 0 -c copy -f null -");
    Sound { samples: floats(&ffmpeg(folder, &line)), rate: 8_000, channels: 1, warnings: String::new() }
}

/// Makes a random file. Gives its name, how it was made, and whether it needs no ffmpeg.
fn random_file(folder: &Folder, rng: &mut ChaCha8Rng) -> (String, String, bool) {
    let &(extension, picture, built_in, others) = CONTAINERS.choose(rng).unwrap();
    let codec = *[built_in, others].concat().choose(rng).unwrap();
    let rate = match codec {
        "libopus" => [8_000, 16_000, 48_000].choose(rng),
        "ac3" | "mp2" | "mp2 -b:a 128k" | "wmav2" => HIGH_RATE.choose(rng),
        // ffmpeg plays the last packet of an MP4 to its end, past the edit, and at a low rate that is over 0.1 s.
        _ if matches!(extension, "mp4" | "mov") => ANY_RATE[2..].choose(rng),
        _ => ANY_RATE.choose(rng),
    };
    let (sound, has_times) =
        (beep(rng.random_range(3.2..4.0), *rate.unwrap()), !picture.is_empty() && extension != "avi");
    let mut line = match (picture, rng.random_range(0..3)) {
        ("", _) | (_, 0) => sound,
        (_, 1) if has_times => format!("{PICTURE} -itsoffset {:.3} {sound} -c:v {picture}", rng.random_range(0.1..3.0)),
        _ => format!("{PICTURE} {sound} -c:v {picture}"),
    };
    line += &format!(" -c:a {codec} -ac {} -strict -2", rng.random_range(1..=2));
    if has_times && rng.random_bool(0.3) {
        line += &format!(r" -af aselect=not(between(t\,1.2\,{:.3}))", rng.random_range(1.4..2.0));
    }
    if has_times && rng.random_bool(0.2) {
        line += &format!(" -output_ts_offset {:.3}", rng.random_range(0.0..5000.0));
    }
    let flags: &[&str] = match extension {
        "mp4" => &["", "-movflags faststart", "-movflags empty_moov+delay_moov -frag_duration 700000"],
        "mkv" | "webm" => &["", "-live 1"],
        "wav" => &["", "-rf64 always"],
        _ => &[""],
    };
    let mut name = format!("whole.{extension}");
    line += &format!(" {} {name}", flags.choose(rng).unwrap());
    ffmpeg(folder, &line);
    // A FLAC that is cut without decoding keeps the length in its header, and ffmpeg cannot read the times that it
    // gives to FLAC or Theora in a cut Ogg.
    if rng.random() && !matches!(extension, "flac" | "oga") && !line.contains("theora") {
        let cut = format!("-ss {:.3} -i {name} -c copy -strict -2 cut.{extension}", rng.random_range(0.1..1.0));
        ffmpeg(folder, &cut);
        (name, line) = (format!("cut.{extension}"), format!("{line}; {cut}"));
    }
    (name, line, built_in.contains(&codec))
}

#[test]
#[ignore = "needs ffmpeg"]
fn random_files_have_the_players_length_and_times() {
    let check = |seed: u64| {
        let folder = Folder::new();
        let (name, recipe, is_built_in) = random_file(&folder, &mut ChaCha8Rng::seed_from_u64(seed));
        let ours = if is_built_in { folder.hear(&name) } else { folder.hear_by(&name, |line| folder.run(line)) };
        let player = played(&folder, &name);
        assert_eq!((player.beeps().len(), &*ours.warnings), (1, ""), "case {seed}: {recipe}");
        ours.is(player.duration(), &player.beeps(), &format!("case {seed}: {recipe}"));
    };
    let seeds = 0..std::env::var("MEDIA_CASES").map_or(40, |count| count.parse().unwrap());
    let failed: Vec<u64> = seeds.filter(|&seed| std::panic::catch_unwind(|| check(seed)).is_err()).collect();
    assert!(failed.is_empty(), "{failed:?}");
}

#[test]
#[ignore = "needs ffmpeg"]
fn opus_agrees_with_libopus_in_every_mode() {
    let folder = Folder::new();
    let speech = sample().into_iter().take(4 * RATE).enumerate();
    let music =
        |index: usize| if index > 2 * RATE { (index as f32 * 0.17).sin() * (index as f32 * 2.1).sin() } else { 0.0 };
    folder.wav_as("in.wav", &speech.flat_map(|(i, x)| [x, x / 2.0 + music(i) / 9.0]).collect::<Vec<_>>(), 16_000, 2);
    for options in [
        "-ac 1 -b:a 8k -application voip -frame_duration 60",
        "-b:a 28k -application voip -frame_duration 120",
        "-b:a 96k",
        "-b:a 64k -frame_duration 2.5",
        // So few bits that the encoder leaves frames empty.
        "-ac 1 -b:a 20k -application voip -fec 1 -packet_loss 20 -vbr off",
        "-ac 6 -b:a 128k",
    ] {
        ffmpeg(&folder, &format!("-i in.wav -ar 48000 {options} file.opus"));
        let (ours, theirs) =
            (folder.hear("file.opus").samples, ffmpeg(&folder, "-c:a libopus -i file.opus -f f32le -"));
        let theirs = floats(&theirs);
        let error: f32 = ours.iter().zip(&theirs).map(|(a, b)| (a - b).powi(2)).sum();
        let share = error / theirs.iter().map(|x| x * x).sum::<f32>();
        assert!(ours.len() == theirs.len() && share < 1e-4, "{options}: {share}");
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn other_formats_keep_their_streams_channels_and_late_start() {
    let folder = Folder::new();
    let (first, second) = (beep(1.0, 48_000), beep(2.0, 48_000));
    ffmpeg(&folder, &format!("{PICTURE} -itsoffset 2 {first} {second} -map 0 -map 1 -map 2 -c:a ac3 -ac 2 two.ts"));
    let sound = folder.hear_by("two.ts", |line| folder.run(line));
    sound.is(7.0, &[3.0], "first");
    assert!(sound.channels == 2 && sound.warnings.contains("2 audio streams, and number 1"), "{}", sound.warnings);
    folder.hear_by("two.ts --audio-stream 2", |line| folder.run(line)).is(5.0, &[2.0], "second");
    let piped = |line: &str| Run::of(folder.command(line).pipe_stdin(folder.path("two.ts")).unwrap());
    assert!(folder.hear_by("-", piped).samples == sound.samples);

    let parts = [2, 6].map(|channels| ffmpeg(&folder, &format!("{first} -ac {channels} -f ac3 -")));
    folder.write("changing.ac3", parts.concat());
    folder.hear_by("changing.ac3", |line| folder.run(line)).is(10.05, &[1.0, 6.03], "changing");

    ffmpeg(&folder, &format!("{PICTURE} silent.avi silent.mp4"));
    for name in ["silent.avi", "silent.mp4"] {
        folder.fails(&format!("count {name}"), 1, &[name, "no audio stream"]);
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn no_name_or_playlist_opens_an_address() {
    let (folder, server) = (Folder::new(), std::net::TcpListener::bind("127.0.0.1:0").unwrap());
    server.set_nonblocking(true).unwrap();
    let url = format!("http://{}/a.wma", server.local_addr().unwrap());
    let wma = ffmpeg(&folder, &format!("{} -f asf -", beep(1.0, 16_000)));
    for name in [&url, "concat:a|b", "pipe:0", "./-i"] {
        folder.write(name, &wma);
        assert!(folder.json(&format!("diarize {name}"))["duration"].as_f64().unwrap() > 4.8, "{name}");
    }
    let playlist = format!("#EXTM3U\n#EXT-X-TARGETDURATION:5\n#EXTINF:5,\n{url}\n#EXT-X-ENDLIST\n");
    for text in
        [playlist.clone(), format!("ffconcat version 1.0\nfile '{url}'\n"), format!("ID3\x03\0\0\0\0\0\0{playlist}")]
    {
        folder.write("list.m3u8", text);
        folder.fails("count list.m3u8", 1, &["list.m3u8: cannot be decoded"]);
    }
    assert_eq!(server.accept().unwrap_err().kind(), std::io::ErrorKind::WouldBlock);
}

#[test]
fn a_failure_half_way_is_not_the_end_of_the_file() {
    let folder = Folder::new();
    folder.write("talk.wma", [7; 999]);
    folder.write("whole", clock_file("late.webm"));
    let run = |decoding: &str| {
        let listing = "echo '  Stream #0:0: Audio: wmav2' >&2; exit 1";
        folder.write("bin/ffmpeg", format!("#!/bin/sh\ncase \"$*\" in *pipe:1*) {decoding};; *) {listing};; esac\n"));
        std::fs::set_permissions(folder.path("bin/ffmpeg"), PermissionsExt::from_mode(0o755)).unwrap();
        let path = format!("{}:{}", folder.path("bin").display(), std::env::var("PATH").unwrap());
        Run::of(folder.command("count talk.wma").env("PATH", path))
    };
    assert_eq!(run("cat whole").status, 0);
    run("cat whole; echo '[asf @ 0x1] Out of memory' >&2; exit 1").fails(1, &["talk.wma: ", "(Out of memory)"]);
    run("cat whole; kill -9 $$").fails(1, &["talk.wma: ", "ffmpeg failed before its end"]);
    run("head -c 2000 whole").fails(1, &["talk.wma: ", "stops half-way"]);
    let survived = run("cat whole; echo 'Input/output error' >&2");
    assert!(survived.status == 0 && survived.stderr.contains("ffmpeg says: Input/output error"), "{}", survived.stderr);

    let refusal = folder.run_alone("count talk.wma");
    refusal.fails(1, &["talk.wma: ", "ffmpeg is not on the PATH", "`ffmpeg -i INPUT OUTPUT.wav`"]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn codecs_that_are_decoded_in_batches_give_the_same_bytes_on_any_threads() {
    let folder = Folder::new();
    folder.write("talk.wav", std::fs::read(SAMPLE).unwrap());
    // The bit rates make Opus use each of its three modes.
    let forms = ["mp3 -ar 44100", "mp3 -b:a 16k", "m4a -ar 44100", "opus -b:a 12k", "opus -b:a 32k", "opus -b:a 96k"];
    for (extension, flags) in forms.map(|form| form.split_once(' ').unwrap()) {
        ffmpeg(&folder, &format!("-i talk.wav -ac 2 {flags} coded.{extension}"));
        let json = |jobs: usize| folder.ok(&format!("diarize coded.{extension} --format json --jobs {jobs}"));
        assert!([2, 7].map(json) == [json(1), json(1)], "{extension} {flags}");
        let rttm = folder.ok(&format!("diarize coded.{extension} --speakers 3"));
        assert_errors_under(0.07, &turns(&rttm));
    }
    ffmpeg(&folder, "-i talk.wav -af pan=stereo|c0=c0|c1=-1*c0 -b:a 128k opposed.opus");
    folder.run("diarize opposed.opus").fails(1, &["cancel"]);
}
