//! A recording, reduced to the features that every later stage reads.

use crate::Result;
use crate::audio::{Decoder, RATE, Resampler};
use crate::features::{Filterbank, LogMel};
use std::path::Path;
use std::time::Duration;

/// Samples that are decoded while the ones before them are analysed.
const BLOCK: usize = 10 * RATE as usize;

/// Audio that is ready to diarize. It holds a log-mel spectrogram, 48 MB an hour, and never the samples.
#[derive(Clone)]
pub struct Recording {
    pub(crate) log_mel: LogMel,
    duration: Duration,
    warnings: Vec<String>,
}

impl Recording {
    /// Decodes an audio file, mixing its channels.
    ///
    /// # Errors
    /// If the file is missing, empty, not audio, past a limit, or has samples that are not finite.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let mut decoder = Decoder::open(path.as_ref())?;
        let mut recording = Self::analyse(decoder.rate(), |samples| decoder.read(samples))?;
        recording.warnings.extend(decoder.finish()?);
        Ok(recording)
    }

    /// Takes mono samples, with full scale at ±1, and their rate in hertz.
    ///
    /// # Errors
    /// If the rate or the length is past a limit, or a sample is not finite.
    pub fn from_samples(samples: &[f32], rate: u32) -> Result<Self> {
        let mut chunks = samples.chunks(BLOCK);
        Self::analyse(rate, |samples| Ok(chunks.next().inspect(|chunk| samples.extend_from_slice(chunk)).is_some()))
    }

    /// The length, rounded down to a millisecond.
    pub fn duration(&self) -> Duration {
        self.duration
    }

    /// What was wrong with the file but did not stop the work, such as an end that is cut off.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// `read` appends samples and says whether there were any left.
    fn analyse(rate: u32, mut read: impl FnMut(&mut Vec<f32>) -> Result<bool> + Send) -> Result<Self> {
        let (mut resampler, mut log_mel) = (Resampler::new(rate)?, LogMel::default());
        let (mut packet, mut next, mut ready) = (Vec::new(), Vec::new(), Vec::new());
        let mut fill = |next: &mut Vec<f32>| -> Result<bool> {
            while next.len() < BLOCK {
                packet.clear();
                if !read(&mut packet)? {
                    resampler.finish(next);
                    return Ok(false);
                }
                resampler.push(&packet, next)?;
            }
            Ok(true)
        };
        let mut more = true;
        while more {
            more = rayon::join(|| fill(&mut next), || Filterbank::shared().consume(&mut ready, &mut log_mel)).0?;
            ready.append(&mut next);
        }
        Filterbank::shared().consume(&mut ready, &mut log_mel);
        Ok(Self { log_mel, duration: Duration::from_millis(resampler.milliseconds()), warnings: Vec::new() })
    }
}

impl std::fmt::Debug for Recording {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Recording")
            .field("duration", &self.duration)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}
