//! Temporal noise shaping: an all-pole filter that runs along a window's lines.

use super::layout::{KEPT, LINES, Layout, SHORT_WINDOWS};
use crate::audio::narrow::bits::Bits;
use std::f32::consts::FRAC_PI_2;
use std::ops::Range;

const MOST_ORDER: usize = 12;

pub struct Filter {
    window: usize,
    bands: Range<usize>,
    pub is_downward: bool,
    weights: [f32; MOST_ORDER],
}

impl Filter {
    pub fn read_all(bits: &mut Bits, layout: &Layout, filters: &mut Vec<Self>) -> Option<()> {
        let (windows, [count, length, order]) =
            if layout.is_short() { (SHORT_WINDOWS, [1, 4, 3]) } else { (1, [2, 6, 5]) };
        for window in 0..windows {
            let (count, mut top) = (bits.take(count), layout.edges().len() - 1);
            let resolution = 3 + bits.take(count.min(1));
            for _ in 0..count {
                let bands = top.saturating_sub(bits.take(length))..top;
                let order = Some(bits.take(order)).filter(|&order| order <= MOST_ORDER)?;
                top = bands.start;
                if order > 0 {
                    let (is_downward, width) = (bits.flag(), resolution - bits.take(1));
                    let stored = (0..order).map(|_| (bits.take(width) as i32) << (32 - width) >> (32 - width));
                    filters.push(Self { window, bands, is_downward, weights: weights(stored, resolution) });
                }
            }
        }
        Some(())
    }

    /// A long window's noise can be shaped in so many `bands`.
    pub fn apply(&self, layout: &Layout, bands: usize, lines: &mut [f32; LINES]) {
        let edge = |band: usize| usize::from(layout.edges()[band.min(bands).min(layout.bands)]);
        let end = edge(self.bands.end).min(if self.is_downward { LINES } else { KEPT });
        let lines = &mut lines[self.window * LINES / SHORT_WINDOWS..][edge(self.bands.start).min(end)..end];
        let turn = |lines: &mut [f32]| self.is_downward.then(|| lines.reverse());
        turn(lines);
        // What the lines so far take from each of the next ones.
        let mut ahead = [0.0; MOST_ORDER + 1];
        for line in &mut *lines {
            *line -= ahead[0];
            (0..MOST_ORDER).for_each(|tap| ahead[tap] = ahead[tap + 1] + self.weights[tap] * *line);
        }
        turn(lines);
    }
}

/// From the arcsines of the reflection coefficients, by Levinson's recursion.
fn weights(stored: impl Iterator<Item = i32>, resolution: usize) -> [f32; MOST_ORDER] {
    let mut weights = [0.0; MOST_ORDER];
    for (order, stored) in stored.enumerate() {
        let steps = (1 << (resolution - 1)) as f32 + if stored < 0 { 0.5 } else { -0.5 };
        let (reflection, old) = ((stored as f32 * FRAC_PI_2 / steps).sin(), weights);
        (0..order).for_each(|tap| weights[tap] += reflection * old[order - 1 - tap]);
        weights[order] = reflection;
    }
    weights
}
