//! Flags, folders and output files.

mod common;

use common::*;

fn with_clips(names: &[&str]) -> Folder {
    let folder = Folder::new();
    names.iter().for_each(|name| folder.wav(name, &sample()[..3 * RATE]));
    folder
}

#[test]
fn a_wrong_flag_gets_one_line_and_status_two() {
    let folder = Folder::new();
    for (line, words) in [
        ("diarize SAMPLE --speakers 2 --max-speakers 3", "cannot go with"),
        ("count SAMPLE --min-speakers 4 --max-speakers 2", "min-speakers (4) is above max-speakers (2)"),
        ("count SAMPLE --speakers 0", "from 1 to 1000"),
        ("count SAMPLE --speakers two", "'two'"),
        ("count SAMPLE --jobs 0", "--jobs"),
        ("changes SAMPLE --window -1", "window is -1.0"),
        ("changes SAMPLE --change-penalty nan", "NaN"),
        ("changes SAMPLE --raw bic --speakers 2", "cannot be used with"),
        ("diarize SAMPLE --criterion aic", "elbo, bic"),
        ("diarize SAMPLE --speaker 2", "--speakers"),
        ("diarize", "<INPUT>"),
        ("demo polynomial --points 1", "points is 1"),
        ("demo polynomial --alpha 0", "alpha is 0.0"),
    ] {
        folder.fails(line, 2, &[words]);
    }
}

#[test]
fn a_folder_is_mirrored_and_a_bad_file_stops_nothing() {
    let folder = with_clips(&["in/a.WAV", "in/deep/a.wav", "in/deep/my talk.v2.wav"]);
    ["in/bad.wav", "in/notes.txt", "in/._a.wav"].iter().for_each(|name| folder.write(name, "words"));
    folder.fails("diarize in -o out -q", 1, &["bad.wav: "]);
    let written: Vec<String> =
        folder.files().into_iter().filter(|name| name.starts_with("out") && !name.contains(".whospoke")).collect();
    assert_eq!(written, ["out/a.rttm", "out/deep/a.rttm", "out/deep/my talk.v2.rttm"]);
    let texts: Vec<String> = written.iter().map(|name| folder.read(name)).collect();
    assert_eq!(
        texts.iter().map(|text| text.split(' ').nth(1).unwrap()).collect::<Vec<_>>(),
        ["a", "deep_a", "my_talk.v2"]
    );
    assert_eq!(folder.run("diarize in").stdout, texts.concat());
}

#[test]
fn a_folder_without_audio_is_an_error() {
    let folder = Folder::new();
    folder.write("in/notes.txt", "");
    folder.fails("count in", 1, &["in: no audio files"]);
}

#[test]
fn the_extension_picks_the_format() {
    let folder = with_clips(&["a.wav", "b.wav"]);
    assert_eq!(folder.ok("diarize a.wav -o a.JSON") + &folder.ok("count a.wav b.wav -q -o all.csv"), "");
    assert_eq!(folder.read("a.JSON"), folder.ok("diarize a.wav --format json"));
    assert_eq!(folder.read("all.csv").lines().map(|line| &line[..3]).collect::<Vec<_>>(), ["id,", "a,1", "b,1"]);
    folder.ok("diarize a.wav -o new/ --format json");
    assert_eq!(folder.read("new/a.json"), folder.read("a.JSON"));
}

#[test]
fn nothing_of_the_users_is_lost() {
    let folder = with_clips(&["in/a.wav", "noextension"]);
    folder.write("in/a.rttm", "a reference");
    folder.fails("diarize in -o in -q", 1, &["a.rttm: ", "--force"]);
    folder.fails("diarize missing.wav -o in/a.rttm", 1, &["missing.wav: "]);
    folder.fails("diarize in -o in/a.rttm", 2, &["need a folder"]);
    folder.fails("count in -o in/a.wav", 2, &["audio"]);
    folder.fails("count noextension -o ./noextension", 2, &["audio"]);
    folder.fails("count in -o in/a.rttm/below.txt", 1, &["cannot be written"]);
    assert_eq!((folder.read("in/a.rttm").as_str(), folder.files().len()), ("a reference", 3));
    folder.ok("diarize in -o in -q --force");
    folder.ok("diarize in -o in -q");
    assert!(folder.read("in/a.rttm").starts_with("SPEAKER a 1 "));
}
