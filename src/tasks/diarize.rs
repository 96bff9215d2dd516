//! Diarizing a batch.

use super::output::OutputFolder;
use super::run::{Done, Job, Run};
use super::{Batch, Input, Observer, Tally};
use crate::annotation::Format;
use crate::{Detector, Diarization, Error, OutputProblem, Refusal, Result};
use std::path::Path;

impl Batch<'_> {
    /// Hands each recording's result to `deliver`, in order. With a `raw` detector, it is that of
    /// [`Diarizer::test_changes`](crate::Diarizer::test_changes).
    ///
    /// If the results are for a file, name that as `output`, and it is [checked](super::output::check_output) first.
    ///
    /// # Errors
    /// If the batch contradicts itself, what it names beside the audio cannot be read, or `deliver` fails.
    pub fn diarize(
        &self,
        raw: Option<Detector>,
        output: Option<&Path>,
        observer: &dyn Observer,
        deliver: impl FnMut(&Input, Diarization) -> Result<()> + Send,
    ) -> Result<Tally> {
        let run = Run::new(self, &[], observer)?;
        output.map(|output| run.check_output(output, [].iter())).transpose()?;
        let work = |job: Job| {
            let found = match raw {
                Some(detector) => self.diarizer.test_changes(&job.audio()?, detector, &job.options)?,
                None => job.with_turns()?.diarize()?,
            };
            Ok(Done { heard: Some(found.duration), warnings: found.warnings.clone(), value: found })
        };
        run.each(work, deliver)
    }

    /// Writes a file into the folder `root` for each recording that has no finished one there.
    ///
    /// # Errors
    /// As for [`Batch::diarize`], and if the folder cannot be made.
    pub fn diarize_into(&self, root: &Path, format: Format, observer: &dyn Observer) -> Result<Tally> {
        self.diarize_into_with(root, format, observer, |_, _| {})
    }

    /// The same, and shows each new result to `inspect`.
    ///
    /// # Errors
    /// The same.
    pub fn diarize_into_with(
        &self,
        root: &Path,
        format: Format,
        observer: &dyn Observer,
        inspect: impl Fn(&Input, &Diarization) + Sync,
    ) -> Result<Tally> {
        if root.is_file() {
            return Err(Error::Output { path: root.into(), problem: OutputProblem::NoFolder });
        }
        let run = Run::new(self, &[], observer)?;
        let name = |input: &Input| input.output.with_added_extension(format.extension());
        let folder = OutputFolder::open(root, run.inputs.iter().map(name))?;
        let work = |job: Job| {
            let job = job.with_turns()?;
            let slot = folder.slot(&name(job.input), job.input, &(job.settings() + &job.input.id));
            if slot.is_finished() {
                return Ok(Done::skipped(()));
            } else if !self.force && run.reads(&slot.path) {
                return Err(Error::Kept(Refusal::Input).in_file(&slot.path));
            }
            let found = job.diarize()?;
            slot.save(&found.to_text(format, &job.input.id), self.force)?;
            inspect(job.input, &found);
            Ok(Done::of(&found, ()))
        };
        run.each(work, |_, ()| Ok(()))
    }
}
