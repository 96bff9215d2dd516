//! Soft must-link and cannot-link constraints, from the overlap model's local speakers.
//!
//! In one window, a person is one local speaker. So two clusters that are different local speakers there are evidence
//! for two people, and two that are the same are some evidence for one.

use super::{Evidence, Grid, Run};
use crate::frontend::segmentation::{LOCAL_SPEAKERS, Window};
use crate::frontend::speech::Speech;
use std::collections::BTreeMap;

/// The frames of a local speaker that count as one nat.
const FRAMES_TO_A_NAT: f32 = 20.0;
/// The chance that a window gives a person the wrong local speaker, which bounds what one window can say.
const MISTAKEN: f32 = 0.1;
/// The weight of the evidence for two people and for one, and the most that all windows can say.
const APART_WEIGHT: f64 = 0.5;
const TOGETHER_WEIGHT: f64 = 0.5;
const MOST_NATS: f64 = 1.0;
/// The odds of a new speaker at a block are multiplied by these, where the local speaker changes and where it stays.
const ON_CHANGE: f32 = 30.0;
const ON_STAY: f32 = 0.5;

/// A window, and how many frames each of its local speakers has alone.
type Share = (usize, [f32; LOCAL_SPEAKERS]);
type Windows = BTreeMap<usize, [f32; LOCAL_SPEAKERS]>;

/// The shares of each block.
pub struct LocalSpeakers(Vec<Vec<Share>>);

impl LocalSpeakers {
    pub fn new(windows: &[Window], grid: &Grid, speech: &Speech) -> Self {
        let shares = |block: &std::ops::Range<usize>| {
            let span = speech.span(block);
            let near = (windows.partition_point(|window| window.frames.end < span.end)..windows.len())
                .take_while(|&index| windows[index].frames.start <= span.start);
            let share = |index: usize| {
                (
                    index,
                    speech.frames[block.clone()]
                        .iter()
                        .map(|&frame| windows[index].at(frame).alone())
                        .fold([0.0; LOCAL_SPEAKERS], add),
                )
            };
            near.map(share).collect()
        };
        Self(grid.blocks.iter().map(shares).collect())
    }

    /// Makes a change of speaker likely where the local speaker changes.
    pub fn adjust_transitions(&self, grid: &mut Grid) {
        for (pair, jump) in self.0.windows(2).zip(grid.jump.iter_mut().skip(1)) {
            let (mut same, mut all) = (0.0, 0.0);
            for (window, before) in &pair[0] {
                for (_, after) in pair[1].iter().filter(|(other, _)| other == window) {
                    same += before.iter().zip(after).map(|(a, b)| a * b).sum::<f32>();
                    all += before.iter().sum::<f32>() * after.iter().sum::<f32>();
                }
            }
            if all > 1.0 {
                let odds = *jump / (1.0 - *jump) * ON_STAY.powf(same / all) * ON_CHANGE.powf(1.0 - same / all);
                *jump = odds / (1.0 + odds);
            }
        }
    }
}

fn add(a: [f32; LOCAL_SPEAKERS], b: [f32; LOCAL_SPEAKERS]) -> [f32; LOCAL_SPEAKERS] {
    std::array::from_fn(|local| a[local] + b[local])
}

impl Evidence for &LocalSpeakers {
    type Summary = Windows;

    fn of(self, turns: &[Run]) -> Windows {
        let mut windows = Windows::new();
        for &(window, frames) in turns.iter().flat_map(|turn| &self.0[turn.clone()]).flatten() {
            let sums = windows.entry(window).or_default();
            *sums = add(*sums, frames);
        }
        windows
    }

    fn apart(self, a: &Windows, b: &Windows) -> f64 {
        let (mut apart, mut together) = (0.0, 0.0);
        for (own, others) in a.iter().filter_map(|(window, own)| Some((own, b.get(window)?))) {
            let agreement: f32 = which(own).iter().zip(which(others)).map(|(a, b)| a * b).sum();
            let nats = -f64::from(LOCAL_SPEAKERS as f32 * agreement).ln();
            *if nats > 0.0 { &mut apart } else { &mut together } += nats;
        }
        MOST_NATS * ((APART_WEIGHT * apart + TOGETHER_WEIGHT * together) / MOST_NATS).tanh()
    }
}

/// The posterior over which local speaker a cluster is.
fn which(frames: &[f32; LOCAL_SPEAKERS]) -> [f32; LOCAL_SPEAKERS] {
    let mut chances = frames.map(|frames| frames / FRAMES_TO_A_NAT);
    crate::numeric::simd::softmax(&mut chances);
    chances.map(|chance| (1.0 - MISTAKEN) * chance + MISTAKEN / LOCAL_SPEAKERS as f32)
}
