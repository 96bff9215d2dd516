//! Takes audio and gives a result: the settings, and the stages in order.
//!
//! Start reading at `pipeline.rs`, which takes a recording to its turns. `listener.rs` does that for a stream.

mod calls;
mod channels;
mod diarization;
#[cfg(feature = "tasks")]
mod doubled;
mod enrolment;
mod fingerprint;
mod grounds;
mod listener;
mod method;
mod naming;
mod options;
mod pipeline;
mod request;
mod settings;
mod stages;
#[cfg(any(test, feature = "tune"))]
#[allow(missing_docs, reason = "it is no part of the API")]
pub mod study;

pub use calls::Diarizer;
pub use diarization::{Change, ChangeCurve, Count, Diarization, Pair};
#[cfg(feature = "tasks")]
pub(crate) use doubled::doubled;
pub use listener::{ListenOptions, Listener, LiveTurn};
pub use options::Options;
pub use settings::{Clustering, Settings};
