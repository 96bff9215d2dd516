//! WebVTT with a cue for each turn.

use super::{clock, markup, speaker_name};
use crate::annotation::{Timeline, Turn};

pub fn turns(timeline: &Timeline) -> String {
    let cue = |turn: &Turn| {
        // Players do not show a voice tag, so the name is the text too.
        let name = speaker_name(turn.speaker);
        format!("\n{} --> {}\n<v {}>{name}\n", clock(turn.start, '.'), clock(turn.end, '.'), markup(&name))
    };
    std::iter::once("WEBVTT\n".to_owned()).chain(timeline.turns().iter().map(cue)).collect()
}
