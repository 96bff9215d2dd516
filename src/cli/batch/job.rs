//! The work on one input.

use super::digest::signature;
use super::{Batch, Input};
use crate::failure::{Failure, Outcome};
use crate::naming::after_tracks;
use rayon::prelude::*;
use std::path::Path;
use std::time::Duration;
use whospoke::audio::Source;
use whospoke::{ChangeCurve, Detector, Diarization, Diarizer, Error, Options, Recording};

/// One input, ready to be opened.
#[derive(Clone)]
pub struct Job<'a> {
    pub input: &'a Input,
    pub options: Options,
    pub(super) batch: &'a Batch<'a>,
}

/// One input, which is decoded when it is first used.
pub struct Decoded<'a> {
    pub job: &'a Job<'a>,
    /// Empty until they are [kept](Decoded::keep).
    channels: Vec<Recording>,
    duration: Duration,
    warnings: Vec<String>,
}

/// What came of a job that was not skipped.
pub struct Done {
    pub text: String,
    pub duration: Duration,
    pub warnings: Vec<String>,
}

/// Gives the text for one input.
pub trait Describe: Fn(&mut Decoded) -> Outcome<String> + Sync {}
impl<F: Fn(&mut Decoded) -> Outcome<String> + Sync> Describe for F {}

impl Job<'_> {
    /// Where its audio can be read, which for a pipe may be a copy.
    pub fn path(&self) -> &Path {
        self.batch.readable(&self.input.path)
    }

    /// Of one of the input's files.
    pub fn source(&self, path: &Path) -> Outcome<Source> {
        self.batch.source(path).map_err(|error| Failure::of_error(path, error))
    }

    /// All that decides the result, apart from the audio of the first file.
    pub fn settings(&self, diarizer: &Diarizer) -> String {
        let (batch, stream) = (self.batch, self.batch.options.running.audio_stream);
        let voices = batch.given.voices.as_ref().map(|voices| &voices.digest);
        let tracks: Vec<_> = self.input.tracks.iter().map(|(path, name)| (signature(path), name)).collect();
        format!("{diarizer:?} {:?} {stream:?} {voices:?} {:?} {tracks:?}", self.options, batch.naming)
    }

    pub fn decode(&self) -> Decoded<'_> {
        Decoded { job: self, channels: Vec::new(), duration: Duration::ZERO, warnings: Vec::new() }
    }

    pub fn run(&self, describe: &impl Describe) -> Outcome<Done> {
        let mut decoded = self.decode();
        let text = describe(&mut decoded)?;
        Ok(Done { text, duration: decoded.duration, warnings: decoded.warnings })
    }

    fn failure(&self, error: Error) -> Failure {
        Failure::of_error(&self.input.path, error)
    }
}

impl<'a> Decoded<'a> {
    pub fn id(&self) -> &'a str {
        &self.job.input.id
    }

    /// Keeps the spectrograms, so that the input can be used more than once.
    pub fn keep(&mut self) -> Outcome<&[Recording]> {
        if self.channels.is_empty() {
            let job = self.job;
            let decode = |path| job.options.decode(job.source(path)?).map_err(|error| Failure::of_error(path, error));
            let files: Vec<&Path> = job.input.files().map(|path| path.as_path()).collect();
            let files: Vec<Outcome<Vec<Recording>>> = files.into_par_iter().map(decode).collect();
            self.channels = files.into_iter().collect::<Outcome<Vec<_>>>()?.into_iter().flatten().collect();
            self.duration = self.channels.iter().map(Recording::duration).max().unwrap_or_default();
            self.warn(self.channels.iter().flat_map(Recording::warnings).cloned().collect());
        }
        Ok(&self.channels)
    }

    /// With the names from tracks and `--name`. The result's warnings, which include the decoder's, become the job's.
    pub fn diarize(&mut self, diarizer: &Diarizer) -> Outcome<Diarization> {
        let Job { input, options, batch } = self.job;
        let found = match self.channels.is_empty() && input.tracks.is_empty() {
            true => diarizer.diarize_source(self.job.source(&input.path)?, options),
            false => diarizer.diarize_with(self.keep()?, options),
        };
        let mut found = found.map_err(|error| self.job.failure(error))?;
        self.duration = found.duration;
        if !input.tracks.is_empty() && options.turns.is_none() {
            found = after_tracks(&found, &input.tracks.iter().map(|(_, name)| name.as_str()).collect::<Vec<_>>());
        }
        // In a batch, some recordings have fewer speakers than others.
        found.warnings.extend(batch.naming.strays([&found.timeline]).into_iter().filter(|_| !batch.options.many()));
        self.warn(found.warnings.clone());
        found.warnings.clone_from(&self.warnings);
        Ok(found.rename(|label| batch.naming.of(label)))
    }

    /// Makes these the job's warnings. The library knows tracks only as channels, and their own warnings come first.
    fn warn(&mut self, warnings: Vec<String>) {
        let tracks = || self.job.input.tracks.iter().map(|(path, _)| path.display());
        let mut owners =
            tracks().zip(&self.channels).flat_map(|(path, own)| vec![path.to_string(); own.warnings().len()]);
        let named = |warning: String| match owners.next() {
            Some(path) => format!("track {path}: {warning}"),
            None => (1..).zip(tracks()).fold(warning, |warning, (channel, path)| {
                let named =
                    |text: String, end| text.replace(&format!("channel {channel}{end}"), &format!("{path}{end}"));
                [' ', ','].into_iter().fold(warning, named)
            }),
        };
        self.warnings = warnings.into_iter().map(named).collect();
    }

    /// One for each channel.
    pub fn curves(&mut self, diarizer: &Diarizer, detector: Detector) -> Outcome<Vec<ChangeCurve>> {
        let job = self.job;
        let curve = |channel| diarizer.change_curve(channel, detector, &job.options);
        self.keep()?.iter().map(curve).collect::<Result<_, _>>().map_err(|error| job.failure(error))
    }
}
