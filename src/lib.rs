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
//!
//! # Cargo features
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli` (default) | The binary, and the two below. A library needs none of it: set `default-features = false`. |
//! | `overlap` | `OverlapModel`, which hears people who talk at once |
//! | `fetch` | `OverlapModel::fetch`, which downloads it |
//! | `lapack` | Factorisations by the system's OpenBLAS in place of pure Rust |

#![deny(unsafe_code)]
#![warn(missing_docs)]
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, reason = "some parts serve only the binary"))]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod models;
pub mod selection;

mod audio;
#[cfg(feature = "cli")]
mod batch;
mod change;
mod channels;
#[cfg(feature = "cli")]
mod clips;
mod cluster;
#[cfg(feature = "cli")]
mod demo;
mod diarization;
mod error;
mod features;
#[cfg(feature = "cli")]
mod formats;
mod linalg;
mod overlap;
mod pipeline;
#[cfg(feature = "cli")]
mod plot;
mod progress;
mod recording;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod score;
mod settings;
mod simd;
mod speech;
mod statistics;
mod stopwatch;
#[cfg(test)]
mod testing;
mod timeline;
#[cfg(feature = "cli")]
mod transcript;
mod voice;
mod voiceprint;

pub use change::Detector;
pub use diarization::{Change, Count, Diarization};
pub use error::{Error, Result};
/// The version of the matrices that [`models`] takes.
pub use ndarray;
#[cfg(feature = "overlap")]
pub use overlap::OverlapModel;
pub use pipeline::Diarizer;
pub use recording::Recording;
pub use settings::{Clustering, Settings};
pub use timeline::{Timeline, Turn};
pub use voice::{Comparison, Voice};
