//! The work on one input.

use super::{Batch, Input};
use crate::failure::{Failure, Outcome};
use std::path::Path;
use std::time::Duration;
use whospoke::audio::Source;
use whospoke::{ChangeCurve, Detector, Diarization, Diarizer, Error, Options, Recording};

/// One input, ready to be opened.
pub struct Job<'a> {
    pub input: &'a Input,
    pub options: Options,
    pub(super) batch: &'a Batch<'a>,
}

/// One input, decoded.
pub struct Decoded<'a> {
    job: &'a Job<'a>,
    pub channels: Vec<Recording>,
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

    pub fn source(&self) -> Result<Source, Error> {
        self.batch.source(&self.input.path)
    }

    pub fn decode(&self) -> Outcome<Decoded<'_>> {
        let channels =
            self.source().and_then(|source| self.options.decode(source)).map_err(|error| self.failure(error))?;
        Ok(Decoded { job: self, warnings: channels[0].warnings().to_vec(), channels })
    }

    pub fn run(&self, describe: &impl Describe) -> Outcome<Done> {
        let mut decoded = self.decode()?;
        let text = describe(&mut decoded)?;
        Ok(Done { text, duration: decoded.channels[0].duration(), warnings: decoded.warnings })
    }

    fn failure(&self, error: Error) -> Failure {
        Failure::of_error(&self.input.path, error)
    }
}

impl<'a> Decoded<'a> {
    pub fn id(&self) -> &'a str {
        &self.job.input.id
    }

    /// The result's warnings, which include the decoder's, become the job's.
    pub fn diarize(&mut self, diarizer: &Diarizer) -> Outcome<Diarization> {
        let found =
            diarizer.diarize_with(&self.channels, &self.job.options).map_err(|error| self.job.failure(error))?;
        self.warnings.clone_from(&found.warnings);
        Ok(found)
    }

    /// One for each channel.
    pub fn curves(&self, diarizer: &Diarizer, detector: Detector) -> Outcome<Vec<ChangeCurve>> {
        let curve = |channel| diarizer.change_curve(channel, detector, &self.job.options);
        self.channels.iter().map(curve).collect::<Result<_, _>>().map_err(|error| self.job.failure(error))
    }
}
