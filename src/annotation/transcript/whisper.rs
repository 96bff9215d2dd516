//! Whisper's JSON, as openai-whisper, WhisperX, whisper.cpp and Transformers write it.

use super::Roster;
use crate::annotation::Span;
use crate::annotation::span::from_seconds;
use crate::annotation::text::clock;
use crate::{Error, Result};
use serde_json::{Value, json};
use std::ops::Range;
use std::time::Duration;

/// Where each program keeps its segments.
const SEGMENTS: [&str; 3] = ["segments", "transcription", "chunks"];
/// Lists of all the words, beside the segments.
const ALL_WORDS: [&str; 2] = ["word_segments", "words"];

pub fn label(text: &str, roster: &Roster) -> Result<String> {
    let mut root: Value = serde_json::from_str(text)
        .map_err(|error| Error::Unusable(format!("it is not valid JSON: {error}; correct it, or export it again")))?;
    let (key, mut found) = (SEGMENTS.into_iter().find(|&key| root[key].is_array()), false);
    let mut all_words = Vec::new();
    if let Some(segments) = match key {
        Some(key) => root[key].as_array_mut(),
        None => root.as_array_mut(),
    } {
        let (count, first_id) = (segments.len(), segments.first().and_then(|segment| segment["id"].as_u64()));
        let mut parts = Vec::new();
        for (segment, number) in segments.drain(..).zip(1..) {
            let untimed = || {
                Error::Unusable(format!("segment {number} has no start and end in seconds; export it with timestamps"))
            };
            let span = span_of(&segment).ok_or_else(untimed)?;
            let last = parts.last().and_then(|part: &Value| part["speaker"].as_str());
            let speaker = roster.speaker(&span, last)?;
            parts.extend(split(segment, &span, speaker, roster)?);
        }
        if let Some(first_id) = first_id.filter(|_| parts.len() > count) {
            parts.iter_mut().zip(0..).for_each(|(part, place)| part["id"] = json!(first_id.saturating_add(place)));
        }
        all_words = parts.iter().flat_map(|part| list(part, "words")).map(|word| word["speaker"].clone()).collect();
        (*segments, found) = (parts, true);
    }
    for key in ALL_WORDS {
        let Some(words) = root.get_mut(key).and_then(Value::as_array_mut) else { continue };
        // Where they repeat the segments' words, they repeat their speakers.
        let speakers = match words.len() == all_words.len() {
            true => all_words.clone(),
            false => speakers_of(&words.iter().map(span_of).collect::<Vec<_>>(), None, roster)?
                .into_iter()
                .map(Value::from)
                .collect(),
        };
        words.iter_mut().zip(speakers).for_each(|(word, speaker)| set_speaker(word, speaker));
        found = true;
    }
    if !found {
        return Err(Error::Unusable(format!(
            "it has no list under \"{}\"; give Whisper's JSON, SRT or WebVTT",
            SEGMENTS.join("\", \"")
        )));
    }
    let written = if text.trim().contains('\n') { format!("{root:#}\n") } else { format!("{root}\n") };
    Ok(if text.contains("\r\n") { written.replace('\n', "\r\n") } else { written })
}

fn list<'a>(item: &'a Value, key: &str) -> &'a [Value] {
    item[key].as_array().map_or(&[], Vec::as_slice)
}

fn set_speaker(item: &mut Value, speaker: impl Into<Value>) {
    if item.is_object() {
        item["speaker"] = speaker.into();
    }
}

fn text_of(word: &Value) -> &str {
    word["word"].as_str().or(word["text"].as_str()).unwrap_or("")
}

/// An end that is missing, as on Transformers' last chunk, is the start.
fn span_of(item: &Value) -> Option<Span> {
    let (offsets, pair) = (&item["offsets"], &item["timestamp"]);
    let forms =
        [(&item["start"], &item["end"], 1.0), (&offsets["from"], &offsets["to"], 1e-3), (&pair[0], &pair[1], 1.0)];
    forms.into_iter().find_map(|(start, end, unit)| {
        let time = |value: &Value| from_seconds(value.as_f64()? * unit);
        Some(time(start)?..time(end).max(time(start))?)
    })
}

/// Moves the start (0) or the end (1) of a segment, in the form that it has.
fn set_edge(segment: &mut Value, edge: usize, time: Duration) {
    let (seconds, side) = (json!(time.as_micros() as f64 / 1e6), ["from", "to"][edge]);
    for (pointer, value) in [
        (["/start", "/end"][edge].to_owned(), seconds.clone()),
        (format!("/timestamp/{edge}"), seconds),
        (format!("/offsets/{side}"), json!(time.as_millis() as u64)),
        (format!("/timestamps/{side}"), json!(clock(time, ','))),
    ] {
        segment.pointer_mut(&pointer).into_iter().for_each(|place| *place = value.clone());
    }
}

