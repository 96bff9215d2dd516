//! Writing files whole, and the rule for replacing one.

mod file;
mod folder;
mod ledger;
mod likeness;
mod rule;
mod single;

pub use rule::check_output;
pub use single::{OutputFile, save};

pub(super) use file::place;
pub(super) use folder::{OutputFolder, Slot, recorded};
pub(super) use rule::{Standing, is_among, is_as_found, keep_inputs};
