//! Change points: one Gaussian or two, for the cepstra in a window on each side (Chen and Gopalakrishnan 1998).

use crate::frontend::features::{COEFFICIENTS, FRAME_RATE, Rows, frames};
use crate::frontend::speech::Speech;
use crate::models::moments::{Moments, NormalInverseWishart, gather};
use crate::selection::{Criterion, Fit, split_gain};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::ops::Range;

/// The size of [`Moments`] for a frame of cepstra.
pub const SIZE: usize = COEFFICIENTS + 1;
/// Frames from one test to the next.
const STEP: usize = 10;
/// Tests that share their running sums. It bounds their memory and rounding, and is a thread's unit of work.
const SPAN: usize = 512;
/// Near the ends of the speech, a window may shrink to this fraction.
const SHORTEST_WINDOW: f64 = 0.6;
/// Added to each variance, so that a steady tone too has a likelihood.
const RIDGE: f32 = 1e-3;
/// The prior of the evidence detector, in weighted frames.
const MEAN_STRENGTH: f64 = 1.0;
const COVARIANCE_STRENGTH: f64 = 22.0;
/// Speakers tend to change at pauses, so a peak moves this many steps to one.
const REACH: usize = 7;
/// A pause attracts a peak by this many nats, times the log of its length in tenths of a second.
const PAUSE_PULL: f64 = 40.0;

/// The criterion of the sliding-window test.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Detector {
    /// ΔBIC, with its penalty multiplied by λ.
    Bic,
    /// The log Bayes factor under a normal-inverse-Wishart prior, with λ frames counted as one.
    Evidence,
}

#[derive(Debug, Clone, Copy)]
pub struct ChangeTest {
    pub detector: Detector,
    /// Seconds of speech on each side.
    pub window: f64,
    /// λ
    pub penalty: f64,
    /// The least seconds between two changes.
    pub min_gap: f64,
}

/// The test's outcome just before the speech frame at `index`. Above zero, two Gaussians win.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Point {
    pub index: usize,
    pub score: f64,
}

/// The sums of [`Moments`] for a few frames of cepstra.
pub fn frame_sums(rows: &[[f32; COEFFICIENTS]]) -> [[f32; SIZE]; SIZE] {
    let mut sums = gather(rows);
    (1..SIZE).for_each(|i| sums[i][i] += RIDGE * rows.len() as f32);
    sums
}

impl ChangeTest {
    /// The score at every step. Any window is a difference of two running sums, so its length costs nothing.
    pub fn curve(&self, rows: Rows, speech: &Speech) -> Vec<Point> {
        let blocks = speech.blocks(STEP);
        match self.detector {
            Detector::Bic => self.slide(rows, &blocks, Criterion::WeightedBic(self.penalty), Moments::likelihood),
            Detector::Evidence => {
                let prior = NormalInverseWishart::new(MEAN_STRENGTH, COVARIANCE_STRENGTH);
                self.slide(rows, &blocks, Criterion::Evidence, |moments| prior.fit(moments.scaled(1.0 / self.penalty)))
            }
        }
    }

    fn slide<F: Fit>(
        &self,
        rows: Rows,
        blocks: &[Range<usize>],
        criterion: Criterion,
        fit: impl Fn(Moments) -> F + Sync,
    ) -> Vec<Point> {
        let width = (self.window * FRAME_RATE / STEP as f64).round() as usize;
        let margin = (width as f64 * SHORTEST_WINDOW).ceil() as usize;
        let places: Vec<usize> = (margin..(blocks.len() + 1).saturating_sub(margin)).collect();
        let span = |places: &[usize]| -> Vec<Point> {
            let (first, end) = (places[0].saturating_sub(width), blocks.len().min(places[places.len() - 1] + width));
            let (frames, mut done) = (rows(blocks[first].start..blocks[end - 1].end), first);
            // The sums up to each of the latest blocks, which are few enough to stay in the cache.
            let mut running = vec![Moments::empty(COEFFICIENTS); 2 * width + 1];
            let (slot, mut rights) = (|block: usize| (block - first) % (2 * width + 1), Vec::<F>::new());
            let test = |(i, &place): (usize, &usize)| {
                let (start, stop) = (place.saturating_sub(width), end.min(place + width));
                for block in std::mem::replace(&mut done, stop)..stop {
                    let own = &frames[blocks[block].start - blocks[first].start..][..blocks[block].len()];
                    let [before, next] =
                        running.get_disjoint_mut([slot(block), slot(block + 1)]).expect("a window has a block");
                    next.continue_from(before, frame_sums(own).as_flattened());
                }
                let window = |from: usize, to: usize| fit(running[slot(to)].plus(&running[slot(from)], -1.0));
                // One test's right window is a later test's left.
                rights.push(window(place, stop));
                let score = match i.checked_sub(width) {
                    Some(earlier) => split_gain(criterion, &window(start, stop), &rights[earlier], &rights[i]),
                    None => split_gain(criterion, &window(start, stop), &window(start, place), &rights[i]),
                };
                Some(Point { index: blocks[place].start, score: score? })
            };
            places.iter().enumerate().filter_map(test).collect()
        };
        places.par_chunks(SPAN.max(8 * width)).flat_map_iter(span).collect()
    }

