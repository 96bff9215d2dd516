//! Who speaks in each block of speech, and how many speak.
//!
//! Both criteria go the same way: group the segments into too many clusters, resegment, and then let [`count`] decide
//! the last merges. They differ in their [`SpeakerModel`].

mod bic;
mod constraints;
mod count;
mod embeddings;
mod evidence;
mod grid;
mod group;
mod labels;
mod model;
mod observations;
mod opinion;
mod resegment;
mod turn_taking;
mod unheard;

pub use bic::{GaussianBlocks, GaussianSpeakers};
pub use constraints::LocalSpeakers;
pub use count::{Outcome, decide};
pub use embeddings::{EmbeddedBlocks, EmbeddingSpeakers};
pub use evidence::{Evidence, with_evidence};
pub use grid::{Grid, Run, coalesced, pieces};
pub use labels::{runs, turns_of};
pub use model::{Emissions, SpeakerModel};
pub use observations::{Observations, View, normalising};
pub use opinion::{Opinion, Pieces};
pub use turn_taking::TurnTaking;
