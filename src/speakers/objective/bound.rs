//! The ELBO of a cluster's blocks, with its direction integrated out.
//!
//! In D dimensions the direction μ is N(0, I/D), and a block of n seconds sums to N(nμ, nI/κ). The approximate posterior
//! is q(μ) = N(m·ŝ, (1 − m²)I/D), where s is the sum of the cluster's blocks. It keeps E|μ|² at 1, as the prior does, so
//! all that depends on the labels is
//!
//! ```text
//! ELBO = E[κ s·μ] − KL(q ‖ prior) = κ|s|m + D/2 · ln(1 − m²),   highest at m = 2r/(1 + √(1 + 4r²)),  r = κ|s|/D
//! ```

use super::inner;
use serde::Deserialize;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scatter {
    /// κ
    pub precision: f32,
    /// How many independent numbers an embedding is worth, which is far fewer than it has.
    pub dimensions: f32,
}

impl Scatter {
    /// |s| and m
    fn posterior(self, sum: &[f32]) -> (f64, f64) {
        let length = inner(sum, sum).sqrt().max(1e-15);
        let r = f64::from(self.precision / self.dimensions) * length;
        (length, 2.0 * r / (1.0 + (1.0 + 4.0 * r * r).sqrt()))
    }

    pub fn elbo(self, sum: &[f32]) -> f64 {
        let (length, m) = self.posterior(sum);
        f64::from(self.precision) * length * m + f64::from(self.dimensions) / 2.0 * (-m * m).ln_1p()
    }

    /// κ·E[μ]. A block's expected log likelihood is the dot product of its sum with this.
    pub fn expected(self, sum: &[f32]) -> Vec<f32> {
        let (length, m) = self.posterior(sum);
        let scale = self.precision * (m / length) as f32;
        sum.iter().map(|x| scale * x).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f64::consts::PI;

    #[test]
    fn the_bound_lies_under_the_evidence_by_numerical_integration_and_not_far() {
        let (scatter, grid) = (Scatter { precision: 3.0, dimensions: 2.0 }, (-400..400).map(|i| f64::from(i) / 100.0));
        for (sum, seconds) in [([0.1, 0.0], 0.2), ([0.6, -0.3], 0.7), ([2.0, 1.0], 2.0)] {
            // The likelihood of the blocks, without the factor that no labelling changes.
            let joint = |x: f64, y: f64| {
                let (along, square) = (f64::from(sum[0]) * x + f64::from(sum[1]) * y, x * x + y * y);
                (3.0 * (along - seconds * (square - 1.0) / 2.0) - square).exp() / PI
            };
            let evidence = grid.clone().map(|x| grid.clone().map(|y| joint(x, y)).sum::<f64>()).sum::<f64>() * 1e-4;
            let gap = evidence.ln() - scatter.elbo(&sum);
            assert!((0.0..0.25).contains(&gap), "{gap}");
        }
    }
}
