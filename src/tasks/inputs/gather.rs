//! From paths and lists to recordings, each with an id and an output name of its own.

use super::Input;
use super::list::Entry;
use crate::annotation::unused;
use crate::tasks::file_names::{file_name, safe, stem};
use crate::tasks::walk::search;
use crate::{Error, audio};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// A file before it has its names.
struct Found {
    path: PathBuf,
    absolute: PathBuf,
    /// Under the folder that was named.
    folder: PathBuf,
    given_id: Option<String>,
}

/// The files named and the audio in the folders named, in order and each once. Also counts those folders' other files.
///
/// The folders `apart`, which hold samples or our own clips, are not searched unless they are named.
pub fn gather<'a>(entries: Vec<Entry>, apart: &[&Path]) -> (Vec<Input<'a>>, Vec<Error>, usize) {
    let (mut found, mut faults, mut seen, mut ids) = (Vec::new(), Vec::new(), HashSet::new(), HashSet::new());
    let (here, mut passed_over) = (std::env::current_dir().unwrap_or_default(), 0);
    for Entry { id, path: root } in entries {
        let (files, others) =
            if id.is_some() { (vec![Ok(root.clone())], 0) } else { search(&root, "audio", audio::EXTENSIONS) };
        passed_over += others;
        let real_root = root.canonicalize().unwrap_or_default();
        let inside = |folder: &&Path| Some(root.join(folder.canonicalize().ok()?.strip_prefix(&real_root).ok()?));
        let apart: Vec<PathBuf> = apart.iter().filter_map(inside).filter(|folder| *folder != root).collect();
        for file in files {
            match (file, id.as_deref().map(safe)) {
                (Err(fault), _) => faults.push(fault),
                (Ok(path), _) if apart.iter().any(|folder| path.starts_with(folder)) => {}
                (Ok(path), id) if !seen.insert((here.join(&path), id.clone())) => {}
                (Ok(path), Some(id)) if !ids.insert(id.clone()) => faults.push(
                    Error::unusable(format!("its id {id} is taken"), "give it another in the list").in_file(&path),
                ),
                (Ok(path), given_id) => {
                    let folder = path
                        .parent()
                        .and_then(|folder| folder.strip_prefix(&root).ok())
                        .unwrap_or(Path::new(""))
                        .to_owned();
                    found.push(Found { absolute: here.join(&path), path, folder, given_id });
                }
            }
        }
    }
    (named(found), faults, passed_over)
}

/// Every `count`th input in order of id, from the `index`th. That is the same on every machine, and 0 is `count`.
pub fn shard(mut inputs: Vec<Input>, index: usize, count: usize) -> Vec<Input> {
    let mut ids: Vec<String> = inputs.iter().map(|input| input.id.clone()).collect();
    ids.sort_unstable();
    inputs.retain(|input| ids.binary_search(&input.id).is_ok_and(|rank| (rank + 1) % count == index % count));
    inputs
}

fn named<'a>(found: Vec<Found>) -> Vec<Input<'a>> {
    let mut ids: Vec<String> =
        found.iter().map(|file| file.given_id.clone().unwrap_or_else(|| safe(stem(&file.path)))).collect();
    let mut namesakes: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    ids.iter().enumerate().for_each(|(index, id)| namesakes.entry(id.clone()).or_default().push(index));
    // An id that was given or is unique stays, whatever the others become.
    let stays = |index: usize, group: &[usize]| group.len() == 1 || found[index].given_id.is_some();
    let mut taken: HashSet<String> = namesakes
        .iter()
        .filter(|(_, group)| group.iter().any(|&index| stays(index, group)))
        .map(|(id, _)| id.clone())
        .collect();
    for mut group in namesakes.into_values().filter(|group| group.len() > 1) {
        group.sort_by_key(|&index| &found[index].absolute);
        let names = distinguished(&group.iter().map(|&index| found[index].absolute.as_path()).collect::<Vec<_>>());
        for (&index, name) in group.iter().zip(names).filter(|&(&index, _)| !stays(index, &group)) {
            ids[index] = unused(&name, |id| taken.insert(id.to_owned()));
        }
    }

    let mut outputs: Vec<PathBuf> = found
        .iter()
        .map(|file| {
            file.given_id.as_deref().map_or_else(|| file.folder.join(stem(&file.path)), |id| file_name(id).into())
        })
        .collect();
    let mut uses: HashMap<PathBuf, usize> = HashMap::new();
    outputs.iter().for_each(|output| *uses.entry(output.clone()).or_default() += 1);
    let mut clashing: Vec<usize> = (0..found.len()).filter(|&index| uses[&outputs[index]] > 1).collect();
    let mut taken: HashSet<PathBuf> =
        uses.into_iter().filter(|&(_, uses)| uses == 1).map(|(output, _)| output).collect();
    clashing.sort_by_key(|&index| &ids[index]);
    for index in clashing {
        let folder = &found[index].folder;
        outputs[index] = folder.join(unused(&file_name(&ids[index]), |name| taken.insert(folder.join(name))));
    }
    let input = |((file, id), output): ((Found, _), _)| Input { path: file.path, id, output, ..Input::default() };
    found.into_iter().zip(ids).zip(outputs).map(input).collect()
}

/// Names for files of one stem: with the folders that they do not all share, and the extension if that differs.
fn distinguished(paths: &[&Path]) -> Vec<String> {
    let shared = paths[0].ancestors().skip(1).find(|folder| paths.iter().all(|path| path.starts_with(folder)));
    let kind = |path: &Path| path.extension().map(OsStr::to_ascii_lowercase);
    let one_kind = paths.iter().all(|path| kind(path) == kind(paths[0]));
    let name = |path: &&Path| {
        let own = shared.and_then(|shared| path.strip_prefix(shared).ok()).unwrap_or(path).with_extension("");
        own.iter().chain(path.extension().filter(|_| !one_kind)).map(safe).collect::<Vec<_>>().join("_")
    };
    paths.iter().map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Takes paths, each with a list's id before it or none.
    fn names(files: &[(&str, &str)]) -> Vec<String> {
        let entries =
            files.iter().map(|&(id, path)| Entry { id: (!id.is_empty()).then(|| id.into()), path: path.into() });
        gather(entries.collect(), &[])
            .0
            .iter()
            .map(|input| format!("{} {}", input.id, input.output.display()))
            .collect()
    }

    #[test]
    fn an_id_is_the_stem_as_one_field() {
        assert_eq!(
            names(&[("", "d/Réunion 会議\t1.v2.WAV"), ("", "-")]),
            ["Réunion_会議_1.v2 Réunion 会議\t1.v2", "stdin stdin"]
        );
    }

    #[test]
    fn equal_stems_get_different_ids_and_outputs() {
        assert_eq!(names(&[("", "a/x.wav"), ("", "b/x.wav"), ("", "a_x.wav")]), ["a_x_2 a_x_2", "b_x b_x", "a_x a_x"]);
        assert_eq!(names(&[("", "x.flac"), ("", "x.wav"), ("", "./x.wav")]), ["x_flac x_flac", "x_wav x_wav"]);
    }

    #[test]
    fn a_given_id_stays_but_cannot_leave_the_folder() {
        assert_eq!(names(&[("", "a/x.wav"), ("x", "a/y.wav"), ("../up", "z.wav")]), ["x_2 x_2", "x x", "../up ___up"]);
        assert_eq!(names(&[("a/b", "1.wav"), ("a_b", "2.wav"), ("a_b", "3.wav")]), ["a/b a_b", "a_b a_b_2"]);
    }
}
