//! CSV: one header, then the rows of every recording.

use super::seconds;
use crate::{Change, Diarization};

pub const COUNT_HEADER: &str = "id,speakers,probability\n";
pub const CHANGES_HEADER: &str = "id,time,score\n";

/// A user's text as one cell that no spreadsheet runs as a formula.
fn text(cell: &str) -> String {
    let cell = if cell.starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell.to_owned() };
    if cell.contains([',', ';', '"']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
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
