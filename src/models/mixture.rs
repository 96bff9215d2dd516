//! A mixture of diagonal Gaussians, fitted by expectation-maximisation.

use crate::simd::{Matrix, softmax, vectorised};
use rayon::prelude::*;
use std::f32::consts::TAU;

/// No component of standardised data gets narrower than this.
const LEAST_VARIANCE: f32 = 0.05;
const BATCH: usize = 512;

/// Parameters are stored as [dimensions, C], so that the `C` components fill vector lanes.
pub struct Mixture<const C: usize> {
    pub means: Vec<[f32; C]>,
    pub variances: Vec<[f32; C]>,
    /// From (x, x²) to the log of each component's weighted density.
    log_densities: Matrix,
}

impl<const C: usize> Mixture<C> {
    fn new(weights: [f32; C], means: Vec<[f32; C]>, variances: Vec<[f32; C]>) -> Self {
        let d = means.len();
        let slope = |k: usize, c: usize| if k < d { means[k][c] / variances[k][c] } else { -0.5 / variances[k - d][c] };
        let spread = |c: usize| {
            (0..d).map(|k| (TAU * variances[k][c]).ln() + means[k][c].powi(2) / variances[k][c]).sum::<f32>()
        };
        let log_densities = Matrix::new(2 * d, C, slope).with_bias(|c| weights[c].ln() - spread(c) / 2.0);
        Self { means, variances, log_densities }
    }

    /// Fits standardised `points`, of which there must be some. Evenly spaced ones are the first means, so no seed is needed.
    pub fn fit<const D: usize>(points: &[[f32; D]], iterations: usize) -> Self {
        let means = (0..D).map(|k| std::array::from_fn(|c| points[(2 * c + 1) * points.len() / (2 * C)][k])).collect();
        let start = Self::new([1.0 / C as f32; C], means, vec![[1.0; C]; D]);
        (0..iterations).fold(start, |mixture, _| mixture.aligned(points, points))
    }

    /// The mixture that fits `points` best, when each goes to the components that this one gives its `guide`.
    pub fn aligned<const D: usize>(&self, guides: &[[f32; D]], points: &[[f32; D]]) -> Self {
        // [1 + 2·D, C]: counts, sums, and sums of squares.
        let gather = |(guides, points): (&[[f32; D]], &[[f32; D]])| {
            let (shares, mut sums) = (self.responsibilities(guides), vec![[0.0; C]; 1 + 2 * D]);
            vectorised!({
                sums[0] = weighted_sum(&shares, |_| 1.0);
                for k in 0..D {
                    sums[1 + k] = weighted_sum(&shares, |i| points[i][k]);
                    sums[1 + D + k] = weighted_sum(&shares, |i| points[i][k] * points[i][k]);
                }
            });
            sums
        };
        let parts: Vec<Vec<[f32; C]>> = guides.par_chunks(BATCH).zip(points.par_chunks(BATCH)).map(gather).collect();
        let total = |row: usize| -> [f32; C] { std::array::from_fn(|c| parts.iter().map(|part| part[row][c]).sum()) };
        // One imagined point from N(0, I) keeps a component without data defined.
        let counts = total(0).map(|count| count + 1.0);
        let average = |sums: [f32; C]| -> [f32; C] { std::array::from_fn(|c| sums[c] / counts[c]) };
        let means: Vec<[f32; C]> = (0..D).map(|k| average(total(1 + k))).collect();
        let variance = |k: usize| {
            let squares = average(total(1 + D + k).map(|sum| sum + 1.0));
            std::array::from_fn(|c| (squares[c] - means[k][c].powi(2)).max(LEAST_VARIANCE))
        };
        let variances = (0..D).map(variance).collect();
        Self::new(counts.map(|count| count / (points.len() + C) as f32), means, variances)
    }

    /// The posterior over components for each point.
    pub fn responsibilities<const D: usize>(&self, points: &[[f32; D]]) -> Vec<[f32; C]> {
        let inputs: Vec<[[f32; D]; 2]> = points.iter().map(|&x| [x, x.map(|x| x * x)]).collect();
        let mut shares = vec![[0.0; C]; points.len()];
        self.log_densities.apply(inputs.as_flattened().as_flattened(), 2 * D, shares.as_flattened_mut());
        vectorised!(for shares in shares.iter_mut() {
            softmax(shares);
        });
        shares
    }

    /// Baum-Welch statistics, [1 + D, C]: each component's count, then its points' summed offsets in deviations.
    pub fn statistics<const D: usize>(&self, points: &[[f32; D]], shares: &[[f32; C]], output: &mut [[f32; C]]) {
        vectorised!({
            let counts = weighted_sum(shares, |_| 1.0);
            output[0] = counts;
            for k in 0..D {
                let sums = weighted_sum(shares, |i| points[i][k]);
                for c in 0..C {
                    output[1 + k][c] = (sums[c] - counts[c] * self.means[k][c]) / self.variances[k][c].sqrt();
                }
            }
        });
    }
}

#[inline(always)]
fn weighted_sum<const C: usize>(shares: &[[f32; C]], value: impl Fn(usize) -> f32) -> [f32; C] {
    let mut sums = [0.0; C];
    for (i, shares) in shares.iter().enumerate() {
        let value = value(i);
        for c in 0..C {
            sums[c] += shares[c] * value;
        }
    }
    sums
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, noise};

    #[test]
    fn it_recovers_two_seeded_components() {
        let (mut points, spread) = (Vec::new(), noise(7, 8000, 0.5));
        for (i, pair) in spread.chunks(2).enumerate() {
            points.push(if i < 1500 { [pair[0] - 2.0, pair[1]] } else { [pair[0] + 1.0, 2.0 * pair[1] + 1.0] });
        }
        let mixture = Mixture::<2>::fit(&points, 20);
        let (means, variances) = (mixture.means.as_flattened(), mixture.variances.as_flattened());
        means.iter().zip([-2.0, 1.0, 0.0, 1.0]).for_each(|(&found, mean)| assert_close(found, mean, 0.06));
        variances
            .iter()
            .zip([0.25, 0.25, 0.25, 1.0])
            .for_each(|(&found, variance)| assert_close(found, variance, 0.06));

        // At a fixed point of EM, the offsets from each mean cancel.
        let mut sums = [[0.0; 2]; 3];
        mixture.statistics(&points, &mixture.responsibilities(&points), &mut sums);
        assert_close(sums[0][0], 1500.0, 5.0);
        sums[1..].as_flattened().iter().for_each(|&sum| assert_close(sum, 0.0, 5.0));
    }
}
