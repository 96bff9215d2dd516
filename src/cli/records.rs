//! RTTM or UEM from a file or a folder, by recording.

use super::failure::{Failure, Outcome};
use crate::batch::{files, safe};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use whospoke::annotation::{Format, Span, Timeline, uem};

/// In the one recording that a command works on. Each can be an open file, or a lane of the report.
const MOST_SPEAKERS: usize = 2000;

/// What each recording has, and the file that it came from.
pub type Records<T> = BTreeMap<String, (PathBuf, T)>;

pub fn turns(root: &Path) -> Outcome<Records<Timeline>> {
    load(root, "rttm", |path| Format::Rttm.read(path))
}

/// The files that [`turns`] reads.
pub fn sources(root: &Path) -> Vec<PathBuf> {
    files(root, "RTTM", &["rttm"]).into_iter().flatten().collect()
}

/// By the ids of `recordings`, which a UEM may give as the paths of their audio.
pub fn regions(root: &Path, recordings: &Records<Timeline>) -> Outcome<BTreeMap<String, Vec<Span>>> {
    let mut regions: BTreeMap<String, Vec<Span>> = BTreeMap::new();
    for (name, (_, spans)) in load(root, "uem", |path| uem::read(path))? {
        let file = name.rsplit(['/', '\\']).next().unwrap_or(&name);
        // `talk.part2` and `talk.3` are other recordings than `talk`.
        let is_extension = |end: &str| end.len() <= 4 && end.starts_with(char::is_alphabetic);
        let stem = file.rsplit_once('.').filter(|(_, end)| is_extension(end)).map(|(stem, _)| stem);
        let id = [&name, file].into_iter().chain(stem).find(|&id| recordings.contains_key(id));
        regions.entry(id.unwrap_or(&name).to_owned()).or_default().extend(spans);
    }
    Ok(regions)
}

/// A file without records stands for the recording that has its name, in which nobody speaks.
fn load<T: Default>(
    root: &Path,
    extension: &str,
    read: impl Fn(&Path) -> whospoke::Result<BTreeMap<String, T>>,
) -> Outcome<Records<T>> {
    let (mut all, mut empty) = (Records::new(), Vec::new());
    for file in files(root, &extension.to_uppercase(), &[extension]) {
        let path = file.map_err(|(path, error)| Failure::of_error(&path, error))?;
        let recordings = read(&path).map_err(|error| Failure::of_error(&path, error))?;
        if recordings.is_empty() {
            empty.push(path.clone());
        }
        for (id, records) in recordings {
            if let Some((other, _)) = all.insert(id.clone(), (path.clone(), records)) {
                let cause = format!("the recording {id} is in {} too; keep it in one file", other.display());
                return Err(Failure::of_file(&path, cause));
            }
        }
    }
    for path in empty {
        all.entry(safe(path.file_stem().unwrap_or_default())).or_insert((path, T::default()));
    }
    Ok(all)
}

/// The turns of the recording that `file` is named for, as `talk.wav.json` is for `talk`, or else of the only one.
pub fn named_turns(root: &Path, file: &Path) -> Outcome<Timeline> {
    let mut all = turns(root)?;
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
    if turns.labels().iter().any(|label| label.contains(char::REPLACEMENT_CHARACTER)) {
        return Err(Failure::of_file(&path, "a speaker's name is not UTF-8 text; save the file as UTF-8"));
    } else if turns.speakers() > MOST_SPEAKERS {
        let cause = format!("its {} speakers are past the limit of {MOST_SPEAKERS}", turns.speakers());
        return Err(Failure::of_file(root, cause + "; check the column of names"));
    }
    Ok(turns)
}
