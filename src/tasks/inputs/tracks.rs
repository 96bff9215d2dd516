//! The tracks of one recording as one input.

use super::Input;
use crate::audio::MOST_CHANNELS;
use crate::tasks::file_names::{safe, stem};
use crate::{Error, Result};
use std::path::PathBuf;

/// Its id is the name of the one folder that was `named`, or what the files' names start with, or their folder's name.
pub fn joined<'a>(files: Vec<Input>, named: &[PathBuf]) -> Result<Input<'a>> {
    if !(2..=MOST_CHANNELS).contains(&files.len()) || files.iter().any(|file| file.path == *"-") {
        return Err(Error::NotTracks(files.len()));
    }
    let track = |file: Input| {
        // An id differs from the stem where a list gave it, or where stems are alike.
        let name = Some(stem(&file.path)).filter(|stem| safe(stem) == file.id);
        let name = name.map_or(file.id.clone(), |name| name.to_string_lossy().into());
        (file.path, name)
    };
    let tracks: Vec<(PathBuf, String)> = files.into_iter().map(track).collect();
    let (path, folder) = (tracks[0].0.clone(), named.first().filter(|first| named.len() == 1 && first.is_dir()));
    let shared = shared_start(&tracks.iter().map(|(_, name)| name.as_str()).collect::<Vec<_>>());
    let name = match folder {
        None if !shared.is_empty() => Some(shared.into()),
        None => std::path::absolute(&path).ok().and_then(|path| path.parent()?.canonicalize().ok()),
        Some(folder) => folder.canonicalize().ok(),
    };
    let name = name.as_deref().and_then(|name| name.file_name()).unwrap_or("recording".as_ref());
    Ok(Input { path, id: safe(name), output: name.into(), tracks, held: None })
}

/// The whole words that all names start with.
fn shared_start<'a>(names: &[&'a str]) -> &'a str {
    let is_gap = |c: char| !c.is_alphanumeric();
    let mut starts = names[0].rmatch_indices(is_gap).map(|(at, gap)| &names[0][..at + gap.len()]);
    starts.find(|start| names.iter().all(|name| name.starts_with(start))).unwrap_or("").trim_end_matches(is_gap)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_shared() {
        assert_eq!(shared_start(&["ep 12 - Ann", "ep 12 - Andy"]), "ep 12");
        assert_eq!(shared_start(&["Ann", "Andy"]), "");
    }
}
