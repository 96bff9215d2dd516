//! `label` on folders, and with turns that a person corrected.

use crate::common::*;
use serde_json::json;

fn cue(start: f64, text: &str) -> String {
    format!("1\n00:00:{start:06.3} --> 00:00:{:06.3}\n{text}\n", start + 1.0).replacen('.', ",", 2)
}

#[test]
fn transcripts_are_paired_by_name_and_one_that_fails_costs_no_other() {
    let folder = Folder::new();
    for (name, who) in
        [("monday/call", "S1"), ("tuesday/call", "S2"), ("intro", "S3"), ("bad", "S1"), ("unheard", "S1")]
    {
        folder.wav(&format!("audio/{name}.wav"), &voice(who)[0]);
    }
    folder.wav("voices/John.wav", &voice("S2")[1..].concat());
    for name in ["monday/call.srt", "tuesday/call.wav.srt", "deep/Intro.en.srt", "stray.srt", "wednesday/call.srt"] {
        folder.write(&format!("words/{name}"), cue(1.0, name));
    }
    folder.write("words/bad.json", r#"{"segments": [{"text": "cut"#);
    folder.write("words/settings.json", "{}");
    let line = "label words --audio audio --voices voices -o out --format txt";
    let run = folder.run(line);
    let named = Vec::from_iter(run.stderr.lines().map(|line| line.split([':', ',']).next().unwrap()));
    assert_eq!(
        (run.status, named),
        (1, vec!["words/stray.srt", "words/wednesday/call.srt", "audio/unheard.wav", "words/bad.json", "3 done"])
    );
    let said = ["monday/call", "tuesday/call", "deep/Intro.en"].map(|name| folder.read(&format!("out/{name}.txt")));
    assert_eq!(
        said,
        ["S1: monday/call.srt", "John: tuesday/call.wav.srt", "S1: deep/Intro.en.srt"]
            .map(|own| format!("[00:00:01] {own}\n"))
    );

    folder.write("words/monday/call.srt", cue(1.0, "mended"));
    assert!(
        folder.run(line).stderr.contains("\n1 done, 2 skipped")
            && folder.read("out/monday/call.txt").contains("mended")
    );
    // Corrected turns take the place of the audio.
    folder.ok("diarize audio -o turns -q");
    folder.write("turns/tuesday/call.rttm", folder.read("turns/tuesday/call.rttm").replace("S1", "Jo_Ann"));
    assert!(folder.run("label words --turns turns -o out --format txt").stderr.contains("\n3 done"));
    assert!(folder.read("out/tuesday/call.txt").contains("] Jo Ann: "));
    folder.fails("label words --turns turns", 2, &["-o"]);
}

#[test]
fn of_whispers_formats_the_fullest_is_taken_and_a_rerun_finds_no_more() {
    let folder = Folder::new();
    folder.write("in/a.srt", cue(1.0, "brief"));
    folder.write("in/a.json", json!({"segments": [{"start": 1, "end": 2, "text": "full"}]}).to_string());
    folder.write("in/a.rttm", "SPEAKER a 1 0 3 <NA> <NA> Ann <NA> <NA>\n");
    for (output, summary) in
        [("in", "1 done"), ("in", "0 done, 1 skipped"), ("in/out", "1 done"), ("in/out", "0 done, 1 skipped")]
    {
        let run = folder.run(&format!("label in --turns in -o {output} --format vtt"));
        assert!(
            run.stderr.starts_with(summary) && folder.read(&format!("{output}/a.vtt")).ends_with("<v Ann>full\n"),
            "{}",
            run.stderr
        );
    }
    assert!(folder.run("label in --turns in -o in").stderr.starts_with("in/a.json: it is an input"));
}

#[test]
fn an_edge_that_a_person_moved_is_obeyed_and_the_diarizers_own_is_smoothed() {
    let folder = Folder::new();
    folder.ok("diarize SAMPLE -o found.rttm");
    let edge = turns(&folder.read("found.rttm")).iter().find(|turn| turn.2 == "S2").unwrap().0;
    let words = [(" Is", -2.6, -2.3), (" it", -2.3, -0.01), (" so?", 0.0, 0.2), (" It", 0.2, 0.8), (" is.", 0.8, 1.2)];
    let words = words.map(|(word, start, end)| json!({"word": word, "start": edge + start, "end": edge + end}));
    folder.write("t.json", json!({"words": words}).to_string());
    let first =
        |flags: &str| folder.ok(&format!("label t.json --format txt {flags}")).lines().next().unwrap()[11..].to_owned();
    assert_eq!([first("--turns found.rttm"), first("--audio SAMPLE")], ["S1: Is it so?"; 2]);
    folder.write("found.rttm", folder.read("found.rttm") + "\n");
    assert_eq!([first("--turns found.rttm"), first("--turns found.rttm --smooth")], ["S1: Is it", "S1: Is it so?"]);
}
