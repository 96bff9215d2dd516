//! A recording as its spectrogram, from which any diarizer can take what it needs.

use super::features::LogMel;
use super::segmentation::{Segmentation, Window};
use super::summary::{STRETCH, Summariser};
use super::{Analysis, Needs, Summary};
use crate::audio::{Channel, Source};
use crate::progress::Progress;
use crate::{Error, Result};
use ndarray::{Axis, aview1};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

/// Audio that is ready to diarize, under any settings and as often as you like.
///
/// It holds a log-mel spectrogram, 48 MB an hour, and never the samples.
/// [`Diarizer::diarize_file`](crate::Diarizer::diarize_file) does without one.
#[derive(Clone)]
pub struct Recording {
    pub(crate) log_mel: LogMel,
    windows: Option<Arc<Vec<Window>>>,
    duration: Duration,
    warnings: Vec<String>,
}

impl Recording {
    /// Decodes an audio file, mixing its channels. [`Options::decode`](crate::Options::decode) has other ways.
    ///
    /// # Errors
    /// If the file is missing, empty, not audio, past a limit, or has samples that are not finite.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::of_file(path.as_ref(), None)
    }

    /// Takes mono samples, with full scale at ±1, and their rate in hertz.
    ///
    /// # Errors
    /// If the rate or the length is past a limit, or a sample is not finite.
    pub fn from_samples(samples: &[f32], rate: u32) -> Result<Self> {
        Self::of_samples(samples, rate, None, &Progress::default())
    }

    /// The length, rounded down to a millisecond.
    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// What was wrong with the file but did not stop the work, such as an end that is cut off.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    fn of_file(path: &Path, model: Option<Arc<dyn Segmentation>>) -> Result<Self> {
        let summaries = Source::open(path).and_then(|source| Self::mixing(model).of_source(source));
        Ok(Self::new(summaries.map_err(Error::flattened)?.remove(0)))
    }

    pub(crate) fn of_samples(
        samples: &[f32],
        rate: u32,
        model: Option<Arc<dyn Segmentation>>,
        progress: &Progress,
    ) -> Result<Self> {
        let row = aview1(samples).insert_axis(Axis(0));
        Ok(Self::new(Self::mixing(model).of_array((row, 1.0), rate, progress)?.remove(0)))
    }

    /// Of the summaries that become recordings.
    pub(crate) const NEEDS: Needs = Needs { spectrogram: true, features: false, untrained: false, ..Needs::UNTRAINED };

    fn mixing(model: Option<Arc<dyn Segmentation>>) -> Analysis {
        Analysis { channel: Channel::Mix, model, needs: Self::NEEDS }
    }

    pub(crate) fn new(Summary { spectrogram, windows, duration, warnings, .. }: Summary) -> Self {
        Self { log_mel: spectrogram, windows, duration, warnings }
    }

    pub(crate) fn has_windows(&self) -> bool {
        self.windows.is_some()
    }

    /// What an [`Analysis`] of the audio would give. It is cut short if the work is cancelled.
    pub(crate) fn summary(&self, needs: Needs, progress: &Progress) -> Summary {
        let (mut summariser, length) = (Summariser::new(needs), self.log_mel.len());
        for first in (0..length).step_by(STRETCH).take_while(|_| !progress.is_cancelled()) {
            summariser.push(&self.log_mel.part(first..length.min(first + STRETCH)));
            progress.advance(STRETCH.min(length - first) as f64 / length as f64);
        }
        let (windows, warnings) = (self.windows.clone(), self.warnings.clone());
        Summary { windows, warnings, duration: self.duration, ..summariser.finish() }
    }
}

#[cfg(feature = "overlap")]
impl super::segmentation::OverlapModel {
    /// As [`Recording::open`], with this model listening.
    ///
    /// # Errors
    /// The same.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Recording> {
        Recording::of_file(path.as_ref(), Some(self.shared()))
    }

    /// As [`Recording::from_samples`], with this model listening.
    ///
    /// # Errors
    /// The same.
    pub fn listen(&self, samples: &[f32], rate: u32) -> Result<Recording> {
        Recording::of_samples(samples, rate, Some(self.shared()), &Progress::default())
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = f.debug_struct("Recording");
        fields.field("duration", &self.duration).field("warnings", &self.warnings).finish_non_exhaustive()
    }
}
