//! From the lowest third of the lines to every third sample. The pitch filter needs them all, so it runs at 48 kHz.
//!
//! Each sum has the crate's order, which gives its very samples.

use crate::numeric::simd::vectorised;
use opus_rs::modes::default_mode;
use std::ops::Range;

/// The lines and the samples of the longest frame, and the samples by which windows of any length overlap.
pub const LONGEST: usize = 960;
pub const OVERLAP: usize = 120;
/// The pitch filter's taps, from the middle outwards.
const TAP_SETS: [[f32; 3]; 3] =
    [[0.306_640_6, 0.217_041, 0.129_638_7], [0.463_867_2, 0.268_066_4, 0.0], [0.799_804_7, 0.100_097_7, 0.0]];
/// The samples that the longest period reaches back, and those that are filtered at once, which the shortest allows.
const PAST: usize = 1024;
const TOGETHER: usize = 8;
/// The pole that undoes the encoder's emphasis.
const POLE: f32 = 0.850_006_1;
/// Only damage is louder, where full scale is 2¹⁵.
const LOUDEST: f32 = (1 << 29) as f32;

/// The filter that puts back the harmonics of a voice.
#[derive(Clone, Copy, PartialEq)]
pub struct Pitch {
    pub period: usize,
    pub gain: f32,
    pub taps: usize,
}

impl Pitch {
    pub const NONE: Self = Self { period: 15, gain: 0.0, taps: 0 };

    /// Adds to `sums` the echo of the samples that come before them.
    #[inline(always)]
    fn echoed(self, earlier: &[f32], mut sums: [f32; TOGETHER]) -> [f32; TOGETHER] {
        let (own, taps) = (&earlier[earlier.len() - self.period - 2..][..TOGETHER + 4], TAP_SETS[self.taps]);
        let [middle, near, far] = [self.gain * taps[0], self.gain * taps[1], self.gain * taps[2]];
        for i in 0..TOGETHER {
            sums[i] = sums[i] + middle * own[i + 2] + near * (own[i + 1] + own[i + 3]) + far * (own[i] + own[i + 4]);
        }
        sums
    }
}

pub struct Synthesis {
    /// The past, this frame, and what its last window leaves for the next.
    samples: [f32; PAST + LONGEST + OVERLAP / 2],
    pitch: Pitch,
    /// What the last sample adds to the next.
    carried: f32,
}

impl Default for Synthesis {
    fn default() -> Self {
        Self { samples: [0.0; PAST + LONGEST + OVERLAP / 2], pitch: Pitch::NONE, carried: 0.0 }
    }
}

impl Synthesis {
    /// Fills the `places` with a frame's samples. The `lines` of a transient's transforms are interleaved.
    pub fn next<'a>(
        &mut self,
        lines: &[f32],
        is_transient: bool,
        pitch: Pitch,
        places: impl Iterator<Item = &'a mut f32>,
    ) {
        let (tables, length, size) = (default_mode(), lines.len(), if is_transient { OVERLAP } else { lines.len() });
        for block in 0..length / size {
            let (samples, halvings) = (&mut self.samples[PAST + block * size..], (LONGEST / size).ilog2() as usize);
            tables.mdct.backward(&lines[block..], samples, tables.window, OVERLAP, halvings, length / size);
        }
        let last = std::mem::replace(&mut self.pitch, pitch);
        vectorised!({
            self.samples[PAST..][..length].iter_mut().for_each(|sample| *sample = sample.clamp(-LOUDEST, LOUDEST));
            self.filter(PAST..PAST + OVERLAP, [last; 2]);
            self.filter(PAST + OVERLAP..PAST + length, [last, pitch]);
        });
        let mut carried = self.carried;
        for (place, three) in places.zip(self.samples[PAST..][..length].as_chunks::<3>().0) {
            let [first, ..] = three.map(|sample| {
                // The tiny term keeps silence from sinking into the slow, subnormal numbers.
                let own = sample + 1e-30 + carried;
                let own = if own.abs() > LOUDEST { loudest(own) } else { own };
                carried = POLE * own;
                own
            });
            *place = (first / 32768.0).clamp(-1.0, 1.0);
        }
        self.carried = carried;
        self.samples.copy_within(length..length + PAST + OVERLAP / 2, 0);
    }

    /// One pitch gives way to the other over the first of these `places`.
    #[inline(always)]
    fn filter(&mut self, places: Range<usize>, [old, new]: [Pitch; 2]) {
        let slopes = default_mode().window[..if old == new { 0 } else { OVERLAP }].as_chunks::<TOGETHER>().0;
        let mut places = places.step_by(TOGETHER);
        for (slope, place) in slopes.iter().zip(&mut places) {
            let (earlier, own) = self.samples[..place + TOGETHER].split_at_mut(place);
            let (old, new) = (old.echoed(earlier, [0.0; TOGETHER]), new.echoed(earlier, [0.0; TOGETHER]));
            for i in 0..TOGETHER {
                own[i] = own[i] + (1.0 - slope[i] * slope[i]) * old[i] + slope[i] * slope[i] * new[i];
            }
        }
        for place in places.take_while(|_| new.gain > 0.0) {
            let (earlier, own) = self.samples[..place + TOGETHER].split_at_mut(place);
            own.copy_from_slice(&new.echoed(earlier, own.as_chunks().0[0]));
        }
    }
}

/// Behind a branch, since a clamp would double the time from each sample to the next.
#[cold]
#[inline(never)]
fn loudest(sample: f32) -> f32 {
    LOUDEST.copysign(sample)
}
