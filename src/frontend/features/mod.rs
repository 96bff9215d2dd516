//! The log-mel filterbank, and the cepstra that are derived from it.

mod cepstra;
mod filterbank;
mod log_mel;
mod reduced;
mod telephone;

pub use cepstra::{COEFFICIENTS, Rows, Scaling};
pub use filterbank::{FRAME, Filterbank, HOP};
pub use log_mel::{BANDS, LogMel};
pub use reduced::{Features, GROUPS};
pub use telephone::{halves, is_telephone};

use crate::annotation::Span;
use std::ops::Range;
use std::time::Duration;

/// Frames in a second.
pub const FRAME_RATE: f64 = 100.0;

/// The whole number of frames nearest to `seconds`.
pub fn frames(seconds: f64) -> usize {
    (seconds * FRAME_RATE).round() as usize
}

/// When the 10 ms around the middle of a frame begin.
pub fn frame_time(frame: usize) -> Duration {
    Duration::from_millis(10 * (frame as u64 + 1))
}

/// The frames whose [`frame_time`] lies in `span`.
pub fn frames_in(span: &Span) -> Range<usize> {
    let [start, end] =
        [span.start, span.end].map(|time| (time.as_micros().div_ceil(10_000) as usize).saturating_sub(1));
    start..end
}
