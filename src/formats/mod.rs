//! What we read and write as text, a module for each format.

pub mod csv;
pub mod json;
pub mod lines;
pub mod list;
pub mod points;
pub mod rttm;
pub mod scores;
pub mod text;
pub mod uem;

use std::time::Duration;

fn speaker_name(speaker: usize) -> String {
    format!("S{}", speaker + 1)
}

/// Seconds to the millisecond, exactly.
fn seconds(time: Duration) -> String {
    format!("{}.{:03}", time.as_secs(), time.subsec_millis())
}