/// A word without times, as WhisperX leaves a number, goes with the word before it, or else the one after.
fn speakers_of<'a>(spans: &[Option<Span>], whole: Option<&'a str>, roster: &'a Roster) -> Result<Vec<&'a str>> {
    let (mut speakers, mut last) = (Vec::new(), None);
    for span in spans {
        last = span.as_ref().map(|span| roster.speaker(span, whole.or(last))).transpose()?.or(last);
        speakers.push(last);
    }
    let first = speakers.iter().flatten().next().copied().or(whole);
    let untimed = || Error::Unusable("its words have no times; export it with timestamps".into());
    speakers.into_iter().map(|speaker| speaker.or(first).ok_or_else(untimed)).collect()
}

/// whisper.cpp's `[_BEG_]` and `[_TT_150]`.
fn is_special(text: &str) -> bool {
    text.starts_with("[_") && text.ends_with(']')
}

/// The tokens of each word. One begins at a space, or at a letter of a script that is written without spaces.
fn words_among(tokens: &[Value]) -> Vec<Range<usize>> {
    let begins = |c: char| {
        c.is_whitespace() || (c.is_alphabetic() && matches!(c, '\u{e00}'..='\u{109f}' | '\u{2e80}'..='\u{9fff}'))
    };
    let words = tokens.chunk_by(|_, next| !text_of(next).starts_with(begins));
    words.scan(0, |end, word| Some(std::mem::replace(end, *end + word.len())..*end)).collect()
}

/// The segment with its speaker, or a part for each run of words that have the same one.
fn split(mut segment: Value, span: &Span, speaker: &str, roster: &Roster) -> Result<Vec<Value>> {
    let key = if list(&segment, "tokens").first().is_some_and(Value::is_object) { "tokens" } else { "words" };
    let items = segment.get_mut(key).and_then(Value::as_array_mut).filter(|items| items.iter().all(Value::is_object));
    let mut items = items.map(std::mem::take).unwrap_or_default();
    let words =
        if key == "tokens" { words_among(&items) } else { (0..items.len()).map(|index| index..index + 1).collect() };
    let extent = |items: &[Value]| {
        let spans = items.iter().filter(|item| !is_special(text_of(item))).filter_map(span_of);
        spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    };
    let spans: Vec<Option<Span>> = words.iter().map(|word| extent(&items[word.clone()])).collect();
    for (word, speaker) in words.into_iter().zip(speakers_of(&spans, Some(speaker), roster)?) {
        items[word].iter_mut().for_each(|item| set_speaker(item, speaker));
    }
    set_speaker(&mut segment, speaker);
    if items.is_empty() {
        return Ok(vec![segment]);
    }

    let runs: Vec<&[Value]> = items.chunk_by(|a, b| a["speaker"] == b["speaker"]).collect();
    let text = segment.get_mut("text").filter(|text| text.is_string() && runs.len() > 1).map(Value::take);
    let texts = text.as_ref().and_then(Value::as_str).map(|text| cut(text, &runs));
    let mut parts = Vec::new();
    for (index, run) in runs.iter().enumerate() {
        let (mut part, own) = (segment.clone(), extent(run).unwrap_or(span.clone()));
        // Lists that cannot be shared out, such as the ids of tokens, stay whole on the first part.
        let others = segment.as_object_mut().into_iter().flatten().filter(|(key, _)| *key != "timestamp");
        others.filter_map(|(_, value)| value.as_array_mut()).for_each(Vec::clear);
        (part[key], part["speaker"]) = (run.to_vec().into(), run[0]["speaker"].clone());
        texts.iter().for_each(|texts| part["text"] = texts[index].as_str().into());
        if index > 0 {
            set_edge(&mut part, 0, own.start);
        }
        if index + 1 < runs.len() {
            set_edge(&mut part, 1, own.end);
        }
        parts.push(part);
    }
    Ok(parts)
}

