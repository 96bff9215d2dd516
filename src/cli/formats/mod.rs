//! The text that only the command line reads or writes.

pub mod counts;
pub mod csv;
pub mod json;
pub mod list;
pub mod live;
pub mod points;
pub mod scores;
pub mod statistics;
pub mod summary;
pub mod text;

mod table;
