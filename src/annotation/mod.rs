//! Takes text and gives timelines, and back. It knows no audio.

#[cfg(feature = "cli")]
pub mod formats;
#[cfg(feature = "cli")]
pub mod score;
mod span;
mod timeline;
#[cfg(feature = "cli")]
pub mod transcript;

pub use span::{Span, support};
pub use timeline::{Timeline, Turn};