/// `text` in a piece for each run of words. The pieces add up to all of it.
fn cut(text: &str, runs: &[&[Value]]) -> Vec<String> {
    let (mut edges, mut end) = (vec![0], 0);
    for run in &runs[..runs.len() - 1] {
        for word in run.iter().map(|word| text_of(word).trim()) {
            end += text[end..].find(word).map_or(0, |start| start + word.len());
        }
        // Punctuation that the words lack stays with the word before it.
        end += text[end..].find(|c: char| c.is_whitespace() || c.is_alphanumeric()).unwrap_or(0);
        edges.push(end);
    }
    edges.push(text.len());
    edges.windows(2).map(|edge| text[edge[0]..edge[1]].to_owned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labelled(transcript: Value) -> Value {
        let roster = Roster::of(&[(0.0, 2.0, "Ann"), (2.0, 9.0, "Bo")]);
        serde_json::from_str(&label(&transcript.to_string(), &roster).unwrap()).unwrap()
    }

    #[test]
    fn openai_whisper_is_split_at_a_change_and_loses_nothing() {
        let words =
            [json!({"word": " Hi", "start": 0.5, "end": 1.0}), json!({"word": " you", "start": 2.5, "end": 3.0})];
        let found = labelled(json!({"language": "en", "segments": [
            {"id": 0, "start": 0.4, "end": 3.5, "text": " Hi, you!", "tokens": [1, 2, 3], "avg_logprob": -0.30000000000000004, "words": words},
            {"id": 1, "start": 20.0, "end": 21.0, "text": " Far."},
        ]}));
        let expected = json!({"language": "en", "segments": [
            {"id": 0, "start": 0.4, "end": 1.0, "text": " Hi,", "tokens": [1, 2, 3], "avg_logprob": -0.30000000000000004, "words": [{"word": " Hi", "start": 0.5, "end": 1.0, "speaker": "Ann"}], "speaker": "Ann"},
            {"id": 1, "start": 2.5, "end": 3.5, "text": " you!", "tokens": [], "avg_logprob": -0.30000000000000004, "words": [{"word": " you", "start": 2.5, "end": 3.0, "speaker": "Bo"}], "speaker": "Bo"},
            {"id": 2, "start": 20.0, "end": 21.0, "text": " Far.", "speaker": "Bo"},
        ]});
        assert_eq!(found.to_string(), expected.to_string());
    }

    #[test]
    fn whisperx_words_without_times_get_a_speaker_in_both_lists() {
        let words = json!([{"word": "1"}, {"word": "a", "start": 1, "end": 2}, {"word": "2"}, {"word": "b", "start": 3, "end": 8}]);
        let found = labelled(
            json!({"segments": [{"start": 0, "end": 8, "text": "1 a 2 b", "words": words}], "word_segments": words}),
        );
        let all = |key: &str, field: &str| list(&found, key).iter().map(|item| item[field].clone()).collect::<Value>();
        assert_eq!(all("word_segments", "speaker"), json!(["Ann", "Ann", "Ann", "Bo"]));
        assert_eq!((all("segments", "text"), all("segments", "end")), (json!(["1 a 2", " b"]), json!([2.0, 8])));
    }

    #[test]
    fn whisper_cpp_is_split_between_words_and_never_inside_one() {
        let token = |text: &str, from: u32, to: u32| json!({"text": text, "offsets": {"from": from, "to": to}});
        let tokens = [
            token("[_BEG_]", 0, 0),
            token(" Rhu", 1000, 1900),
            token("barb", 2000, 2300),
            token(" 你", 2400, 2600),
            token("[_TT_150]", 3000, 3000),
        ];
        let times = json!({"from": "00:00:00,000", "to": "00:00:03,000"});
        let found = labelled(
            json!({"transcription": [{"timestamps": times, "offsets": {"from": 0, "to": 3000}, "text": " Rhubarb 你", "tokens": tokens}]}),
        );
        let [first, second] = list(&found, "transcription") else { panic!("{found}") };
        assert_eq!(
            json!([first["text"], first["speaker"], first["timestamps"]["to"]]),
            json!([" Rhubarb", "Ann", "00:00:02,300"])
        );
        assert_eq!(
            json!([second["text"], second["speaker"], second["offsets"]]),
            json!([" 你", "Bo", {"from": 2400, "to": 3000}])
        );
    }

    #[test]
    fn a_chunk_of_transformers_may_lack_its_end() {
        let found = labelled(
            json!({"chunks": [{"text": "a", "timestamp": [0.0, 1.0]}, {"text": "b", "timestamp": [3.0, null]}]}),
        );
        assert_eq!([&found["chunks"][0]["speaker"], &found["chunks"][1]["speaker"]], ["Ann", "Bo"]);
    }

    #[test]
    fn other_json_is_refused_by_its_cause() {
        for (text, cause) in
            [("{\"a\": 1}", "no list"), ("[1]", "segment 1 has no start"), ("{\"segments\": [", "line 1")]
        {
            let error = label(text, &Roster::of(&[(0.0, 1.0, "a")])).unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
