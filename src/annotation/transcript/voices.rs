//! WebVTT's voice tags, which must nest with the other tags of a cue.

use super::Roster;
use crate::Result;
use crate::annotation::Span;
use crate::annotation::formats::cues::{time, voice_tag};
use crate::annotation::formats::vtt::unescaped;
use crate::annotation::text::markup;
use std::time::Duration;

const TAGS: [&str; 8] = ["b", "c", "font", "i", "lang", "rt", "ruby", "u"];
/// Tags are written again at each change of voice, so those that are never closed must not pile up.
const DEEPEST: usize = 16;

enum Piece<'a> {
    /// The tag's start, with its classes.
    Voice(&'a str),
    VoiceEnd,
    Open(&'a str),
    Close(&'a str),
    Stamp(Duration),
    Text,
}

/// Each with its text. They add up to all of it.
fn pieces(text: &str) -> Vec<(Piece<'_>, &str)> {
    let (mut pieces, mut rest) = (Vec::new(), text);
    while let Some(first) = rest.chars().next() {
        let run = &rest[..rest[first.len_utf8()..].find('<').map_or(rest.len(), |at| at + first.len_utf8())];
        let tag = run.strip_prefix('<').and_then(|tag| Some(tag.split_once('>')?.0));
        let piece = tag.and_then(|tag| {
            let name = tag.split([' ', '\t', '.']).next()?;
            let piece = match name.strip_prefix('/') {
                Some("v") => Piece::VoiceEnd,
                Some(name) => Piece::Close(name),
                None if TAGS.contains(&name) => Piece::Open(name),
                None => voice_tag(run).map(|voice| Piece::Voice(voice.opening)).or(time(tag).map(Piece::Stamp))?,
            };
            Some((piece, &run[..tag.len() + 2]))
        });
        let (piece, own) = piece.unwrap_or((Piece::Text, run));
        pieces.push((piece, own));
        rest = &rest[own.len()..];
    }
    pieces
}

/// The cue's edges with its timestamps between them. Cues that were shifted can keep their old ones, which are dropped.
fn edges(pieces: &[(Piece, &str)], cue: &Span) -> Vec<Duration> {
    let stamps = pieces.iter().filter_map(|(piece, _)| if let Piece::Stamp(time) = piece { Some(*time) } else { None });
    let is_on_clock = stamps.clone().all(|time| (cue.start..=cue.end).contains(&time));
    [cue.start].into_iter().chain(stamps.filter(|_| is_on_clock)).chain([cue.end]).collect()
}

/// The text that a player shows, in a piece for each timestamp.
pub fn shown(text: &str, cue: &Span) -> Vec<(String, Option<Span>)> {
    let pieces = pieces(text);
    let edges = edges(&pieces, cue);
    let mut texts = vec![String::new()];
    for (piece, own) in pieces {
        match (piece, texts.last_mut()) {
            (Piece::Text, Some(last)) => *last += &unescaped(own),
            (Piece::Stamp(_), _) if edges.len() > 2 => texts.push(String::new()),
            _ => {}
        }
    }
    let spans = edges.windows(2).map(|edge| (edges.len() > 2).then(|| edge[0]..edge[1]));
    texts.into_iter().zip(spans).collect()
}

/// A cue's text under new voice tags. Timestamps in it are word times, at which the voice can change.
pub fn voiced(text: &str, cue: &Span, speaker: &str, roster: &Roster) -> Result<String> {
    let body = text.trim_end_matches(['\r', '\n']);
    let pieces = pieces(body);
    let edges = edges(&pieces, cue);
    let is_on_clock = edges.len() > 2;
    let names = edges.windows(2).map(|edge| roster.speaker(&(edge[0]..edge[1]), Some(speaker)));
    let names: Vec<&str> = names.collect::<Result<_>>()?;

    let (mut voiced, mut stretch, mut opening, mut is_closed) = (String::new(), 0, "<v", false);
    // Tags wait for their first text, so that the voice can be put outside of them.
    let (mut tags, mut written, mut voice) = (Vec::<(&str, &str)>::new(), 0, None);
    for (piece, own) in pieces {
        match piece {
            Piece::Voice(classes) => (opening, is_closed) = (classes, false),
            Piece::VoiceEnd => is_closed = true,
            Piece::Open(name) if tags.len() < DEEPEST => tags.push((name, own)),
            _ => {
                stretch += usize::from(is_on_clock && matches!(piece, Piece::Stamp(_)));
                let wanted = (opening, names[stretch]);
                if voice != Some(wanted) {
                    voiced.extend(tags[..written].iter().rev().map(|(name, _)| format!("</{name}>")));
                    voiced += if voice.is_some() { "</v>" } else { "" };
                    voiced += &format!("{opening} {}>", markup(wanted.1));
                    (written, voice) = (0, Some(wanted));
                }
                voiced.extend(tags[written..].iter().map(|(_, tag)| *tag));
                voiced += own;
                if let Piece::Close(name) = piece {
                    tags.truncate(tags.iter().rposition(|tag| tag.0 == name).unwrap_or(tags.len()));
                }
                written = tags.len();
            }
        }
    }
    if voice.is_none() {
        voiced += &format!("{opening} {}>", markup(speaker));
    }
    voiced.extend(tags[written..].iter().map(|(_, tag)| *tag));
    Ok(voiced + if is_closed { "</v>" } else { "" } + &text[body.len()..])
}
