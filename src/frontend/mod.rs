//! Takes samples and gives frames of 10 ms: the filterbank, cepstra, the networks, and where the speech is.
//!
//! It knows no speakers.

pub mod activity;
pub mod embedding;
pub mod features;
mod network;
#[cfg(any(feature = "overlap", feature = "embedding"))]
mod onnx;
mod pass;
pub mod pretrained;
mod recording;
pub mod segmentation;
pub mod speech;
pub mod stream;
mod summary;

pub use pass::{Pass, Summarise, Tap};
pub use recording::Recording;
pub use summary::{Needs, Summary};

/// The constants that were fitted to the built-in networks, as JSON.
pub static TUNING: &str = include_str!("tuning.json");
