//! Recordings that are trimmed, late, broken up, joined or cut are heard whole, and on a player's clock.

use crate::common::sound::{Sound, clock_file};
use crate::common::*;

fn heard(bytes: &[u8]) -> Sound {
    let folder = Folder::new();
    folder.write("file", bytes);
    folder.hear("file")
}

fn position(bytes: &[u8], wanted: &[u8]) -> usize {
    bytes.windows(wanted.len()).position(|window| window == wanted).unwrap()
}

#[test]
fn edits_offsets_and_gaps_are_followed_in_a_file_and_in_a_pipe() {
    let folder = Folder::new();
    for (name, duration, beep) in [
        ("video.mp4", 3.0, 2.0),
        ("trimmed.mp4", 2.2, 1.2),
        ("late.mp4", 4.5, 3.5),
        ("late.webm", 4.5, 3.5),
        ("offset.mkv", 3.0, 2.0),
        ("offset.opus", 3.0, 2.0),
        ("dropout.m4a", 3.0, 2.0),
        ("dropout.mp4", 3.0, 2.0),
        ("dropout.webm", 3.0, 2.0),
        ("lossless.caf", 3.0, 2.0),
        ("samples.mov", 3.0, 2.0),
    ] {
        folder.write(name, clock_file(name));
        let sound = folder.hear(name);
        sound.is(duration, &[beep], name);
        assert_eq!(sound.warnings, "");
        let piped = |line: &str| Run::of(folder.command(line).env("PATH", "").write_stdin(clock_file(name)));
        assert!(folder.hear_by("-", piped).samples == sound.samples, "{name}");
        let found = folder.json(&format!("diarize {name} --criterion bic"));
        assert!((found["duration"].as_f64().unwrap() - sound.duration()).abs() < 0.002, "{name}");
    }
}

#[test]
fn an_encoders_delay_and_padding_are_dropped_to_the_sample() {
    for name in ["mono.mp3", "mono.opus", "stereo.ogg", "video.mp4"] {
        let sound = heard(&clock_file(name));
        assert!(sound.duration() == 3.0 && (sound.beeps()[0] - 2.0).abs() < 0.003, "{name}: {}", sound.duration());
    }
}

#[test]
fn several_edits_play_in_their_own_order() {
    let mut movie = clock_file("dropout.m4a");
    // Lengths are in milliseconds, and starts in samples. The encoder's delay is 1024.
    let edits: [[i32; 2]; 4] = [[700, 1024 + 43_200], [1000, -1], [400, 1024], [600, 1024 + 45_600]];
    let rows: Vec<u8> =
        edits.iter().flat_map(|&[length, start]| [length, start, 1 << 16]).flat_map(i32::to_be_bytes).collect();
    let list = position(&movie, b"elst");
    movie[list + 11] = 4;
    movie.splice(list + 12..list + 24, rows);
    for name in [b"moov", b"trak", b"edts", b"elst"] {
        let at = position(&movie, name) - 4;
        let size = u32::from_be_bytes(*movie[at..].first_chunk().unwrap()) + 36;
        movie[at..at + 4].copy_from_slice(&size.to_be_bytes());
    }
    heard(&movie).is(2.7, &[0.2, 2.2], "edited");
}

#[test]
fn joined_files_are_read_on_through_other_rates_and_channels() {
    // A cover picture in a tag can hold anything, even frames.
    let tag = [b"ID3\x04\0\0\0\0\x10\0", &clock_file("stereo.mp3")[..2048]].concat();
    let joined = [clock_file("mono.mp3"), b"TAG".to_vec(), vec![b' '; 125], tag, clock_file("mono.mp3")].concat();
    let sound = heard(&joined);
    sound.is(6.15, &[2.0, 5.15], "tagged");
    assert_eq!(sound.warnings, "");

    for names in [
        ["stereo.mp3", "mono.mp3"],
        ["stereo.aac", "mono.aac"],
        ["stereo.ogg", "mono.opus"],
        ["mono.opus", "offset.opus"],
        ["mono.flac", "mono.flac"],
        ["dropout.webm", "late.webm"],
        ["offset.mkv", "dropout.webm"],
        ["video.mp4", "dropout.mp4"],
    ] {
        let [first, second] = names.map(|name| heard(&clock_file(name)));
        let sound = heard(&names.map(clock_file).concat());
        // A player keeps the delay and the summary frame of a later MP3.
        let start = first.duration() + if names[1] == "mono.mp3" { 0.105 } else { 0.0 };
        sound.is(start + second.duration(), &[first.beeps()[0], start + second.beeps()[0]], names[0]);
        assert_eq!((sound.rate, sound.channels, &*sound.warnings), (first.rate, first.channels, ""));
    }
}

#[test]
fn a_chain_that_is_cut_in_its_next_header_keeps_what_came_before() {
    let sound = heard(&[clock_file("mono.opus"), clock_file("stereo.ogg")[..300].to_vec()].concat());
    assert!(sound.duration() == 3.0 && sound.warnings.contains("cut off at 3.00 s"), "{}", sound.warnings);
}

#[test]
fn a_tag_behind_a_flac_costs_no_frame() {
    let sound = heard(&[clock_file("mono.flac"), b"TAG".to_vec(), vec![b' '; 125]].concat());
    assert_eq!((sound.duration(), &*sound.warnings), (3.0, ""));
}

