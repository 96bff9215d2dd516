//! Clips of one speaker each, with their lists and manifests.

mod earlier;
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
use crate::audio::{Channel, RATE};
use crate::{Error, OutputProblem, Result};
use earlier::Earlier;
use std::collections::HashSet;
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
        let listed = splitting.manifest.map(|manifest| manifest.paths_in(&root.join(self.manifest_folder())));
        let mut earlier = real
            .as_ref()
            .zip(listed)
            .map(|(real, listed)| Earlier::all(real, &listed))
            .transpose()?
            .unwrap_or_default();
        let rate = (splitting.manifest == Some(Manifest::Kaldi)).then(|| common_rate(&run, &earlier));
        let work = |job: Job| {
            let mut job = job.with_turns()?;
            job.options.clean.clone_from(&lengths);
            splitting.cut(&job, root, rate)
        };
        let (mut lists, mut sources) = (HashSet::new(), HashSet::new());
        let tally = run.each(work, |input, rows| {
            let folder = root.join(input.output.parent().unwrap_or(Path::new("")));
            let folder = folder.canonicalize().unwrap_or(folder);
            clips.extend(rows.into_iter().map(|row| row.clip(&folder, &input.id)));
            lists.insert(splitting.list_name(input));
            sources.extend(input.path.canonicalize());
            Ok(())
        })?;
        clips.sort_by(|a, b| a.id.cmp(&b.id));
        if let Some(manifest) = splitting.manifest.filter(|_| tally.done + tally.skipped > 0) {
            earlier.retain(|own| !lists.contains(&own.list));
            // A recording's id changes when a namesake joins it, and with that the names of its clips.
            let is_renamed = |own: &mut Earlier| own.source.as_ref().is_some_and(|source| sources.contains(source));
            earlier.extract_if(.., is_renamed).try_for_each(|own| own.remove(real.as_deref().unwrap_or(root)))?;
            let mut all: Vec<Clip> = earlier.into_iter().flat_map(|own| own.clips).chain(clips.clone()).collect();
            all.sort_by(|a, b| a.id.cmp(&b.id));
            self.write(manifest, &all, root)?;
        }
        Ok(clips)
    }

    /// Under the output folder. Each shard has its own.
    fn manifest_folder(&self) -> PathBuf {
        let shard = |(index, count): (usize, usize)| format!("shard_{}_of_{count}", (index + count - 1) % count + 1);
        self.shard.map(shard).unwrap_or_default().into()
    }

    fn write(&self, manifest: Manifest, clips: &[Clip], root: &Path) -> Result<()> {
        let (files, own) = (manifest.files(clips), self.manifest_folder());
        let folder = OutputFolder::open(root, files.iter().map(|(name, _)| own.join(name)))?;
        let slots: Vec<Slot> = files.iter().map(|(name, _)| folder.common(&own.join(name))).collect();
        slots.iter().try_for_each(|slot| slot.check(self.force))?;
        slots.iter().zip(&files).try_for_each(|(slot, (_, text))| slot.save(text, self.force))
    }
}

/// Kaldi and Lhotse take one rate for a folder: that of its other recordings, or the one that all inputs have, or 16 kHz.
fn common_rate(run: &Run, earlier: &[Earlier]) -> u32 {
    let inputs: HashSet<PathBuf> = run.inputs.iter().flat_map(|input| input.path.canonicalize()).collect();
    let others = earlier.iter().filter(|own| own.source.as_ref().is_none_or(|source| !inputs.contains(source)));
    let kept = others.flat_map(|own| &own.clips).find_map(|clip| hound::WavReader::open(&clip.path).ok());
    kept.map(|clip| clip.spec().sample_rate).unwrap_or_else(|| {
        let rate = |input| Some(run.audio(input).ok()?.tracks()[0].reader(Channel::Mix).ok()?.rate());
        let mut rates = run.inputs.iter().filter_map(rate);
        rates.next().filter(|first| rates.all(|rate| rate == *first)).unwrap_or(RATE)
    })
}
