//! ELAN's annotation format, EAF 3.0.

mod read;
mod write;

pub use read::parse;
pub use write::{Media, document, write};

pub fn is_in(head: &str) -> bool {
    head.starts_with('<') && head.contains("<ANNOTATION_DOCUMENT")
}
