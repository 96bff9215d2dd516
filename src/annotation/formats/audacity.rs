//! Audacity's label track: start, end and text, parted by tabs.

use super::{seconds, speaker_name};
use crate::annotation::{Timeline, Turn};

pub fn turns(timeline: &Timeline) -> String {
    let line =
        |turn: &Turn| format!("{}\t{}\t{}\n", seconds(turn.start), seconds(turn.end), speaker_name(turn.speaker));
    timeline.turns().iter().map(line).collect()
}
