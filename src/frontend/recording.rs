//! A recording as its spectrogram, from which any diarizer can take what it needs.

use super::features::LogMel;
use super::pass::{Pass, Summarise};
use super::pretrained::Embedder;
use super::segmentation::Window;
use super::summary::{STRETCH, Summariser};
use super::{Needs, Summary};
use crate::annotation::Span;
use crate::audio::Audio;
use crate::{Error, Result, Warning};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

/// Audio that has been decoded once, to be diarized under any settings and as often as you like.
///
/// It holds a log-mel spectrogram, 48 MB an hour, and never the samples. To diarize once, an [`Audio`] does without.
#[derive(Clone)]
pub struct Recording {
    pub(crate) log_mel: LogMel,
    windows: Option<Arc<Vec<Window>>>,
    duration: Duration,
    warnings: Vec<Warning>,
}

impl Recording {
    /// Decodes an audio file, mixing its channels. [`Options::decode`](crate::Options::decode) has other ways.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File), if it is missing, empty, not audio, past a limit, or has samples that are
    /// not finite.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::of(&Audio::open(path)?, Pass::default())?.remove(0))
    }

    /// Takes mono samples, with full scale at ±1, and their rate in hertz.
    ///
    /// # Errors
    /// If the rate or the length is past a limit, or a sample is not finite.
    pub fn from_samples(samples: &[f32], rate: u32) -> Result<Self> {
        Ok(Self::of(&Audio::from_samples(samples, rate)?, Pass::default())?.remove(0))
    }

    /// The length, rounded down to a millisecond.
    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// What was wrong with the file but did not stop the work, such as an end that is cut off.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// One for each signal.
    pub(crate) fn of(audio: &Audio, pass: Pass) -> Result<Vec<Self>> {
        let summaries = audio.summarise(&Pass { needs: Needs { spectrogram: true, ..Needs::default() }, ..pass })?;
        let kept = |Summary { spectrogram, windows, duration, warnings, .. }| Self {
            log_mel: spectrogram,
            windows,
            duration,
            warnings,
        };
        Ok(summaries.into_iter().map(kept).collect())
    }
}

/// The pass goes on from the frames. Its channel, its stream and its model were those of the decoding.
impl Summarise for [Recording] {
    fn summarise(&self, pass: &Pass) -> Result<Vec<Summary>> {
        let summary = |Recording { log_mel, windows, duration, warnings }: &Recording| {
            let (mut summariser, length) =
                (Summariser::new(pass.needs.of(self.len(), windows.is_some())), log_mel.len());
            pass.progress.check()?;
            for first in (0..length).step_by(STRETCH) {
                summariser.push(&log_mel.part(first..length.min(first + STRETCH)));
                pass.progress.advance(STRETCH.min(length - first) as f64 / (length * self.len()) as f64);
                pass.progress.check()?;
            }
            Ok(Summary {
                windows: windows.clone(),
                warnings: warnings.clone(),
                duration: *duration,
                ..summariser.finish()
            })
        };
        self.iter().map(summary).collect()
    }

    fn embed(&self, _: &Pass, _: [usize; 2], _: &[Span], _: &Arc<dyn Embedder>) -> Result<Vec<Vec<f32>>> {
        let cause = "needs the samples, which a `Recording` does not keep";
        Err(Error::setting("embedding_model", 0.0, cause, "diarize an `Audio`"))
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = f.debug_struct("Recording");
        fields.field("duration", &self.duration).field("warnings", &self.warnings).finish_non_exhaustive()
    }
}
