//! A batch whose inputs have been found, and the work on each of them.

use super::digest::{digest, digest_all, signature};
use super::inputs::counts;
use super::inputs::pipe::{Pipes, is_pipe};
use super::order::run_in_order;
use super::output::check_output;
use super::{Batch, Ending, Input, Observer, Tally, TurnSet};
use crate::audio::{Audio, Source};
use crate::progress::Progress;
use crate::{Diarization, Error, KnownVoices, Options, Result, Warning};
use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub struct Run<'a> {
    pub batch: &'a Batch<'a>,
    pub observer: &'a dyn Observer,
    /// This shard's.
    pub inputs: Vec<Input<'a>>,
    /// So far, the folders and lines of a list that gave no input.
    tally: Tally,
    counts: Option<BTreeMap<String, usize>>,
    /// The known voices, and a digest of their names and audio.
    voices: Option<(Arc<KnownVoices>, String)>,
    /// The real paths of the inputs that are no audio.
    side_inputs: HashSet<PathBuf>,
    pipes: Pipes,
}

/// One input, with its options.
#[derive(Clone)]
pub struct Job<'a> {
    pub input: &'a Input<'a>,
    pub options: Options,
    pub run: &'a Run<'a>,
}

/// What came of a job.
pub struct Done<T> {
    pub value: T,
    /// The audio's length, unless the result was there already.
    pub heard: Option<Duration>,
    pub warnings: Vec<Warning>,
}

impl<T> Done<T> {
    pub fn of(found: &Diarization, value: T) -> Self {
        Self { value, heard: Some(found.duration), warnings: found.warnings.clone() }
    }

    pub fn skipped(value: T) -> Self {
        Self { value, heard: None, warnings: Vec::new() }
    }
}

impl<'a> Run<'a> {
    /// The folders `apart` hold no inputs, even if they lie in one that is searched.
    pub fn new(batch: &'a Batch<'a>, apart: &[&Path], observer: &'a dyn Observer) -> Result<Self> {
        batch.check()?;
        let mut files: Vec<PathBuf> =
            [&batch.speech, &batch.turns].into_iter().flatten().flat_map(TurnSet::files).cloned().collect();
        files.extend(batch.lists.iter().chain(&batch.speakers_from).cloned());
        let counts = match &batch.speakers_from {
            Some(root) if root.is_dir() => {
                let turns = TurnSet::open(root, observer)?;
                files.extend(turns.files().cloned());
                Some(turns.all.into_iter().map(|(id, (_, turns))| (id, turns.speakers())).collect())
            }
            path => path.as_deref().map(counts::read).transpose()?,
        };
        let voices = batch.voices.as_deref().map(|folder| enrolled(folder, &batch.options, observer)).transpose()?;
        let (inputs, tally) = batch.inputs(apart, observer)?;
        let side_inputs = files.iter().filter_map(|path| path.canonicalize().ok()).collect();
        Ok(Self { batch, observer, inputs, tally, counts, voices, side_inputs, pipes: Pipes::default() })
    }

    /// For a task that takes one recording.
    pub fn of_one(batch: &'a Batch<'a>, observer: &'a dyn Observer) -> Result<Self> {
        match &batch.paths[..] {
            _ if !batch.is_many() && batch.len() > 0 => Self::new(batch, &[], observer),
            [folder] => Err(Error::unusable("this is a folder", "name one audio file").in_file(folder)),
            _ => Err(Error::setting(
                "multitrack",
                0.0,
                "is needed for several inputs",
                "give one recording, or its tracks",
            )),
        }
    }

    /// Of something that gives no input.
    pub fn fail(&mut self, error: Error) {
        self.tally.failed += 1;
        self.observer.fail(error);
    }

    /// For inputs that will be read twice. A pipe is copied, if it is the only one.
    pub fn rereading(mut self) -> Result<Self> {
        let Some(path) = self.inputs.iter().find_map(Input::pipe) else { return Ok(self) };
        if self.inputs.iter().flat_map(Input::files).count() > 1 {
            return Err(
                Error::unusable("a pipe cannot be read twice", "give it alone, or save it as a file").in_file(path)
            );
        }
        self.inputs[0].held = Some(self.open(path)?.rereadable()?);
        Ok(self)
    }

    pub fn audio(&self, input: &Input<'a>) -> Result<Audio<'a>> {
        let track = |(path, speaker): &(PathBuf, String)| Ok((speaker.clone(), self.open(path)?));
        match &input.held {
            Some(audio) => Ok(audio.clone()),
            None if input.tracks.is_empty() => self.open(&input.path),
            None => Audio::from_tracks(input.tracks.iter().map(track).collect::<Result<Vec<_>>>()?),
        }
        .map(|audio| {
            audio.reading(self.batch.options.audio_stream, &Progress::cancelled_by(self.batch.options.cancel.clone()))
        })
    }

    fn open(&self, path: &Path) -> Result<Audio<'a>> {
        let source = match self.batch.is_many() && is_pipe(path) {
            true => Source::from_reader(self.pipes.open(path)).map(|source| source.called(path)),
            false => Source::named(path),
        };
        source.map(Audio::from).map_err(|error| error.in_file(path))
    }

