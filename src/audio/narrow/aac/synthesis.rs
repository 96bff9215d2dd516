//! From the lower half of the lines to samples at half the rate, by transforms and windows of half the size.

use super::layout::{KEPT, LINES, SHORT_WINDOWS, Sequence};
use super::mdct::Mdct;
use crate::numeric::simd::vectorised;
use std::f64::consts::PI;
use std::sync::LazyLock;

/// The samples from one window to the next.
const LONG: usize = LINES / 2;
const SHORT: usize = LONG / SHORT_WINDOWS;
/// Where the first short window begins.
const MARGIN: usize = (LONG - SHORT) / 2;

#[derive(Clone, Copy, PartialEq)]
pub struct Window {
    pub sequence: Sequence,
    /// Of its two halves.
    pub shapes: [usize; 2],
}

struct Transform {
    mdct: Mdct,
    /// The rising half of each shape of window, with the transform's own factor.
    slopes: [Vec<f32>; 2],
}

struct Tables {
    long: Transform,
    short: Transform,
    /// The halves of a long window that meet a short one.
    steep: [Vec<f32>; 2],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let (long, short) = (Transform::new(LONG, 4.0), Transform::new(SHORT, 6.0));
    let steep = |slope: &Vec<f32>| {
        let slope = slope.iter().map(|value| value / SHORT_WINDOWS as f32);
        [0.0; MARGIN].into_iter().chain(slope).chain([1.0 / LINES as f32; MARGIN]).collect()
    };
    Tables { steep: short.slopes.each_ref().map(steep), long, short }
});

impl Transform {
    /// `alpha` is that of the Kaiser window.
    fn new(size: usize, alpha: f64) -> Self {
        let bessel = |x: f64| (1..50).rev().fold(1.0, |sum, k| 1.0 + sum * (x / f64::from(2 * k)).powi(2));
        let kaiser = |i: usize| bessel(PI * alpha * (1.0 - (i as f64 / size as f64 - 1.0).powi(2)).sqrt());
        // Each sample stands between two of the full rate.
        let (all, mut sum) = ((0..=2 * size).map(kaiser).sum::<f64>(), 0.0);
        let derived = (0..size).map(|i| {
            let first = sum + kaiser(2 * i);
            sum = first + kaiser(2 * i + 1);
            ((first + sum) / 2.0 / all).sqrt()
        });
        let sine = (0..size).map(|i| (PI * (i as f64 + 0.5) / (2 * size) as f64).sin());
        let scaled = |value: f64| (value / (2 * size) as f64) as f32;
        Self { mdct: Mdct::new(size), slopes: [sine.map(scaled).collect(), derived.map(scaled).collect()] }
    }
}

/// The samples of this frame and the next.
pub struct Synthesis([f32; 2 * LONG]);

impl Default for Synthesis {
    fn default() -> Self {
        Self([0.0; 2 * LONG])
    }
}

impl Synthesis {
    /// Adds `scale` times a channel to this frame.
    pub fn add(&mut self, lines: &[f32; LINES], scale: f32, Window { sequence, shapes: [first, second] }: Window) {
        let Tables { long, short, steep } = &*TABLES;
        vectorised!(if sequence == Sequence::Short {
            for (window, lines) in lines.chunks(2 * SHORT).enumerate() {
                let slopes = [&*short.slopes[if window == 0 { first } else { second }], &*short.slopes[second]];
                let samples = &mut self.0[MARGIN + window * SHORT..];
                short.mdct.add::<SHORT, { SHORT / 2 }>(&scaled(&lines[..SHORT], scale), slopes, samples);
            }
        } else {
            let rise = if sequence == Sequence::Stopping { steep } else { &long.slopes };
            let fall = if sequence == Sequence::Starting { steep } else { &long.slopes };
            long.mdct.add::<LONG, { LONG / 2 }>(
                &scaled(&lines[..KEPT], scale),
                [&rise[first], &fall[second]],
                &mut self.0,
            );
        });
    }

    /// Gives this frame's samples, and goes on to the next.
    pub fn finish(&mut self, samples: &mut Vec<f32>) {
        self.0[..LONG].clone_into(samples);
        self.0.copy_within(LONG.., 0);
        self.0[LONG..].fill(0.0);
    }
}

/// Zeros follow them.
#[inline(always)]
fn scaled<const SIZE: usize>(lines: &[f32], scale: f32) -> [f32; SIZE] {
    let mut all = [0.0; SIZE];
    all.iter_mut().zip(lines).for_each(|(own, line)| *own = line * scale);
    all
}
