//! From audio to a summary of each signal, in one pass. The caller's thread reads, and all threads share the rest.

use super::features::{FRAME, Filterbank, HOP, LogMel};
use super::pretrained::{Embedder, embed_spans};
use super::segmentation::{Segmentation, Segmenter};
use super::summary::{Needs, Summariser, Summary};
use crate::Result;
use crate::annotation::Span;
use crate::audio::{Audio, Channel, Track};
use crate::numeric::tasks::Tasks;
use crate::progress::Progress;
use rayon::prelude::*;
use std::sync::Arc;
use std::time::Duration;

/// Is handed each signal's samples at 16 kHz, as they are read.
pub type Tap = Arc<dyn Fn(&[f32]) + Send + Sync>;

#[derive(Default)]
pub struct Pass {
    pub channel: Channel,
    pub audio_stream: Option<usize>,
    pub needs: Needs,
    pub model: Option<Arc<dyn Segmentation>>,
    pub tap: Option<Tap>,
    pub progress: Progress,
}

pub trait Summarise {
    /// One summary for each signal.
    fn summarise(&self, pass: &Pass) -> Result<Vec<Summary>>;

    /// A second reading, in which `model` hears these spans of the signal that has this [place](Summary::place).
    fn embed(&self, pass: &Pass, place: [usize; 2], spans: &[Span], model: &Arc<dyn Embedder>)
    -> Result<Vec<Vec<f32>>>;
}

impl Summarise for Audio<'_> {
    fn summarise(&self, pass: &Pass) -> Result<Vec<Summary>> {
        let audio = self.reading(pass.audio_stream, &pass.progress);
        if let [only] = audio.tracks() {
            return pass.over(only, [0, 1]);
        }
        let over = |(number, track)| pass.over(track, [number, audio.tracks().len()]);
        let tracks: Vec<_> = audio.tracks().par_iter().enumerate().map(over).collect();
        Ok(tracks.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }

    fn embed(
        &self,
        pass: &Pass,
        [track, signal]: [usize; 2],
        spans: &[Span],
        model: &Arc<dyn Embedder>,
    ) -> Result<Vec<Vec<f32>>> {
        let track = self.track(track).reading(pass.audio_stream, &pass.progress.part(0.0));
        embed_spans((&track, pass.channel, signal), spans, model, &pass.progress)
    }
}

impl Pass {
    /// Of the track with this `number` among so many `tracks`. The first summary holds the warnings.
    fn over(&self, track: &Track, [number, tracks]: [usize; 2]) -> Result<Vec<Summary>> {
        let mut reader = track.reader_for_analysis(self.channel)?;
        let needs = self.needs.of(tracks * reader.signals(), self.model.is_some());
        let signal = |_| Signal {
            kept: 0,
            frames: Tasks::default(),
            summariser: Summariser::new(Needs { activity: needs.activity || self.model.is_some(), ..needs }),
            tap: self.tap.clone(),
            segmenter: self.model.clone().map(Segmenter::new),
        };
        let mut signals: Vec<Signal> = (0..reader.signals()).map(signal).collect();
        let duration = reader.blocks(|blocks| push(&mut signals, blocks))?;
        let gaps = reader.gaps().to_vec();
        let mut warnings: Vec<_> = reader.finish()?.into_iter().map(|warning| track.own(warning)).collect();
        let summary = |(index, signal): (usize, Signal)| Summary {
            place: [number, index],
            gaps: gaps.clone(),
            warnings: std::mem::take(&mut warnings),
            speaker: track.speaker.clone(),
            title: track.title(),
            ..signal.finish(duration)
        };
        Ok(signals.into_iter().enumerate().map(summary).collect())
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
    tap: Option<Tap>,
    segmenter: Option<Segmenter>,
}

impl Signal {
    fn push(&mut self, block: &mut Vec<f32>) {
        self.tap.iter().for_each(|tap| tap(&block[self.kept..]));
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
