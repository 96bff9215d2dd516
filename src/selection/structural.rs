//! Structural risk minimisation: choosing among nested classes by a bound on the true risk.

/// A model's training risk under a bounded loss, and how rich the class is that it was picked from.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct EmpiricalRisk {
    /// R̂, the mean loss on the training data.
    pub risk: f64,
    /// B: every loss lies between 0 and this.
    pub loss_bound: f64,
    /// ℜ, an upper bound on the Rademacher complexity of the class's losses.
    pub complexity: f64,
    /// N
    pub observations: usize,
}

impl EmpiricalRisk {
    /// From R̂, B, ℜ and N.
    pub fn new(risk: f64, loss_bound: f64, complexity: f64, observations: usize) -> Self {
        Self { risk, loss_bound, complexity, observations }
    }

    /// R̂ + 2ℜ + B·√(ln(1/δₖ) / 2N) for the class of `rank` k = 1, 2, …, where δₖ = δ / (k·(k + 1)).
    ///
    /// The δₖ sum to δ. So with probability 1 − δ, the bounds of all classes lie above their true risks at once, and
    /// the one to pick is the lowest. That assumes independent observations from one distribution, and classes that
    /// were fixed before the data were seen. It is undefined unless δ lies between 0 and 1.
    pub fn bound(&self, rank: usize, delta: f64) -> Option<f64> {
        let share = delta / (rank as f64 * (rank as f64 + 1.0));
        let chance = self.loss_bound * (-share.ln() / (2.0 * self.observations as f64)).sqrt();
        Some(self.risk + 2.0 * self.complexity + chance).filter(|bound| bound.is_finite() && delta < 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn the_bound_by_hand() {
        let fit = EmpiricalRisk::new(0.1, 2.0, 0.05, 50);
        assert_close(fit.bound(2, 6.0 / 4f64.exp()).unwrap(), 0.1 + 0.1 + 2.0 * 0.2, 1e-12);
        assert_eq!([fit.bound(1, 0.0), fit.bound(1, 1.0), fit.bound(0, 0.05)], [None; 3]);
    }
}
