//! The exact evidence that some clusters are one person: spherical PLDA (Ioffe 2006) on their mean embeddings.
//!
//! In each dimension a person's voice y is N(0, 1). A cluster of n seconds, in turns of n̄, is heard as N(y, v):
//!
//! ```text
//! v = word_variance/n + cluster_variance + brief_variance/n̄
//! ```
//!
//! Only the first term falls with more speech. The others are what all its turns share besides the voice: a mood, a
//! posture, or the few words that brief replies are made of. So neither repeats nor hours make a small difference certain.
//!
//! With P = Σ1/v and s = Σx/v over a person's clusters, what depends on the grouping in a dimension's log evidence is
//!
//! ```text
//! (s²/(1 + P) − ln(1 + P))/2
//! ```
//!
//! That is averaged over the dimensions, and counted for as many as are independent.

use super::{Cost, add_scaled, inner};
use crate::selection::{Cluster, Fit};
use serde::Deserialize;

/// How one person's clusters differ. Variances are relative to that between people.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spread {
    pub word_variance: f32,
    pub cluster_variance: f32,
    pub brief_variance: f32,
    /// A narrow band draws voices together, so on a telephone line the variances are multiplied by this.
    pub telephone: f32,
    /// So does a noise that they share. The variances are multiplied by the recording's clarity to this power.
    pub clarity_power: f32,
    /// A voice that differs from turn to turn also differs from cluster to cluster.
    pub restless_variance: f32,
}

impl Spread {
    /// With the variances for this line.
    pub fn on(self, telephone: bool) -> Self {
        self.scaled(if telephone { self.telephone } else { 1.0 })
    }

    /// `clarity` is the mean weight of the recording's blocks, from 0 to 1.
    pub fn in_noise(self, clarity: f32) -> Self {
        self.scaled(clarity.powf(self.clarity_power))
    }

    /// For a cluster whose turns scatter by this much around their mean, relative to its square.
    pub fn restless(self, scatter: f32) -> Self {
        Self { cluster_variance: self.cluster_variance + self.restless_variance * scatter, ..self }
    }

    fn scaled(self, factor: f32) -> Self {
        let [word_variance, cluster_variance, brief_variance, restless_variance] =
            [self.word_variance, self.cluster_variance, self.brief_variance, self.restless_variance]
                .map(|variance| factor * variance);
        Self { word_variance, cluster_variance, brief_variance, restless_variance, ..self }
    }

    /// From the sums of the turns' seconds and of their squares.
    pub fn variance(self, seconds: f32, squares: f32) -> f32 {
        self.word_variance / seconds + self.cluster_variance + self.brief_variance * seconds / squares
    }
}

/// One kind of vector, over one person's clusters.
#[derive(Debug, Clone)]
pub struct Directions {
    /// s, scaled so that its square is the mean of those of its dimensions; that square; and P.
    sum: Vec<f32>,
    square: f64,
    precision: f64,
    dimensions: f64,
    /// The log evidence with each cluster as another person.
    apart: f64,
}

impl Directions {
    /// Of a cluster whose mean is `scale` times `sum`, with this `variance`.
    pub fn of_mean(sum: &[f32], scale: f32, variance: f32, dimensions: f32) -> Self {
        let scale = scale / (variance * (sum.len() as f32).sqrt());
        let sum: Vec<f32> = sum.iter().map(|x| scale * x).collect();
        let (square, precision, dimensions) = (inner(&sum, &sum), f64::from(variance).recip(), dimensions.into());
        let own = Self { sum, square, precision, dimensions, apart: 0.0 };
        Self { apart: own.evidence(square, precision), ..own }
    }

    /// The same where only the direction is known, so that the length is the one that the model expects.
    pub fn of_direction(sum: &[f32], variance: f32, dimensions: f32) -> Self {
        let mean_square = (inner(sum, sum) / sum.len() as f64).max(1e-30);
        Self::of_mean(sum, (f64::from(1.0 + variance) / mean_square).sqrt() as f32, variance, dimensions)
    }

