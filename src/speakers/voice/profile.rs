//! A person over one or more occasions, and the one test that `compare`, known voices and `link` all use.
//!
//! An occasion is the person's voice plus an offset, which is larger for speech that is brief, noisy or on a telephone.
//! Noise and a narrow band also make any two people alike, where both have them.

use super::Voice;
use crate::frontend::embedding;
use crate::selection::posterior;
use crate::speakers::objective::{add_scaled, inner, log_bayes_factor};
use crate::speakers::tuning::{Occasions, Tuning};

/// One person or two?
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The calibrated log likelihood ratio of one person to two, in nats.
    pub log_ratio: f64,
    /// The probability of one person, if one and two were equally likely beforehand.
    pub probability: f64,
}

impl Voice {
    /// The order of the two does not matter. Voices of two [models](Voice::embedding_model) give a log ratio of 0.
    pub fn compare(&self, other: &Self) -> Comparison {
        let log_ratio = Profile::new(self).log_ratio(&Profile::new(other)).unwrap_or(0.0);
        Comparison { log_ratio, probability: posterior(&[Some(log_ratio), Some(0.0)]).map_or(0.5, |both| both[0]) }
    }
}

/// Sums over the occasions, each of which counts by its precision.
#[derive(Debug, Clone)]
pub struct Profile {
    pub model: String,
    occasions: &'static Occasions,
    sum: Vec<f32>,
    length: f32,
    precision: f32,
    noise: f32,
    telephone: f32,
}

impl Profile {
    pub fn new(voice: &Voice) -> Self {
        let (model, tuning) = (voice.embedding_model(), Tuning::built_in());
        let occasions =
            if model.starts_with(embedding::FAMILY) { &tuning.occasions } else { &tuning.opinion_occasions };
        let (noise, telephone) = (voice.conditions.noise, f32::from(voice.conditions.telephone));
        let conditions = occasions.noise_variance * noise + occasions.telephone_variance * telephone;
        let precision = (occasions.word_variance / voice.seconds + occasions.day_variance + conditions).recip();
        let sum = voice.embedding().iter().map(|x| precision * x).collect();
        let (noise, telephone) = (precision * noise, precision * telephone);
        Self { model: model.into(), occasions, sum, length: precision, precision, noise, telephone }
    }

    fn is_comparable(&self, other: &Self) -> bool {
        self.model == other.model && self.sum.len() == other.sum.len()
    }

    /// An occasion of another model adds nothing.
    pub fn absorb(&mut self, other: &Self) {
        if self.is_comparable(other) {
            add_scaled(&mut self.sum, &other.sum, 1.0);
            self.length = inner(&self.sum, &self.sum).sqrt() as f32;
            self.precision += other.precision;
            self.noise += other.noise;
            self.telephone += other.telephone;
        }
    }

    /// Of one person to two. `scripts/training/occasions.py` has the same equations.
    pub fn log_ratio(&self, other: &Self) -> Option<f64> {
        let ([a, b], constants) = ([self, other], self.is_comparable(other).then_some(self.occasions)?);
        let cosine = inner(&a.sum, &b.sum) as f32 / (a.length * b.length).max(f32::MIN_POSITIVE);
        let (noise, telephone) =
            ([a, b].map(|own| own.noise / own.precision), [a, b].map(|own| own.telephone / own.precision));
        let common =
            constants.shared_noise * (noise[0] * noise[1]) + constants.shared_telephone * (telephone[0] * telephone[1]);
        let two = (constants.shared + common).tanh();
        let reliability = ((1.0 + a.precision.recip()) * (1.0 + b.precision.recip())).sqrt().recip();
        let own = reliability * (1.0 - constants.mismatch * (telephone[0] - telephone[1]).abs());
        Some(log_bayes_factor(cosine, [two + (1.0 - two) * own, two], constants.dimensions).into())
    }
}
