//! A recording, reduced to the features that every later stage reads.

use crate::audio::{self, Channel, MOST_CHANNELS, Mixer, Reader, Source};
use crate::error::check_range;
use crate::frontend::features::{Filterbank, LogMel};
use crate::frontend::segmentation::{Segmentation, Segmenter, Window};
use crate::progress::Progress;
use crate::{Error, Result};
use ndarray::{ArrayView2, Axis, aview1};
use std::path::Path;
use std::time::Duration;

/// Audio that is ready to diarize. It holds a log-mel spectrogram, 48 MB an hour, and never the samples.
#[derive(Clone)]
pub struct Recording {
    pub(crate) log_mel: LogMel,
    /// Empty unless the overlap model listened.
    pub(crate) windows: Vec<Window>,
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

    fn of_file(path: &Path, model: Option<&dyn Segmentation>) -> Result<Self> {
        let channels = Source::open(path).and_then(|source| Self::decode(source, Channel::Mix, model));
        Ok(channels.map_err(Error::flattened)?.remove(0))
    }

    pub(crate) fn of_samples(
        samples: &[f32],
        rate: u32,
        model: Option<&dyn Segmentation>,
        progress: &Progress,
    ) -> Result<Self> {
        let row = aview1(samples).insert_axis(Axis(0));
        Ok(Self::of_array((row, 1.0), rate, Channel::Mix, model, progress)?.remove(0))
    }

    /// One recording, or one for each channel that is split.
    pub(crate) fn of_array<T: Copy + Into<f64> + Sync>(
        samples: (ArrayView2<T>, f64),
        rate: u32,
        channel: Channel,
        model: Option<&dyn Segmentation>,
        progress: &Progress,
    ) -> Result<Vec<Self>> {
        let mut mixer = Mixer::new(channel, check_range("channels", samples.0.nrows(), 1..=MOST_CHANNELS)?);
        let mut analyses: Vec<Analysis> = (0..mixer.count()).map(|_| Analysis::new(model)).collect();
        let duration = audio::of_samples(samples, rate, &mut mixer, progress, |signals| push(&mut analyses, signals))?;
        mixer.finish()?;
        Ok(analyses.into_iter().map(|analysis| analysis.finish(duration)).collect())
    }

    /// One recording, or one for each channel that is split. The first holds the warnings.
    pub(crate) fn decode(source: Source, channel: Channel, model: Option<&dyn Segmentation>) -> Result<Vec<Self>> {
        let mut reader = Reader::new(source, channel)?;
        let mut analyses: Vec<Analysis> = (0..reader.signals()).map(|_| Analysis::new(model)).collect();
        let duration = reader.resample(|signals| push(&mut analyses, signals))?;
        let warnings = reader.finish()?;
        let mut recordings: Vec<Self> = analyses.into_iter().map(|analysis| analysis.finish(duration)).collect();
        recordings[0].warnings = warnings;
        Ok(recordings)
    }
}

#[cfg(feature = "overlap")]
impl super::segmentation::OverlapModel {
    /// As [`Recording::open`], with this model listening.
    ///
    /// # Errors
    /// The same.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Recording> {
        Recording::of_file(path.as_ref(), Some(self))
    }

    /// As [`Recording::from_samples`], with this model listening.
    ///
    /// # Errors
    /// The same.
    pub fn listen(&self, samples: &[f32], rate: u32) -> Result<Recording> {
        Recording::of_samples(samples, rate, Some(self), &Progress::default())
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = f.debug_struct("Recording");
        fields.field("duration", &self.duration).field("warnings", &self.warnings).finish_non_exhaustive()
    }
}

fn push(analyses: &mut [Analysis], signals: &[Vec<f32>]) {
    analyses.iter_mut().zip(signals).for_each(|(analysis, block)| analysis.push(block));
}

/// One signal at 16 kHz, on its way to a recording.
struct Analysis<'a> {
    /// Those that the next frames need.
    samples: Vec<f32>,
    log_mel: LogMel,
    segmenter: Option<Segmenter<'a>>,
}

impl<'a> Analysis<'a> {
    fn new(model: Option<&'a dyn Segmentation>) -> Self {
        Self { samples: Vec::new(), log_mel: LogMel::default(), segmenter: model.map(Segmenter::new) }
    }

    fn push(&mut self, block: &[f32]) {
        self.segmenter.iter_mut().for_each(|segmenter| segmenter.push(block));
        let _stage = tracing::info_span!("filterbank").entered();
        self.samples.extend_from_slice(block);
        Filterbank::shared().consume(&mut self.samples, &mut self.log_mel);
    }

    fn finish(self, duration: Duration) -> Recording {
        let windows = self.segmenter.map(Segmenter::finish).unwrap_or_default();
        Recording { log_mel: self.log_mel, windows, duration, warnings: Vec::new() }
    }
}
