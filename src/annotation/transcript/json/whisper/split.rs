//! Gives a segment's words their speakers, and splits it where those change.

use super::fields::{list, take, text_of};
use super::times::{set_edge, span_of};
use crate::annotation::Span;
use crate::annotation::formats::dialect::is_list;
use crate::annotation::text::is_unspaced;
use crate::annotation::transcript::words::Passage;
use crate::annotation::transcript::{Reading, Roster};
use crate::{Error, Explanation, Result};
use serde_json::Value;
use std::ops::Range;
use std::time::Duration;

/// Words that start further outside their segment are on another clock.
const SLACK: Duration = Duration::from_millis(500);

/// A word without times, as WhisperX leaves a number, goes with the word before it, or else the one after.
pub fn speakers_of<'a>(spans: &[Option<Span>], whole: Option<&'a str>, roster: &'a Roster) -> Result<Vec<&'a str>> {
    let (mut speakers, mut last) = (Vec::new(), None);
    for span in spans {
        last = span.as_ref().map(|span| roster.speaker(span, whole.or(last))).transpose()?.or(last);
        speakers.push(last);
    }
    let first = speakers.iter().flatten().next().copied().or(whole);
    let untimed = || Error::unusable("its words have no times", "export it with timestamps");
    speakers.into_iter().map(|speaker| speaker.or(first).ok_or_else(untimed)).collect()
}

/// whisper.cpp's `[_BEG_]`, `[_TT_150]` and `<|endoftext|>`.
fn is_special(text: &str) -> bool {
    (text.starts_with("[_") && text.ends_with(']')) || (text.starts_with("<|") && text.ends_with("|>"))
}

/// The tokens of each word. One begins at a space, or at a letter of a script that is written without spaces.
fn words_among(tokens: &[Value]) -> Vec<Range<usize>> {
    let begins = |c: char| c.is_whitespace() || is_unspaced(c);
    let words = tokens.chunk_by(|_, next| !text_of(next).starts_with(begins));
    words.scan(0, |end, word| Some(std::mem::replace(end, *end + word.len())..*end)).collect()
}

/// Without the words at either end that the text lacks, which are a neighbour's.
fn said_in<'a>(text: &str, words: &'a mut [Value]) -> &'a mut [Value] {
    let text = text.to_ascii_lowercase();
    let is_said = |word: &Value| word.is_object() && text.contains(&text_of(word).trim().to_ascii_lowercase());
    match words.iter().position(is_said).zip(words.iter().rposition(is_said)) {
        Some((first, last)) => &mut words[first..=last],
        None => &mut [],
    }
}

/// The segment with its speaker, or a part for each run of words that have the same one.
///
/// If it has no words of its own, it goes by those `beside` it.
pub fn split(
    mut segment: Value,
    beside: &mut [Value],
    span: &Span,
    speaker: &str,
    roster: &Roster,
    (reading, number): (&mut Reading, usize),
) -> Result<Vec<Value>> {
    let has_items = |key: &&str| matches!(list(&segment, key), items @ [_, ..] if items.iter().all(Value::is_object));
    let key = ["tokens", "words"].into_iter().find(has_items);
    let mut own = key.map_or(Vec::new(), |key| take(&mut segment, key));
    let items = if key.is_some() { &mut own[..] } else { said_in(text_of(&segment), beside) };
    // whisper.cpp's server lists its tokens as words, and is the only one to give them a `t_dtw`.
    let are_tokens = key == Some("tokens") || items.first().is_some_and(|item| item.get("t_dtw").is_some());
    let words = if are_tokens { words_among(items) } else { (0..items.len()).map(|index| index..index + 1).collect() };
    let within = |time: Duration| time.clamp(span.start, span.end);
    let spans = |items: &[Value]| -> Vec<Span> {
        items.iter().filter(|item| !is_special(text_of(item))).filter_map(span_of).collect()
    };
    // With its own speech detector on, whisper.cpp times its tokens as if the silences had been cut out, so one token
    // outside shows that all are off. Aligners only let a word stray here and there.
    let timed = spans(items);
    let outside = timed.iter().filter(|word| word.start.abs_diff(within(word.start)) > SLACK).count();
    let is_on_clock = outside <= if are_tokens { 0 } else { timed.len() / 2 };
    if !is_on_clock {
        let problem = Explanation::note("its words' times lie outside of it, so it goes to one speaker as a whole");
        reading.note(format_args!("segment {number}"), problem);
    }
    let extent = |items: &[Value]| {
        let extent = spans(items).into_iter().reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        extent.filter(|_| is_on_clock).map(|extent| within(extent.start)..within(extent.end))
    };
    let spans: Vec<Option<Span>> = words.iter().map(|word| extent(&items[word.clone()])).collect();
    let each: Vec<&[Value]> = words.iter().map(|word| &items[word.clone()]).collect();
    reading.say(Passage { span: span.clone(), pieces: pieces(text_of(&segment), &each, &spans) });
    for (word, speaker) in words.into_iter().zip(speakers_of(&spans, Some(speaker), roster)?) {
        items[word].iter_mut().for_each(|item| reading.set_speaker(item, speaker));
    }
    reading.set_speaker(&mut segment, speaker);
    if items.is_empty() || !segment.is_object() {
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
        let lists =
            others.map(|(_, value)| value).filter(|value| value.is_array() || value.as_str().is_some_and(is_list));
        lists.for_each(|list| *list = Value::Array(Vec::new()));
        part["speaker"] = run[0]["speaker"].clone();
        key.iter().for_each(|key| part[key] = run.to_vec().into());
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

/// The segment's own `text` has punctuation that its words may lack, so that is what is shared out among them.
fn pieces(text: &str, words: &[&[Value]], spans: &[Option<Span>]) -> Vec<(String, Option<Span>)> {
    let joined = |tokens: &&[Value]| {
        let word: String = tokens.iter().map(text_of).filter(|text| !is_special(text)).collect();
        if word.starts_with(is_unspaced) { word } else { format!(" {word}") }
    };
    let texts = if text.trim().is_empty() { words.iter().map(joined).collect() } else { cut(text, words) };
    texts.into_iter().zip(spans.iter().cloned().chain([None])).collect()
}

/// `text` in a piece for each run of words. The pieces add up to all of it.
fn cut(text: &str, runs: &[&[Value]]) -> Vec<String> {
    let (lower, mut edges, mut end) = (text.to_ascii_lowercase(), vec![0], 0);
    let find = |from: usize, word: &Value| {
        let word = text_of(word).trim().to_ascii_lowercase();
        lower[from..].find(&word).map(|start| from + start..from + start + word.len())
    };
    for pair in runs.windows(2) {
        let mut last = None;
        for word in pair[0] {
            last = find(end, word);
            end = last.as_ref().map_or(end, |word| word.end);
        }
        end = match find(end, &pair[1][0]).filter(|_| last.is_none()) {
            // A token with half a letter is not in the text, which then runs up to the next one.
            Some(next) => text[..next.start].trim_end().len().max(end),
            // Punctuation that the words lack stays with the word before it.
            None => end + text[end..].find(|c: char| c.is_whitespace() || c.is_alphanumeric()).unwrap_or(0),
        };
        edges.push(end);
    }
    edges.push(text.len());
    edges.windows(2).map(|edge| text[edge[0]..edge[1]].to_owned()).collect()
}
