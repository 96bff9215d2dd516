//! The times of segments and words, in each program's form, and where some are missing.

use super::fields::{list, text_of};
use crate::annotation::Span;
use crate::annotation::formats::cues;
use crate::annotation::span::from_seconds;
use crate::annotation::text::clock;
use crate::annotation::transcript::Reading;
use crate::{Error, Explanation, Result};
use serde_json::{Value, json};
use std::time::Duration;

/// The time to say a byte of UTF-8, which is much the same in scripts with long letters and with short.
const BYTE: Duration = Duration::from_millis(70);
const SHORTEST_GUESS: Duration = Duration::from_secs(1);

/// The start and the end. Aligners put a first word a little before 0.
fn edges(item: &Value) -> [Option<Duration>; 2] {
    let (offsets, pair, clocks) = (&item["offsets"], &item["timestamp"], &item["timestamps"]);
    let forms = [
        ([&item["start"], &item["end"]], 1.0),
        ([&offsets["from"], &offsets["to"]], 1e-3),
        ([&pair[0], &pair[1]], 1.0),
        ([&clocks["from"], &clocks["to"]], 1.0),
    ];
    let time = |value: &Value, unit: f64| match value.as_f64().or_else(|| value.as_str()?.parse().ok()) {
        Some(number) if (-0.5..0.0).contains(&(number * unit)) => Some(Duration::ZERO),
        Some(number) => from_seconds(number * unit),
        None => cues::time(value.as_str()?),
    };
    let mut all = forms.into_iter().map(|(values, unit)| values.map(|value| time(value, unit)));
    all.find(|edges| edges.iter().any(Option::is_some)).unwrap_or_default()
}

/// Of a word. With one time, or an end before its start, it is an instant.
pub fn span_of(item: &Value) -> Option<Span> {
    let [start, end] = edges(item);
    Some(start.or(end)?..end.max(start)?)
}

/// A time that is missing comes from the segment's words, or else from its neighbours and the length of its text.
///
/// It also says whether any segment has words of its own.
pub fn of_segments(segments: impl Iterator<Item = Result<Value>>, reading: &mut Reading) -> Result<(Vec<Span>, bool)> {
    let with_words = |segment: &Value| {
        let ([start, end], words) = (edges(segment), || list(segment, "words").iter().filter_map(span_of));
        let sound_end = end.filter(|_| end >= start).or_else(|| Some(words().next_back()?.end));
        [start.or_else(|| Some(words().next()?.start)), sound_end.or(end)]
    };
    let (mut known, mut lengths, mut has_words) = (Vec::<[Option<Duration>; 2]>::new(), Vec::new(), false);
    for segment in segments {
        let segment = segment?;
        known.push(with_words(&segment));
        lengths.push((BYTE * text_of(&segment).len() as u32).max(SHORTEST_GUESS));
        has_words |= !list(&segment, "words").is_empty();
    }
    if !known.is_empty() && known.iter().flatten().all(Option::is_none) {
        return Err(Error::unusable("segment 1 has no start and end in seconds", "export it with timestamps"));
    }
    let mut spans: Vec<Span> = Vec::new();
    for (index, (length, &[start, end])) in lengths.into_iter().zip(&known).enumerate() {
        let place = format!("segment {}", index + 1);
        let start = start.unwrap_or_else(|| {
            reading.note(&place, Explanation::note("it has no start, so its time and its speaker are a guess"));
            let last = spans.last().map_or(Duration::ZERO, |last| last.end);
            end.map_or(last, |end| last.clamp(end.saturating_sub(length), end))
        });
        // Transformers gives no end where the audio stops in the middle of a sentence.
        let next = known.get(index + 1).and_then(|next| next[0]).filter(|&next| next > start);
        spans.push(reading.timed(&place, start..end.unwrap_or(next.unwrap_or(Duration::MAX).min(start + length))));
    }
    Ok((spans, has_words))
}

/// Moves the start (0) or the end (1) of a segment, in the form that it has.
pub fn set_edge(segment: &mut Value, edge: usize, time: Duration) {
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
