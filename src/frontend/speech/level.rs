//! Speech by its level above the recording's own noise. It needs no training, and takes music for speech too.

use super::Speech;
use crate::frontend::features::GROUPS;
use crate::numeric::simd::vectorised;
use crate::numeric::statistics::quantile;
use rayon::prelude::*;

/// Frames on each side that are averaged in.
const SMOOTHING: usize = 2;
/// The noise floor is the lowest of this quantile over a span of frames and its two neighbours.
const FLOOR_QUANTILE: f32 = 0.08;
const FLOOR_SPAN: usize = 1000;
/// Frames with a lower log energy are digital silence, and say nothing about the noise.
const SILENCE: f32 = -10.0;
/// Steady noise never rises this far above its floor, in nats.
const LEAST_RISE: f32 = 1.1;
/// Speech rises at least this fraction of the way from the floor to the recording's peaks.
const RISE_FRACTION: f32 = 0.25;
/// And its energy is within this many nats of theirs.
const RANGE: f32 = 6.5;

impl Speech {
    /// From each frame's log energy, and the levels of its groups of bands.
    pub fn by_level(energies: &[f32], groups: &[[f32; GROUPS]]) -> Self {
        let energy = |frame: usize| energies[frame];
        let audible: Vec<usize> = (0..energies.len()).filter(|&frame| energy(frame) > SILENCE).collect();
        let rises = rises(groups, &audible);
        let risen = || audible.iter().zip(&rises).filter(|&(_, &rise)| rise > LEAST_RISE);
        let (mut energies, mut heights): (Vec<f32>, Vec<f32>) =
            risen().map(|(&frame, &rise)| (energy(frame), rise)).unzip();
        let (least_rise, least_energy) =
            rayon::join(|| RISE_FRACTION * quantile(&mut heights, 0.9), || quantile(&mut energies, 0.9) - RANGE);
        let loud = risen().filter(|&(&frame, &rise)| rise > least_rise && energy(frame) > least_energy);
        Self::without_clicks(loud.map(|(&frame, _)| frame).collect())
    }
}

/// How far each of `frames` lies above the noise around it, in nats, averaged over the groups of bands.
fn rises(groups: &[[f32; GROUPS]], frames: &[usize]) -> Vec<f32> {
    let spans: Vec<Vec<[f32; GROUPS]>> =
        frames.par_chunks(FLOOR_SPAN).map(|span| vectorised!(levels(groups, span))).collect();
    let floor = |span: &Vec<[f32; GROUPS]>| -> [f32; GROUPS] {
        std::array::from_fn(|group| {
            quantile(&mut span.iter().step_by(2).map(|level| level[group]).collect::<Vec<_>>(), FLOOR_QUANTILE)
        })
    };
    let floors: Vec<[f32; GROUPS]> = spans.par_iter().map(floor).collect();
    let mut rises = vec![0.0; frames.len()];
    rises.par_chunks_mut(FLOOR_SPAN).zip(spans).enumerate().for_each(|(i, (rises, span))| {
        let near = &floors[i.saturating_sub(1)..floors.len().min(i + 2)];
        let floor: [f32; GROUPS] =
            std::array::from_fn(|group| near.iter().map(|floor| floor[group]).fold(f32::MAX, f32::min));
        for (rise, level) in rises.iter_mut().zip(span) {
            *rise = level.iter().zip(floor).map(|(level, floor)| (level - floor).max(0.0)).sum::<f32>() / GROUPS as f32;
        }
    });
    rises
}

/// The mean log power of each group of bands, smoothed over time.
#[inline(always)]
fn levels(groups: &[[f32; GROUPS]], frames: &[usize]) -> Vec<[f32; GROUPS]> {
    let raw: Vec<[f32; GROUPS]> = frames.iter().map(|&frame| groups[frame]).collect();
    let smoothed = |i: usize| {
        let near = &raw[i.saturating_sub(SMOOTHING)..raw.len().min(i + SMOOTHING + 1)];
        let sums =
            near.iter().fold([0.0; GROUPS], |sums, levels| std::array::from_fn(|group| sums[group] + levels[group]));
        sums.map(|sum| sum / near.len() as f32)
    };
    (0..raw.len()).map(smoothed).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frontend::{Needs, Pass, Summarise};
    use crate::testing::noise;

    fn detect(samples: &[f32]) -> Vec<usize> {
        let pass = Pass { needs: Needs { features: true, untrained: true, ..Needs::NOTHING }, ..Pass::default() };
        let summary = crate::Audio::from_samples(samples, 16_000).unwrap().summarise(&pass).unwrap().remove(0);
        Speech::by_level(&summary.energies, &summary.features.groups).frames
    }

    #[test]
    fn a_burst_is_found_at_any_level_and_a_click_is_not() {
        for level in [1e-4, 1e-2, 1.0] {
            let mut samples = noise(1, 80_000, 0.01 * level);
            samples[32_000..48_000].iter_mut().for_each(|x| *x *= 20.0);
            samples[64_000..64_500].iter_mut().for_each(|x| *x *= 20.0);
            let frames = detect(&samples);
            assert!((195..=200).contains(&frames[0]) && (100..=108).contains(&frames.len()), "{frames:?}");
        }
    }

    #[test]
    fn hiss_is_no_speech_even_beside_digital_silence() {
        assert_eq!(detect(&[vec![0.0; 160_000], noise(2, 480_000, 0.1), vec![0.0; 160_000]].concat()), [0; 0]);
    }
}
