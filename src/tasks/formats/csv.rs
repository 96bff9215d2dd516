//! CSV: one header, then the rows of every recording.

use crate::annotation::text::{cell, seconds};
use crate::{Change, Diarization};

pub const COUNT_HEADER: &str = "id,speakers,probability\n";
pub const CHANGES_HEADER: &str = "id,time,score,from,to\n";

pub fn count(id: &str, found: &Diarization) -> String {
    let probability = found.posterior.iter().map(|count| count.probability).fold(0.0, f64::max);
    format!("{},{},{probability:.4}\n", cell(id), found.timeline.speakers())
}

pub fn changes(id: &str, found: &Diarization) -> String {
    let row = |(change, speakers): (&Change, Option<[&str; 2]>)| {
        let [from, to] = speakers.map(|both| both.map(cell)).unwrap_or_default();
        format!("{},{},{:.2},{from},{to}\n", cell(id), seconds(change.time), change.score)
    };
    found.handovers().map(row).collect()
}
