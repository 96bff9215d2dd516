//! Whisper's JSON, as openai-whisper, OpenAI's API, faster-whisper, WhisperX, whisper.cpp and Transformers write it.

mod dialect;
mod fields;
mod split;
mod times;

use super::words::Passage;
use super::{Reading, Roster};
use crate::annotation::Span;
use crate::{Error, Result};
use fields::{list, set_speaker, take, text_of};
use serde_json::{Value, json};
use split::{speakers_of, split};
use times::span_of;

/// Where each program keeps its segments.
const SEGMENTS: [&str; 3] = ["segments", "transcription", "chunks"];
/// Lists of all the words, beside the segments.
const ALL_WORDS: [&str; 2] = ["word_segments", "words"];

pub fn label(text: &str, roster: &Roster, reading: &mut Reading) -> Result<String> {
    let mut values = dialect::parse(text)
        .map_err(|error| Error::unusable(format!("it is not valid JSON: {error}"), "correct it, or export it again"))?;
    let is_whole = |value: &Value| value.is_array() || SEGMENTS.iter().any(|key| value[key].is_array());
    match &mut values[..] {
        [root] if is_whole(root) || span_of(root).is_none() => label_root(root, roster, reading)?,
        several if several.iter().any(is_whole) => {
            return Err(Error::unusable("it holds several transcripts", "put each in a file of its own"));
        }
        // JSON Lines, with a segment on each.
        _ => values = label_segments(values, &mut [], roster, reading)?,
    }
    let is_indented = values.len() == 1 && text.trim().contains('\n');
    let written: String = values.iter().map(|value| dialect::write(value, is_indented) + "\n").collect();
    Ok(if text.contains("\r\n") { written.replace('\n', "\r\n") } else { written })
}

pub fn has_words(text: &str) -> bool {
    fn search(value: &Value) -> bool {
        let is_worded = |key: &str| value[key].as_str().is_some_and(|words| !words.trim().is_empty());
        match value {
            Value::Array(items) => items.iter().any(search),
            Value::Object(fields) => {
                ["text", "word", "transcript"].into_iter().any(is_worded) || fields.values().any(search)
            }
            _ => false,
        }
    }
    // A transcript that is cut off is still one.
    dialect::parse(text).map_or_else(|_| text.contains("\"text\""), |values| values.iter().any(search))
}

fn label_root(root: &mut Value, roster: &Roster, reading: &mut Reading) -> Result<()> {
    if let Value::Array(segments) = root {
        *segments = label_segments(std::mem::take(segments), &mut [], roster, reading)?;
        return Ok(());
    }
    let [key, beside] = [&SEGMENTS[..], &ALL_WORDS].map(|keys| keys.iter().copied().find(|&key| root[key].is_array()));
    if key.or(beside).is_none() {
        let cause = format!("it has no list under \"{}\"", SEGMENTS.join("\", \""));
        return Err(Error::unusable(cause, "give Whisper's JSON with timestamps, SRT or WebVTT"));
    }
    let segments = key.map_or(Vec::new(), |key| take(root, key));
    // Each word has its speaker by itself, unless a segment claims it below.
    for words in ALL_WORDS {
        let Some(words) = root.get_mut(words).and_then(Value::as_array_mut) else { continue };
        let spans: Vec<Option<Span>> = words.iter().map(span_of).collect();
        if segments.is_empty() {
            reading.passages.clear();
            for (number, (word, span)) in (1..).zip(words.iter().zip(&spans)) {
                let span = span.clone().map(|span| reading.timed(format_args!("word {number}"), span));
                let span = span.or_else(|| Some(reading.passages.last()?.span.clone())).unwrap_or_default();
                reading.passages.push(Passage { span, pieces: vec![(text_of(word).to_owned(), None)] });
            }
        } else if spans.iter().all(Option::is_none) {
            continue;
        }
        words.iter_mut().zip(speakers_of(&spans, None, roster)?).for_each(|(word, name)| set_speaker(word, name));
    }
    let Some(key) = key else { return Ok(()) };
    let has_own = segments.iter().any(|segment| !list(segment, "words").is_empty());
    let words = beside.filter(|_| !has_own).and_then(|beside| root[beside].as_array_mut());
    let parts = label_segments(segments, words.map_or(&mut [], Vec::as_mut_slice), roster, reading)?;
    // Lists that repeat the segments' words repeat their speakers.
    let own: Vec<&Value> = parts.iter().flat_map(|part| list(part, "words")).collect();
    for words in ALL_WORDS {
        let words = root.get_mut(words).and_then(Value::as_array_mut).filter(|words| words.len() == own.len());
        words.into_iter().flatten().zip(&own).for_each(|(word, own)| set_speaker(word, own["speaker"].clone()));
    }
    root[key] = parts.into();
    Ok(())
}

/// `beside` is the words of all segments, where they have none of their own.
fn label_segments(
    segments: Vec<Value>,
    mut beside: &mut [Value],
    roster: &Roster,
    reading: &mut Reading,
) -> Result<Vec<Value>> {
    let spans = times::of_segments(&segments, reading)?;
    let (first_id, mut parts) = (segments.first().and_then(|segment| segment["id"].as_u64()), Vec::new());
    for (index, (segment, span)) in segments.into_iter().zip(&spans).enumerate() {
        // A word belongs to the segment that its middle is nearer to.
        let is_later =
            |word: Span| spans.get(index + 1).is_some_and(|next| word.start + word.end >= span.end + next.start);
        let count = beside.iter().position(|word| span_of(word).is_some_and(is_later)).unwrap_or(beside.len());
        let words = beside.split_off_mut(..count).unwrap_or_default();
        let speaker = roster.speaker(span, parts.last().and_then(|part: &Value| part["speaker"].as_str()))?;
        parts.extend(split(segment, words, span, speaker, roster, (reading, index + 1))?);
    }
    if let Some(first_id) = first_id.filter(|_| parts.len() > spans.len()) {
        let ids = parts.iter_mut().filter_map(|part| part.get_mut("id"));
        ids.zip(0..).for_each(|(id, place)| *id = json!(first_id.saturating_add(place)));
    }
    Ok(parts)
}

#[cfg(test)]
mod tests;