    /// Of a cluster that has no such vector.
    pub fn unknown(length: usize, dimensions: f32) -> Self {
        Self { sum: vec![0.0; length], square: 0.0, precision: 0.0, dimensions: dimensions.into(), apart: 0.0 }
    }

    fn evidence(&self, square: f64, precision: f64) -> f64 {
        self.dimensions / 2.0 * (square / (1.0 + precision) - precision.ln_1p())
    }

    fn log_ratio(&self) -> f64 {
        self.evidence(self.square, self.precision) - self.apart
    }

    /// The log Bayes factor of one person to a person for each of the clusters of both.
    pub fn log_ratio_with(&self, other: &Self) -> f64 {
        let square = self.square + other.square + 2.0 * inner(&self.sum, &other.sum);
        self.evidence(square, self.precision + other.precision) - self.apart - other.apart
    }

    fn absorb(&mut self, other: &Self) {
        add_scaled(&mut self.sum, &other.sum, 1.0);
        self.square = inner(&self.sum, &self.sum);
        self.precision += other.precision;
        self.apart += other.apart;
    }
}

/// One or more clusters, as the selection core sees them. The kinds of vector are taken to be independent.
#[derive(Debug, Clone)]
pub struct Person {
    pub kinds: Vec<Directions>,
    pub cost: Cost,
    /// The sums of the turns' seconds and of their squares.
    pub seconds: f32,
    pub squares: f32,
}

impl Fit for Person {
    fn log_evidence(&self) -> Option<f64> {
        let cost = self.cost.of(self.seconds, self.squares);
        Some(self.kinds.iter().map(Directions::log_ratio).sum::<f64>() - f64::from(cost))
    }
}

struct Pooled(f64);

impl Fit for Pooled {
    fn log_evidence(&self) -> Option<f64> {
        Some(self.0)
    }
}

impl Cluster for Person {
    fn pooled(&self, other: &Self) -> impl Fit {
        let cost = self.cost.of(self.seconds + other.seconds, self.squares + other.squares);
        let ratios = self.kinds.iter().zip(&other.kinds).map(|(a, b)| a.log_ratio_with(b));
        Pooled(ratios.sum::<f64>() - f64::from(cost))
    }

    fn absorb(&mut self, other: &Self) {
        self.kinds.iter_mut().zip(&other.kinds).for_each(|(own, other)| own.absorb(other));
        self.seconds += other.seconds;
        self.squares += other.squares;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;
    use std::f64::consts::TAU;

    #[test]
    fn the_score_is_the_evidence_by_numerical_integration() {
        let clusters = [([0.9, -0.2], 0.5), ([1.4, 0.3], 0.2), ([-0.1, 0.8], 1.5)];
        let normal =
            |x: f64, variance: f32| (-x * x / f64::from(2.0 * variance)).exp() / (TAU * f64::from(variance)).sqrt();
        let evidence = |own: &[([f32; 2], f32)], axis: usize| {
            let joint =
                |y: f64| own.iter().map(|(x, v)| normal(f64::from(x[axis]) - y, *v)).product::<f64>() * normal(y, 1.0);
            ((-8000..8000).map(|i| joint(f64::from(i) / 1e3)).sum::<f64>() / 1e3).ln()
        };
        let ratio = |axis| evidence(&clusters, axis) - clusters.chunks(1).map(|own| evidence(own, axis)).sum::<f64>();
        let mut all = clusters.iter().map(|(mean, variance)| Directions::of_mean(mean, 1.0, *variance, 2.0));
        let mut person = all.next().unwrap();
        all.chain([Directions::unknown(2, 2.0)]).for_each(|other| person.absorb(&other));
        assert_close(person.log_ratio(), ratio(0) + ratio(1), 1e-5);
    }
}
