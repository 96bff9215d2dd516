//! Small problems that show the selection core at work.

pub mod polynomial;
