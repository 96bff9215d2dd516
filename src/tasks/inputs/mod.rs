//! What a batch works on: files, the audio in folders, lists, and audio in memory.

pub mod counts;
pub mod list;
pub mod pipe;

mod gather;
mod input;
mod tracks;

pub use gather::{gather, shard};
pub use input::Input;
pub use tracks::joined;
