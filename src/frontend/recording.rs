//! A recording, reduced to the features that every later stage reads.

use crate::Result;
use crate::audio::{Channel, Decoder, Mixer, RATE, Resampler, Source};
use crate::frontend::features::{Filterbank, LogMel};
use crate::frontend::segmentation::{Segmentation, Segmenter, Window};
use std::path::Path;
use std::time::Duration;
use tracing::info_span;

/// Samples that are decoded while the ones before them are analysed.
const BLOCK: usize = 10 * RATE as usize;

/// Audio that is ready to diarize. It holds a log-mel spectrogram, 48 MB an hour, and never the samples.
#[derive(Clone)]
pub struct Recording {
    pub(crate) log_mel: LogMel,
    /// Empty unless the overlap model listened.
    pub(crate) windows: Vec<Window>,
    duration: Duration,
    warnings: Vec<String>,
}

/// One signal on its way to 16 kHz.
struct Lane {
    resampler: Resampler,
    samples: Vec<f32>,
}

/// One signal at 16 kHz, on its way to a recording.
struct Analysis<'a> {
    samples: Vec<f32>,
    log_mel: LogMel,
    segmenter: Option<Segmenter<'a>>,
}

impl Recording {
    /// Decodes an audio file, mixing its channels.
    ///
    /// # Errors
    /// If the file is missing, empty, not audio, past a limit, or has samples that are not finite.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::decode(Source::file(path.as_ref())?, Channel::Mix, None)?.remove(0))
    }

    /// Takes mono samples, with full scale at ±1, and their rate in hertz.
    ///
    /// # Errors
    /// If the rate or the length is past a limit, or a sample is not finite.
    pub fn from_samples(samples: &[f32], rate: u32) -> Result<Self> {
        Self::of_samples(samples, rate, None)
    }

    pub(crate) fn of_samples(samples: &[f32], rate: u32, model: Option<&dyn Segmentation>) -> Result<Self> {
        let mut chunks = samples.chunks(BLOCK);
        let read =
            |lanes: &mut [Lane]| chunks.next().map(|chunk| lanes[0].push(chunk)).transpose().map(|read| read.is_some());
        Ok(Self::analyse(rate, 1, model, read)?.remove(0))
    }

    /// The length, rounded down to a millisecond.
    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// What was wrong with the file but did not stop the work, such as an end that is cut off.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// One recording, or one for each channel that is split. The first holds the warnings.
    pub(crate) fn decode(source: Source, channel: Channel, model: Option<&dyn Segmentation>) -> Result<Vec<Self>> {
        let (mut decoder, mut mixer) = (Decoder::open(source)?, Mixer::new(channel));
        // Only a packet tells the channels for sure.
        let mut more = decoder.read()?;
        let count = if channel == Channel::Split { decoder.planes.len().max(1) } else { 1 };
        let mut recordings = Self::analyse(decoder.rate, count, model, |lanes| {
            if more {
                lanes
                    .iter_mut()
                    .zip(mixer.signals(&decoder.planes)?)
                    .try_for_each(|(lane, signal)| lane.push(signal))?;
                more = decoder.read()?;
            }
            Ok(more)
        })?;
        mixer.finish()?;
        recordings[0].warnings = decoder.finish()?;
        Ok(recordings)
    }

    /// `read` pushes some samples into each of `count` lanes, and says whether to go on.
    fn analyse(
        rate: u32,
        count: usize,
        model: Option<&dyn Segmentation>,
        mut read: impl FnMut(&mut [Lane]) -> Result<bool> + Send,
    ) -> Result<Vec<Self>> {
        let lane = |_| Ok(Lane { resampler: Resampler::new(rate)?, samples: Vec::new() });
        let mut lanes: Vec<Lane> = (0..count).map(lane).collect::<Result<_>>()?;
        let mut fill = |lanes: &mut [Lane]| -> Result<bool> {
            let _stage = info_span!("decoding").entered();
            while lanes[0].samples.len() < BLOCK {
                if !read(lanes)? {
                    lanes.iter_mut().for_each(|lane| lane.resampler.finish(&mut lane.samples));
                    return Ok(false);
                }
            }
            Ok(true)
        };
        let consume = |ready: &mut [Analysis]| {
            let _stage = info_span!("filterbank").entered();
            ready.iter_mut().for_each(|signal| Filterbank::shared().consume(&mut signal.samples, &mut signal.log_mel));
        };
        let analysis =
            |_| Analysis { samples: Vec::new(), log_mel: LogMel::default(), segmenter: model.map(Segmenter::new) };
        let (mut ready, mut more): (Vec<Analysis>, _) = ((0..count).map(analysis).collect(), true);
        while more {
            more = rayon::join(|| fill(&mut lanes), || consume(&mut ready)).0?;
            for (signal, lane) in ready.iter_mut().zip(&mut lanes) {
                signal.segmenter.iter_mut().for_each(|segmenter| segmenter.push(&lane.samples));
                signal.samples.append(&mut lane.samples);
            }
        }
        consume(&mut ready);
        let duration = Duration::from_millis(lanes[0].resampler.milliseconds());
        let recording = |Analysis { log_mel, segmenter, .. }| {
            let windows = segmenter.map(Segmenter::finish).unwrap_or_default();
            Self { log_mel, windows, duration, warnings: Vec::new() }
        };
        Ok(ready.into_iter().map(recording).collect())
    }
}

#[cfg(feature = "overlap")]
impl super::segmentation::OverlapModel {
    /// As [`Recording::open`], with this model listening.
    ///
    /// # Errors
    /// The same.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Recording> {
        Ok(Recording::decode(Source::file(path.as_ref())?, Channel::Mix, Some(self))?.remove(0))
    }

    /// As [`Recording::from_samples`], with this model listening.
    ///
    /// # Errors
    /// The same.
    pub fn listen(&self, samples: &[f32], rate: u32) -> Result<Recording> {
        Recording::of_samples(samples, rate, Some(self))
    }
}

impl Lane {
    fn push(&mut self, samples: &[f32]) -> Result<()> {
        self.resampler.push(samples, &mut self.samples)
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = f.debug_struct("Recording");
        fields.field("duration", &self.duration).field("warnings", &self.warnings).finish_non_exhaustive()
    }
}
