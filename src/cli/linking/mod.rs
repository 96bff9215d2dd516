//! What `link` keeps and writes: an analysis of each recording, a sample of each person, and the table of them.

mod analysis;
pub mod samples;
pub mod table;

pub use analysis::{ANALYSES, Analysis};
