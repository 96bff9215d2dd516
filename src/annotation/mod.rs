//! Takes text and gives timelines, and back: who spoke when, its file formats, transcripts and scores.
//!
//! It knows no audio, so it serves the results of any diarizer.
//!
//! | To | Use |
//! |---|---|
//! | Build, query and edit turns | [`Timeline`] |
//! | Read and write them | [`Format`], [`Timeline::open`], [`Timeline::to_text`] |
//! | Count talk time, interruptions and pauses | [`Timeline::statistics`] |
//! | Score them against a reference | [`Protocol::score`], [`Faults`], [`uem`] |
//! | Put speakers on a transcript, and write it as a document | [`Transcript`], [`Layout`] |
//!
//! ```
//! use whospoke::annotation::{Format, Protocol, Timeline};
//!
//! let reference = Timeline::open("fixtures/conversation.rttm")?;
//! let merged = reference.rename(|label| label.replace("john", "cori"));
//! let score = Protocol::default().score(&reference, &merged, None)?;
//! assert_eq!((score.reference_speakers, score.hypothesis_speakers), (3, 2));
//! assert!(score.confusion() > Some(0.2));
//! print!("{}", merged.to_text(Format::Csv, "conversation"));
//! # Ok::<(), whospoke::Error>(())
//! ```

pub mod text;

mod algebra;
mod formats;
mod labels;
mod marks;
mod names;
mod score;
mod span;
mod statistics;
mod timeline;
mod transcript;

pub use formats::eaf::Media;
pub use formats::{Format, lab, uem};
pub use labels::is_anonymous;
pub use names::Names;
pub use score::{Faults, Protocol, Score};
pub use span::Span;
pub use statistics::{Statistics, Talk};
pub use timeline::{Timeline, Turn};
pub use transcript::{Layout, Speakers, Spoken, Transcript, TranscriptFormat, Utterance};

use marks::Marks;

pub(crate) use formats::json;
#[cfg(feature = "tasks")]
pub(crate) use labels::with_spaces;
pub(crate) use labels::{numbered_labels, unused};
pub(crate) use span::{LATEST, support};
