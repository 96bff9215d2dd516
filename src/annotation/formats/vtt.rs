//! WebVTT with a cue for each turn.

use super::Track;
use super::cues::{Cue, cues, is_vtt, voice_tag};
use crate::annotation::text::{clock, markup};
use crate::annotation::{Span, Timeline};
use crate::{Error, Result};
use std::collections::BTreeSet;

pub fn write(timeline: &Timeline) -> String {
    let cue = |(span, label): (Span, &str)| {
        // Players do not show a voice tag, so the name is the text too.
        format!("\n{} --> {}\n<v {2}>{2}\n", clock(span.start, '.'), clock(span.end, '.'), markup(label))
    };
    std::iter::once("WEBVTT\n".to_owned()).chain(timeline.tracks().map(cue)).collect()
}

pub fn parse(text: &str) -> Result<Vec<Track>> {
    if !is_vtt(text) {
        return Err(Error::line(1, "it does not start with WEBVTT", "check the file's format"));
    }
    let track = |cue: Result<Cue>| {
        let Cue { line, span, words } = cue?.forwards()?;
        let words = &text[words];
        let tags = words.match_indices('<').filter_map(|(at, _)| voice_tag(&words[at..]));
        let mut names: BTreeSet<&str> = tags.map(|tag| tag.name).filter(|name| !name.is_empty()).collect();
        let problem = Error::line(
            line,
            format!("its cue names {} speakers", names.len()),
            "give it one voice tag, such as <v Ann>",
        );
        let name = names.pop_first().filter(|_| names.is_empty()).ok_or(problem)?;
        Ok((span, unescaped(name)))
    };
    cues(text, true).into_iter().map(track).collect()
}

/// With the escapes that WebVTT defines as their letters.
pub fn unescaped(text: &str) -> String {
    let escapes = [("&lt;", "<"), ("&gt;", ">"), ("&nbsp;", "\u{a0}"), ("&lrm;", ""), ("&rlm;", ""), ("&amp;", "&")];
    escapes.iter().fold(text.to_owned(), |text, (escape, letter)| text.replace(escape, letter))
}
