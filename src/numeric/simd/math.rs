//! Elementary functions without branches or tables, which the compiler turns into vector instructions.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// Adding 1.5·2²³ rounds to an integer and leaves it in the low bits.
const ROUND: f32 = 12_582_912.0;

/// The nearest integer, which must fit. A cast would not be vectorised.
#[inline(always)]
pub fn rounded(x: f32) -> i16 {
    (x + ROUND).to_bits() as i16
}

/// The natural log of a positive, normal number, to about 1e-6.
#[inline(always)]
pub fn ln(x: f32) -> f32 {
    lns([x])[0]
}

/// The same for many, in short steps that the processor can overlap.
#[inline(always)]
pub fn lns<const N: usize>(x: [f32; N]) -> [f32; N] {
    // x = m·2^e with m in [√½, √2), and ln m = 2·artanh((m − 1)/(m + 1)).
    let (mut logs, mut z) = ([0.0; N], [0.0; N]);
    for i in 0..N {
        let exponent = (x[i].to_bits() as i32).wrapping_sub(FRAC_1_SQRT_2.to_bits() as i32) >> 23;
        let m = f32::from_bits((x[i].to_bits() as i32).wrapping_sub(exponent << 23) as u32);
        (logs[i], z[i]) = (exponent as f32 * LN_2, (m - 1.0) / (m + 1.0));
    }
    for i in 0..N {
        let w = z[i] * z[i];
        logs[i] += z[i] * (2.0 + w * (2.0 / 3.0 + w * (2.0 / 5.0 + w * (2.0 / 7.0))));
    }
    logs
}

/// eˣ to about 1e-5 relative, for x up to 80. Below −40 it stays at e⁻⁴⁰, so that products avoid slow subnormals.
#[inline(always)]
fn exp(x: f32) -> f32 {
    let x = if x < -40.0 { -40.0 } else { x };
    let shifted = x * LOG2_E + ROUND;
    let r = x - (shifted - ROUND) * LN_2;
    let series =
        1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r * (1.0 / 120.0 + r * (1.0 / 720.0))))));
    f32::from_bits(series.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// 2ˣ to about 1e-5 relative, for x within ±120. Its steps are fused where they can be, so its last bits vary.
#[cfg(feature = "overlap")]
#[inline(always)]
pub fn exp2<S: fearless_simd::Simd>(x: fearless_simd::f32x16<S>) -> fearless_simd::f32x16<S> {
    use fearless_simd::{f32x16, i32x16, prelude::*};
    let shifted = x + ROUND;
    let (r, mut series) = (x - (shifted - ROUND), f32x16::splat(x.simd, LN_2.powi(5) / 120.0));
    for term in [LN_2.powi(4) / 24.0, LN_2.powi(3) / 6.0, LN_2.powi(2) / 2.0, LN_2, 1.0] {
        series = series.mul_add(r, term);
    }
    (series.bitcast::<i32x16<S>>() + (shifted.bitcast::<i32x16<S>>() << 23)).bitcast()
}

/// Reduces in 16 lanes, since a plain fold must keep its order and so cannot be vectorised.
#[inline(always)]
fn fold(values: &[f32], start: f32, join: impl Fn(f32, f32) -> f32) -> f32 {
    let (chunks, rest) = values.as_chunks::<16>();
    let mut lanes = [start; 16];
    for chunk in chunks {
        lanes = std::array::from_fn(|i| join(lanes[i], chunk[i]));
    }
    let lanes: [f32; 8] = std::array::from_fn(|i| join(lanes[i], lanes[i + 8]));
    let lanes: [f32; 4] = std::array::from_fn(|i| join(lanes[i], lanes[i + 4]));
    rest.iter().fold(join(join(lanes[0], lanes[2]), join(lanes[1], lanes[3])), |a, &b| join(a, b))
}

#[inline(always)]
pub fn fold_sum(values: &[f32]) -> f32 {
    fold(values, 0.0, |a, b| a + b)
}

#[inline(always)]
pub fn largest_magnitude(values: &[f32]) -> f32 {
    // Without their sign, floats are ordered like their bits, and integers can be compared in any order.
    let mut largest = 0;
    for value in values {
        largest = largest.max(value.abs().to_bits());
    }
    f32::from_bits(largest)
}

/// Turns log weights into probabilities, and returns the log of the weights' sum.
#[inline(always)]
pub fn softmax(values: &mut [f32]) -> f32 {
    let top = fold(values, f32::MIN, |a, b| if b > a { b } else { a });
    for value in values.iter_mut() {
        *value = exp(*value - top);
    }
    let total = fold_sum(values);
    let scale = 1.0 / total;
    for value in values.iter_mut() {
        *value *= scale;
    }
    top + ln(total)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, noise};

    #[test]
    fn ln_and_exp_match_the_standard_library() {
        for x in (-3999..8000).map(|i| i as f32 / 100.0) {
            assert_close(ln(x.exp()), x, 2e-5);
            assert_close(exp(x) / x.exp(), 1.0, 2e-5);
        }
        assert_eq!(exp(-1e9), exp(-40.0));
    }

    #[test]
    fn softmax_matches_its_formula() {
        for length in [1, 5, 16, 37] {
            let logits = noise(1, length, 3.0);
            let total: f32 = logits.iter().map(|x| x.exp()).sum();
            let mut found = logits.clone();
            assert_close(softmax(&mut found), total.ln(), 1e-5);
            found.iter().zip(&logits).for_each(|(&p, x)| assert_close(p, x.exp() / total, 1e-5));
        }
    }
}
