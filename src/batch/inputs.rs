//! From paths to recordings, each with an id and an output name of its own.

use crate::Error;
use crate::audio::EXTENSIONS;
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

#[derive(Debug, Clone, PartialEq)]
pub struct Input {
    pub path: PathBuf,
    /// Unique, and one field of RTTM.
    pub id: String,
    /// Where its results go under an output folder, without the extension. Unique too.
    pub output: PathBuf,
}

/// The files named and the audio in the folders named, in order and each once, and the folders that failed.
pub fn gather(paths: &[PathBuf]) -> (Vec<Input>, Vec<(PathBuf, Error)>) {
    let (mut found, mut failures) = (Vec::new(), Vec::new());
    for root in paths {
        if !root.is_dir() {
            found.push((root.clone(), PathBuf::new()));
            continue;
        }
        let before = found.len() + failures.len();
        for entry in WalkDir::new(root).follow_links(true).sort_by_file_name() {
            match entry {
                Ok(entry) if !entry.file_type().is_dir() && is_audio(entry.path()) => {
                    let folder = entry.path().parent().and_then(|folder| folder.strip_prefix(root).ok());
                    found.push((entry.path().to_owned(), folder.unwrap_or(Path::new("")).to_owned()));
                }
                Ok(_) => {}
                // What a loop of links leads to is walked already.
                Err(error) if error.loop_ancestor().is_some() => {}
                Err(error) => {
                    let path = error.path().unwrap_or(root).to_owned();
                    if is_audio(&path) || path.is_dir() {
                        failures.extend(error.into_io_error().map(|error| (path, error.into())));
                    }
                }
            }
        }
        if found.len() + failures.len() == before {
            let message = format!(
                "no audio files in this folder; name them, or give them an extension among {}",
                EXTENSIONS.join(", ")
            );
            failures.push((root.clone(), Error::Unusable(message)));
        }
    }
    let mut seen = HashSet::new();
    found.retain(|(path, _)| seen.insert(absolute(path)));
    (named(found), failures)
}

fn absolute(path: &Path) -> PathBuf {
    std::path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// macOS leaves a `._` file of attributes beside each file that it copies.
pub fn is_audio(path: &Path) -> bool {
    let known = |extension: &OsStr| EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known));
    path.extension().is_some_and(known) && !stem(path).as_encoded_bytes().starts_with(b"._")
}

fn stem(path: &Path) -> &OsStr {
    path.file_stem().unwrap_or(OsStr::new("recording"))
}

fn safe(name: &OsStr) -> String {
    name.to_string_lossy().replace(|c: char| c.is_whitespace() || c.is_control(), "_")
}

/// Takes each path with its folder under the root.
fn named(found: Vec<(PathBuf, PathBuf)>) -> Vec<Input> {
    let mut namesakes: HashMap<String, Vec<PathBuf>> = HashMap::new();
    let mut outputs: HashMap<PathBuf, usize> = HashMap::new();
    for (path, folder) in &found {
        namesakes.entry(safe(stem(path))).or_default().push(absolute(path));
        *outputs.entry(folder.join(stem(path))).or_default() += 1;
    }
    // Stems that are unique keep their id, whatever the others become.
    let mut taken: HashSet<String> =
        namesakes.iter().filter(|(_, paths)| paths.len() == 1).map(|(id, _)| id.clone()).collect();
    let mut ids: HashMap<PathBuf, String> = HashMap::new();
    let mut clashes: Vec<&Vec<PathBuf>> = namesakes.values().filter(|paths| paths.len() > 1).collect();
    clashes.sort();
    for paths in clashes {
        for (path, name) in paths.iter().zip(distinguished(paths)) {
            let mut candidates = std::iter::once(name.clone()).chain((2..).map(|number| format!("{name}_{number}")));
            ids.extend(candidates.find(|id| taken.insert(id.clone())).map(|id| (path.clone(), id)));
        }
    }
    let input = |(path, folder): (PathBuf, PathBuf)| {
        let id = ids.remove(&absolute(&path)).unwrap_or_else(|| safe(stem(&path)));
        let output =
            Some(folder.join(stem(&path))).filter(|output| outputs[output] == 1).unwrap_or_else(|| folder.join(&id));
        Input { path, id, output }
    };
    found.into_iter().map(input).collect()
}

/// Names for files of one stem: with the folders that they do not all share, and the extension if that differs.
fn distinguished(paths: &[PathBuf]) -> Vec<String> {
    let shared = paths[0].ancestors().skip(1).find(|folder| paths.iter().all(|path| path.starts_with(folder)));
    let kind = |path: &PathBuf| path.extension().map(OsStr::to_ascii_lowercase);
    let one_kind = paths.iter().all(|path| kind(path) == kind(&paths[0]));
    let name = |path: &PathBuf| {
        let own = shared.and_then(|shared| path.strip_prefix(shared).ok()).unwrap_or(path).with_extension("");
        own.iter().chain(path.extension().filter(|_| !one_kind)).map(safe).collect::<Vec<_>>().join("_")
    };
    paths.iter().map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(files: &[(&str, &str)]) -> Vec<String> {
        let inputs = named(files.iter().map(|&(path, folder)| (path.into(), folder.into())).collect());
        inputs.iter().map(|input| format!("{} {}", input.id, input.output.display())).collect()
    }

    #[test]
    fn an_id_is_the_stem_as_one_field() {
        assert_eq!(names(&[("d/Réunion 会議\t1.v2.WAV", "")]), ["Réunion_会議_1.v2 Réunion 会議\t1.v2"]);
    }

    #[test]
    fn equal_stems_get_different_ids_and_outputs() {
        assert_eq!(names(&[("d/a/x.wav", "a"), ("d/b/x.wav", "b")]), ["a_x a/x", "b_x b/x"]);
        assert_eq!(names(&[("a/x.wav", ""), ("b/x.wav", ""), ("a_x.wav", "")]), ["a_x_2 a_x_2", "b_x b_x", "a_x a_x"]);
        assert_eq!(names(&[("x.flac", ""), ("x.wav", "")]), ["x_flac x_flac", "x_wav x_wav"]);
    }
}
