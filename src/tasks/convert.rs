//! Turns under other names, in another format, or as statistics.

use super::file_names::name_part;
use super::output::{OutputFolder, check_output};
use super::{Observer, TurnSet};
use crate::annotation::{Format, Names, Statistics, Timeline};
use crate::{Error, OutputProblem, Refusal, Result};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// The turns of each recording in all `sets`, with their ids, under these names.
fn renamed(sets: &[TurnSet], names: &Names, observer: &dyn Observer) -> Result<Vec<(String, Timeline)>> {
    let all = sets.iter().map(TurnSet::recordings).collect::<Result<Vec<_>>>()?.concat();
    let root = sets.first().map_or(Path::new(""), |first| &first.root);
    names.strays(all.iter().map(|(_, turns)| *turns)).into_iter().for_each(|stray| observer.warn(stray.in_file(root)));
    Ok(all.into_iter().map(|(id, turns)| (id.to_owned(), names.apply(turns))).collect())
}

impl TurnSet {
    /// The statistics of each recording in all `sets`, with its id.
    ///
    /// # Errors
    /// As for [`TurnSet::recordings`].
    pub fn statistics(sets: &[Self], names: &Names, observer: &dyn Observer) -> Result<Vec<(String, Statistics)>> {
        Ok(renamed(sets, names, observer)?.into_iter().map(|(id, turns)| (id, turns.statistics())).collect())
    }

    /// Whether a folder suits its recordings better than a file.
    pub fn is_many(&self) -> bool {
        self.all.len() > 1 || self.root.is_dir()
    }

    /// The text of one file with all its recordings, which may be saved as `output`.
    ///
    /// # Errors
    /// If the format holds only one, or `output` may not be replaced.
    pub fn convert(
        &self,
        format: Format,
        names: &Names,
        (output, force): (&Path, bool),
        observer: &dyn Observer,
    ) -> Result<String> {
        let all = renamed(std::slice::from_ref(self), names, observer)?;
        if all.len() > 1 && format.header().is_none() {
            return Err(Error::Output { path: output.into(), problem: OutputProblem::OneRecording });
        }
        check_output(output, [], self.files(), force)?;
        let header = format.header().unwrap_or("");
        Ok(all.iter().fold(header.to_owned(), |text, (id, turns)| text + &turns.to_text(format, id)[header.len()..]))
    }

    /// Writes a file for each recording into a folder, or none unless all may be written.
    ///
    /// # Errors
    /// If one cannot be written, or may not be replaced.
    pub fn convert_into(
        &self,
        format: Format,
        names: &Names,
        (root, force): (&Path, bool),
        observer: &dyn Observer,
    ) -> Result<()> {
        let (all, mut taken) = (renamed(std::slice::from_ref(self), names, observer)?, HashSet::new());
        let mut name = |id: &str| PathBuf::from(name_part(id, &mut taken)).with_added_extension(format.extension());
        let names: Vec<PathBuf> = all.iter().map(|(id, _)| name(id)).collect();
        let folder = OutputFolder::open(root, names.iter().cloned())?;
        let inputs: HashSet<PathBuf> = self.files().filter_map(|path| path.canonicalize().ok()).collect();
        let slots: Vec<_> = names.iter().map(|name| folder.common(name)).collect();
        for slot in &slots {
            if !force && slot.path.canonicalize().is_ok_and(|path| inputs.contains(&path)) {
                return Err(Error::Kept(Refusal::Input).in_file(&slot.path));
            }
            slot.check(force)?;
        }
        slots.iter().zip(all).try_for_each(|(slot, (id, turns))| slot.save(&turns.to_text(format, &id), force))
    }
}
