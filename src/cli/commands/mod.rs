//! A module for each command: its arguments, and what it does with them.

pub mod changes;
pub mod compare;
pub mod convert;
pub mod count;
pub mod demo;
pub mod diarize;
pub mod fetch;
pub mod label;
pub mod link;
pub mod listen;
pub mod manual;
pub mod mute;
pub mod report;
pub mod score;
pub mod split;
pub mod stages;
pub mod stats;
