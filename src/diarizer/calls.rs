//! The ways to call the pipeline.

use super::request::Request;
use super::{ChangeCurve, Diarization, Options, Settings, pipeline};
use crate::Result;
use crate::audio::{Audio, Source};
use crate::frontend::Recording;
use crate::speakers::change::Detector;
use crate::speakers::tuning::Tuning;
use std::path::Path;
use std::slice;

/// Diarizes recordings under settings that have been checked.
///
/// The work runs on the current [rayon] thread pool, and the result is the same for any number of threads.
#[derive(Debug, Clone, Default)]
pub struct Diarizer {
    pub(crate) settings: Settings,
}

impl Diarizer {
    /// # Errors
    /// [`Error::Setting`](crate::Error::Setting) if a setting is out of range or contradicts another.
    pub fn new(settings: Settings) -> Result<Self> {
        settings.check().map(|()| Self { settings })
    }

    /// Says who spoke when, in one pass over the audio. A recording without speech has no turns and 0 speakers.
    ///
    /// Tracks, and channels that are split, each have speakers of their own. A sound that several hear goes to the one
    /// that it came from. Bounds on the count hold for the total, except that each with speech keeps a speaker.
    ///
    /// # Errors
    /// If it is not audio, is past a limit, has samples that are not finite, or lacks the channel or the stream; if
    /// `options.speakers` or `options.clean` is empty or out of range; or if the work is cancelled.
    pub fn diarize_audio(&self, audio: &Audio, options: &Options) -> Result<Diarization> {
        let request = Request::new(&self.settings, options, 0.0)?;
        pipeline::diarize(&options.readable(audio)?, &request, Tuning::built_in())
    }

    /// The same for a file.
    ///
    /// # Errors
    /// The same, and if it cannot be read.
    pub fn diarize_file(&self, path: impl AsRef<Path>, options: &Options) -> Result<Diarization> {
        self.diarize_audio(&Audio::open(path)?, options)
    }

    /// The same for a pipe, or any other source.
    ///
    /// # Errors
    /// As for [`Diarizer::diarize_audio`].
    pub fn diarize_source(&self, source: Source, options: &Options) -> Result<Diarization> {
        self.diarize_audio(&source.into(), options)
    }

    /// The same for what [`Options::decode`] gave: one recording, or signals that start together.
    ///
    /// # Errors
    /// If `options.speakers` or `options.clean` is empty or out of range, or the work is cancelled.
    pub fn diarize_with(&self, channels: &[Recording], options: &Options) -> Result<Diarization> {
        pipeline::diarize(channels, &Request::new(&self.settings, options, options.decoding())?, Tuning::built_in())
    }

    /// The same for one recording, under the default options.
    pub fn diarize(&self, recording: &Recording) -> Diarization {
        self.diarize_with(slice::from_ref(recording), &Options::default()).expect("the default options cannot fail")
    }

    /// The sliding-window test by itself, with nothing that was trained.
    ///
    /// The result has no turns. Its `changes` are the test's peaks in all signals, and one signal has its `curve` too.
    ///
    /// # Errors
    /// As for [`Diarizer::diarize_audio`].
    pub fn test_changes(&self, audio: &Audio, detector: Detector, options: &Options) -> Result<Diarization> {
        pipeline::test_changes(audio, detector, &Request::new(&self.settings, options, 0.0)?, Tuning::built_in())
    }

    /// That test's curve for a recording that has been decoded.
    ///
    /// # Errors
    /// As for [`Diarizer::diarize_with`].
    pub fn change_curve(&self, recording: &Recording, detector: Detector, options: &Options) -> Result<ChangeCurve> {
        let request = Request::new(&self.settings, options, options.decoding())?;
        let found = pipeline::test_changes(slice::from_ref(recording), detector, &request, Tuning::built_in())?;
        Ok(found.curve.unwrap_or_default())
    }
}
