//! Audacity's label track: start, end and text, parted by tabs.

use super::Track;
use crate::Result;
use crate::annotation::text::{Line, records, seconds};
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
        _ => Err(line.error("it does not fit `start end speaker`; correct it, and give each label a name")),
    };
    Ok(records(text, track)?.into_iter().flatten().collect())
}
