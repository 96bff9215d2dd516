//! The results of tasks as JSON, CSV and plain lines, exactly as the command writes them.
#![allow(missing_docs, reason = "docs/command-line.md has each format, and each function gives the text of its name")]

pub mod csv;
pub mod json;
pub mod live;
pub mod scores;
pub mod statistics;
