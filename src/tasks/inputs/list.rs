//! Lists of recordings: a path on each line, or Kaldi's `wav.scp` with an id before it.

use crate::{Error, Result};
use std::path::{Path, PathBuf};

pub const MOST_MEBIBYTES: u32 = 512;

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub id: Option<String>,
    pub path: PathBuf,
}

/// A bad line costs only its own entry. A relative path is from the working folder, or else from the list's `folder`.
pub fn parse(text: &str, folder: &Path) -> Vec<Result<Entry>> {
    let unquoted = |text: &str| {
        let text = text.trim().trim_matches('"');
        PathBuf::from(text.strip_prefix('\'').and_then(|text| text.strip_suffix('\'')).unwrap_or(text))
    };
    let found = |text: &str| [unquoted(text), folder.join(unquoted(text))].into_iter().find(|path| path.exists());
    let entry = |(number, line): (usize, &str)| {
        if line.ends_with('|') {
            let remedy = "write its audio to a file and list that";
            return Err(Error::line(number, "this is a command, and those are never run", remedy));
        }
        // An id has no folder or quote in it, which tells it from the start of a missing path with a space.
        let is_id = |(id, rest): &(&str, &str)| !id.contains(['/', '\\', '"']) || found(rest).is_some();
        let (id, path) =
            match line.split_once(char::is_whitespace).filter(|parts| found(line).is_none() && is_id(parts)) {
                Some((id, path)) => (Some(id.to_owned()), path),
                None => (None, line),
            };
        Ok(Entry { id, path: found(path).unwrap_or_else(|| unquoted(path)) })
    };
    // Files that were joined have a byte-order mark at each seam.
    let lines = (1..).zip(text.lines().map(|line| line.trim_start_matches('\u{feff}').trim()));
    let is_comment = |line: &str| line.starts_with(['#', ';']) && found(line).is_none();
    lines.filter(|(_, line)| !unquoted(line).as_os_str().is_empty() && !is_comment(line)).map(entry).collect()
}
