//! From audio to a summary of each signal, in one pass. The caller's thread reads, and all threads share the rest.

use super::features::{FRAME, Filterbank, HOP, LogMel};
use super::segmentation::{Segmentation, Segmenter};
use super::summary::{Needs, Summariser, Summary};
use crate::Result;
use crate::audio::{self, Channel, MOST_CHANNELS, Mixer, Reader, Source};
use crate::error::check_range;
use crate::numeric::tasks::Tasks;
use crate::progress::Progress;
use ndarray::ArrayView2;
use std::sync::Arc;
use std::time::Duration;

pub struct Analysis {
    pub channel: Channel,
    pub needs: Needs,
    pub model: Option<Arc<dyn Segmentation>>,
}

impl Analysis {
    /// One summary, or one for each channel that is split. The first holds the warnings.
    pub fn of_source(&self, source: Source) -> Result<Vec<Summary>> {
        let mut reader = Reader::for_analysis(source, self.channel)?;
        let mut signals = self.signals(reader.signals());
        let duration = reader.blocks(|blocks| push(&mut signals, blocks))?;
        let warnings = reader.finish()?;
        let mut summaries: Vec<Summary> = signals.into_iter().map(|signal| signal.finish(duration)).collect();
        summaries[0].warnings = warnings;
        Ok(summaries)
    }

    /// The same for a row of samples for each channel, and the factor that brings full scale to ±1.
    pub fn of_array<T: Copy + Into<f64> + Sync>(
        &self,
        samples: (ArrayView2<T>, f64),
        rate: u32,
        progress: &Progress,
    ) -> Result<Vec<Summary>> {
        let mut mixer = Mixer::new(self.channel, check_range("channels", samples.0.nrows(), 1..=MOST_CHANNELS)?);
        let mut signals = self.signals(mixer.count());
        let duration = audio::of_samples(samples, rate, &mut mixer, progress, |blocks| push(&mut signals, blocks))?;
        mixer.finish()?;
        Ok(signals.into_iter().map(|signal| signal.finish(duration)).collect())
    }

    fn signals(&self, count: usize) -> Vec<Signal> {
        let activity = self.needs.activity || self.model.is_some();
        let signal = |_| Signal {
            kept: 0,
            frames: Tasks::default(),
            summariser: Summariser::new(Needs { activity, bleed: self.needs.bleed && count > 1, ..self.needs }),
            segmenter: self.model.clone().map(Segmenter::new),
        };
        (0..count).map(signal).collect()
    }
}

fn push(signals: &mut [Signal], blocks: &mut [Vec<f32>]) {
    signals.iter_mut().zip(blocks).for_each(|(signal, block)| signal.push(block));
}

/// One signal at 16 kHz, on its way to a summary.
struct Signal {
    /// The samples that were left in the last block, since the next frames need them.
    kept: usize,
    frames: Tasks<LogMel>,
    summariser: Summariser,
    segmenter: Option<Segmenter>,
}

impl Signal {
    fn push(&mut self, block: &mut Vec<f32>) {
        self.segmenter.iter_mut().for_each(|segmenter| segmenter.push(&block[self.kept..], &self.summariser.activity));
        let mut samples = std::mem::replace(block, Vec::with_capacity(block.capacity()));
        block.extend_from_slice(&samples[(samples.len() + HOP).saturating_sub(FRAME) / HOP * HOP..]);
        self.kept = block.len();
        self.frames.push(move || {
            let (_stage, mut log_mel) = (tracing::info_span!("filterbank").entered(), LogMel::default());
            Filterbank::shared().consume(&mut samples, &mut log_mel);
            log_mel
        });
        self.take_frames(false);
    }

    fn take_frames(&mut self, has_ended: bool) {
        while let Some(frames) = self.frames.next(has_ended) {
            self.summariser.push(&frames);
        }
    }

    fn finish(mut self, duration: Duration) -> Summary {
        self.take_frames(true);
        let summary = self.summariser.finish();
        let windows = self.segmenter.map(|segmenter| segmenter.finish(&summary.activity).into());
        Summary { windows, duration, ..summary }
    }
}
