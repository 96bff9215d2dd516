//! An unknown vector with the prior N(0, I), seen through independent Gaussian noise on each coordinate.
//!
//! A speaker is such a vector: a shift of the mixture's means, or a point among voiceprints.

use crate::numeric::simd::{fold_sum, ln, vectorised};
use crate::selection::{Bound, Fit};

/// What some data say about the vector y: log p(data | y) = Σ pull·y − precision·y²/2, up to a term without y.
///
/// That term is the same for every grouping of the data, so all scores here leave it out.
#[derive(Debug, Clone, PartialEq)]
pub struct Shift {
    pub precision: Vec<f32>,
    pub pull: Vec<f32>,
}

impl Shift {
    /// With independent data taken in.
    pub fn plus(mut self, other: &Self) -> Self {
        add(&mut self.precision, &other.precision);
        add(&mut self.pull, &other.pull);
        self
    }

    /// What the data say about y, if they were drawn around y plus one shared offset of this variance.
    ///
    /// The precision then stays under 1/variance however much data there is: the evidence saturates.
    pub fn through_offset(mut self, variance: f32) -> Self {
        vectorised!(for (precision, pull) in self.precision.iter_mut().zip(self.pull.iter_mut()) {
            let kept = 1.0 / (1.0 + *precision * variance);
            *precision *= kept;
            *pull *= kept;
        });
        self
    }

    /// The posterior's mean and variance on one coordinate.
    #[inline(always)]
    pub fn posterior(&self, coordinate: usize) -> (f32, f32) {
        let variance = 1.0 / (1.0 + self.precision[coordinate]);
        (self.pull[coordinate] * variance, variance)
    }

    /// The bound for these data and the other's together, under their exact posterior.
    pub fn bound_with(&self, other: &Self) -> Bound {
        vectorised!(bound([self, other]))
    }
}

/// For the data of all `parts` together.
#[inline(always)]
fn bound<const PARTS: usize>(parts: [&Shift; PARTS]) -> Bound {
    const LANES: usize = 16;
    let (length, mut sums) = (parts[0].pull.len(), [[0.0; LANES]; 2]);
    for start in (0..length - length % LANES).step_by(LANES) {
        let (mut precision, mut pull) = ([0.0; LANES], [0.0; LANES]);
        for part in parts {
            add(&mut precision, &part.precision[start..][..LANES]);
            add(&mut pull, &part.pull[start..][..LANES]);
        }
        for j in 0..LANES {
            let [expected, divergence] = terms(precision[j], pull[j]);
            sums[0][j] += expected;
            sums[1][j] += divergence;
        }
    }
    let mut sums = [fold_sum(&sums[0]), fold_sum(&sums[1])];
    for j in length - length % LANES..length {
        add(
            &mut sums,
            &terms(parts.iter().map(|part| part.precision[j]).sum(), parts.iter().map(|part| part.pull[j]).sum()),
        );
    }
    Bound::new(sums[0].into(), sums[1].into())
}

/// One coordinate's expected log likelihood and divergence.
#[inline(always)]
fn terms(precision: f32, pull: f32) -> [f32; 2] {
    let variance = 1.0 / (1.0 + precision);
    let mean = pull * variance;
    let square = mean * mean + variance;
    [pull * mean - 0.5 * precision * square, 0.5 * (square - 1.0 + ln(1.0 + precision))]
}

#[inline(always)]
fn add(sums: &mut [f32], values: &[f32]) {
    for (sum, value) in sums.iter_mut().zip(values) {
        *sum += value;
    }
}

impl Fit for Shift {
    fn bound(&self) -> Option<Bound> {
        Some(vectorised!(bound([self])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::selection::Criterion;
    use crate::testing::{assert_close, seeded};
    use proptest::prelude::*;

    /// log ∫ N(y; 0, 1)·exp(f(y)) dy on a grid.
    fn integrate(f: impl Fn(f64) -> f64) -> f64 {
        let heights = (-600..=600).map(|i| f64::from(i) / 50.0).map(|y| (f(y) - y * y / 2.0).exp());
        (heights.sum::<f64>() / 50.0 / std::f64::consts::TAU.sqrt()).ln()
    }

    proptest! {
        #![proptest_config(seeded(12))]

        #[test]
        fn the_bound_of_the_exact_posterior_is_the_evidence(data in prop::collection::vec((0.0f32..9.0, -4.0f32..4.0), 1..200)) {
            let (precision, pull) = data.iter().copied().unzip();
            let shift = Shift { precision, pull };
            let evidence: f64 = data.iter().map(|&(p, h)| integrate(|y| f64::from(h) * y - f64::from(p) * y * y / 2.0)).sum();
            assert_close(Criterion::Elbo.score(&shift).unwrap(), evidence, 1e-3);
            prop_assert_eq!(Some(shift.bound_with(&shift)), shift.clone().plus(&shift).bound());
        }

        #[test]
        fn an_offset_is_integrated_out(p in 0.1f64..9.0, h in -3.0f64..3.0, variance in 0.05f64..1.0) {
            let given = |y: f64| integrate(|u| { let x = y + u * variance.sqrt(); h * x - p * x * x / 2.0 });
            let shift = Shift { precision: vec![p as f32], pull: vec![h as f32] }.through_offset(variance as f32);
            assert_close(Criterion::Elbo.score(&shift).unwrap(), integrate(given) - given(0.0), 1e-4);
        }
    }
}
