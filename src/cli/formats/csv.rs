//! CSV: one header, then the rows of every recording.

use crate::annotation::Span;
use crate::annotation::formats::{seconds, speaker_name};
use crate::{Change, Diarization, Timeline, Turn};
use std::time::Duration;

pub const TURNS_HEADER: &str = "id,start,end,duration,speaker\n";
pub const CLIPS_HEADER: &str = "file,speaker,start,end,duration\n";
pub const COUNT_HEADER: &str = "id,speakers,probability\n";
pub const CHANGES_HEADER: &str = "id,time,score\n";

/// A user's text as one cell that no spreadsheet runs as a formula.
fn text(cell: &str) -> String {
    let cell = cell.replace(char::is_control, " ");
    let cell = if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell };
    if cell.contains([',', ';', '"']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}

pub fn turns(id: &str, timeline: &Timeline) -> String {
    let row = |turn: &Turn| {
        let [start, end, duration] = [turn.start, turn.end, turn.duration()].map(seconds);
        format!("{},{start},{end},{duration},{}\n", text(id), speaker_name(turn.speaker))
    };
    timeline.turns().iter().map(row).collect()
}

/// A clip of this `duration`, which was taken from within `extent`.
pub fn clip(file: &str, speaker: &str, extent: &Span, duration: Duration) -> String {
    format!(
        "{},{},{},{},{}\n",
        text(file),
        text(speaker),
        seconds(extent.start),
        seconds(extent.end),
        seconds(duration)
    )
}

pub fn count(id: &str, found: &Diarization) -> String {
    let probability = found.posterior.iter().map(|count| count.probability).fold(0.0, f64::max);
    format!("{},{},{probability:.4}\n", text(id), found.timeline.speakers())
}

pub fn changes(id: &str, changes: &[Change]) -> String {
    changes.iter().map(|change| format!("{},{},{:.2}\n", text(id), seconds(change.time), change.score)).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn names_stay_text() {
        assert_eq!(
            ["talk", "=1+1", "a,\"b\"", "x;=1"].map(super::text),
            ["talk", "'=1+1", "\"a,\"\"b\"\"\"", "\"x;=1\""]
        );
    }
}
