//! Speakers on each transcript in a folder.

use super::Labelling;
use super::pairs::{has_words, partners, stem_of, transcripts};
use crate::annotation::{Layout, TranscriptFormat};
use crate::tasks::digest::signature;
use crate::tasks::output::{OutputFolder, Standing, is_among};
use crate::tasks::run::{Done, Job, Run};
use crate::tasks::{Batch, Input, Observer, TurnSet, id_of};
use crate::{Error, OutputProblem, Refusal, Result, Warning};
use std::collections::{BTreeMap, HashSet};
use std::io::Cursor;
use std::path::{Path, PathBuf};

impl Batch<'_> {
    /// Labels each transcript under `folder` by the batch's turns or recording of the same name, and writes it into
    /// `root`, in this `format` or else its own. Those that are finished there are skipped. Gives the paths of all.
    ///
    /// A transcript without a partner fails, and a recording without one gets a warning.
    ///
    /// # Errors
    /// As for [`Batch::diarize_into`], and if the layout does not suit the format.
    pub fn label_into(
        &self,
        (folder, root): (&Path, &Path),
        format: Option<TranscriptFormat>,
        layout: &Layout,
        observer: &dyn Observer,
    ) -> Result<Vec<PathBuf>> {
        format.map(|format| layout.check(format)).transpose()?;
        if root == "-" || root.is_file() {
            return Err(Error::Output { path: root.into(), problem: OutputProblem::NoFolder });
        }
        let mut run = Run::new(self, &[root], observer)?;
        let real = |path: &Path| path.canonicalize().ok();
        let outputs = real(root).filter(|root| real(folder).is_some_and(|folder| !folder.starts_with(root)));
        let turns: HashSet<PathBuf> =
            self.turns.iter().flat_map(TurnSet::files).filter_map(|path| real(path)).collect();
        let is_result = |path: &Path| {
            let mut above = path.ancestors().skip(1).take_while(|above| *above != folder);
            above.any(|above| above.join(".whospoke").is_dir()) && Standing::of(path) == Standing::Ours
        };
        let is_apart = |path: &Path| {
            is_result(path)
                || real(path)
                    .is_some_and(|path| outputs.iter().any(|root| path.starts_with(root)) || turns.contains(&path))
        };
        let found = transcripts(folder, is_apart, |error| run.fail(error));
        self.pair(&mut run, &found);
        let extensions = TranscriptFormat::ALL.iter().map(|format| format.extension());
        let names =
            run.inputs.iter().flat_map(|input| extensions.clone().map(|own| input.output.with_added_extension(own)));
        let (outputs, mut written) = (OutputFolder::open(root, names)?, Vec::new());
        let work = |job: Job| {
            let own = Labelling::open(&found[&job.input.output])?;
            let layout = Layout { id: job.input.id.clone(), ..layout.clone() };
            self.label_one(&job, Labelling { format: format.unwrap_or(own.format), layout, ..own }, &outputs)
        };
        run.each(work, |_, path| {
            written.push(path);
            Ok(())
        })?;
        Ok(written)
    }

    /// Leaves the run an input for each transcript that has a partner, with that transcript's name as its output.
    fn pair(&self, run: &mut Run, transcripts: &BTreeMap<PathBuf, PathBuf>) {
        let of_turns = |turns: &TurnSet| {
            let input = |(id, (path, _)): (&String, &(PathBuf, _))| {
                let own = path.strip_prefix(&turns.root).ok().filter(|own| id.ends_with(&id_of(own)));
                let output = own.map_or(id.into(), |own| own.with_file_name(stem_of(own)));
                Input { path: path.clone(), id: id.clone(), output, ..Input::default() }
            };
            self.options
                .names
                .strays(turns.all.values().map(|own| &own.1))
                .into_iter()
                .for_each(|stray| run.observer.warn(stray.in_file(&turns.root)));
            turns.all.iter().map(input).collect()
        };
        let recordings: Vec<Input> =
            self.turns.as_ref().map(of_turns).unwrap_or_else(|| std::mem::take(&mut run.inputs));
        let names = Vec::from_iter(recordings.iter().map(|input| (input.output.clone(), &*input.id)));
        let mut is_alone = vec![true; recordings.len()];
        for ((name, path), partner) in transcripts.iter().zip(partners(&Vec::from_iter(transcripts.keys()), &names)) {
            match partner {
                Ok(place) => {
                    is_alone[place] = false;
                    run.inputs.push(Input { output: name.clone(), ..recordings[place].clone() });
                }
                Err(error) if has_words(path) => run.fail(error.in_file(path)),
                // Any JSON may lie there.
                Err(_) => {}
            }
        }
        for (Input { path, id, .. }, _) in recordings.iter().zip(is_alone).filter(|own| own.1) {
            run.observer.warn(Warning::NoTranscript(id.clone()).in_file(path));
        }
    }

    fn label_one(&self, job: &Job, mut labelling: Labelling, outputs: &OutputFolder) -> Result<Done<PathBuf>> {
        let Input { id, path, output, .. } = job.input;
        let given = self.turns.as_ref().map(|turns| turns.speakers(id, &self.options.names)).transpose()?;
        let audio = given.is_none().then(|| signature(path));
        let settings = format!("{} {given:?} {audio:?} {:?} {:?}", job.settings(), labelling.format, labelling.layout);
        // The output belongs to the transcript, so that corrected turns can take the place of the audio.
        let source = Input { path: labelling.path.clone(), ..Input::default() };
        let slot = outputs.slot(&output.with_added_extension(labelling.format.extension()), &source, &settings);
        if slot.is_finished() {
            return Ok(Done::skipped(slot.path));
        } else if !self.force && is_among(&slot.path, [&source.path, path]) {
            return Err(Error::Kept(Refusal::Input).in_file(&slot.path));
        }
        let Done { value: speakers, heard, mut warnings } = match given {
            Some(given) => Done { heard: Some(given.timeline.extent().end), value: given, warnings: Vec::new() },
            None => labelling.diarized(job)?,
        };
        labelling.output = Some(slot.path.clone());
        slot.write(Cursor::new(labelling.written(&speakers, &[path], &mut warnings)?), self.force)?;
        Ok(Done { value: slot.path, heard, warnings })
    }
}
