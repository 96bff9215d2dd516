//! Writing files whole, and the rule for replacing one.

mod file;
mod folder;
mod rule;

pub use file::{OutputFile, save};
pub use rule::check_output;

pub(super) use file::place;
pub(super) use folder::{OutputFolder, Slot};
pub(super) use rule::{check_labelled, keep_inputs};
