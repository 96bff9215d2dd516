//! `whospoke link`

use crate::batch::{Batch, Input, Job, OutputFolder, Refusal, Samples};
use crate::failure::{Failure, Outcome};
use crate::linking::samples::{self, Linked, Sample};
use crate::linking::table::{self, Table};
use crate::linking::{ANALYSES, Analysis};
use crate::naming::Naming;
use crate::options::Options;
use crate::records::Given;
use crate::sink::print;
use clap::Args;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use whospoke::annotation::Format;
use whospoke::{KnownVoices, Linker, Timeline};

#[derive(Args)]
#[command(
    after_help = "To name a person everywhere, rename their sample in DIR/voices and run the same command again."
)]
#[command(mut_arg("shard", |flag| flag.hide(true)), mut_arg("multitrack", |flag| flag.hide(true)))]
pub struct Arguments {
    /// The folder for each recording's RTTM, for speakers.csv, and for a sample of each person in voices/
    #[arg(short, long, value_name = "DIR", conflicts_with_all = ["shard", "multitrack"])]
    output: PathBuf,
    /// Corrected turns for some or all of the recordings. Names in them spread to the other recordings
    #[arg(long)]
    turns: Option<PathBuf>,
    /// Replace files in the folder that we did not write, or that are another recording's
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    naming: Naming,
}

fn rttm(input: &Input) -> PathBuf {
    input.output.with_added_extension("rttm")
}

impl Arguments {
    pub fn run(mut self) -> Outcome {
        // The voices are evidence for linking, so that new samples need no new analysis.
        let (voices, root) = (self.options.method.voices.take(), &self.output);
        if root == Path::new("-") || root.is_file() {
            return Err(Failure::Usage(format!("-o {} is no folder; name one for the results", root.display())));
        }
        self.naming.check()?;
        let (diarizer, own_voices) = (self.options.method.diarizer()?, root.join(samples::FOLDER));
        let given = Given::open(self.turns.as_deref(), self.options.running.quiet)?;
        let apart: Vec<&Path> = voices.iter().chain([&own_voices]).map(PathBuf::as_path).collect();
        let batch = Batch::apart_from(&self.options, &apart)?.reading(&given);
        if let Some(pipe) = batch.pipe() {
            return Err(Failure::of_file(
                pipe,
                "link reads a recording twice, which a pipe forbids; save it as a file",
            ));
        }
        let names = batch.inputs.iter().flat_map(|input| [rttm(input), Analysis::name(input)]);
        let folder = OutputFolder::open(root, names.chain([table::FILE.into()]))
            .map_err(|error| Failure::of_writing(root, error))?;
        let table = folder.common(table::FILE.as_ref());
        table.check(self.force).map_err(|refusal| Failure::of_slot(&table, refusal))?;
        let (mut kept, mut earlier) = samples::found(root, &folder)?;
        if voices.as_ref().is_some_and(|voices| own_voices.canonicalize().is_ok_and(|own| is_at(voices, &own))) {
            kept.append(&mut earlier);
        }
        let known = self.known(voices.as_deref(), &kept)?;
        self.warn_of_strays(&batch, given.as_ref());

        let analyses = Mutex::new(BTreeMap::new());
        let work = |job: &Job| {
            let slot = folder.slot(&rttm(job.input), job.path(), "link");
            // A file that was edited is refused later, so that its recording still has a say in the labels.
            if let Err(refusal @ (Refusal::Namesake(_) | Refusal::Later)) = slot.check(self.force) {
                return Err(Failure::of_slot(&slot, refusal));
            }
            let turns = given.as_ref().map(|given| given.get(&job.input.id)).transpose()?.flatten();
            let (analysis, done) = Analysis::of(job, &diarizer, turns, &folder)?;
            analyses.lock().expect("no holder panics").insert(job.input.id.clone(), analysis);
            Ok(done)
        };
        let outcome = batch.each(work, |_| Ok(()));
        let mut analyses = analyses.into_inner().expect("no holder panics");
        if analyses.is_empty() {
            return outcome;
        }

        let linked = self.link(&mut analyses, &known);
        let mut recordings: Vec<Linked> = (batch.inputs.iter())
            .filter_map(|input| Some(Linked { input, analysis: analyses.get(&input.id)?, turns: &linked[&input.id] }))
            .collect();
        recordings.sort_by_key(|linked| &linked.input.id);
        let failures = recordings.iter().filter_map(|linked| self.write(linked, &batch, &folder).err());
        let outcome = failures.map(Failure::report).fold(outcome, |_, _| Err(Failure::Reported));
        let people = Table::new(&linked);
        table.save(&people.csv(), self.force)?;
        samples::write((root, &folder), (&batch, self.options.running.channel), &recordings, [&kept, &earlier])?;
        outcome.and(print(&people.text()))
    }

