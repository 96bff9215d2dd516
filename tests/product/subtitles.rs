//! Subtitles that are cut and wrapped to fit.

use crate::common::*;
use serde_json::json;

/// A word each half second.
fn prepared(text: &str, turns: &str) -> Folder {
    let word = |(word, at): (&str, u32)| json!({"word": format!(" {word}"), "start": f64::from(at) / 2.0, "end": f64::from(at + 1) / 2.0});
    let (folder, words) = (Folder::new(), Vec::from_iter(text.split(' ').zip(0..).map(word)));
    folder.write(
        "t.json",
        json!({"segments": [{"start": 0, "end": words.len(), "text": text, "words": words}]}).to_string(),
    );
    folder.write("turns.txt", turns);
    folder
}

#[test]
fn a_cue_is_cut_at_a_change_of_speaker_and_then_at_punctuation() {
    let text = "We left at dawn, as the tide turned. Nobody saw us go but the old keeper of the light really no";
    let folder = prepared(text, "0\t9.5\tAnn\n9.5\t12\tBo\n");
    let cues = [
        "1\n00:00:00,000 --> 00:00:04,000\nAnn: We left at dawn,\nas the tide turned.\n",
        "2\n00:00:04,000 --> 00:00:07,000\nAnn: Nobody saw\nus go but the\n",
        "3\n00:00:07,000 --> 00:00:09,500\nAnn: old keeper\nof the light\n",
        "4\n00:00:09,500 --> 00:00:10,500\nBo: really no\n",
    ];
    assert_eq!(folder.ok("label t.json --turns turns.txt --format srt --max-line-width 24"), cues.join("\n"));
    let single = folder.ok("label t.json --turns turns.txt --format vtt --max-line-width 24 --max-line-count 1");
    assert!(single.starts_with("WEBVTT\n\n00:00:00.000 --> 00:00:02.000\n<v Ann>We left at dawn,\n\n"), "{single}");
    folder.fails("label t.json --turns turns.txt --format srt --max-line-width 0", 2, &["--max-line-width is 0"]);
}

#[test]
fn chinese_is_cut_between_letters_and_never_before_a_mark() {
    let folder = prepared("", "0\t9\t王\n");
    folder.write("t.vtt", "WEBVTT\n\n00:00.000 --> 00:08.000\n我们天亮就出发，没有人看见我们。\n");
    let text = folder.ok("label t.vtt --turns turns.txt --max-line-width 10");
    let cues = Vec::from_iter(text.split("\n\n").skip(1).map(|cue| (&cue[6..8], cue[30..].trim_end())));
    assert_eq!(cues, [("00", "<v 王>我们天亮\n就出发，"), ("04", "<v 王>没有人看\n见我们。")]);
}

#[test]
fn no_cue_overlaps_the_next_and_each_speaker_gets_a_colour() {
    let folder = prepared("", "0\t3\tA\"}\n3\t9\tBo\n");
    folder.write("t.srt", "1\n00:00:01,000 --> 00:00:03,000\nOne up\n\n2\n00:00:02,000 --> 00:00:06,000\nTwo up\n\n3\n00:00:02,000 --> 00:00:07,000\nThree up\n");
    let styles =
        "STYLE\n::cue(v[voice=\"A\\22 \\7d \"]) { color: #ffffff }\n::cue(v[voice=\"Bo\"]) { color: #ffff00 }\n";
    let cues = "00:00:01.000 --> 00:00:02.000\n<v A\"}>One up\n\n00:00:02.000 --> 00:00:02.500\n<v Bo>Two up\n\n00:00:02.500 --> 00:00:07.000\n<v Bo>Three up\n";
    assert_eq!(
        folder.ok("label t.srt --turns turns.txt --format vtt --colours"),
        format!("WEBVTT\n\n{styles}\n{cues}")
    );
}