#[test]
fn channels_that_come_later_are_mixed_and_only_then_missed() {
    let folder = Folder::new();
    folder.write("both.aac", ["mono.aac", "stereo.aac"].map(clock_file).concat());
    let sound = folder.hear("both.aac");
    sound.is(6.13, &[2.04, 5.1], "both");
    assert!(sound.warnings.contains("its channels go from 1 to 2"), "{}", sound.warnings);
    assert!((folder.json("diarize both.aac")["duration"].as_f64().unwrap() - sound.duration()).abs() < 0.002);
}

#[test]
fn a_length_in_a_header_never_ends_the_reading() {
    for frames in [0u32, 20] {
        let mut mp3 = clock_file("mono.mp3");
        let count = position(&mp3, b"Info") + 8;
        mp3[count..count + 4].copy_from_slice(&frames.to_be_bytes());
        heard(&mp3).is(3.0, &[2.0], "MP3");
    }
    let mut flac = clock_file("mono.flac");
    flac[22..26].fill(0);
    heard(&flac).is(3.0, &[2.0], "FLAC");
    let mut movie = clock_file("video.mp4");
    while let Some(list) = movie.windows(16).position(|row| row.starts_with(b"elst") && row[12..] != [0; 4]) {
        movie[list + 12..list + 16].fill(0);
    }
    heard(&movie).is(3.0, &[2.0], "MP4");
}

#[test]
fn damage_keeps_the_later_times_and_gets_a_warning() {
    for (name, share) in [("mono.opus", 0.2), ("mono.flac", 0.04), ("dropout.webm", 0.33)] {
        let mut bytes = clock_file(name);
        let at = (bytes.len() as f64 * share) as usize;
        bytes[at..at + 30].fill(0);
        let sound = heard(&bytes);
        sound.is(3.0, &[2.0], name);
        assert!(sound.warnings.contains("damaged"), "{name}: {}", sound.warnings);
    }
    let mp3 = clock_file("mono.mp3");
    let sound = heard(&[&mp3[..1000], &[7; 999], &mp3[1000..]].concat());
    sound.is(3.0, &[2.0], "junk");
    assert!(sound.warnings.contains("999 bytes from 0."), "{}", sound.warnings);
}

#[test]
fn a_recording_of_a_broadcast_may_start_inside_a_frame() {
    let (whole, bytes) = (heard(&clock_file("stereo.mp3")), clock_file("stereo.mp3"));
    let sound = heard(&bytes[100..]);
    sound.is(whole.duration(), &whole.beeps(), "MP3");
    assert_eq!(sound.warnings, "");
}

#[test]
fn the_default_stream_is_taken_and_the_others_are_offered() {
    let folder = Folder::new();
    for (name, default) in [("two.m4a", 2), ("two.mka", 2), ("two.opus", 1)] {
        folder.write(name, clock_file(name));
        let sound = folder.hear(name);
        sound.is(3.0, &[2.0], name);
        let notice = format!("2 audio streams, and number {default} was used; choose another with --audio-stream\n");
        assert!(sound.warnings.ends_with(&notice), "{}", sound.warnings);
        let other = folder.hear(&format!("{name} --audio-stream {}", 3 - default));
        other.is(3.0, &[1.0], name);
        assert_eq!(other.warnings, "");
        folder.fails(&format!("count {name} --audio-stream 3"), 1, &[name, "no audio stream 3, only 2; give --audio"]);
    }
    folder.fails("count SAMPLE --audio-stream 2", 1, &["no audio stream 2, only 1"]);
    folder.fails("count SAMPLE --audio-stream 0", 2, &["--audio-stream"]);

    let mut options = whospoke::Options::default();
    options.audio_stream = Some(3);
    let error = whospoke::Diarizer::default().diarize_file(folder.path("two.mka"), &options).unwrap_err();
    assert!(error.to_string().contains("only 2; give `audio_stream` a lower number"), "{error}");
}

#[test]
fn videos_in_a_folder_are_inputs_and_another_stream_makes_a_result_stale() {
    let folder = Folder::new();
    for (name, file) in [("a.MP4", "video.mp4"), ("b.mkv", "two.mka"), ("b.txt", "two.mka"), (".c/d.bin", "two.mka")] {
        folder.write(&format!("in/{name}"), clock_file(file));
    }
    let summary = |flags: &str| folder.run(&format!("diarize in -o out --criterion bic {flags}")).stderr;
    let first = summary("");
    assert!(first.contains("2 done, 0 skipped") && first.ends_with("; 1 file skipped for its extension\n"), "{first}");
    assert!(summary("").starts_with("0 done, 2 skipped"));
    assert!(summary("--audio-stream 1").starts_with("2 done, 0 skipped"));
}

#[test]
fn surround_opus_has_its_channels_in_the_order_of_a_wav() {
    let sound = heard(&clock_file("surround.opus"));
    let is_loud = |channel: usize| sound.samples[channel..].iter().step_by(6).any(|sample| sample.abs() > 0.1);
    assert_eq!((sound.channels, (0..6).filter(|&channel| is_loud(channel)).collect()), (6, vec![2]));
}
