//! Flags, folders and output files.

use crate::common::*;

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
        ("count SAMPLE --min-speakers 4 --max-speakers 2", "--min-speakers (4) is above --max-speakers (2)"),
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
    folder.fails("diarize in -o noextension", 2, &["need a folder"]);
    folder.fails("count in -o in/a.wav", 2, &["audio"]);
    folder.fails("count noextension -o ./noextension", 2, &["audio"]);
    folder.fails("count in -o in/a.rttm/below.txt", 1, &["cannot be written"]);
    assert_eq!((folder.read("in/a.rttm").as_str(), folder.files().len()), ("a reference", 3));
    folder.ok("diarize in -o in -q --force");
    folder.ok("diarize in -o in -q");
    assert!(folder.read("in/a.rttm").starts_with("SPEAKER a 1 "));
}

#[test]
fn a_known_extension_makes_one_file_and_a_misleading_one_gets_a_warning() {
    let folder = with_clips(&["a.wav", "b.wav"]);
    folder.ok("diarize a.wav b.wav -q -o all.CSV");
    assert_eq!(folder.read("all.CSV").lines().map(|line| &line[..2]).collect::<Vec<_>>(), ["id", "a,", "b,"]);
    folder.fails("diarize a.wav b.wav -o all.srt", 2, &["one recording"]);
    folder.path("there.csv/a.rttm");
    for output in ["there.csv", "new.csv/", "run.v2"] {
        folder.ok(&format!("diarize a.wav b.wav -q -o {output}"));
        assert!(folder.read(&format!("{output}/b.rttm")).starts_with("SPEAKER b "), "{output}");
    }
    for (line, warning) in [
        ("diarize a.wav -o a.docx", "a.docx: warning: its format will be .rttm, not .docx"),
        ("diarize a.wav -o a.lab", "a.lab: warning: its format will be .rttm, not .lab"),
        ("diarize a.wav -o a.xlsx --format csv", "a.xlsx: warning: its format will be .csv, not .xlsx"),
        ("count a.wav -o a.pdf", "a.pdf: warning: its format will be .txt, not .pdf"),
        ("diarize a.wav b.wav -o all.docx", "all.docx: warning: it will be a folder"),
    ] {
        let run = folder.run(line);
        assert!(run.status == 0 && run.stderr.starts_with(warning), "{line}: {}", run.stderr);
    }
    assert_eq!(folder.ok("diarize a.wav -o a.hyp --format rttm") + &folder.ok("count a.wav -o a.log"), "");
}

#[test]
fn each_number_is_taken_at_its_limits_and_refused_past_them() {
    let folder = with_clips(&["a.wav"]);
    folder.write("a.rttm", "SPEAKER a 1 0 3 <NA> <NA> x <NA> <NA>\n");
    for (flag, inside, outside) in [
        ("count a.wav --speakers", ["1", "1000"], ["0", "1001"]),
        ("count a.wav --min-speakers", ["1", "1000"], ["0", "1001"]),
        ("count a.wav --max-speakers", ["1", "1000"], ["0", "1001"]),
        ("count a.wav --jobs", ["1", "1024"], ["0", "1025"]),
        ("count a.wav --cluster-penalty", ["0.01", "100"], ["0", "inf"]),
        ("changes a.wav --window", ["0.5", "60"], ["0.49", "61"]),
        ("changes a.wav --change-penalty", ["0.01", "100"], ["0", "101"]),
        ("changes a.wav --min-gap", ["0", "3600"], ["-0.1", "3601"]),
        ("count a.wav -q --shard", ["0/1", "1/18446744073709551615"], ["0/0", "1/18446744073709551616"]),
        ("score --ref a.rttm --hyp a.rttm --collar", ["-0", "3600"], ["nan", "3601"]),
        ("demo polynomial --points 2 --max-degree", ["0", "15"], ["-1", "16"]),
        ("demo svm --points 10 --seed", ["0", "18446744073709551615"], ["0.5", "18446744073709551616"]),
    ] {
        inside.iter().for_each(|value| _ = folder.ok(&format!("{flag}={value}")));
        outside.iter().for_each(|value| folder.fails(&format!("{flag}={value}"), 2, &[]));
    }
}
