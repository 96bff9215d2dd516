//! From the lines of the lower 16 subbands to every other sample. Both transforms are products with a matrix.

use super::granule::{Band, Block, KEPT, LINES};
use crate::numeric::simd::{Matrix, vectorised};
use std::f64::consts::PI;
use std::sync::LazyLock;

/// A subband has so many lines in a granule, and as many samples.
const SLOTS: usize = 18;
const SUBBANDS: usize = KEPT / SLOTS;
/// The samples that a slot gives, and the slots that each depends on.
const WIDTH: usize = 16;
const TAPS: usize = 16;
/// The tangents of the rotations that take out the aliasing between subbands (table B.9).
const ALIASING: [f32; 8] = [-0.6, -0.535, -0.33, -0.185, -0.095, -0.041, -0.0142, -0.0037];
/// Every other tap of the low-pass prototype up to its middle, times 2¹⁶ (table B.3, without its changes of sign).
const PROTOTYPE: [i32; 129] = [
    0, -1, -1, -1, -2, -2, -3, -4, -5, -7, -8, -10, -13, -16, -19, -24, -29, -35, -41, -49, -58, -68, -79, -91, -104,
    -117, -132, -147, -161, -176, -190, -202, -213, -222, -227, -228, -224, -215, -200, -177, -146, -106, -57, 2, 72,
    153, 244, 347, 459, 581, 711, 848, 991, 1137, 1283, 1428, 1567, 1698, 1817, 1919, 2001, 2057, 2085, 2080, 2037,
    1952, 1822, 1644, 1414, 1131, 794, 402, -45, -545, -1095, -1692, -2330, -3004, -3705, -4425, -5153, -5879, -6589,
    -7271, -7910, -8491, -8998, -9416, -9727, -9916, -9966, -9863, -9592, -9139, -8492, -7640, -6574, -5288, -3776,
    -2037, -70, 2122, 4533, 7154, 9975, 12980, 16155, 19478, 22929, 26482, 30112, 33791, 37489, 41176, 44821, 48390,
    51853, 55178, 58333, 61289, 64019, 66494, 68692, 70590, 72169, 73415, 74313, 74856, 75038,
];

struct Tables {
    /// The inverse MDCT with each window.
    transforms: [Matrix; 4],
    /// From a slot's subbands to the even values of the standard's vector V.
    cosines: Matrix,
    window: [[f32; WIDTH]; TAPS],
    rotations: [(f32, f32); 8],
}

static TABLES: LazyLock<Tables> = LazyLock::new(|| {
    let cosine = |subband: usize, i: usize| (((16 + 2 * i) * (2 * subband + 1)) as f64 * PI / 64.0).cos() as f32;
    let tap = |i: usize| PROTOTYPE[i.min(256 - i)] as f32 / if (i / 32).is_multiple_of(2) { 65536.0 } else { -65536.0 };
    Tables {
        transforms: [0, 1, 2, 3]
            .map(|window| Matrix::new(SLOTS, 2 * SLOTS, |line, time| weight(window, line, time) as f32)),
        cosines: Matrix::new(SUBBANDS, 2 * WIDTH, cosine),
        window: std::array::from_fn(|slot| std::array::from_fn(|i| tap(WIDTH * slot + i))),
        rotations: ALIASING.map(|tangent| tangent.atan().sin_cos()),
    }
});

/// A short block has three transforms of a third of the size, whose lines take turns.
fn weight(window: usize, line: usize, time: usize) -> f64 {
    let sine = |size: usize, time: usize| (PI * (time as f64 + 0.5) / size as f64).sin();
    let basis = |size: usize, line: usize, time: usize| {
        (PI * ((2 * time + 1 + size / 2) * (2 * line + 1)) as f64 / (2 * size) as f64).cos()
    };
    let shape = match (window, if window == 3 { 35 - time } else { time }) {
        (Block::SHORT, _) => {
            let time = time.checked_sub(6 + 6 * (line % 3)).filter(|&time| time < 12);
            return time.map_or(0.0, |time| sine(12, time) * basis(12, line / 3, time));
        }
        (0, time) | (_, time @ ..18) => sine(36, time),
        (_, ..24) => 1.0,
        (_, time @ ..30) => sine(12, time - 18),
        _ => 0.0,
    };
    shape * basis(36, line, time)
}

