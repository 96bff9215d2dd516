//! A quick test of two clusters by themselves. It proposes the clusters that the score judges, and follows a stream.
//!
//! The model is that of [people](super::people), with an offset for each turn and one that two people share:
//!
//! ```text
//! turn t, of nₜ seconds     xₜ = y + c + eₜ     1/pₜ = var eₜ = word_variance/nₜ + turn_variance
//! the cluster's offset      c                   var c = cluster_variance + brief_variance/n̄,  n̄ = Σnₜ²/Σnₜ
//! the cluster               x = Σpₜxₜ / Σpₜ     its reliability is ρ = 1/(1 + var c + 1/Σpₜ)
//! ```
//!
//! Two clusters correlate by r = √(ρ₁ρ₂) if they are one person, and by `shared`·r, through the room, if they are two.

use super::{Cost, Statistics, Vector, dot};
use crate::numeric::simd::vectorised;
use crate::selection::{Cluster, Fit};
use serde::Deserialize;

/// The log Bayes factor of the correlation `one` to `two`, for vectors of so many `dimensions` at this `cosine`.
///
/// By the bivariate normal, the log likelihood of r is −dimensions/2 · (ln(1 − r²) + 2(1 − r·cosine)/(1 − r²)).
pub fn log_bayes_factor(cosine: f32, [one, two]: [f32; 2], dimensions: f32) -> f32 {
    let (rest_one, rest_two) = (1.0 - one * one, 1.0 - two * two);
    let misfit = (1.0 - one * cosine) / rest_one - (1.0 - two * cosine) / rest_two;
    -dimensions * ((rest_one / rest_two).ln() / 2.0 + misfit)
}

/// How embeddings vary. Variances are relative to that between people.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Plda {
    pub word_variance: f32,
    pub turn_variance: f32,
    pub cluster_variance: f32,
    pub brief_variance: f32,
    pub shared: f32,
    /// How many independent numbers an embedding is worth, which is far fewer than it has.
    pub dimensions: f32,
}

impl Plda {
    /// With all the variation within a person multiplied by `factor`, which makes a new speaker harder to prove.
    pub fn scaled(self, factor: f32) -> Self {
        Self {
            word_variance: factor * self.word_variance,
            turn_variance: factor * self.turn_variance,
            cluster_variance: factor * self.cluster_variance,
            brief_variance: factor * self.brief_variance,
            ..self
        }
    }
}

/// A cluster of turns, as the selection core sees it.
#[derive(Debug, Clone)]
pub struct Speaker {
    plda: Plda,
    cost: Cost,
    /// Σpₜxₜ and Σpₜ
    pooled: Statistics,
    /// Σnₜ and Σnₜ²
    seconds: f32,
    squares: f32,
    /// √ρ, and the factor that gives the sum a length of 1.
    fidelity: f32,
    unit: f32,
    /// Its own cost.
    alone: f32,
}

impl Speaker {
    pub fn new(plda: Plda, cost: Cost, turns: impl Iterator<Item = Statistics>) -> Self {
        let mut speaker = Self {
            plda,
            cost,
            pooled: Statistics::EMPTY,
            seconds: 0.0,
            squares: 0.0,
            fidelity: 0.0,
            unit: 0.0,
            alone: 0.0,
        };
        for turn in turns {
            speaker.pooled.add(&turn, 1.0 / (plda.word_variance + plda.turn_variance * turn.seconds));
            speaker.seconds += turn.seconds;
            speaker.squares += turn.seconds * turn.seconds;
        }
        speaker.refit();
        speaker
    }

    fn refit(&mut self) {
        let offset = self.plda.cluster_variance + self.plda.brief_variance * self.seconds / self.squares;
        self.fidelity = (1.0 + offset + 1.0 / self.pooled.seconds).powf(-0.5);
        self.unit = dot(&self.pooled.sum, &self.pooled.sum).max(f32::MIN_POSITIVE).powf(-0.5);
        self.alone = self.cost.of(self.seconds, self.squares);
    }

    /// The same turns, with the variances [scaled](Plda::scaled) and another `cost`.
    pub fn scaled(&self, variance_scale: f32, cost: Cost) -> Self {
        let (Statistics { sum, seconds }, scale) = (&self.pooled, variance_scale.recip());
        let pooled = Statistics { sum: sum.map(|sum| scale * sum), seconds: scale * seconds };
        let mut speaker = Self { plda: self.plda.scaled(variance_scale), cost, pooled, ..*self };
        speaker.refit();
        speaker
    }

    /// Of speech, of which what is unclear counts for less.
    pub fn seconds(&self) -> f32 {
        self.seconds
    }

    /// The posterior mean of the voice, where a voice that is known exactly has a length of 1.
    pub fn expected_voice(&self) -> Vector {
        self.pooled.sum.map(|sum| sum * self.unit * self.fidelity)
    }
}

/// Evidence is relative to that of the clusters as different people, so a cluster alone has only its cost.
impl Fit for Speaker {
    fn log_evidence(&self) -> Option<f64> {
        Some(-f64::from(self.alone))
    }
}

