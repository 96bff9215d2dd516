//! Which clips are made, and their names.

use crate::annotation::unused;
use crate::annotation::{Span, Timeline};
use crate::tasks::file_names::file_part;
use std::collections::{HashMap, HashSet};
use std::time::Duration;

pub struct Planned {
    pub file: String,
    pub speaker: String,
    /// In order, and never none.
    pub spans: Vec<Span>,
}

/// A clip for each speaker, or for each turn, in order of time.
pub fn plan(id: &str, turns: &Timeline, per_turn: bool) -> Vec<Planned> {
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
        Planned { file: format!("{id}_{number}{}.wav", parts[speaker]), speaker: speaker.into(), spans }
    };
    clips.into_iter().zip(1..).map(clip).collect()
}
