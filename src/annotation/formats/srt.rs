//! SubRip with a cue for each turn.

use super::Track;
use super::cues::{Cue, cues};
use super::prefix::speakers;
use crate::annotation::text::clock;
use crate::annotation::{Span, Timeline};
use crate::{Error, Result};

pub fn write(timeline: &Timeline) -> String {
    let cue = |((span, label), number): ((Span, &str), usize)| {
        format!("{number}\n{} --> {}\n{}:\n\n", clock(span.start, ','), clock(span.end, ','), plain_name(label))
    };
    timeline.tracks().zip(1..).map(cue).collect()
}

/// SRT has no escapes, so what would start a tag or a style is written as its full-width twin.
const TWINS: [(char, char); 5] = [('<', '＜'), ('>', '＞'), ('{', '｛'), ('}', '｝'), ('\\', '＼')];

pub fn plain(text: &str) -> String {
    let twin =
        |c: char| TWINS.iter().find(|pair| pair.0 == c).map_or(if c.is_control() { ' ' } else { c }, |pair| pair.1);
    text.chars().map(twin).collect()
}

/// A name must not hold what ends one either, nor start as WhisperX's do.
pub fn plain_name(name: &str) -> String {
    let name = plain(name).replace(": ", "： ");
    name.strip_prefix('[').map(|rest| format!("［{rest}")).unwrap_or(name)
}

fn original(name: &str) -> String {
    let name = name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name);
    let name = name.strip_prefix('［').map_or(name.to_owned(), |rest| format!("[{rest}")).replace("： ", ": ");
    name.chars().map(|c| TWINS.iter().find(|pair| pair.1 == c).map_or(c, |pair| pair.0)).collect()
}

pub(super) fn parse(text: &str) -> Result<Vec<Track>> {
    let cues: Vec<Cue> = cues(text, false).into_iter().map(|cue| cue?.forwards()).collect::<Result<_>>()?;
    let track = |(Cue { line, span, .. }, name): (&Cue, Option<&str>)| {
        let problem = || Error::line(*line, "its cue names no speaker", "start its text with a name and a colon");
        Ok((span.clone(), original(name.ok_or_else(problem)?)))
    };
    let names = speakers(&Vec::from_iter(cues.iter().map(|cue| &text[cue.words.clone()])));
    let tracks: Vec<Track> = cues.iter().zip(names).map(track).collect::<Result<_>>()?;
    if tracks.is_empty() && !text.trim().is_empty() {
        return Err(Error::line(1, "it has no cues with times", "check the file's format"));
    }
    Ok(tracks)
}
