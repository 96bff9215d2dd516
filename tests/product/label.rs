//! `whospoke label`

use crate::common::*;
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
    folder.fails("label t.srt --turns t.rttm --format md -o t.srt", 2, &["overwrite"]);
    folder.write("t.rttm", "");
    folder.fails("label t.srt --turns t.rttm -o out", 1, &["t.srt", "--turns has no turns"]);
    assert_eq!(folder.files(), ["t.rttm", "t.srt"]);
}

#[test]
fn a_flaw_costs_no_other_cue_and_gets_one_warning() {
    let folder = prepared("Ann");
    let srt = |first: &[u8]| [b"1\n", first, "\n\n2\n00:00:06,000 --> 00:00:07,000\nGrüße\n".as_bytes()].concat();
    for (first, labelled, warning) in [
        (&b"00:00:02,000 --> 00:00:01,980\nhi"[..], "\nAnn: hi\n", "line 2: it ends before it starts"),
        (b"00:00:01,000 -> 00:00:02,000\nhi", "\nhi\n", "line 2: its times are not"),
        (b"00:00:01,000 --> 00:00:02,000\nhi\xe4\xb8", "\nAnn: hi\u{fffd}\n", "some bytes are not UTF-8"),
        (b"00:00:08,000 --> 00:00:09,000\nhi", "\nBo: hi\n", "line 6: the times go back"),
    ] {
        folder.write("t.srt", srt(first));
        let run = folder.run("label t.srt --turns t.rttm");
        assert!(run.stdout.contains(labelled) && run.stdout.ends_with("\nBo: Grüße\n"), "{}", run.stdout);
        assert!(run.stderr.starts_with(&format!("t.srt: warning: {warning}")), "{}", run.stderr);
        assert_eq!((run.status, run.stderr.lines().count()), (0, 1));
        assert_eq!(folder.ok("label t.srt --turns t.rttm --quiet"), run.stdout);
    }
}

#[test]
fn times_that_cannot_belong_to_the_turns_get_a_warning() {
    let folder = prepared("Ann");
    for (times, warning) in [
        (&[[0, 2], [2, 8], [10, 12]][..], ""),
        (&[[0, 2], [2, 8], [0, 1]], "segment 3: the times go back"),
        (&[[0, 0], [0, 0], [0, 0]], "all its cues start at the same time"),
        (&[[2460, 2462]], "1 of its 1 cues lie far from any turn, the first at 00:41:00.000"),
        (&[[0, 1], [1, 2], [2, 3], [3, 4], [4, 5], [90, 91]], "1 of its 6 cues lie far"),
    ] {
        let chunks: Value = times.iter().map(|pair| json!({"timestamp": pair, "text": " Well"})).collect();
        folder.write("t.json", json!({"chunks": chunks}).to_string());
        let run = folder.run("label t.json --turns t.rttm");
        assert!(
            run.status == 0 && run.stderr.contains(warning) && run.stderr.is_empty() == warning.is_empty(),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_transcript_without_words_replaces_nothing() {
    let folder = prepared("Ann");
    for (kind, empty) in [("srt", ""), ("vtt", "WEBVTT\n\n"), ("json", r#"{"text": "", "segments": []}"#)] {
        let (line, output) = (format!("label t.{kind} --turns t.rttm -q -o named.{kind}"), format!("named.{kind}"));
        folder.write(&format!("t.{kind}"), empty);
        assert_eq!(folder.ok(&line) + &folder.ok(&line), "");
        folder.write("words.srt", SRT);
        folder.ok(&format!("label words.srt --turns t.rttm -o {output}"));
        let labelled = folder.read(&output);
        folder.fails(&line, 1, &["no words", &output]);
        assert_eq!(folder.read(&output), labelled);
    }
}

#[test]
fn one_command_goes_from_a_recording_to_paragraphs() {
    let (folder, turns) = (Folder::new(), reference());
    let segment =
        |(start, end, speaker): &Turn| json!({"start": start, "end": end, "text": format!(" I am *{speaker}*.")});
    folder.write("talk.json", json!({"segments": turns.iter().map(segment).collect::<Value>()}).to_string());
    folder.write("talk.md", "My own notes on this talk\n");
    let line = "label talk.json --audio SAMPLE --name S2=<John> -o talk.md";
    folder.fails(line, 1, &["talk.md", "--force"]);
    folder.ok(&format!("{line} --force"));
    folder.ok(line);
    let paragraph = |(start, _, speaker): &Turn| {
        format!("**{}** [00:00:{:02}]: I am \\*{speaker}\\*.\n", speaker.replace("S2", "&lt;John&gt;"), *start as u32)
    };
    assert_eq!(folder.read("talk.md"), turns.iter().map(paragraph).collect::<Vec<_>>().join("\n"));
}

#[test]
fn a_word_at_the_edge_of_a_turn_stays_with_its_sentence() {
    let folder = prepared("Ann");
    // The turns change at 5 s, which is in the middle of Bo's first sentence.
    let words = [
        (3.0, 3.6, "Are"),
        (3.6, 4.0, "you"),
        (4.0, 4.4, "ready?"),
        (4.7, 5.0, "I"),
        (5.0, 5.5, "am"),
        (5.5, 6.2, "now."),
    ];
    let chunks = words.map(|(start, end, text)| json!({"timestamp": [start, end], "text": format!(" {text}")}));
    folder.write("t.json", json!({"chunks": chunks}).to_string());
    let text = folder.ok("label t.json --turns t.rttm --smooth --format txt");
    assert_eq!(text, "[00:00:03] Ann: Are you ready?\n\n[00:00:04] Bo: I am now.\n");
    assert_eq!(folder.json("label t.json --turns t.rttm --smooth")["chunks"][3]["speaker"], "Bo");
    // The last word is stretched over a pause that lies in Bo's turn.
    let chunks = [(4.0, 4.6, " Come"), (4.6, 8.0, " home.")];
    let chunks = chunks.map(|(start, end, text)| json!({"timestamp": [start, end], "text": text}));
    folder.write("t.json", json!({"chunks": chunks}).to_string());
    assert_eq!(folder.ok("label t.json --turns t.rttm --smooth --format txt"), "[00:00:04] Ann: Come home.\n");
}

#[test]
fn a_cue_of_two_people_is_split_only_where_it_is_written_anew() {
    let folder = prepared("Ann");
    folder.write("t.srt", "1\n00:00:02,000 --> 00:00:08,500\nShall we begin now? Yes, by all means, go on.\n");
    assert_eq!(folder.ok("label t.srt --turns t.rttm --smooth").matches("-->").count(), 1);
    let vtt = folder.ok("label t.srt --turns t.rttm --smooth --format vtt");
    assert!(
        vtt.contains("\n<v Ann>Shall we begin now?\n") && vtt.ends_with("\n<v Bo>Yes, by all means, go on.\n"),
        "{vtt}"
    );
    folder.write("t.json", folder.ok("label t.srt --turns t.rttm --smooth --format json"));
    assert_eq!(folder.ok("label t.json --turns t.rttm --smooth --format vtt"), vtt);
}