pub struct Synthesis {
    /// Each subband's samples in this granule and the next.
    subbands: [[f32; 2 * SLOTS]; SUBBANDS],
    /// V for the slots that the window reaches back to, and for this granule's.
    vectors: [[f32; 2 * WIDTH]; TAPS - 1 + SLOTS],
}

impl Default for Synthesis {
    fn default() -> Self {
        Self { subbands: [[0.0; 2 * SLOTS]; SUBBANDS], vectors: [[0.0; 2 * WIDTH]; TAPS - 1 + SLOTS] }
    }
}

impl Synthesis {
    /// Adds `scale` times a channel to this granule.
    pub fn add(&mut self, stored: &[f32; LINES], scale: f32, block: Block, bands: &[Band]) {
        let (Tables { transforms, rotations, .. }, mut lines) =
            (&*TABLES, *stored.first_chunk::<KEPT>().expect("they are fewer"));
        let plain = if block.is_mixed { 2 } else { 0 };
        let long = if block.window == Block::SHORT { plain } else { SUBBANDS };
        for band in bands.iter().filter(|_| block.window == Block::SHORT).take_while(|band| band.lines.start < KEPT) {
            let Some(window) = band.window else { continue };
            let places = lines.iter_mut().skip(band.lines.start - window * band.lines.len() + window).step_by(3);
            places.zip(&stored[band.lines.clone()]).for_each(|(place, line)| *place = *line);
        }
        let mut samples = [[0.0; 2 * SLOTS]; SUBBANDS];
        for edge in (1..long).map(|subband| subband * SLOTS) {
            let (below, above) = lines[edge - 8..edge + 8].split_at_mut(8);
            for ((below, above), (sine, cosine)) in below.iter_mut().rev().zip(above).zip(rotations) {
                (*below, *above) = (*below * cosine - *above * sine, *above * cosine + *below * sine);
            }
        }
        transforms[0].apply(&lines, SLOTS, samples[..plain].as_flattened_mut());
        transforms[block.window].apply(&lines[plain * SLOTS..], SLOTS, samples[plain..].as_flattened_mut());
        vectorised!(for (sum, sample) in self.subbands.as_flattened_mut().iter_mut().zip(samples.as_flattened()) {
            *sum += scale * sample;
        });
    }

    /// Appends this granule's samples, and goes on to the next.
    pub fn finish(&mut self, samples: &mut Vec<f32>) {
        let (Tables { cosines, window, .. }, mut slots) = (&*TABLES, [[0.0; SUBBANDS]; SLOTS]);
        for (subband, own) in self.subbands.iter_mut().enumerate() {
            // Odd subbands are stored with their frequencies reversed.
            let signs = [1.0, if subband % 2 == 1 { -1.0 } else { 1.0 }];
            (0..SLOTS).for_each(|slot| slots[slot][subband] = own[slot] * signs[slot % 2]);
            own.copy_within(SLOTS.., 0);
            own[SLOTS..].fill(0.0);
        }
        self.vectors.copy_within(SLOTS.., 0);
        cosines.apply(slots.as_flattened(), SUBBANDS, self.vectors[TAPS - 1..].as_flattened_mut());
        vectorised!(for vectors in self.vectors.array_windows::<TAPS>() {
            let mut sums = [0.0; WIDTH];
            for (age, taps) in window.iter().enumerate() {
                let half = &vectors[TAPS - 1 - age].as_chunks::<WIDTH>().0[age % 2];
                sums = std::array::from_fn(
                    #[inline(always)]
                    |i| sums[i] + half[i] * taps[i],
                );
            }
            samples.extend_from_slice(&sums);
        });
    }
}
