//! NIST's Rich Transcription Time Marks: ten fields for each turn.

use super::{seconds, speaker_name};
use crate::{Timeline, Turn};

pub fn turns(id: &str, timeline: &Timeline) -> String {
    let line = |turn: &Turn| {
        let (start, length, speaker) = (seconds(turn.start), seconds(turn.duration()), speaker_name(turn.speaker));
        format!("SPEAKER {id} 1 {start} {length} <NA> <NA> {speaker} <NA> <NA>\n")
    };
    timeline.turns().iter().map(line).collect()
}
