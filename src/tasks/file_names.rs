//! Ids from the names of files, and names of files from users' text.

use crate::annotation::text::composed;
use crate::annotation::unused;
use std::collections::HashSet;
use std::ffi::OsStr;
use std::path::Path;

/// Of an id or a speaker in a file's name, so that both fit in the usual 255.
const MOST_BYTES: usize = 100;

/// The id of the recording in a file that has no namesake: its stem, with `_` for white space.
pub fn id_of(path: &Path) -> String {
    safe(stem(path))
}

pub fn stem(path: &Path) -> &OsStr {
    // `...wav` must not name a folder.
    path.file_stem()
        .filter(|&stem| stem != "." && stem != "..")
        .map_or(OsStr::new("recording"), |stem| if path == "-" { OsStr::new("stdin") } else { stem })
}

/// As one field of RTTM.
pub fn safe(name: impl AsRef<OsStr>) -> String {
    composed(&name.as_ref().to_string_lossy()).replace(|c: char| c.is_whitespace() || c.is_control(), "_")
}

/// A user's text as a part of a file's name that means nothing to a file system, a shell or a spreadsheet.
pub fn file_part(text: &str) -> String {
    let kept = |(at, c): (usize, char)| {
        let is_plain = c.is_ascii_alphanumeric() || !(c.is_ascii() || c.is_control() || c.is_whitespace());
        if is_plain || (at > 0 && "-.".contains(c) && !text[at..].starts_with("..")) { c } else { '_' }
    };
    let part: String = text.char_indices().take_while(|&(at, _)| at < MOST_BYTES).map(kept).collect();
    // Long titles often differ only at their end.
    let is_cut = text.char_indices().any(|(at, _)| at >= MOST_BYTES);
    if is_cut { format!("{part}_{:08x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()) >> 32) } else { part }
}

/// The same for a name that is read back from the file's, so it loses only what a file system forbids. It is new to
/// `taken` in any letter case.
pub fn name_part(text: &str, taken: &mut HashSet<String>) -> String {
    let kept = |(at, c): (usize, char)| {
        if c.is_control() || "/\\:*?\"<>|".contains(c) || (at == 0 && ".- ".contains(c)) { '_' } else { c }
    };
    let part: String = text.char_indices().take_while(|&(at, _)| at < 2 * MOST_BYTES).map(kept).collect();
    unused(if part.is_empty() { "_" } else { &part }, |part| taken.insert(part.to_lowercase()))
}

/// An id that a user gave, as the name of a file that cannot lie outside its folder.
pub fn file_name(id: &str) -> String {
    let name = id.replace(['/', '\\', ':'], "_").replace("..", "__");
    name.strip_prefix('.').map_or(name.clone(), |rest| format!("_{rest}"))
}

/// What a list may call a recording: its id, or the path of its audio.
pub fn aliases(name: &str) -> impl Iterator<Item = &str> {
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
    // `talk.part2` and `talk.3` are other recordings than `talk`.
    let is_extension = |end: &str| end.len() <= 4 && end.starts_with(char::is_alphabetic);
    [name, file].into_iter().chain(file.rsplit_once('.').filter(|(_, end)| is_extension(end)).map(|(stem, _)| stem))
}
