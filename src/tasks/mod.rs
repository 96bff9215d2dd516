//! Whole jobs on files and folders, as the command and the Python package do them.
//!
//! | To | Use |
//! |---|---|
//! | Diarize, link, label, split, mute or report on files, folders and lists | [`Batch`] |
//! | Read a file or a folder of turns; convert, count or score them | [`TurnSet`] |
//! | Put speakers on a transcript, and save it | [`Labelling`] |
//! | Hear of progress, warnings and the inputs that fail | [`Observer`] |
//! | Write a file of your own by our rule for replacing one | [`output`] |
//!
//! ```
//! use whospoke::annotation::Format;
//! use whospoke::tasks::{Batch, Log, TurnSet};
//!
//! # let folder = tempfile::tempdir()?;
//! # let out = folder.path();
//! let log = Log::default();
//! Batch::new(["fixtures/conversation.wav"]).diarize_into(out, Format::Rttm, &log)?;
//! assert_eq!(TurnSet::open(out, &log)?.named("conversation.wav")?.speakers(), 3);
//! assert!(log.failures().is_empty());
//! # Ok::<(), whospoke::Error>(())
//! ```

pub mod formats;
pub mod output;
#[doc(hidden)]
#[allow(missing_docs, reason = "it serves the command's figures, and is no part of the API")]
pub mod plot;
#[doc(hidden)]
#[allow(missing_docs, reason = "it serves the demos' data too, and is no part of the API")]
pub mod table;

mod batch;
mod convert;
mod cut;
mod diarize;
mod digest;
mod file_names;
mod inputs;
mod label;
mod link;
mod mute;
mod observer;
mod order;
mod report;
mod run;
mod score;
mod split;
mod turn_set;
mod walk;

pub use batch::Batch;
pub use file_names::id_of;
pub use inputs::Input;
pub use label::Labelling;
pub use link::appearances;
pub use mute::{Doubt, Muted, Muting};
pub use observer::{Ending, Log, Observer, Tally};
pub use order::thread_count;
pub use report::Extras;
pub use score::{Regions, Scores};
pub use split::{Clip, Manifest, Splitting};
pub use turn_set::TurnSet;
pub use walk::has_extension;
