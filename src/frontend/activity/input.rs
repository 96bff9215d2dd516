//! The network's input: each band against the recent level, and against its own recent floor.
//!
//! Both look only back and neither changes with the gain, so a quiet person is heard as well as a loud one, and a
//! stream as well as a file. `scripts/training/features.py` does the same for training.

use crate::frontend::features::{BANDS, LogMel};
use crate::frontend::network::{ZERO, byte};
use std::ops::Range;

/// Frames from one [`Moment`](super::Moment) to the next. A step of the network gives two.
pub const HALF_STEP: usize = 4;
/// The half steps over which the level is a mean, and the floor a minimum.
const LEVEL_REACH: usize = 25;
pub const FLOOR_REACH: usize = 64;

/// Two numbers for each band, with a band of zeros on each side.
pub type Frame = [[u8; 2]; BANDS + 2];

/// The input for `frames`, which begin on a half step. Frames outside the recording are zeros.
#[inline(always)]
pub fn normalised(log_mel: &LogMel, frames: Range<isize>) -> Vec<Frame> {
    let inside = frames.start.max(0) as usize..log_mel.len().min(frames.end as usize);
    let halves = (inside.start / HALF_STEP).saturating_sub(FLOOR_REACH)..inside.end.div_ceil(HALF_STEP);
    let (levels, floors) = (levels(log_mel, halves.clone()), floors(log_mel, halves.clone()));
    let mut input = vec![[[ZERO; 2]; BANDS + 2]; frames.len()];
    for frame in inside {
        let (half, bands) = (frame / HALF_STEP - halves.start, log_mel.frame(frame));
        let (level, floor, row) = (levels[half], &floors[half], &mut input[frame.wrapping_add_signed(-frames.start)]);
        let mut pairs = [0; BANDS];
        for band in 0..BANDS {
            let (above_level, above_floor) = (bands[band] - level, bands[band] - floor[band]);
            let pair = [byte(above_level * (1.0 / 3.0) + 2.0), byte(above_floor.clamp(-2.0, 8.0) * 0.4 - 1.0)];
            pairs[band] = u16::from(pair[0]) | u16::from(pair[1]) << 8;
        }
        row[1..].iter_mut().zip(pairs).for_each(|(bytes, pair)| *bytes = pair.to_le_bytes());
    }
    input
}

/// The frames of a half step. The recording's last frame repeats to fill one.
#[inline(always)]
fn frames_of(log_mel: &LogMel, half: usize) -> [usize; HALF_STEP] {
    std::array::from_fn(|i| (half * HALF_STEP + i).min(log_mel.len() - 1))
}

/// The log of the mean power up to each of `halves`.
fn levels(log_mel: &LogMel, halves: Range<usize>) -> Vec<f32> {
    let power = |half| frames_of(log_mel, half).iter().map(|&frame| log_mel.energies()[frame].exp()).sum::<f32>();
    let powers: Vec<f32> = halves.map(power).collect();
    let level = |last: usize| {
        let recent = &powers[(last + 1).saturating_sub(LEVEL_REACH)..=last];
        (recent.iter().sum::<f32>() / (HALF_STEP * recent.len()) as f32).ln()
    };
    (0..powers.len()).map(level).collect()
}

/// In each band, the lowest mean of two neighbouring half steps up to each of `halves`.
#[inline(always)]
fn floors(log_mel: &LogMel, halves: Range<usize>) -> Vec<[f32; BANDS]> {
    const NONE: [f32; BANDS] = [f32::INFINITY; BANDS];
    let (mut floors, mut last) = (Vec::with_capacity(halves.len()), None);
    // A reach covers the start of one block and the end of the one before (van Herk 1992).
    let (mut starts, mut block, mut ends) = (NONE, [NONE; FLOOR_REACH], [NONE; FLOOR_REACH + 1]);
    for (index, half) in halves.enumerate() {
        let (place, mut mean) = (index % FLOOR_REACH, [0.0; BANDS]);
        for frame in frames_of(log_mel, half) {
            mean = joined(&mean, &log_mel.frame(frame), |mean, band| mean + band / HALF_STEP as f32);
        }
        block[place] = joined(&mean, last.as_ref().unwrap_or(&mean), |a, b| (a + b) / 2.0);
        (starts, last) = (joined(&starts, &block[place], lower), Some(mean));
        floors.push(joined(&starts, &ends[place + 1], lower));
        if place + 1 == FLOOR_REACH {
            for place in (0..FLOOR_REACH).rev() {
                ends[place] = joined(&block[place], &ends[place + 1], lower);
            }
            starts = NONE;
        }
    }
    floors
}

#[inline(always)]
fn lower(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

#[inline(always)]
fn joined(a: &[f32; BANDS], b: &[f32; BANDS], join: impl Fn(f32, f32) -> f32) -> [f32; BANDS] {
    let mut both = [0.0; BANDS];
    for band in 0..BANDS {
        both[band] = join(a[band], b[band]);
    }
    both
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, sample};

    #[test]
    fn a_floor_is_the_literal_minimum_over_its_reach() {
        let (log_mel, first) = (sample().log_mel, 30);
        for (index, floor) in floors(&log_mel, first..first + 3 * FLOOR_REACH + 5).into_iter().enumerate() {
            let (half, band) = (first + index, index % BANDS);
            let sum = |half: usize| (4 * half..4 * half + 4).map(|frame| log_mel.frame(frame)[band]).sum::<f32>();
            let near = (half + 1).saturating_sub(FLOOR_REACH).max(first)..=half;
            let means = near.map(|half| (sum(half) + sum(first.max(half - 1))) / 8.0);
            assert_close(floor[band], means.fold(f32::MAX, f32::min), 1e-5);
        }
    }
}
