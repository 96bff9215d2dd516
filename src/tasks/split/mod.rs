//! Clips of one speaker each, with their lists and manifests.

mod list;
mod manifest;
mod plan;
mod recording;

pub use list::Clip;
pub use manifest::Manifest;
pub use recording::Splitting;

use super::output::{OutputFolder, Slot};
use super::run::{Job, Run};
use super::{Batch, Observer};
use crate::{Error, OutputProblem, Result};
use list::Row;
use std::path::{Path, PathBuf};

impl Batch<'_> {
    /// Writes the clips of each recording into the folder `root`, and gives them all in order of id.
    ///
    /// # Errors
    /// As for [`Batch::diarize`], and if a length is out of range, or the folder or a manifest cannot be written.
    pub fn split(&self, root: &Path, splitting: &Splitting, observer: &dyn Observer) -> Result<Vec<Clip>> {
        let real = root.canonicalize().ok();
        let is_input = real.is_some() && self.paths.iter().any(|input| input.canonicalize().ok() == real);
        if root == Path::new("-") || root.is_file() || is_input {
            let problem = if root.is_dir() { OutputProblem::InputFolder } else { OutputProblem::NoFolder };
            return Err(Error::Output { path: root.into(), problem });
        }
        let (lengths, mut clips) = (splitting.lengths()?, Vec::new());
        let run = Run::new(self, &[root], observer)?.rereading()?;
        let work = |job: Job| {
            let mut job = job.with_turns()?;
            job.options.clean.clone_from(&lengths);
            splitting.cut(&job, root)
        };
        let tally = run.each(work, |input, rows| {
            let folder = root.join(input.output.parent().unwrap_or(Path::new("")));
            let folder = folder.canonicalize().unwrap_or(folder);
            let clip = |Row { file, speaker, extent, duration }| Clip {
                path: folder.join(file),
                id: input.id.clone(),
                speaker,
                extent,
                duration,
            };
            clips.extend(rows.into_iter().map(clip));
            Ok(())
        })?;
        clips.sort_by(|a, b| a.id.cmp(&b.id));
        if let Some(manifest) = splitting.manifest.filter(|_| tally.done + tally.skipped > 0) {
            self.write(manifest, &clips, root)?;
        }
        Ok(clips)
    }

    /// Each shard has a folder of its own for it.
    fn write(&self, manifest: Manifest, clips: &[Clip], root: &Path) -> Result<()> {
        let shard = |(index, count): (usize, usize)| format!("shard_{}_of_{count}", (index + count - 1) % count + 1);
        let (files, own) = (manifest.files(clips), PathBuf::from(self.shard.map(shard).unwrap_or_default()));
        let folder = OutputFolder::open(root, files.iter().map(|(name, _)| own.join(name)))?;
        let slots: Vec<Slot> = files.iter().map(|(name, _)| folder.common(&own.join(name))).collect();
        slots.iter().try_for_each(|slot| slot.check(self.force))?;
        slots.iter().zip(&files).try_for_each(|(slot, (_, text))| slot.save(text, self.force))
    }
}
