//! Says who spoke when in a recording, where the speaker changes, and how many people spoke.
//!
//! ```
//! use whospoke::{Audio, Diarizer, Options};
//!
//! let audio = Audio::open("fixtures/conversation.wav")?;
//! let found = Diarizer::default().diarize_audio(&audio, &Options::default())?;
//! assert_eq!(found.timeline.speakers(), 3);
//! for (span, label) in found.timeline.tracks() {
//!     println!("{:?} to {:?}: {label}", span.start, span.end);
//! }
//! # Ok::<(), whospoke::Error>(())
//! ```
//!
//! The `whospoke` command is written on this API alone.
//!
//! | To | See |
//! |---|---|
//! | Choose the method and its bounds | [`Settings`] |
//! | Give the speech or the count, split channels, follow progress, or cancel | [`Options`] |
//! | Read, write, edit and score turns, or label a transcript | [`annotation`] |
//! | Say who is speaking in a live stream | [`Listener`] |
//! | Ask whether two recordings are of one person | [`Voice`] |
//! | Name known people, or find the same people in many recordings | [`KnownVoices`], [`Linker`], [`Diarization::rename`] |
//! | Decode audio, from a file or a pipe | [`audio`] |
//! | Use the model selection that makes every decision here, on models of your own | [`selection`], [`models`] |
//!
//! # Cargo features
//!
//! | Feature | Adds |
//! |---|---|
//! | `cli` (default) | The binary, and the four below. A library needs none of it: set `default-features = false`. |
//! | `tasks` | The module `tasks`: whole jobs on files and folders |
//! | `overlap` | `OverlapModel`, which hears people who talk at once |
//! | `embedding` | `EmbeddingModel`, a second opinion on who is who |
//! | `fetch` | The `fetch` of both models, which downloads them |
//! | `lapack` | Factorisations by the system's OpenBLAS in place of pure Rust |

#![deny(unsafe_code)]
#![warn(missing_docs)]

pub mod annotation;
pub mod audio;
#[cfg(feature = "cli")]
#[doc(hidden)]
#[allow(missing_docs, reason = "it is no part of the API")]
pub mod cli;
pub mod models;
#[cfg(feature = "page")]
#[doc(hidden)]
#[allow(missing_docs, reason = "it serves the report and the page that diarizes, and is no part of the API")]
pub mod page;
pub mod selection;
#[cfg(feature = "tasks")]
pub mod tasks;

mod diarizer;
mod error;
mod explanation;
mod frontend;
mod numeric;
mod progress;
mod speakers;
#[cfg(test)]
mod testing;
mod warning;

pub use annotation::{Timeline, Turn};
pub use audio::Audio;
pub use diarizer::{
    Change, ChangeCurve, Clustering, Count, Diarization, Diarizer, ListenOptions, Listener, LiveTurn, Options, Pair,
    Settings,
};
pub use error::{Download, Error, OutputProblem, Refusal, Result, SettingProblem, check_setting};
pub use explanation::{Explanation, Vocabulary};
pub use frontend::Recording;
#[cfg(feature = "embedding")]
pub use frontend::pretrained::EmbeddingModel;
#[cfg(feature = "overlap")]
pub use frontend::segmentation::OverlapModel;
/// The version of the matrices that [`models`] takes.
pub use ndarray;
pub use speakers::change::Detector;
pub use speakers::voice::{Comparison, KnownVoices, Linker, Voice};
pub use warning::Warning;

/// For `make tune`. It is no part of the API.
#[cfg(feature = "tune")]
#[doc(hidden)]
pub mod tune {
    pub use crate::diarizer::study::{LiveStudy, Proposal, Study};
    pub use crate::speakers::tuning::Tuning;
}
