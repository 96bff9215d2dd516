//! Audacity's label track: start, end and text, parted by tabs.

use super::Track;
use super::line::{Line, is_numeral, number, records};
use crate::Result;
use crate::annotation::text::seconds;
use crate::annotation::{Span, Timeline};

pub fn write(timeline: &Timeline) -> String {
    let line = |(span, label): (Span, &str)| {
        format!("{}\t{}\t{}\n", seconds(span.start), seconds(span.end), label.replace(char::is_control, " "))
    };
    timeline.tracks().map(line).collect()
}

pub fn parse(text: &str) -> Result<Vec<Track>> {
    let track = |line: Line| match line.fields(3)[..] {
        // The range of frequencies of the label above.
        ["\\", ..] => Ok(None),
        [start, end, ref words @ ..] if !words.is_empty() => Ok(Some((line.span(start, end)?, words.join(" ")))),
        _ => Err(line.error("it does not fit `start end speaker`", "correct it, and give each label a name")),
    };
    let resembles = |line: Line| {
        let mut times = line.text.split('\t').take(2).filter_map(|field| field.split(' ').next());
        line.numerals() >= 2 || times.any(is_numeral)
    };
    Ok(records(text, resembles, track)?.into_iter().flatten().collect())
}

pub fn is_in(text: &str) -> bool {
    let is_label = |line: &str| match line.split('\t').collect::<Vec<_>>()[..] {
        [start, end, _] => number(start).is_some() && number(end).is_some(),
        _ => false,
    };
    text.lines().any(is_label)
}
