//! The power spectra of eight real signals at once, with a signal in each lane, so that no step moves data between lanes.
//!
//! Even and odd samples are the two parts of one complex signal of half the length, which goes through a radix-4
//! transform by decimation in frequency.

use fearless_simd::{f32x8, prelude::*};
use std::f64::consts::TAU;

pub const LANES: usize = 8;
/// Half of the 512 points. The bin at half the rate is left out.
pub const BINS: usize = 256;
const QUARTER: usize = BINS / 4;

/// A real and an imaginary part.
pub type Complex<S> = [f32x8<S>; 2];

pub struct Fourier {
    /// The cosine and sine of −2πk/512.
    turns: [[f32; 2 * BINS]; 2],
    /// Where the last butterflies find the points for bins k, k + 64, k + 128 and k + 192: at k with its digits in base 4
    /// reversed.
    places: [u8; QUARTER],
}

impl Fourier {
    pub fn new() -> Self {
        let wave = |wave: fn(f64) -> f64| std::array::from_fn(|k| wave(-TAU * k as f64 / (2 * BINS) as f64) as f32);
        let reversed = |k: usize| (0..3).fold(0, |place, digit| place << 2 | k >> (2 * digit) & 3) as u8;
        Self { turns: [wave(f64::cos), wave(f64::sin)], places: std::array::from_fn(reversed) }
    }

    #[inline(always)]
    fn turn(&self, k: usize) -> [f32; 2] {
        [self.turns[0][k], self.turns[1][k]]
    }

    /// Four times the power in each bin. `pair(n)` gives samples 2n and 2n + 1, and `points` is only room.
    ///
    /// The first pass takes the samples as they are made and the last goes straight on to the powers, since storing is
    /// what costs most.
    #[inline(always)]
    pub fn powers<S: Simd>(
        &self,
        pair: impl Fn(usize) -> Complex<S>,
        points: &mut [Complex<S>; BINS],
        powers: &mut [f32x8<S>; BINS],
    ) {
        for k in 0..QUARTER {
            let four = [pair(k), pair(k + QUARTER), pair(k + 2 * QUARTER), pair(k + 3 * QUARTER)];
            self.store::<S, QUARTER>(butterfly(four), k, &mut points[k..]);
        }
        self.pass::<S, 16>(points);
        self.pass::<S, 4>(points);
        let fours = points.as_chunks().0;
        for k in 0..=QUARTER / 2 {
            let own = butterfly(fours[usize::from(self.places[k]) % QUARTER]);
            let other = match k {
                0 => [own[1], own[2], own[3], own[0]],
                _ => butterfly(fours[usize::from(self.places[QUARTER - k]) % QUARTER]),
            };
            self.mirrored([[own[0], other[3]], [own[1], other[2]]], k, powers);
            self.mirrored([[other[0], own[3]], [other[1], own[2]]], QUARTER - k, powers);
        }
    }

    /// The powers at `first`, at a quarter further on, and at the bins that mirror them, from Z(k) and Z(N − k) for each.
    ///
    /// 2·X(k) = (Z(k) + Z*(N − k)) − i·exp(−iπk/N)·(Z(k) − Z*(N − k)), and 2·X*(N − k) is the same with a plus.
    #[inline(always)]
    fn mirrored<S: Simd>(&self, points: [[Complex<S>; 2]; 2], first: usize, powers: &mut [f32x8<S>; BINS]) {
        for i in 0..2 {
            let ([[a, b], [c, d]], k) = (points[i], first + i * QUARTER);
            let ([re, im], [odd_re, odd_im]) = ([a + c, b - d], turned([b + d, c - a], self.turn(k)));
            powers[(BINS - k) % BINS] = (re - odd_re).mul_add(re - odd_re, (im - odd_im) * (im - odd_im));
            powers[k] = (re + odd_re).mul_add(re + odd_re, (im + odd_im) * (im + odd_im));
        }
    }

    /// Butterflies between points that lie `GAP` apart.
    #[inline(always)]
    fn pass<S: Simd, const GAP: usize>(&self, points: &mut [Complex<S>; BINS]) {
        for k in 0..GAP {
            for block in 0..BINS / (4 * GAP) {
                let points = &mut points[4 * GAP * block + k..];
                self.store::<S, GAP>(butterfly([points[0], points[GAP], points[2 * GAP], points[3 * GAP]]), k, points);
            }
        }
    }

    /// Turns the outputs of a pass's butterfly `k`.
    #[inline(always)]
    fn store<S: Simd, const GAP: usize>(&self, four: [Complex<S>; 4], k: usize, points: &mut [Complex<S>]) {
        points[0] = four[0];
        for i in 1..4 {
            points[i * GAP] = turned(four[i], self.turn(i * k * (BINS / 2 / GAP)));
        }
    }
}

/// The transform of four points.
#[inline(always)]
fn butterfly<S: Simd>([a, b, c, d]: [Complex<S>; 4]) -> [Complex<S>; 4] {
    let (sum, difference) = ([a[0] + c[0], a[1] + c[1]], [a[0] - c[0], a[1] - c[1]]);
    let (other, rotated) = ([b[0] + d[0], b[1] + d[1]], [b[1] - d[1], d[0] - b[0]]);
    [
        [sum[0] + other[0], sum[1] + other[1]],
        [difference[0] + rotated[0], difference[1] + rotated[1]],
        [sum[0] - other[0], sum[1] - other[1]],
        [difference[0] - rotated[0], difference[1] - rotated[1]],
    ]
}

#[inline(always)]
fn turned<S: Simd>([re, im]: Complex<S>, [cosine, sine]: [f32; 2]) -> Complex<S> {
    [re.mul_sub(cosine, im * sine), re.mul_add(sine, im * cosine)]
}

/// Makes the rows the columns.
#[inline(always)]
pub fn transposed<S: Simd>(mut rows: [f32x8<S>; LANES]) -> [f32x8<S>; LANES] {
    for _ in 0..3 {
        let old = rows;
        for i in 0..LANES / 2 {
            (rows[2 * i], rows[2 * i + 1]) = old[i].interleave(old[i + LANES / 2]);
        }
    }
    rows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, levels, noise};
    use fearless_simd::dispatch;

    #[test]
    fn every_instruction_set_gives_the_literal_transform() {
        let (fourier, samples) = (Fourier::new(), noise(1, 512 * LANES, 1.0));
        for level in levels() {
            let found: [[f32; LANES]; BINS] = dispatch!(level, simd => {
                let sample = |n: usize| f32x8::from_slice(simd, &samples[LANES * n..][..LANES]);
                let mut powers = [sample(0); BINS];
                fourier.powers(|n| [sample(2 * n), sample(2 * n + 1)], &mut [[sample(0); 2]; BINS], &mut powers);
                powers.map(Into::into)
            });
            for (k, lane) in (0..BINS).map(|k| (k, k % LANES)) {
                let term = |n: usize, wave: fn(f64) -> f64| {
                    f64::from(samples[LANES * n + lane]) * wave(TAU * (k * n) as f64 / 512.0)
                };
                let part = |wave| (0..512).map(|n| term(n, wave)).sum::<f64>();
                assert_close(found[k][lane] / 4.0, part(f64::cos).powi(2) + part(f64::sin).powi(2), 0.01);
            }
        }
    }
}