    /// From `--voices`, and from the samples in the output folder that are the user's.
    fn known(&self, voices: Option<&Path>, kept: &[Sample]) -> Outcome<KnownVoices> {
        let mut all = voices.map(KnownVoices::samples).transpose().map_err(Failure::of_library)?.unwrap_or_default();
        if let Some(folder) = voices.filter(|_| all.is_empty()) {
            return Err(Failure::of_file(folder, "it has no samples; put one such as Ann.wav in it"));
        }
        let mut seen = HashSet::new();
        all.extend_from_slice(kept);
        all.retain(|(_, path)| seen.insert(path.canonicalize().unwrap_or(path.clone())));
        let known = KnownVoices::from_samples(&all).map_err(Failure::of_library)?;
        Samples::warn(&known, &self.options.running);
        Ok(known)
    }

    /// Of turns and earlier results that belong to no input.
    fn warn_of_strays(&self, batch: &Batch, given: Option<&Given>) {
        let ids: HashSet<&String> = batch.inputs.iter().map(|input| &input.id).collect();
        if let Some(given) = given {
            let strays: Vec<&String> = given.all.keys().filter(|id| !ids.contains(id)).collect();
            let warning = |first| format!("{} of its recordings are no inputs, such as {first}", strays.len());
            self.options.running.warn(&given.root, &Vec::from_iter(strays.first().map(warning)));
        }
        let names: HashSet<PathBuf> =
            batch.inputs.iter().map(|input| self.output.join(Analysis::name(input))).collect();
        let stored = std::fs::read_dir(self.output.join(ANALYSES)).into_iter().flatten().flatten();
        let left_out = stored.filter(|file| !names.contains(&file.path())).count();
        if left_out > 0 {
            let warning = format!(
                "{left_out} of the recordings linked here before are no inputs now, so their labels may not match; \
                 give all the recordings each time"
            );
            self.options.running.warn(&self.output, &[warning]);
        }
    }

    fn link(&self, analyses: &mut BTreeMap<String, Analysis>, known: &KnownVoices) -> BTreeMap<String, Timeline> {
        let mut linker = Linker::default();
        analyses.iter_mut().for_each(|(id, own)| linker.add(id, own.turns.clone(), std::mem::take(&mut own.voices)));
        let linked = linker.link(known);
        self.options.running.warn(&self.output, &self.naming.strays(linked.values()));
        linked.into_iter().map(|(id, turns)| (id, self.naming.timeline(&turns))).collect()
    }

    /// Our own file may be replaced after a user edited it, once `--turns` has taken in the edits.
    fn write(&self, Linked { input, turns, .. }: &Linked, batch: &Batch, folder: &OutputFolder) -> Outcome {
        let (slot, text) = (folder.slot(&rttm(input), &input.path, "link"), turns.to_text(Format::Rttm, &input.id));
        let force = self.force || (batch.reads(&slot.path) && slot.was_written());
        if !force && slot.was_written() && matches!(slot.check(false), Err(Refusal::Foreign)) {
            let cause = format!("it was edited; give --turns {} to keep the edits, or --force", self.output.display());
            return Err(Failure::of_file(&slot.path, cause));
        }
        slot.save(&text, force)
    }
}

fn is_at(path: &Path, real: &Path) -> bool {
    path.canonicalize().is_ok_and(|path| path == real)
}
