//! The transcripts in a folder, and the recording that each belongs to.

use crate::annotation::Transcript;
use crate::audio::EXTENSIONS;
use crate::tasks::file_names::{safe, stem};
use crate::tasks::output::Standing;
use crate::tasks::walk::{files, has_extension};
use crate::{Error, Result};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// Whisper writes several formats at once. The first has the most in it.
const FORMATS: [&str; 4] = ["json", "jsonl", "vtt", "srt"];

/// Without the audio's extension either, which whisper.cpp keeps.
pub fn stem_of(path: &Path) -> &OsStr {
    let own = Path::new(stem(path));
    if has_extension(own, EXTENSIONS) { stem(own) } else { own.as_os_str() }
}

pub fn has_words(path: &Path) -> bool {
    Transcript::open(path).map_or(true, |transcript| transcript.has_words())
}

/// One for each name, which is its path under `root` without the extension. Those that are `apart` are left out.
pub fn transcripts(
    root: &Path,
    apart: impl Fn(&Path) -> bool,
    mut fail: impl FnMut(Error),
) -> BTreeMap<PathBuf, PathBuf> {
    let mut all: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for path in files(root, "transcript", &FORMATS).into_iter().filter_map(|path| path.map_err(&mut fail).ok()) {
        let own = path.strip_prefix(root).unwrap_or(&path);
        if !apart(&path) && !own.iter().any(|name| name.as_encoded_bytes().starts_with(b".")) {
            all.entry(own.with_file_name(stem_of(&path))).or_default().push(path);
        }
    }
    let rank = |path: &PathBuf| {
        (
            Standing::of(path) == Standing::Ours,
            !has_words(path),
            FORMATS.iter().position(|own| has_extension(path, &[own])),
        )
    };
    let best = |mut own: Vec<PathBuf>| if own.len() > 1 { own.into_iter().min_by_key(rank) } else { own.pop() };
    all.into_iter().filter_map(|(name, own)| Some((name, best(own)?))).collect()
}

fn key(name: &Path) -> String {
    safe(name).to_lowercase()
}

/// A name, and the same without what may be a language, as in `talk.en`.
fn forms(name: &Path) -> impl Iterator<Item = PathBuf> {
    let is_language = |end: &OsStr| {
        end.len() <= 5 && end.as_encoded_bytes().iter().all(|&own| own.is_ascii_alphabetic() || own == b'-')
    };
    [Some(name.to_owned()), name.extension().filter(|end| is_language(end)).map(|_| name.with_file_name(stem_of(name)))]
        .into_iter()
        .flatten()
}

/// For each transcript's name, the place of its partner among the `recordings`, which have a name and an id.
///
/// One in the same subfolder comes first. Any other must be the only one of its stem, on both sides.
pub fn partners(names: &[&PathBuf], recordings: &[(PathBuf, &str)]) -> Vec<Result<usize>> {
    let (mut by_path, mut by_stem) = (HashMap::<String, Vec<usize>>::new(), HashMap::<String, Vec<usize>>::new());
    for (place, (name, id)) in recordings.iter().enumerate() {
        by_path.entry(key(name)).or_default().push(place);
        let keys = HashSet::from([key(name.file_name().unwrap_or_default().as_ref()), key(id.as_ref())]);
        keys.into_iter().for_each(|key| by_stem.entry(key).or_default().push(place));
    }
    let near: Vec<_> = names.iter().map(|name| forms(name).find_map(|own| by_path.get(&key(&own)))).collect();
    let anywhere = |name: &Path| forms(name).find_map(|own| by_stem.get(&key(own.file_name()?.as_ref())));
    let wanted: Vec<&[usize]> =
        names.iter().zip(&near).map(|(name, near)| near.or(anywhere(name)).map_or(&[][..], |own| own)).collect();
    let mut folders: HashMap<usize, HashSet<Option<&Path>>> = HashMap::new();
    for (name, places) in names.iter().zip(&wanted) {
        places.iter().for_each(|&place| _ = folders.entry(place).or_default().insert(name.parent()));
    }
    let partner = |(places, near): (&[usize], Option<_>)| match *places {
        [] => Err(Error::unusable("no recording has its name", "give both the same name before the extension")),
        [place] if near.is_some() || folders[&place].len() == 1 => Ok(place),
        _ => Err(Error::unusable(
            "its name is that of several recordings or transcripts",
            "put each pair in subfolders of the same name",
        )),
    };
    wanted.iter().copied().zip(near).map(partner).collect()
}
