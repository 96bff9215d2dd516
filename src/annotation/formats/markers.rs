//! The lists of markers that audio editors import: Reaper's regions, and Audition's markers.

use super::Track;
use super::csv::{column, rows, unguarded};
use super::line::number;
use crate::annotation::span::from_seconds;
use crate::annotation::text::cell;
use crate::annotation::{Span, Timeline};
use crate::{Error, Result};
use std::time::Duration;

/// `m:ss.mmm` or `h:mm:ss.mmm`, as both show a time.
fn clock(milliseconds: u128) -> String {
    let (seconds, rest) = (milliseconds / 1000, milliseconds % 1000);
    match seconds / 3600 {
        0 => format!("{}:{:02}.{rest:03}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}.{rest:03}", seconds / 60 % 60, seconds % 60),
    }
}

/// Its start, its end and its length.
fn times(span: Span) -> [String; 3] {
    let (start, end) = (span.start.as_millis(), span.end.as_millis());
    [start, end, end - start].map(clock)
}

pub fn reaper(timeline: &Timeline) -> String {
    let row = |((span, label), number): (_, usize)| format!("R{number},{},{}\n", cell(label), times(span).join(","));
    "#,Name,Start,End,Length\n".to_owned() + &timeline.tracks().zip(1..).map(row).collect::<String>()
}

pub fn audition(timeline: &Timeline) -> String {
    let row = |(span, label)| {
        let [start, _, length] = times(span);
        format!("{}\t{start}\t{length}\tdecimal\tCue\t\n", cell(label))
    };
    "Name\tStart\tDuration\tTime Format\tType\tDescription\n".to_owned()
        + &timeline.tracks().map(row).collect::<String>()
}

/// What parts the cells, if a row has these headings.
pub fn separator(text: &str, headings: [&str; 3]) -> Option<u8> {
    let fits = |&separator: &u8| {
        rows(text, separator).take(20).any(|(_, row)| headings.iter().all(|own| column(&row, own).is_some()))
    };
    b",\t;".iter().copied().find(fits)
}

pub const REAPER: [&str; 3] = ["Name", "Start", "End"];
pub const AUDITION: [&str; 3] = ["Name", "Start", "Duration"];

/// A marker without a length is no turn.
pub fn parse(text: &str, headings: [&str; 3]) -> Result<Vec<Track>> {
    let no_header =
        || Error::line(1, format!("no row has the headings {}", headings.join(", ")), "export the list again");
    let mut rows = rows(text, separator(text, headings).ok_or_else(no_header)?);
    let places = |(_, row)| Some([column(&row, headings[0])?, column(&row, headings[1])?, column(&row, headings[2])?]);
    let (places, mut tracks) = (rows.find_map(places).ok_or_else(no_header)?, Vec::new());
    for (line, row) in rows {
        let [name, start, other] = places.map(|place| row.get(place).unwrap_or(""));
        let time = |text: &str| {
            let cause = format!("the time \"{text:.40}\" is not in minutes and seconds");
            read_clock(text)
                .ok_or_else(|| Error::line(line, cause, "show times so in the editor, and export the list again"))
        };
        if !other.is_empty() {
            let start = time(start)?;
            let span = start..time(other)? + if headings == AUDITION { start } else { Duration::ZERO };
            if span.end < span.start || name.is_empty() {
                return Err(Error::line(line, "it has no name, or ends before it starts", "correct it"));
            }
            tracks.extend((!span.is_empty()).then(|| (span, unguarded(name))));
        }
    }
    Ok(tracks)
}

/// Beats, frames and samples are refused: they have two points, three colons or no fraction.
fn read_clock(text: &str) -> Option<Duration> {
    let parts: Vec<f64> = text.split(':').map(number).collect::<Option<_>>()?;
    let is_time = parts.len() <= 3 && text.contains(['.', ',']) && parts.iter().all(|part| *part >= 0.0);
    from_seconds(parts.iter().fold(0.0, |sum, part| 60.0 * sum + part)).filter(|_| is_time)
}
