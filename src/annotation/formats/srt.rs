//! SubRip with a cue for each turn.

use super::Track;
use super::cues::{Cue, cues};
use crate::annotation::text::clock;
use crate::annotation::{Span, Timeline};
use crate::{Error, Result};

pub fn write(timeline: &Timeline) -> String {
    let cue = |((span, label), number): ((Span, &str), usize)| {
        format!("{number}\n{} --> {}\n{}:\n\n", clock(span.start, ','), clock(span.end, ','), plain(label))
    };
    timeline.tracks().zip(1..).map(cue).collect()
}

/// SRT has no escapes, so what would start a tag or a style becomes its full-width twin.
pub fn plain(name: &str) -> String {
    let twin = |c: char| match c {
        '<' | '>' | '{' | '}' | '\\' => char::from_u32(u32::from(c) + 0xfee0).unwrap_or('_'),
        _ if c.is_control() => ' ',
        _ => c,
    };
    name.chars().map(twin).collect()
}

/// The name and the words of a cue that starts with `Name: `. The words keep their line ends.
pub fn named(text: &str) -> Option<(&str, &str)> {
    let line = text.split(['\r', '\n']).next()?;
    let (name, words) = match line.split_once(": ") {
        Some((name, _)) => (name, &text[name.len() + 2..]),
        None => (line.strip_suffix(':')?, &text[line.len()..]),
    };
    Some((name.trim(), words)).filter(|(name, _)| !name.is_empty())
}

pub(super) fn parse(text: &str) -> Result<Vec<Track>> {
    let track = |cue: Result<Cue>| {
        let Cue { line, span, words } = cue?.forwards()?;
        let problem = "its cue names no speaker; start its text with a name and a colon".into();
        let (name, _) = named(&text[words]).ok_or(Error::Line { number: line, problem })?;
        Ok((span, name.trim_matches(['[', ']']).to_owned()))
    };
    let tracks: Vec<Track> = cues(text, false).into_iter().map(track).collect::<Result<_>>()?;
    if tracks.is_empty() && !text.trim().is_empty() {
        return Err(Error::Line { number: 1, problem: "it has no cues with times; check the file's format".into() });
    }
    Ok(tracks)
}
