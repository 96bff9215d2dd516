//! `whospoke label`

mod common;

use common::*;
use serde_json::{Value, json};

const SRT: &str = "1\n00:00:01,000 --> 00:00:04,000\nПривет\n\n2\n00:00:04,500 --> 00:00:09,000\n你好\nمرحبا\n";

fn prepared(first: &str) -> Folder {
    let folder = Folder::new();
    folder.write(
        "t.rttm",
        format!("SPEAKER t 1 0 5 <NA> <NA> {first} <NA> <NA>\nSPEAKER t 1 5 4 <NA> <NA> Bo <NA> <NA>\n"),
    );
    folder
}

#[test]
fn a_mark_line_ends_and_any_script_are_kept() {
    let folder = prepared("Анна");
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    folder.write("t.srt", windows(SRT));
    let expected = windows(&SRT.replace("Привет", "Анна: Привет").replace("你好", "Bo: 你好"));
    assert_eq!(folder.ok("label t.srt --turns t.rttm"), expected);
    folder.ok("label t.srt --turns t.rttm -o t.srt");
    assert_eq!(folder.read("t.srt"), expected);
}

#[test]
fn the_turns_are_those_of_the_recording_with_its_name() {
    let folder = prepared("Ann");
    folder.write("all.rttm", folder.read("t.rttm") + "SPEAKER u 1 0 9 <NA> <NA> Cy <NA> <NA>\n");
    ["u.en.srt", "v.srt"].iter().for_each(|name| folder.write(name, SRT));
    assert_eq!(folder.ok("label u.en.srt --turns all.rttm").matches("Cy: ").count(), 2);
    folder.fails("label v.srt --turns all.rttm", 1, &["all.rttm", "2 recordings"]);
    let piped = Run::of(folder.command("label v.srt --turns -").write_stdin(folder.read("t.rttm")));
    assert_eq!(piped.stdout, folder.ok("label v.srt --turns t.rttm"));
}

#[test]
fn a_hostile_name_stays_text() {
    let (name, folder) = ("<b>{\\an8}-->&\"", prepared("<b>{\\an8}-->&\""));
    folder.write("t.srt", SRT);
    folder.write("t.vtt", format!("WEBVTT\n\n{}", SRT.replace(',', ".")));
    folder.write("t.json", json!({"segments": [{"start": 1, "end": 2, "text": "hi"}]}).to_string());
    let labelled = |kind: &str| folder.ok(&format!("label t.{kind} --turns t.rttm"));
    assert!(labelled("srt").contains("\n＜b＞｛＼an8｝--＞&\": Привет\n"));
    assert!(labelled("vtt").contains("\n<v &lt;b&gt;{\\an8}--&gt;&amp;\">Привет\n"));
    assert_eq!(serde_json::from_str::<Value>(&labelled("json")).unwrap()["segments"][0]["speaker"], name);
}

#[test]
fn a_bad_transcript_is_named_and_nothing_is_written() {
    let folder = prepared("Ann");
    for (bytes, cause) in [
        (&b"1\n00:00:01,000 --> 00:00:02,000\ncaf\xe9\n"[..], "UTF-8"),
        (b"1\n00:00:01,000 -> 00:00:02,000\nhi\n", "line 2"),
        (b"Only words.\n", "no cues"),
        (b"{\"segments\": [", "JSON"),
    ] {
        folder.write("t.srt", bytes);
        folder.fails("label t.srt --turns t.rttm -o out", 1, &["t.srt", cause]);
    }
    folder.write("t.srt", SRT);
    folder.fails("label t.srt --turns t.rttm -o out.vtt", 2, &["keeps the format"]);
    folder.write("t.rttm", "");
    folder.fails("label t.srt --turns t.rttm -o out", 1, &["t.srt", "--turns has no turns"]);
    assert_eq!(folder.files(), ["t.rttm", "t.srt"]);
}
