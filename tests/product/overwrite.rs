//! What an output may replace, and what it keeps of the file before it.

use crate::common::*;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};

/// Two different recordings of the same name and size, and a third in the folder itself.
fn prepared() -> Folder {
    let (folder, sample) = (Folder::new(), sample());
    for (name, start) in [("monday/call.wav", 0), ("tuesday/call.wav", 5), ("talk.wav", 0)] {
        folder.wav(name, &[&vec![0.0; start * RATE / 10], &sample[..2 * RATE]].concat()[..2 * RATE]);
    }
    folder
}

#[test]
fn a_file_that_we_did_not_write_is_replaced_only_by_force() {
    let folder = prepared();
    let grid = "File type = \"ooTextFile\"\n\"TextGrid\"\n0 1 1\n\"IntervalTier\" \"Ann\" 0 1 1\n0 1 \"Hello\"\n";
    for (name, text) in [
        ("talk.json", r#"{"text": " Hello", "segments": [{"start": 0, "end": 1, "text": " Hello", "p": NaN}]}"#),
        ("talk.json", r#"{"transcription": [{"text": " Hel"#),
        ("talk.srt", "1\n00:00:00,000 --> 00:00:01,000\nHello\n"),
        ("talk.srt", "1\n00:00:00,000 --> 00:00:01,000\nS1: Hello\n"),
        ("talk.vtt", "WEBVTT\n\n00:00.000 --> 00:01.000\n<v S1>Hello\n"),
        ("talk.txt", "Good morning.\n"),
        ("talk.txt", "你好\n"),
        ("talk.txt", "0.0\t1.5\tGood morning to you\n"),
        ("talk.txt", "[00:00.000 --> 00:01.000]  Hello\n"),
        ("talk.csv", "start,end,text\n0,1000,\"Hello\"\n"),
        ("talk.TextGrid", grid),
        ("talk.rttm", "LEXEME talk 1 0 1 hello lex Ann <NA>\n"),
    ] {
        folder.write(name, text);
        folder.fails(&format!("diarize talk.wav -o {name}"), 1, &[name, "we did not write it", "--force"]);
        assert_eq!(folder.read(name), text);
    }
    folder.fails("count talk.wav -o talk.json", 1, &["we did not write it"]);
    folder.fails("changes talk.wav -o talk.txt", 1, &["we did not write it"]);
    folder.ok("diarize talk.wav -o talk.json --force");
    assert!(folder.read("talk.json").starts_with("{\"id\":\"talk\""));
}

#[test]
fn any_result_of_ours_is_replaced_without_force() {
    let folder = prepared();
    std::fs::copy(folder.path("talk.wav"), folder.path("text.wav")).unwrap();
    let formats = ["rttm", "json", "csv", "audacity", "textgrid", "vtt", "srt"];
    let lines = formats.map(|format| format!("diarize text.wav --format {format}"));
    for line in lines.iter().map(String::as_str).chain([
        "count text.wav",
        "count text.wav --format csv",
        "changes SAMPLE",
        "count text.wav",
    ]) {
        folder.ok(&format!("{line} -o out.txt"));
        assert_eq!(folder.read("out.txt"), folder.ok(line));
    }
}

#[test]
fn an_input_is_replaced_only_by_force_and_audio_never() {
    let (folder, turns) = (prepared(), "SPEAKER talk 1 0 2 <NA> <NA> Ann <NA> <NA>\n");
    folder.write("refs/talk.rttm", turns);
    folder.write("list", "talk.wav\n");
    folder.write("talk.srt", "1\n00:00:00,000 --> 00:00:01,000\nHello\n");
    for line in [
        "diarize talk.wav --speech refs -o monday/../refs/talk.rttm -q",
        "count --list list -o list",
        "report talk.wav --ref refs -o refs/talk.rttm",
        "label talk.srt --turns refs -o refs/talk.rttm --format srt",
        "diarize talk.wav -o talk.wav --force -q",
    ] {
        folder.fails(line, 2, &["overwrite an input"]);
    }
    assert_eq!([folder.read("refs/talk.rttm"), folder.read("list")], [turns, "talk.wav\n"]);
    folder.ok("diarize talk.wav --speech refs -o refs/ --force");
    assert_eq!(folder.read("refs/talk.rttm"), turns.replace("0 2", "0.000 2.000").replace("Ann", "S1"));
    folder.fails("diarize talk.wav --speech refs -o refs --speakers 2", 1, &["it is an input", "--force"]);
}

#[test]
fn another_recording_of_the_same_name_keeps_its_result() {
    for (command, result) in [("diarize", "out/call.rttm"), ("split", "out/call_speakers.csv")] {
        let (folder, line) = (prepared(), |day: &str| format!("{command} {day}/call.wav -o out/"));
        folder.ok(&line("monday"));
        let first = folder.read(result);
        folder.fails(&line("tuesday"), 1, &["another recording", "monday", "--force"]);
        assert_eq!(folder.read(result), first);

        // Moved, it is the same recording, and so it is when it is then edited in place.
        std::fs::rename(folder.path("monday"), folder.path("moved")).unwrap();
        folder.ok(&format!("{} --speakers 2", line("moved")));
        std::fs::copy(folder.path("tuesday/call.wav"), folder.path("moved/call.wav")).unwrap();
        folder.ok(&line("moved"));
        assert_ne!(folder.read(result), first);

        std::fs::copy(folder.path("talk.wav"), folder.path("third/call.wav")).unwrap();
        folder.ok(&format!("{} --force", line("third")));
        assert_eq!(folder.read(result), first);
    }
}

#[test]
fn two_recordings_on_standard_input_are_not_one() {
    for line in ["diarize - -o out/", "split - -o out"] {
        let folder = prepared();
        let piped =
            |day: &str| Run::of(folder.command(line).pipe_stdin(folder.path(&format!("{day}/call.wav"))).unwrap());
        assert_eq!([piped("monday").status, piped("monday").status], [0, 0]);
        piped("tuesday").fails(1, &["another recording"]);
    }
}

#[test]
#[cfg(unix)]
fn permissions_stay() {
    use std::os::unix::fs::PermissionsExt;
    let folder = prepared();
    for (line, name) in [("diarize talk.wav -o a.rttm", "a.rttm"), ("diarize talk.wav -o out/", "out/talk.rttm")] {
        for (mode, speakers) in [(0o600, 2), (0o664, 1)] {
            folder.ok(&format!("{line} --speakers {}", 3 - speakers));
            std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(mode)).unwrap();
            folder.ok(&format!("{line} --speakers {speakers}"));
            assert_eq!(folder.path(name).metadata().unwrap().permissions().mode() & 0o777, mode);
            assert_eq!(folder.read(name).contains("S2"), speakers == 2);
        }
    }
}

#[test]
fn an_edit_of_one_digit_is_kept_and_without_a_record_it_gets_a_copy() {
    let folder = prepared();
    folder.ok("diarize talk.wav -o a.TextGrid");
    let edited = folder.read("a.TextGrid").replacen("xmax = 2.000", "xmax = 2.001", 1);
    ["a.TextGrid", "b.TextGrid"].iter().for_each(|name| folder.write(name, &edited));
    folder.fails("diarize talk.wav -o a.TextGrid", 1, &["edited"]);
    // An earlier release kept no record, and may have found other times.
    folder.ok("diarize talk.wav -o b.TextGrid");
    let copy = folder.files().into_iter().find(|name| name.starts_with(".whospoke/replaced/b.TextGrid"));
    assert_eq!(folder.read(&copy.unwrap()), edited);
}

#[test]
fn no_sequence_of_commands_edits_and_renames_loses_what_a_user_wrote() {
    const FILES: [&str; 8] =
        ["a.rttm", "a.txt", "a.srt", "a.json", "a.TextGrid", "a.eaf", "out/talk.rttm", "out/speakers.csv"];
    const COMMANDS: [&str; 13] = [
        "diarize talk.wav -o FILE",
        "diarize monday/call.wav -o FILE --speakers 2",
        "diarize talk.wav -o out/",
        "count talk.wav -o FILE",
        "convert FILE -o FILE",
        "convert FILE -o out/",
        "label words/talk.srt --audio talk.wav -o FILE",
        "label FILE --audio talk.wav -o FILE",
        "label words --audio talk.wav -o out",
        "report talk.wav -o FILE",
        "split talk.wav -o out",
        "link talk.wav -o out",
        "link talk.wav monday -o out --turns out",
    ];
    let mut written = 0;
    for seed in 0..6 {
        let (folder, mut rng, mut marks) = (prepared(), ChaCha8Rng::seed_from_u64(seed), Vec::new());
        folder.write("words/talk.srt", "1\n00:00:00,500 --> 00:00:01,500\nHello there\n");
        let everything = || {
            String::from_iter(
                folder.files().iter().filter(|name| !name.ends_with(".wav")).map(|name| folder.read(name)),
            )
        };
        for step in 0..50u8 {
            let [name, other] = [(); 2].map(|()| *FILES.choose(&mut rng).unwrap());
            let mark = format!("Mark{}{}", char::from(b'a' + step / 26), char::from(b'a' + step % 26));
            match (rng.random_range(0..10), folder.path(name).exists()) {
                (0..3, true) => folder.write(name, folder.read(name).replace("S1", &mark)),
                (0, false) => folder.write(name, format!("{mark}: call back\n")),
                (3, true) if !folder.path(other).exists() => {
                    std::fs::rename(folder.path(name), folder.path(other)).unwrap()
                }
                _ => {
                    let line = COMMANDS.choose(&mut rng).unwrap().replacen("FILE", name, 1).replace("FILE", other);
                    let (status, left) = (folder.run(&line).status, everything());
                    assert!(
                        status <= 2 && marks.iter().all(|mark| left.contains(mark)),
                        "seed {seed}, step {step}: {line}"
                    );
                    written += usize::from(status == 0 && !marks.is_empty());
                }
            }
            marks.extend(everything().contains(&mark).then_some(mark));
        }
    }
    assert!(written > 30, "only {written} commands wrote beside a user's work");
}
