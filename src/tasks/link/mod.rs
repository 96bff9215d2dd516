//! One label for each person across a batch, in memory or in a folder that keeps analyses, samples and a table.

mod analysis;
mod labels;
mod samples;
mod table;

pub use table::appearances;

use super::output::{OutputFolder, Slot};
use super::run::{Done, Job, Run};
use super::{Batch, Input, Observer};
use crate::annotation::{Format, Names, is_anonymous};
use crate::{Diarization, Error, KnownVoices, Linker, OutputProblem, Refusal, Result, Timeline, Warning};
use analysis::{ANALYSES, Analysis};
use samples::{Linked, Sample};
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

fn rttm(input: &Input) -> PathBuf {
    input.output.with_added_extension("rttm")
}

fn result<'a>(folder: &'a OutputFolder, input: &'a Input, users_work: bool) -> Slot<'a> {
    let mut slot = folder.slot(&rttm(input), input, "link");
    slot.users_work = Some(users_work);
    slot
}

impl Batch<'_> {
    /// Gives each person one label across the batch and some `earlier` results, which must have their voices.
    ///
    /// The batch's turns may be of some of its recordings only. A name in those, or in a result, spreads.
    ///
    /// # Errors
    /// As for [`Batch::diarize`], and if an earlier result has no voices, those of another model, or the id of another recording.
    pub fn link(
        &self,
        mut earlier: BTreeMap<String, Diarization>,
        observer: &dyn Observer,
    ) -> Result<BTreeMap<String, Diarization>> {
        if let Some((id, _)) = earlier.iter().find(|(_, own)| own.timeline.speakers() > 0 && own.voices.is_empty()) {
            return Err(Error::invalid(format!("{id} has no embeddings"), "diarize it with its turns and embeddings"));
        }
        let model = self.options.voice_model();
        if let Some((id, _)) =
            earlier.iter().find(|(_, own)| own.voices.values().any(|own| own.embedding_model() != model))
        {
            let cause = format!("{id} has the embeddings of another model than {model}");
            return Err(Error::invalid(cause, "diarize it again with its turns, and the model of the others"));
        }
        let (batch, known) = (self.for_linking(), self.known(&[], observer)?);
        let run = Run::new(&batch, &Vec::from_iter(self.voices.as_deref()), observer)?;
        let work = |mut job: Job| {
            job.options.turns = self.turns_of(job.input)?.cloned();
            job.diarize().map(|found| Done::of(&found, found.clone()))
        };
        run.each(work, |input, found| match earlier.insert(input.id.clone(), found) {
            Some(_) => {
                Err(Error::invalid(format!("two recordings are called {}", input.id), "give each an id of its own"))
            }
            None => Ok(()),
        })?;
        let mut linker = Linker::default();
        earlier.iter().for_each(|(id, own)| linker.add(id, own.timeline.clone(), own.voices.clone()));
        let mut labels = linker.labels(&known).into_iter();
        earlier.values_mut().for_each(|own| *own = own.rename(|_| labels.next().unwrap_or_default()));
        self.options
            .names
            .strays(earlier.values().map(|own| &own.timeline))
            .into_iter()
            .for_each(|own| observer.warn(own));
        Ok(earlier.into_iter().map(|(id, own)| (id, own.rename(|label| self.options.names.of(label)))).collect())
    }

    /// The same in the folder `root`, which gets each recording's RTTM, a sample of each person, and a table of them.
    /// A recording that was analysed there before is not read again, and a sample that was renamed names its person.
    ///
    /// # Errors
    /// As for [`Batch::diarize`], and if an input is a pipe, or the table or a sample cannot be written.
    pub fn link_into(&self, root: &Path, observer: &dyn Observer) -> Result<BTreeMap<String, Timeline>> {
        if root == Path::new("-") || root.is_file() {
            return Err(Error::Output { path: root.into(), problem: OutputProblem::NoFolder });
        }
        let (batch, own_voices) = (self.for_linking(), root.join(samples::FOLDER));
        let apart: Vec<&Path> = self.voices.iter().chain([&own_voices]).map(PathBuf::as_path).collect();
        let run = Run::new(&batch, &apart, observer)?;
        if let Some(pipe) = run.inputs.iter().find_map(Input::pipe) {
            let cause = "link reads a recording twice, which a pipe forbids";
            return Err(Error::unusable(cause, "save it as a file").in_file(pipe));
        }
        let names = run.inputs.iter().flat_map(|input| [rttm(input), Analysis::name(input)]);
        let folder = OutputFolder::open(root, names.chain([table::FILE.into()]))?;
        let table = folder.common(table::FILE.as_ref());
        table.check(self.force)?;
        let (mut kept, mut earlier) = samples::found(root, &folder)?;
        let real = |path: &PathBuf| path.canonicalize().ok();
        if real(&own_voices).is_some_and(|own| self.voices.as_ref().and_then(real) == Some(own)) {
            kept.append(&mut earlier);
        }
        let known = self.known(&kept, observer)?;
        self.warn_of_strays(&run, root);

        let mut analyses = BTreeMap::new();
        let work = |job: Job| {
            // A file that was edited is refused later, so that its recording still has a say in the labels.
            let result = result(&folder, job.input, false);
            match result.check(self.force) {
                Err(error) if matches!(refusal(&error), Some(Refusal::Namesake(_) | Refusal::Later)) => Err(error),
                _ => self.turns_of(job.input).and_then(|turns| Analysis::of(job, turns, &folder, &result)),
            }
        };
        run.each(work, |input, analysis| Ok(_ = analyses.insert(input.id.clone(), analysis)))?;
        if analyses.is_empty() {
            return Ok(BTreeMap::new());
        }

        let typed = analyses.values().flat_map(|own| own.turns.labels()).filter(|label| !is_anonymous(label));
        let (mended, mut linker) = (samples::renamed(typed, &kept, &folder), Linker::default());
        analyses.values_mut().filter(|_| !mended.is_empty()).for_each(|own| own.rename(&mended));
        analyses.iter_mut().for_each(|(id, own)| linker.add(id, own.turns.clone(), std::mem::take(&mut own.voices)));
        let (mut linked, names) = (linker.link(&known), &self.options.names);
        let others = table::others(&table.path, &linked);
        let elsewhere: HashSet<&str> = others.iter().map(|(speaker, _)| speaker.as_str()).collect();
        labels::keep(&mut linked, &self.before(&run, &folder), &elsewhere, |label| {
            known.names().any(|name| name == label)
        });
        // The samples of people whose recordings are gone are all that is left of them.
        earlier
            .retain(|(name, _)| !elsewhere.contains(&**name) || linked.values().any(|own| own.labels().contains(name)));
        names.strays(linked.values()).into_iter().for_each(|stray| observer.warn(stray.in_file(root)));
        linked.values_mut().for_each(|turns| *turns = names.apply(turns));
        let mut recordings: Vec<Linked> = (run.inputs.iter())
            .filter_map(|input| Some(Linked { input, analysis: analyses.get(&input.id)?, turns: &linked[&input.id] }))
            .collect();
        recordings.sort_by_key(|linked| &linked.input.id);
        recordings.iter().filter_map(|own| write(own, &run, (root, &folder)).err()).for_each(|own| observer.fail(own));
        table.save(&table::csv(&linked, &others), self.force)?;
        samples::write((root, &folder), &run, &recordings, [&kept, &earlier])?;
        Ok(linked)
    }

    /// The turns that the folder has for each input, with labels in place of the names that this batch gives them.
    fn before(&self, run: &Run, folder: &OutputFolder) -> BTreeMap<String, Timeline> {
        let turns = |input: &Input| {
            let turns = Timeline::open(&Some(result(folder, input, false)).filter(Slot::was_written)?.path).ok()?;
            Some((input.id.clone(), turns.rename(|name| self.options.names.label_of(name))))
        };
        run.inputs.iter().filter_map(turns).collect()
    }

    /// Voices and names come after linking, so that new ones need no new analysis.
    fn for_linking(&self) -> Self {
        let mut batch = Self { voices: None, ..self.clone() };
        (batch.options.voices, batch.options.names, batch.options.embeddings) = (None, Names::default(), true);
        batch
    }

    fn turns_of(&self, input: &Input) -> Result<Option<&Timeline>> {
        Ok(self.turns.as_ref().map(|turns| turns.get(&input.id)).transpose()?.flatten())
    }

    /// The batch's known voices, and those of the samples in the output folder that are the user's.
    fn known(&self, kept: &[Sample], observer: &dyn Observer) -> Result<KnownVoices> {
        let mut all = self.voices.as_ref().map(KnownVoices::samples).transpose()?.unwrap_or_default();
        if let Some(folder) = self.voices.as_ref().filter(|_| all.is_empty()) {
            return Err(Error::unusable("it has no samples", "put one such as Ann.wav in it").in_file(folder));
        }
        let mut seen = HashSet::new();
        all.extend_from_slice(kept);
        all.retain(|(_, path)| seen.insert(path.canonicalize().unwrap_or(path.clone())));
        let mut known = KnownVoices::from_samples_with(&all, &self.options)?;
        known.warnings().iter().for_each(|(path, warning)| observer.warn(warning.clone().in_file(path)));
        self.options.voices.iter().for_each(|more| known.extend(more));
        known.check_model(&self.options.voice_model()).map(|()| known)
    }

    /// Of turns and earlier results that belong to no input.
    fn warn_of_strays(&self, run: &Run, root: &Path) {
        let ids: HashSet<&String> = run.inputs.iter().map(|input| &input.id).collect();
        if let Some(given) = &self.turns {
            let strays: Vec<&String> = given.all.keys().filter(|id| !ids.contains(id)).collect();
            if let Some(&first) = strays.first() {
                let warning = Warning::StrayTurns { recordings: strays.len(), first: first.clone() };
                run.observer.warn(warning.in_file(&given.root));
            }
        }
        let names: HashSet<PathBuf> = run.inputs.iter().map(|input| root.join(Analysis::name(input))).collect();
        let stored = std::fs::read_dir(root.join(ANALYSES)).into_iter().flatten().flatten();
        if let left_out @ 1.. = stored.filter(|file| !names.contains(&file.path())).count() {
            run.observer.warn(Warning::LeftOut(left_out).in_file(root));
        }
    }
}

fn refusal(error: &Error) -> Option<&Refusal> {
    match error {
        Error::File { cause, .. } => refusal(cause),
        Error::Kept(refusal) => Some(refusal),
        _ => None,
    }
}

/// Our own file may be replaced after a user edited it, once the edits have been taken in as turns.
fn write(Linked { input, turns, analysis }: &Linked, run: &Run, (root, folder): (&Path, &OutputFolder)) -> Result<()> {
    let slot = result(folder, input, analysis.is_given || !turns.labels().iter().all(|label| is_anonymous(label)));
    let force = run.batch.force || (run.reads(&slot.path) && slot.was_written());
    if !force && slot.was_written() && slot.check(false).is_err_and(|error| refusal(&error) == Some(&Refusal::Foreign))
    {
        return Err(Error::Kept(Refusal::Edited(root.into())).in_file(&slot.path));
    }
    slot.save(&turns.to_text(Format::Rttm, &input.id), force)
}