struct OnePerson(f32);

impl Fit for OnePerson {
    fn log_evidence(&self) -> Option<f64> {
        Some(self.0.into())
    }
}

impl Cluster for Speaker {
    fn pooled(&self, other: &Self) -> impl Fit {
        let cosine = vectorised!(dot(&self.pooled.sum, &other.pooled.sum)) * (self.unit * other.unit);
        let one = self.fidelity * other.fidelity;
        let factor = log_bayes_factor(cosine, [one, self.plda.shared * one], self.plda.dimensions);
        OnePerson(factor - self.cost.of(self.seconds + other.seconds, self.squares + other.squares))
    }

    fn absorb(&mut self, other: &Self) {
        self.pooled.add(&other.pooled, 1.0);
        self.seconds += other.seconds;
        self.squares += other.squares;
        self.refit();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::selection::Criterion;
    use crate::speakers::objective::DIMENSIONS;
    use crate::testing::{assert_close, noise, seeded};
    use proptest::prelude::*;

    const PLDA: Plda = Plda {
        word_variance: 1.0,
        turn_variance: 0.25,
        cluster_variance: 0.1,
        brief_variance: 1.6,
        shared: 0.5,
        dimensions: 10.0,
    };

    /// A turn at this cosine from the first axis.
    fn turn(cosine: f32, seconds: f32) -> Statistics {
        let mut sum = [0.0; DIMENSIONS];
        sum[..2].copy_from_slice(&[cosine * seconds, (1.0 - cosine * cosine).sqrt() * seconds]);
        Statistics { sum, seconds }
    }

    fn gain(a: &[Statistics], b: &[Statistics], cost: Cost) -> f64 {
        let [a, b] = [a, b].map(|turns| Speaker::new(PLDA, cost, turns.iter().copied()));
        a.split_gain(&b, Criterion::Evidence).unwrap()
    }

    #[test]
    fn the_gain_is_a_ratio_of_normal_densities_less_the_cost_of_a_speaker() {
        // One turn of 4 s has 1/p = 0.5 and var c = 0.5, so ρ = r = 0.5. The two vectors have a mean square of 1.
        let a = [2f64.sqrt(), 0.0];
        let b = [0.6 * 2f64.sqrt(), 0.8 * 2f64.sqrt()];
        let density = |r: f64| {
            let pair = |(x, y): (&f64, &f64)| {
                (-(x * x - 2.0 * r * x * y + y * y) / (2.0 - 2.0 * r * r)).exp() / (1.0 - r * r).sqrt()
            };
            a.iter().zip(&b).map(pair).product::<f64>().powi(5)
        };
        let costs = 1.0 + 9.0 / 17.0 + 2.0 / 4.0 - 1.0 / 16.0;
        let found = gain(&[turn(1.0, 4.0)], &[turn(0.6, 4.0)], Cost { each: 1.0, brief: 9.0, least: 2.0, size: 0.0 });
        assert_close(found, (density(0.25) / density(0.5)).ln() - costs, 1e-4);
    }

    #[test]
    fn brief_turns_found_no_speaker_however_often_they_come() {
        let (host, cost) = (vec![turn(1.0, 10.0); 100], Cost { each: 1.0, ..Cost::default() });
        assert!(gain(&host, &[turn(0.35, 10.0); 3], cost) > 1.0);
        assert!(gain(&host, &vec![turn(0.35, 0.5); 5000], cost) < 0.0);
    }

    #[test]
    fn scaling_a_speakers_variances_equals_fitting_the_scaled_model() {
        let (turns, cost) = ([turn(0.9, 3.0), turn(0.2, 7.0)], Cost { each: 2.0, ..Cost::default() });
        let expected = Speaker::new(PLDA.scaled(0.5), cost, turns.into_iter());
        let found = Speaker::new(PLDA, Cost::default(), turns.into_iter()).scaled(0.5, cost);
        assert_close(
            found.split_gain(&expected, Criterion::Evidence).unwrap(),
            expected.split_gain(&expected, Criterion::Evidence).unwrap(),
            1e-4,
        );
        found.expected_voice().into_iter().zip(expected.expected_voice()).for_each(|(a, b)| assert_close(a, b, 1e-5));
    }

    proptest! {
        #![proptest_config(seeded(30))]
        #[test]
        fn absorbing_a_cluster_equals_having_its_turns(seed: u64, lengths in prop::collection::vec(0.2f32..20.0, 2..9)) {
            let sums = noise(seed, lengths.len() * DIMENSIONS, 1.0);
            let turns: Vec<_> = sums.as_chunks().0.iter().zip(lengths).map(|(&sum, seconds)| Statistics { sum, seconds }).collect();
            let of = |turns: &[Statistics]| Speaker::new(PLDA, Cost::default(), turns.iter().copied());
            let mut grown = of(&turns[..1]);
            grown.absorb(&of(&turns[1..]));
            for (found, expected) in grown.expected_voice().into_iter().zip(of(&turns).expected_voice()) {
                assert_close(found, expected, 1e-5);
            }
        }
    }
}
