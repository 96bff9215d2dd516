//! The log-mel filterbank, and the cepstra that are derived from it.

mod cepstra;
mod filterbank;
mod log_mel;
mod spectrum;

pub use cepstra::{COEFFICIENTS, cepstra, is_telephone};
pub use filterbank::{BANDS, FRAME, Filterbank, HOP};
pub use log_mel::LogMel;
pub use spectrum::Spectrum;

/// Frames in a second.
pub const FRAME_RATE: f64 = 100.0;

/// The whole number of frames nearest to `seconds`.
pub fn frames(seconds: f64) -> usize {
    (seconds * FRAME_RATE).round() as usize
}
