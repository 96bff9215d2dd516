//! Seeded damage to valid files gives no panic, no hang and no large allocation.
//!
//! `MUTATIONS=100000 cargo test --release --test product mutation` is the long run.
#![cfg(target_os = "linux")]

use crate::common::*;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};
use std::time::Duration;

const BATCH: usize = 200;
const WORDS: [&[u8]; 12] = [
    b"\xff\xff\xff\xff",
    b"\xff\xff\xff\x7f",
    b"\0\0\0\0",
    b"\x01\0\0\0",
    b"-",
    b" ",
    b"\n",
    b"\t",
    b"e308",
    b"nan",
    b"9999999",
    b"|",
];

/// Most of the changes go to the first and the last bytes, where the headers and the indexes are.
fn mutated(bytes: &[u8], rng: &mut ChaCha8Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.random_range(1..5) {
        let length = bytes.len();
        let reach = [0..length.min(120), 0..length.min(700), length.saturating_sub(900)..length, 0..length];
        let reach = reach.choose(rng).cloned().unwrap();
        let (at, word) = (rng.random_range(reach), *WORDS.choose(rng).unwrap());
        let end = bytes.len().min(at + word.len());
        match rng.random_range(0..8) {
            0 => bytes.truncate(at + 1),
            1 => drop(bytes.splice(at..at, word.to_vec())),
            2..5 => drop(bytes.splice(at..end, word.to_vec())),
            _ => bytes[at] = rng.random(),
        }
    }
    bytes
}

/// Runs with 512 MiB of address space. An abort and a time-out have another status, and a panic in our own code is
/// printed even where it is caught.
fn survives(folder: &Folder, line: &str, case: usize) {
    let mut command = assert_cmd::Command::new("/bin/sh");
    // It is our readers that are tested, and not ffmpeg.
    command.env("PATH", folder.path("nothing"));
    command.current_dir(folder.path("")).args(["-c", &format!("ulimit -v 524288; exec \"$0\" {line}"), BINARY]);
    let output = command.timeout(Duration::from_secs(120)).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    let last: Vec<&str> = stderr.lines().rev().take(4).collect();
    assert!(
        matches!(output.status.code(), Some(0 | 1)) && !stderr.contains("panicked"),
        "case {case}, {line}: {} {last:?}",
        output.status
    );
}

/// In tenths of the whole.
fn cases(share: usize) -> usize {
    std::env::var("MUTATIONS").map_or(1000, |count| count.parse().unwrap()) * share / 10
}

#[test]
fn damaged_audio() {
    let (folder, mut clips) = (Folder::new(), format_clips());
    folder.wav_as("float.wav", &sample()[RATE..RATE + 6000], 16_000, 2);
    clips.push((String::new(), std::fs::read(folder.path("float.wav")).unwrap()));
    let others = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/clock")).sort_by_file_name();
    clips.extend(others.into_iter().skip(1).map(|file| (String::new(), std::fs::read(file.unwrap().path()).unwrap())));
    for first in (0..cases(8)).step_by(BATCH) {
        let rng = &mut ChaCha8Rng::seed_from_u64(first as u64);
        (0..BATCH).for_each(|i| folder.write(&format!("in/{i:03}.wav"), mutated(&clips[i % clips.len()].1, rng)));
        survives(
            &folder,
            ["count in -j1 --criterion bic", "count in -j1 --channel split"][usize::from(first % (4 * BATCH) == 0)],
            first,
        );
    }
}

#[test]
fn damaged_text() {
    let (folder, rng) = (Folder::new(), &mut ChaCha8Rng::seed_from_u64(0));
    let rttm = include_str!("../../fixtures/conversation.rttm");
    folder.write("good", rttm);
    folder.wav("a.wav", &sample()[..RATE]);
    let kinds = [
        (rttm, "score --ref bad --hyp good --collar 0.25 --skip-overlap"),
        (rttm, "score --ref good --hyp bad"),
        (rttm, "diarize a.wav --speech bad -j1 --criterion bic"),
        ("conversation 1 0.0 20.5\nconversation 1 30 50\n", "score --ref good --hyp good --uem bad"),
        (rttm, "split a.wav --turns bad -o clips --force"),
        ("1\n00:00:01,000 --> 00:00:09,000\nhi\n\n2\n00:00:09,000 --> 00:00:11,000\n你好\n", "label bad --turns good"),
        ("WEBVTT\n\n00:01.000 --> 00:12.000\n<v A>é <00:08.000>b</v>\n", "label bad --turns good"),
        (
            r#"[{"start":1,"end":9,"text":"é b","words":[{"word":"é","start":1,"end":2},{"word":"b","start":8}]}]"#,
            "label bad --turns good",
        ),
        // No byte of it can become a path to anything but this folder's files.
        ("one a.wav\na.wav\ntwo cat a.wav |\n", "count --list bad -j1 --criterion bic"),
    ];
    for case in 0..cases(2) {
        let (text, line) = kinds[case % kinds.len()];
        let bytes = mutated(text.as_bytes(), rng);
        folder.write(
            "bad",
            if line.contains("--list") {
                String::from_utf8_lossy(&bytes).replace(['/', '-'], "_").replace("..", "_").into_bytes()
            } else {
                bytes
            },
        );
        survives(&folder, line, case);
    }
}
