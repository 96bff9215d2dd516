//! The cepstral stream: a speaker is a shift of the means of a mixture that is fitted to the recording itself.

use super::{BATCH, Stream};
use crate::frontend::features::COEFFICIENTS;
use crate::models::components::{Components, Smoothing};
use crate::numeric::simd::vectorised;
use crate::speakers::cluster::{Grid, Run};
use rayon::prelude::*;
use std::ops::Range;

type Frame = [f32; COEFFICIENTS];

const COMPONENTS: usize = 32;
/// The mixture is fitted to at most this many frames.
const TRAINING_FRAMES: usize = 20_000;
const EM_ITERATIONS: usize = 5;
const SMOOTHING: Smoothing = Smoothing { points: 1.0, least_variance: 0.05 };
/// The sliding mean over this many frames on each side holds much of the speaker and the microphone.
const MEAN_REACH: usize = 75;
/// Frames are assigned to components with this much of it removed, so that components are sounds and not people.
const REMOVED_TO_ALIGN: f32 = 0.7;
/// The statistics lose less of it, enough to damp a change of posture.
const REMOVED_TO_COUNT: f32 = 0.3;
/// The prior variance of a speaker's shift, and the variance to which a frame's noise is scaled.
const SPREAD: f32 = 0.11;
const NOISE: f32 = 1.7;

impl Stream {
    pub fn of_cepstra(grid: &Grid, cepstra: Vec<Frame>, segments: &[Run]) -> Self {
        let cepstra = &cepstra[..];
        let batches: Vec<&[Range<usize>]> = grid.blocks.chunks(BATCH).collect();
        let span = |blocks: &[Range<usize>]| blocks[0].start..blocks[blocks.len() - 1].end;
        let step = cepstra.len().div_ceil(TRAINING_FRAMES);
        let sample = |fraction: f32| -> Vec<Frame> {
            batches
                .par_iter()
                .flat_map_iter(|blocks| centred(cepstra, span(blocks), fraction).into_iter().step_by(step))
                .collect()
        };
        let guides = sample(REMOVED_TO_ALIGN);
        // Evenly spaced frames are the first means, so no seed is needed.
        let centres: Vec<&[f32]> =
            (0..COMPONENTS).map(|c| &guides[(2 * c + 1) * guides.len() / (2 * COMPONENTS)][..]).collect();
        let guides = guides.as_flattened();
        let aligner = (0..EM_ITERATIONS)
            .fold(Components::around(&centres, 1.0), |mixture, _| mixture.refitted(guides, guides, SMOOTHING));
        let mixture = aligner.refitted(guides, sample(REMOVED_TO_COUNT).as_flattened(), SMOOTHING);

        let stream = Self::new((COMPONENTS, COEFFICIENTS), SPREAD, grid.blocks.len(), |blocks, rows| {
            let blocks = &grid.blocks[blocks];
            let shares = aligner.responsibilities(centred(cepstra, span(blocks), REMOVED_TO_ALIGN).as_flattened());
            let (shares, frames) =
                (shares.as_chunks::<COMPONENTS>().0, centred(cepstra, span(blocks), REMOVED_TO_COUNT));
            for (row, block) in rows.chunks_mut((1 + COEFFICIENTS) * COMPONENTS).zip(blocks) {
                let own = block.start - blocks[0].start..block.end - blocks[0].start;
                row.copy_from_slice(
                    &mixture.statistics(frames[own.clone()].as_flattened(), shares[own].as_flattened()),
                );
            }
        });
        stream.calibrated(segments)
    }

    /// Scales each coefficient by how much the two halves of a segment differ in it.
    ///
    /// The mixture's own variances grow with the number of speakers, and would hide them.
    fn calibrated(self, segments: &[Run]) -> Self {
        // Both start from one unit of noise, for a recording too short to measure.
        let (mut squares, mut expected) = ([NOISE; COEFFICIENTS], 1.0);
        for segment in segments {
            let middle = segment.start.midpoint(segment.end);
            let [first, both] = [segment.start..middle, segment.clone()].map(|part| self.sum(&[part]));
            let shares: [f32; COMPONENTS] = std::array::from_fn(|c| first[c] / (both[c] + 1e-3));
            expected += (0..COMPONENTS).map(|c| first[c] * (1.0 - shares[c])).sum::<f32>();
            for (squares, row) in squares.iter_mut().zip((COMPONENTS..).step_by(COMPONENTS)) {
                *squares += (0..COMPONENTS).map(|c| (first[row + c] - shares[c] * both[row + c]).powi(2)).sum::<f32>();
            }
        }
        let scales = squares.map(|squares| (NOISE * expected / squares).sqrt());
        self.scaled(|_, coefficient| scales[coefficient])
    }
}

/// These frames, less a `fraction` of their sliding mean.
fn centred(cepstra: &[Frame], frames: Range<usize>, fraction: f32) -> Vec<Frame> {
    let (first, mut sums) = (frames.start.saturating_sub(MEAN_REACH), [0.0; COEFFICIENTS]);
    let (mut window, mut centred) = (first..first, cepstra[frames.clone()].to_vec());
    vectorised!(for (i, frame) in frames.zip(centred.iter_mut()) {
        let next = i.saturating_sub(MEAN_REACH)..cepstra.len().min(i + MEAN_REACH + 1);
        for (moved, sign) in [(window.end..next.end, 1.0), (window.start..next.start, -1.0)] {
            for row in &cepstra[moved] {
                sums.iter_mut().zip(row).for_each(|(sum, value)| *sum += sign * value);
            }
        }
        window = next;
        let share = fraction / window.len() as f32;
        frame.iter_mut().zip(sums).for_each(|(value, sum)| *value -= share * sum);
    });
    centred
}
