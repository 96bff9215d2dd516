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

mod annotation;
mod audio;
mod diarizer;
mod error;
mod frontend;
mod numeric;
mod progress;
mod speakers;
#[cfg(test)]
mod testing;

pub use annotation::{Timeline, Turn};
pub use diarizer::{Change, Clustering, Count, Diarization, Diarizer, Settings};
pub use error::{Error, Result};
pub use frontend::Recording;
#[cfg(feature = "overlap")]
pub use frontend::segmentation::OverlapModel;
/// The version of the matrices that [`models`] takes.
pub use ndarray;
pub use speakers::change::Detector;
pub use speakers::voice::{Comparison, Voice};
