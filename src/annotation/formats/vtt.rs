//! WebVTT with a cue for each turn.

use super::Track;
use super::cues::{Cue, cues, is_vtt, voice_tag};
use super::prefix::speakers;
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
    let cues: Vec<Cue> = cues(text, true).into_iter().map(|cue| cue?.forwards()).collect::<Result<_>>()?;
    let texts = Vec::from_iter(cues.iter().map(|cue| &text[cue.words.clone()]));
    let has_tags = texts.iter().any(|words| !voices(words).is_empty());
    let track = |((Cue { line, span, .. }, words), prefix): ((&Cue, &&str), Option<&str>)| {
        let mut names = if has_tags { voices(words) } else { prefix.into_iter().collect() };
        let cause = format!("its cue names {} speakers", names.len());
        let problem = || Error::line(*line, cause, "give it one voice tag, such as <v Ann>");
        Ok((span.clone(), unescaped(names.pop_first().filter(|_| names.is_empty()).ok_or_else(problem)?)))
    };
    cues.iter().zip(&texts).zip(speakers(&texts)).map(track).collect()
}

/// The names in a cue's voice tags, still escaped.
pub fn voices(words: &str) -> BTreeSet<&str> {
    let tags = words.match_indices('<').filter_map(|(at, _)| voice_tag(&words[at..]));
    tags.map(|tag| tag.name).filter(|name| !name.is_empty()).collect()
}

/// With character references as their letters. The marks of direction are for the player alone.
pub fn unescaped(text: &str) -> String {
    html_escape::decode_html_entities(&text.replace("&lrm;", "").replace("&rlm;", "")).into()
}