    /// The peaks of `curve` above zero, in order of time.
    pub fn peaks(&self, curve: &[Point], speech: &Speech) -> Vec<Point> {
        let near = |i: usize| &curve[i.saturating_sub(REACH)..curve.len().min(i + REACH + 1)];
        let appeal =
            |point: &Point| point.score + PAUSE_PULL * (speech.pause_before(point.index) as f64 / 10.0).ln_1p();
        let tops = (0..curve.len())
            .filter(|&i| curve[i].score > 0.0 && near(i).iter().all(|other| other.score <= curve[i].score));
        let placed = tops.filter_map(|i| {
            let place = near(i).iter().max_by(|a, b| appeal(a).total_cmp(&appeal(b)))?;
            Some(Point { index: place.index, score: curve[i].score })
        });
        strongest(placed.collect(), frames(self.min_gap), |point| (speech.frames[point.index], point.score))
    }
}

/// Keeps the best-scored items that are at least `gap` apart, in order. `describe` gives an item's place and score.
pub fn strongest<T>(mut items: Vec<T>, gap: usize, describe: impl Fn(&T) -> (usize, f64)) -> Vec<T> {
    items.sort_by(|a, b| describe(b).1.total_cmp(&describe(a).1));
    let (mut kept, reach) = (BTreeMap::new(), gap.saturating_sub(1));
    for item in items {
        let (place, _) = describe(&item);
        if kept.range(place.saturating_sub(reach)..=place + reach).next().is_none() {
            kept.insert(place, item);
        }
    }
    kept.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, noise};

    /// Unit noise whose mean moves at frame 3000.
    fn two_sources() -> (Vec<[f32; COEFFICIENTS]>, Speech) {
        let mut values = noise(1, 7000 * COEFFICIENTS, 1.0);
        values[3000 * COEFFICIENTS..].iter_mut().for_each(|x| *x += 2.0);
        (values.as_chunks().0.to_vec(), Speech { frames: (0..7000).collect() })
    }

    #[test]
    fn both_detectors_find_the_one_change() {
        let (rows, speech) = two_sources();
        for detector in [Detector::Bic, Detector::Evidence] {
            let test = ChangeTest { detector, window: 3.0, penalty: 1.0, min_gap: 3.0 };
            let peaks = test.peaks(&test.curve(&|own| rows[own].to_vec(), &speech), &speech);
            assert_eq!(peaks.iter().map(|peak| peak.index).collect::<Vec<_>>(), [3000], "{detector:?}");
        }
    }

    #[test]
    fn the_curve_from_running_sums_equals_direct_tests() {
        let (rows, speech) = two_sources();
        let curve = ChangeTest { detector: Detector::Bic, window: 1.0, penalty: 1.5, min_gap: 0.0 }
            .curve(&|own| rows[own].to_vec(), &speech);
        assert_eq!((curve[0].index, curve.len()), (60, 689));
        let sums = |rows: &[_]| frame_sums(rows).as_flattened().iter().copied().map(f64::from).collect();
        let fit = |from: usize, to: usize| Moments::from_doubles(sums(&rows[from..to])).likelihood();
        for Point { index, score } in curve {
            let (start, end) = (index.saturating_sub(100), 7000.min(index + 100));
            let direct =
                split_gain(Criterion::WeightedBic(1.5), &fit(start, end), &fit(start, index), &fit(index, end));
            assert_close(score, direct.unwrap(), 0.02);
        }
    }

    #[test]
    fn the_stronger_of_two_near_items_stays() {
        let items = vec![(0, 1.0), (9, 2.0), (19, 1.0), (19, 0.5), (40, 0.1)];
        assert_eq!(strongest(items.clone(), 10, |&item| item), [(9, 2.0), (19, 1.0), (40, 0.1)]);
        assert_eq!(strongest(items, 0, |&item| item).len(), 4);
    }
}
