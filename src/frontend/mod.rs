//! Takes samples and gives frames of 10 ms: the filterbank, cepstra, both networks, and where the speech is.
//!
//! It knows no speakers.

pub mod features;
mod recording;
pub mod segmentation;
pub mod speech;
pub mod voiceprint;

pub use recording::Recording;
