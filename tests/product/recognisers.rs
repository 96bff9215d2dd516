//! Transcripts as each recogniser and each maker of captions writes them.

use crate::common::sound::clock_file;
use crate::common::*;
use serde_json::{Value, json};

const WORDS: [(&str, f64); 4] = [("Ready,", 1.0), ("Bo?", 2.0), ("Quite", 6.0), ("so.", 7.0)];
const SAID: &str = "[00:00:01] Ann: Ready, Bo?\n\n[00:00:06] Bo: Quite so.\n";

fn prepared() -> Folder {
    let folder = Folder::new();
    folder.write("turns.txt", "0\t4\tAnn\n5\t9\tBo\n");
    folder
}

fn each(word: impl Fn(&str, f64, f64) -> Value) -> Vec<Value> {
    WORDS.iter().map(|&(text, start)| word(text, start, start + 0.75)).collect()
}

fn bare(word: &str) -> &str {
    word.trim_end_matches([',', '?', '.'])
}

#[test]
fn each_recognisers_words_get_their_speakers_and_keep_their_marks() {
    let (folder, text) = (prepared(), "Ready, Bo? Quite so.");
    let milliseconds = |time: f64| (1000.0 * time) as u64;
    let aws = |word: &str, start: f64, end: f64| {
        let (spoken, [start, end]) = (json!([{"content": bare(word)}]), [start, end].map(|time| time.to_string()));
        let mark = json!({"type": "punctuation", "alternatives": [{"content": word[bare(word).len()..]}]});
        json!([{"type": "pronunciation", "start_time": start, "end_time": end, "alternatives": spoken}, mark])
    };
    let items = Vec::from_iter(each(aws).iter().flat_map(|own| own.as_array().unwrap().clone()));
    let tokens = each(
        |word, start, end| json!([{"text": format!(" {}", &word[..1]), "start": start, "end": start}, {"text": word[1..], "start": start, "end": end}]),
    );
    let tokens = Vec::from_iter(tokens.iter().flat_map(|own| own.as_array().unwrap().clone()));
    let served =
        Vec::from_iter(tokens.iter().map(|own| json!({"word": own["text"], "start": own["start"], "end": own["end"]})));
    for transcript in [
        json!({"audio_duration": 9, "words": each(|text, start, end| json!({"text": text, "start": milliseconds(start), "end": milliseconds(end), "confidence": 0.9}))}),
        json!({"audio_url": "a", "words": each(|text, start, end| json!({"text": text, "start": start * 1e3, "end": end * 1e3, "confidence": null}))}),
        json!({"audio_url": "a", "words": each(|text, start, end| json!({"text": text, "start": (start * 1e3).to_string(), "end": (end * 1e3).to_string(), "confidence": 1}))}),
        json!({"timestamp": {"word": each(|word, start, end| json!({"word": word, "start_offset": 1, "start": start, "end": end}))}}),
        json!({"text": text, "sentences": [{"text": text, "tokens": tokens}]}),
        json!({"segments": [{"start": 1, "end": 8, "text": format!(" {text}"), "words": served}]}),
        json!([{"result": each(|word, start, end| json!({"word": word, "start": start, "end": end, "conf": 1})), "text": text}]),
        json!({"results": {"channels": [{"alternatives": [{"words": each(|word, start, end| json!({"word": bare(word), "punctuated_word": word, "start": start, "end": end}))}]}]}}),
        json!({"results": {"transcripts": [{"transcript": text}], "items": items}}),
        json!({"text": text, "words": each(|word, start, end| json!({"word": bare(word), "start": start, "end": end}))}),
    ] {
        folder.write("t.json", format!("{transcript:#}"));
        assert_eq!(folder.ok("label t.json --turns turns.txt --format txt"), SAID, "{transcript}");
        folder.ok("label t.json --turns turns.txt -o t.json");
        assert!(folder.read("t.json").contains(r#""speaker": "Bo""#) && folder.read("t.json").parse::<Value>().is_ok());
        assert_eq!(folder.ok("label t.json --turns turns.txt --format txt"), SAID, "{transcript}");
    }
}

#[test]
fn captions_give_each_word_once() {
    let (folder, cue) =
        (prepared(), |&(start, end, text): &(u8, u8, &str)| format!("00:0{start}.000 --> 00:0{end}.000\n{text}\n\n"));
    let all: [&[_]; 4] = [
        &[(1, 2, "Ready,"), (2, 6, "Ready,\nBo?"), (6, 7, "Bo?\nQuite"), (7, 8, "Quite\nso.")],
        &[
            (1, 2, "<u>Ready,</u> Bo?"),
            (2, 3, "Ready, <u>Bo?</u>"),
            (6, 7, "<u>Quite</u> so."),
            (7, 8, "Quite <u>so.</u>"),
        ],
        &[(1, 3, "Ready&#44; Bo&#x3f;"), (6, 8, "Quite so&period;")],
        &[(1, 2, "Host: Ready,"), (2, 3, "Host: Bo?"), (6, 8, "Guest: Quite so.")],
    ];
    for cues in all {
        folder.write("t.vtt", "WEBVTT\n\n".to_owned() + &String::from_iter(cues.iter().map(cue)));
        assert_eq!(folder.ok("label t.vtt --turns turns.txt --format txt -q"), SAID, "{cues:?}");
    }
}

#[test]
fn words_that_count_samples_and_words_on_the_players_clock_land_alike() {
    use whospoke::annotation::{Layout, Speakers, Timeline, Transcript, TranscriptFormat};
    let at = std::time::Duration::from_secs;
    let mut speakers = Speakers::from(Timeline::from_turns([(at(4)..at(6), "Ann"), (at(9)..at(11), "Bo")]).unwrap());
    speakers.gaps = Some(vec![at(0)..at(3)]);
    for shift in [0.0, 3.0] {
        let words = each(|word, start, end| json!({"word": word, "start": start + shift, "end": end + shift}));
        let transcript = Transcript::new(&json!({"words": words}).to_string());
        let text = transcript.write(TranscriptFormat::Text, &speakers, &Layout::default(), |_| {}).unwrap();
        assert_eq!(String::from_utf8(text).unwrap(), SAID.replace(":01]", ":04]").replace(":06]", ":09]"));
    }
    let video = whospoke::Audio::from_bytes(clock_file("late.webm")).unwrap();
    let gaps = whospoke::Diarizer::default().diarize_audio(&video, &Default::default()).unwrap().gaps;
    assert!(matches!(&gaps[..], [gap] if gap.start.is_zero() && gap.end.as_secs_f64() > 0.4), "{gaps:?}");
}

#[test]
fn a_breath_ends_no_turn_and_turns_that_never_overlap_count_no_interruptions() {
    let folder = Folder::new();
    folder.write("in/a.txt", "0\t2\tAnn\n2.3\t4\tAnn\n5\t9\tBo\n");
    folder.write("in/b.txt", "0\t2\tAnn\n3\tfour\tBo\n");
    let run = folder.run("stats in --format json");
    let talk = &run.stdout.parse::<Value>().unwrap()["talk"][0];
    assert_eq!((run.status, &talk["turns"], &talk["interruptions"]), (1, &1.into(), &Value::Null), "{}", run.stderr);
}
