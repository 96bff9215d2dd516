//! Which clips `split` makes, and their names.

mod cut;
pub mod list;
pub mod manifest;

pub use cut::{Cutter, Piece};

use crate::batch::unused;
use std::collections::{HashMap, HashSet};
use std::time::Duration;
use whospoke::annotation::{Span, Timeline};

/// Of an id or a speaker in a file's name, so that both fit in the usual 255.
const MOST_BYTES: usize = 100;

pub struct Clip {
    pub file: String,
    pub speaker: String,
    /// In order, and never none.
    pub spans: Vec<Span>,
}

/// A user's text as a part of a file's name that means nothing to a file system, a shell or a spreadsheet.
pub fn file_part(text: &str) -> String {
    let kept = |(at, c): (usize, char)| {
        let is_plain = c.is_ascii_alphanumeric() || !(c.is_ascii() || c.is_control() || c.is_whitespace());
        if is_plain || (at > 0 && "-.".contains(c) && !text[at..].starts_with("..")) { c } else { '_' }
    };
    text.char_indices().take_while(|&(at, _)| at < MOST_BYTES).map(kept).collect()
}

/// The same for a name that is read back from the file's, so it loses only what a file system forbids. It is new to
/// `taken` in any letter case.
pub fn name_part(text: &str, taken: &mut HashSet<String>) -> String {
    let kept = |(at, c): (usize, char)| {
        if c.is_control() || "/\\:*?\"<>|".contains(c) || (at == 0 && ".- ".contains(c)) { '_' } else { c }
    };
    let part: String = text.char_indices().take_while(|&(at, _)| at < 2 * MOST_BYTES).map(kept).collect();
    unused(if part.is_empty() { "_" } else { &part }, |part| taken.insert(part.to_lowercase()))
}

/// A clip for each speaker, or for each turn, in order of time.
pub fn plan(id: &str, turns: &Timeline, per_turn: bool) -> Vec<Clip> {
    let (id, joined, mut taken) = (file_part(id), turns.support(Duration::ZERO), HashSet::new());
    // Some file systems ignore letter case.
    let mut part = |name: &str| unused(&file_part(name), |part| taken.insert(part.to_lowercase()));
    let parts: HashMap<&str, String> = turns.by_label().into_keys().map(|name| (name, part(name))).collect();
    let mut clips: Vec<(&str, Vec<Span>)> = match per_turn {
        true => turns.tracks().map(|(span, name)| (name, vec![span])).collect(),
        false => joined.by_label().into_iter().collect(),
    };
    clips.retain(|(_, spans)| spans.iter().any(|span| !span.is_empty()));
    clips.sort_by_key(|(_, spans)| spans[0].start);
    let digits = clips.len().to_string().len().max(4);
    let clip = |((speaker, spans), number): ((&str, Vec<Span>), usize)| {
        let number = if per_turn { format!("{number:0digits$}_") } else { String::new() };
        Clip { file: format!("{id}_{number}{}.wav", parts[speaker]), speaker: speaker.into(), spans }
    };
    clips.into_iter().zip(1..).map(clip).collect()
}
