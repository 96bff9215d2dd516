//! From spans of a recording to their embeddings.

use crate::annotation::Span;
use crate::audio::{Audio, Channel};
use crate::numeric::simd::largest_magnitude;
use crate::numeric::tasks::Tasks;
use crate::progress::Progress;
use crate::{Error, Result};
use std::sync::Arc;

/// The name of the one model that the constants were fitted for: 3D-Speaker's CAM++ for Chinese and English.
pub const CALIBRATED: &str = "campplus-zh-en-advanced";
/// Quieter speech is raised to this peak, since much of it would lie under the floor of the model's features.
const LEAST_PEAK: f32 = 0.1;

/// The model, which a build without the feature `embedding` lacks.
pub trait Embedder: Send + Sync {
    fn name(&self) -> &str;

    fn embed(&self, samples: &[f32]) -> Result<Vec<f32>>;
}

/// One for each of the `spans` of this signal of one track. Only the spans that are being worked on are in memory.
pub fn embed_spans(
    (track, channel, signal): (&Audio, Channel, usize),
    spans: &[Span],
    model: &Arc<dyn Embedder>,
    progress: &Progress,
) -> Result<Vec<Vec<f32>>> {
    let (mut runs, mut found) = (Tasks::default(), Vec::from_iter(spans.iter().map(|_| None)));
    let mut collect = |runs: &mut Tasks<(usize, Result<Vec<f32>>)>, has_ended: bool| {
        while let Some((index, embedding)) = runs.next(has_ended) {
            found[index] = Some(embedding);
            progress.advance(1.0 / spans.len() as f64);
        }
    };
    track.read(spans, channel, |own, index, samples| {
        if own == signal && !progress.is_cancelled() {
            let gain = (LEAST_PEAK / largest_magnitude(samples).max(1e-20)).max(1.0);
            let (model, samples) = (model.clone(), Vec::from_iter(samples.iter().map(|sample| gain * sample)));
            runs.push(move || (index, tracing::info_span!("embedding model").in_scope(|| model.embed(&samples))));
            collect(&mut runs, false);
        }
    })?;
    collect(&mut runs, true);
    progress.check()?;
    let shorter = || Err(Error::unusable("it became shorter while it was read", "wait until it has been written"));
    found.into_iter().map(|embedding| embedding.unwrap_or_else(shorter)).collect()
}
