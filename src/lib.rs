//! Says who spoke when in a recording, where the speaker changes, and how many people spoke.
//!
//! ```
//! use whospoke::{Diarizer, Recording};
//!
//! let recording = Recording::open("fixtures/conversation.wav")?;
//! let found = Diarizer::default().diarize(&recording);
//! assert_eq!(found.timeline.speakers(), 3);
//! for turn in found.timeline.turns() {
//!     println!("{:?} to {:?}: speaker {}", turn.start, turn.end, turn.speaker);
//! }
//! # Ok::<(), whospoke::Error>(())
//! ```
//!
//! Every decision on the way is model selection, made by the generic core in [`selection`].

#![deny(unsafe_code)]
#![warn(missing_docs)]

#[doc(hidden)]
pub mod cli;
pub mod models;
pub mod selection;

mod audio;
mod batch;
mod change;
mod channels;
mod cluster;
mod demo;
mod diarization;
mod error;
mod features;
mod formats;
mod linalg;
mod overlap;
mod pipeline;
mod plot;
mod progress;
mod recording;
mod score;
mod settings;
mod simd;
mod speech;
mod statistics;
#[cfg(test)]
mod testing;
mod timeline;
mod voice;
mod voiceprint;

pub use change::Detector;
pub use diarization::{Change, Count, Diarization};
pub use error::{Error, Result};
/// The version of the matrices that [`models`] takes.
pub use ndarray;
pub use overlap::OverlapModel;
pub use pipeline::Diarizer;
pub use recording::Recording;
pub use settings::{Clustering, Settings};
pub use timeline::{Timeline, Turn};
pub use voice::{Comparison, Voice};
