//! Voices across recordings: one person or two?

mod blocks;
mod known;
mod link;
mod occasion;
mod profile;
mod recognise;

pub use blocks::{BlockVoices, LEAST_SECONDS};
pub use known::{KnownVoices, NAMING_ODDS};
pub use link::Linker;
pub use occasion::{Conditions, Voice};
pub use profile::Comparison;
pub use recognise::Recognition;
