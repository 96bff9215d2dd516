//! What we last wrote to each single file. It lies in the user's cache, so that their folders stay clean.
//!
//! It holds only digests. Without it, a file is judged by its [likeness](super::likeness) to the new one.

use super::file::{Durability, replace};
use crate::tasks::digest::digest;
use serde::{Deserialize, Serialize};
use std::fs;
use std::path::{Path, PathBuf};

const FORMAT: u64 = 1;

#[derive(Serialize, Deserialize)]
pub struct Entry {
    format: u64,
    pub content: String,
    /// Whether it holds the only copy of something of the user's.
    pub users_work: bool,
    /// Whether it is what the diarizer found.
    pub is_found: bool,
}

/// A folder that was made anew under an old name has none of the old one's entries.
fn place(path: &Path) -> Option<PathBuf> {
    let path = path.canonicalize().ok()?;
    let key = format!("{path:?} {:?}", path.parent()?.metadata().and_then(|folder| folder.created()).ok());
    Some(dirs::cache_dir()?.join("whospoke/written").join(digest(key.as_bytes())))
}

pub fn entry(path: &Path) -> Option<Entry> {
    serde_json::from_slice(&fs::read(place(path)?).ok()?).ok().filter(|entry: &Entry| entry.format == FORMAT)
}

/// A cache that cannot be written is no reason to fail.
pub fn note(path: &Path, content: String, users_work: bool, is_found: bool) -> Option<()> {
    let (place, text) =
        (place(path)?, serde_json::to_vec(&Entry { format: FORMAT, content, users_work, is_found }).ok()?);
    fs::create_dir_all(place.parent()?).ok()?;
    replace(&place, &text[..], (place.parent()?, "."), Durability::Cached).ok()
}
