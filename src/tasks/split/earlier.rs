//! The recordings that a manifest has from earlier runs.

use super::list::{self, Clip};
use crate::Result;
use crate::tasks::output::OutputFolder;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

pub struct Earlier {
    /// Of its list, under the output folder.
    pub list: PathBuf,
    /// The real path of its audio, if that is still there.
    pub source: Option<PathBuf>,
    pub clips: Vec<Clip>,
}

impl Earlier {
    /// Those with clips among the `listed`, which lie under the real path `root`.
    pub fn all(root: &Path, listed: &HashSet<PathBuf>) -> Result<Vec<Self>> {
        let places: BTreeSet<&Path> = listed.iter().filter_map(|clip| clip.parent()).collect();
        let Some(folder) = places.first().map(|_| OutputFolder::open(root, std::iter::empty())).transpose()? else {
            return Ok(Vec::new());
        };
        let recording = |path: PathBuf| {
            let (name, list) = (path.file_name()?.to_str()?, path.strip_prefix(root).ok()?.to_owned());
            let id = name.strip_suffix("_turns.csv").or(name.strip_suffix("_speakers.csv"))?;
            let clips = list::read(&path)?.into_iter().map(|row| row.clip(path.parent().unwrap_or(root), id));
            let clips: Vec<Clip> = clips.filter(|clip| listed.contains(&clip.path) && clip.path.is_file()).collect();
            (!clips.is_empty()).then(|| Self { source: folder.common(&list).source(), list, clips })
        };
        let files = places.iter().flat_map(std::fs::read_dir).flatten().flatten();
        Ok(files.map(|file| file.path()).filter_map(recording).collect())
    }

    /// What is unedited of it.
    pub fn remove(&self, root: &Path) -> Result<()> {
        let folder = OutputFolder::open(root, std::iter::empty())?;
        let names = self.clips.iter().filter_map(|clip| clip.path.strip_prefix(root).ok()).chain([&*self.list]);
        names.into_iter().try_for_each(|name| folder.common(name).remove())
    }
}
