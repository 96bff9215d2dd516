//! Takes samples and gives frames of 10 ms: the filterbank, cepstra, the networks, and where the speech is.
//!
//! It knows no speakers.

pub mod activity;
pub mod features;
mod network;
mod recording;
pub mod segmentation;
pub mod speech;
pub mod stream;
pub mod voiceprint;

pub use recording::Recording;

/// The constants that were fitted to the built-in networks, as JSON.
pub static TUNING: &str = include_str!("tuning.json");
