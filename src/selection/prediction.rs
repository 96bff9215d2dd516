//! Predicting with all models at once.

/// The mean and the variance of a predictive distribution.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The expected value.
    pub mean: f64,
    /// It includes the noise.
    pub variance: f64,
}

impl Prediction {
    /// From a mean and a variance.
    pub fn new(mean: f64, variance: f64) -> Self {
        Self { mean, variance }
    }

    /// Model averaging: the mixture of each model's prediction, weighted by its [`posterior`](super::posterior).
    ///
    /// The variance grows where the models disagree, which the [`best`](super::best) model's alone does not.
    pub fn averaged(weighted: impl IntoIterator<Item = (f64, Self)>) -> Self {
        let parts: Vec<(f64, Self)> = weighted.into_iter().filter(|&(weight, _)| weight > 0.0).collect();
        let total: f64 = parts.iter().map(|(weight, _)| weight).sum();
        let expect =
            |value: &dyn Fn(&Self) -> f64| parts.iter().map(|(weight, part)| weight * value(part)).sum::<f64>() / total;
        let mean = expect(&|part| part.mean);
        Self { mean, variance: expect(&|part| part.variance + (part.mean - mean).powi(2)) }
    }

    /// The log density of `value` under the Gaussian with this mean and variance.
    pub fn log_density(&self, value: f64) -> f64 {
        -((std::f64::consts::TAU * self.variance).ln() + (value - self.mean).powi(2) / self.variance) / 2.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn disagreement_adds_to_the_variance() {
        let parts = [
            (0.75, Prediction::new(0.0, 1.0)),
            (0.25, Prediction::new(4.0, 5.0)),
            (0.0, Prediction::new(f64::NAN, 1.0)),
        ];
        assert_eq!(Prediction::averaged(parts), Prediction::new(1.0, 5.0));
    }
}
