//! RTTM or UEM from a file or a folder, by recording.

use super::failure::{Failure, Outcome};
use crate::annotation::formats::lines::{MOST_MEBIBYTES, read};
use crate::annotation::formats::rttm::{self, Segment};
use crate::cli::batch::{files, safe};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Each recording's records, and the file that they came from.
pub type Records<T> = BTreeMap<String, (PathBuf, Vec<T>)>;
type Parser<T> = fn(&str) -> crate::Result<Vec<(String, T)>>;

/// A file without records stands for the recording that has its name, in which nobody speaks.
pub fn load<T>(root: &Path, extension: &str, parse: Parser<T>) -> Outcome<Records<T>> {
    let (mut all, mut empty) = (Records::new(), Vec::new());
    for file in files(root, &extension.to_uppercase(), &[extension]) {
        let path = file.map_err(|(path, error)| Failure::of_file(&path, error))?;
        let records = read(&path, MOST_MEBIBYTES)
            .and_then(|text| parse(&text))
            .map_err(|error| Failure::of_file(&path, error))?;
        if records.is_empty() {
            empty.push(path.clone());
        }
        for (id, record) in records {
            let (source, records) = all.entry(safe(id.as_ref())).or_insert_with(|| (path.clone(), Vec::new()));
            if *source != path {
                return Err(Failure::of_file(
                    &path,
                    format!("the recording {id} is in {} too; keep it in one file", source.display()),
                ));
            }
            records.push(record);
        }
    }
    for path in empty {
        all.entry(safe(path.file_stem().unwrap_or_default())).or_insert((path, Vec::new()));
    }
    Ok(all)
}

/// The turns of the recording that `file` is named for, as `talk.wav.json` is for `talk`, or else of the only one.
pub fn named_turns(root: &Path, file: &Path) -> Outcome<Vec<Segment>> {
    let mut all = load(root, "rttm", rttm::parse)?;
    let name = safe(file.file_name().unwrap_or_default());
    let stems = name.rmatch_indices('.').map(|(dot, _)| &name[..dot]);
    let id = [&*name].into_iter().chain(stems).find(|&stem| all.contains_key(stem));
    let (count, only) = (all.len(), all.keys().next().filter(|_| all.len() == 1).cloned());
    let (path, turns) = id.or(only.as_deref()).and_then(|id| all.remove(id)).ok_or_else(|| {
        Failure::of_file(
            root,
            format!("none of its {count} recordings is named like {name}; give that recording's turns alone"),
        )
    })?;
    if turns.iter().any(|turn| turn.speaker.contains(char::REPLACEMENT_CHARACTER)) {
        return Err(Failure::of_file(&path, "a speaker's name is not UTF-8 text; save the file as UTF-8"));
    }
    Ok(turns)
}