    /// Whether `path` is a list or a file of turns of this run.
    pub fn reads(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.side_inputs.contains(&path))
    }

    /// Refuses an output that would replace an input, one of these `others`, or a user's work.
    pub fn check_output<'p>(&'p self, output: &Path, others: impl Iterator<Item = &'p PathBuf>) -> Result<()> {
        let audio = self.inputs.iter().flat_map(Input::files).chain(&self.batch.paths);
        check_output(output, audio, self.side_inputs.iter().chain(others), self.batch.force)
    }

    fn job(&'a self, input: &'a Input<'a>) -> Result<Job<'a>> {
        fn own<'t, T>(
            all: &'t BTreeMap<String, T>,
            id: &str,
            is_alone: bool,
            parameter: &'static str,
        ) -> Result<&'t T> {
            let only = all.values().next().filter(|_| all.len() == 1 && is_alone);
            all.get(id).or(only).ok_or_else(|| Error::NoSuchRecording { parameter, id: id.into() })
        }
        let (mut options, id, is_alone) = (self.batch.options.clone(), &input.id, !self.batch.is_many());
        if let Some(speech) = &self.batch.speech {
            options.speech = Some(own(&speech.all, id, is_alone, "speech")?.1.speech());
        }
        // No count can make speech go away.
        if let Some(&count @ 1..) =
            self.counts.as_ref().map(|all| own(all, id, is_alone, "speakers_from")).transpose()?
        {
            options.speakers = Some(count..=count);
        }
        options.voices = self.voices.as_ref().map(|(known, _)| known.clone()).or(options.voices);
        options.progress = self.observer.follow(input).or(options.progress);
        Ok(Job { input, options, run: self })
    }

    /// Runs `work` on each input, and `deliver` on the results in order. A failed delivery stops all.
    pub fn each<T: Send>(
        &'a self,
        work: impl Fn(Job<'a>) -> Result<Done<T>> + Sync,
        mut deliver: impl FnMut(&'a Input<'a>, T) -> Result<()> + Send,
    ) -> Result<Tally> {
        let (mut tally, observer) = (self.tally, self.observer);
        observer.begin(&self.inputs);
        let flow = run_in_order(
            &self.inputs,
            |input| self.attempt(input, &work),
            |input, outcome| {
                let (ending, flow) = match outcome {
                    Err(Error::Cancelled) => (Ending::Failed, Err(Error::Cancelled)),
                    Err(error) => {
                        tally.failed += 1;
                        observer.fail(error);
                        (Ending::Failed, Ok(()))
                    }
                    Ok(Done { value, heard, warnings }) => {
                        warnings.into_iter().for_each(|warning| observer.warn(warning.in_file(&input.path)));
                        *if heard.is_some() { &mut tally.done } else { &mut tally.skipped } += 1;
                        tally.audio += heard.unwrap_or_default();
                        (if heard.is_some() { Ending::Done } else { Ending::Skipped }, deliver(input, value))
                    }
                };
                observer.end(input, ending);
                flow.map_or_else(ControlFlow::Break, ControlFlow::Continue)
            },
        );
        flow.break_value().map_or(Ok(tally), Err).inspect(|&tally| observer.finish(tally))
    }

    /// For the [one recording](Run::of_one), whose failure is the task's.
    pub fn only<T>(&'a self, work: impl Fn(Job<'a>) -> Result<Done<T>>) -> Result<T> {
        let input = &self.inputs[0];
        self.observer.begin(&self.inputs);
        let outcome = self.attempt(input, work);
        self.observer.end(input, if outcome.is_ok() { Ending::Done } else { Ending::Failed });
        let Done { value, warnings, .. } = outcome?;
        warnings.into_iter().for_each(|warning| self.observer.warn(warning.in_file(&input.path)));
        Ok(value)
    }

    fn attempt<T>(&'a self, input: &'a Input<'a>, work: impl Fn(Job<'a>) -> Result<Done<T>>) -> Result<Done<T>> {
        let bug = |_| Err(Error::unusable("whospoke itself failed on it", "please report this"));
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self.job(input)?))).unwrap_or_else(bug);
        outcome.map_err(|error| error.in_file(&input.path))
    }
}

impl<'a> Job<'a> {
    pub fn audio(&self) -> Result<Audio<'a>> {
        self.run.audio(self.input)
    }

    /// With its turns of the batch, which must have them if it has any.
    pub fn with_turns(mut self) -> Result<Self> {
        let missing = || Error::NoSuchRecording { parameter: "turns", id: self.input.id.clone() };
        self.options.turns = match &self.run.batch.turns {
            Some(turns) if self.run.batch.is_many() => Some(turns.get(&self.input.id)?.ok_or_else(missing)?.clone()),
            Some(turns) => Some(turns.named(&self.input.name())?.clone()),
            None => self.options.turns,
        };
        Ok(self)
    }

    /// All that decides the result, apart from the audio of the first file.
    pub fn settings(&self) -> String {
        let voices = self.run.voices.as_ref().map(|(_, digest)| digest);
        let tracks: Vec<_> = self.input.tracks.iter().map(|(path, name)| (signature(path), name)).collect();
        format!("{:?} {:?} {voices:?} {tracks:?}", self.run.batch.diarizer, self.options)
    }

    pub fn diarize(&self) -> Result<Diarization> {
        let mut found = self.run.batch.diarizer.diarize_audio(&self.audio()?, &self.options)?;
        // In a batch, some recordings have fewer speakers than others.
        found
            .warnings
            .retain(|warning| !(matches!(warning, Warning::NoSuchSpeaker { .. }) && self.run.batch.is_many()));
        Ok(found)
    }
}

fn enrolled(folder: &Path, options: &Options, observer: &dyn Observer) -> Result<(Arc<KnownVoices>, String)> {
    let known = KnownVoices::open_with(folder, options)?;
    known.warnings().iter().for_each(|(path, warning)| observer.warn(warning.clone().in_file(path)));
    let content = |(name, path): (String, PathBuf)| match File::open(&path).and_then(digest_all) {
        Ok(content) => Ok(format!("{name:?} {content}")),
        Err(error) => Err(Error::Io(error).in_file(&path)),
    };
    let contents: String = KnownVoices::samples(folder)?.into_iter().map(content).collect::<Result<_>>()?;
    Ok((Arc::new(known), digest(contents.as_bytes())))
}
