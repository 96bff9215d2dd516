//! The constants that belong to the built-in networks. `make tune` fits them and stores them beside the weights.

use super::objective::{Plda, Scatter, Spread};
use super::turns::Smoothing;
use crate::frontend::TUNING;
use crate::frontend::speech::{Detection, TwoStateHmm};
use serde::Deserialize;
use std::sync::LazyLock;

/// The odds against each further person on a microphone, where there are several.
const ALONE: f32 = 3.0;

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tuning {
    pub speech: Detection,
    pub overlap: TwoStateHmm,
    pub turns: Smoothing,
    pub transitions: Transitions,
    pub blocks: Weighting,
    pub plda: Plda,
    pub search: Search,
    pub scatter: Scatter,
    pub embedding_spread: Spread,
    pub cepstral_spread: Spread,
    pub count: Counting,
    /// For the second opinion of a pretrained model.
    pub opinion: Revising,
    pub opinion_scatter: Scatter,
    pub opinion_spread: Spread,
    pub opinion_count: Counting,
    pub live: Tracking,
    /// For voices from different recordings. `scripts/training/occasions.py` fits both.
    pub occasions: Occasions,
    pub opinion_occasions: Occasions,
}

impl Tuning {
    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Tuning> =
            LazyLock::new(|| serde_json::from_str(TUNING).expect("the stored constants fit the code"));
        &BUILT_IN
    }

    /// For one microphone among several. It is usually one person's, who pauses whenever the others speak.
    pub(crate) fn on_a_channel(mut self) -> Self {
        for own in [&mut self.count, &mut self.opinion_count] {
            (own.speaker_cost, own.after_pause) = (own.speaker_cost + own.temperature as f32 * ALONE.ln(), 0.0);
        }
        self
    }

    pub(crate) fn counting(&self, has_opinion: bool) -> Counting {
        if has_opinion { self.opinion_count } else { self.count }
    }
}

/// The chance that the speaker is drawn anew at a block.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Transitions {
    pub in_speech: f32,
    pub after_pause: f32,
    /// The seconds of pause that go half of the way from one to the other.
    pub half_pause: f32,
}

/// A block counts by SNR^`snr_power` · (1 − `overlap_discount`·P(overlap)).
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Weighting {
    pub snr_power: f32,
    pub overlap_discount: f32,
}

/// The search proposes clusters for the count to judge. It must keep people apart, and may split one.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// The seconds in the longest segment. A longer one may hide a change that the detector missed.
    pub segment: f64,
    /// The share of the mean embedding that is taken away, and the seconds of speech on each side that give it.
    pub centring: f32,
    pub reach: f64,
    /// It makes only the merges that pay with the variances multiplied by this, and with no cost for a speaker.
    pub variance_scale: f32,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Counting {
    /// How many independent numbers each is worth.
    pub embedding_dimensions: f32,
    pub cepstral_dimensions: f32,
    /// A longer recording has more odd stretches to choose from, so as in BIC the cost of a speaker grows with its
    /// length: `length_cost` and `brief_cost` are multiplied by ln(1 + minutes of speech).
    pub speaker_cost: f32,
    pub length_cost: f32,
    pub brief_cost: f32,
    /// Under these seconds, an embedding tells the syllable more than the person.
    pub least: f32,
    /// Under 0, it makes two clusters that both talk much likelier to be two people.
    pub size_cost: f32,
    /// The evidence for two people, each time that one cluster follows another.
    pub in_speech: f64,
    pub after_pause: f64,
    /// All of the above are divided by this.
    pub temperature: f64,
    /// Of someone who is known to be there, but is hardly heard. It is multiplied by ln(1 + minutes for each).
    pub unheard_cost: f64,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Revising {
    /// How many independent numbers the model's embedding is worth.
    pub dimensions: f32,
    /// The evidence for one person that pieces need, to stay in one cluster.
    pub together: f64,
    /// The share of the mean embedding that is taken away for resegmentation.
    pub centring: f32,
}

/// How voices vary between recordings. Noise is 1 − SNR, and a telephone counts as 1.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Occasions {
    /// An occasion's variance: over its seconds, in any case, for its noise, and on a telephone.
    pub word_variance: f32,
    pub day_variance: f32,
    pub noise_variance: f32,
    pub telephone_variance: f32,
    /// How alike any two people are: in any case, where both are noisy, and where both are on a telephone.
    pub shared: f32,
    pub shared_noise: f32,
    pub shared_telephone: f32,
    /// The share of one person's likeness that is lost where only one side is on a telephone.
    pub mismatch: f32,
    pub dimensions: f32,
}

/// The constants of [`Search`] and [`Counting`], for a stream.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tracking {
    pub search_variance_scale: f32,
    pub block_weight: f32,
    /// The latest blocks become a cluster if their gain, plus `change_weight`·ln P(a change there), is over `novelty`.
    pub change_weight: f32,
    pub novelty: f32,
    /// The gain that splits a cluster.
    pub split_cost: f32,
    pub variance_scale: f32,
    pub telephone: f32,
    pub speaker_cost: f32,
    pub length_cost: f32,
    pub brief_cost: f32,
    pub least: f32,
    /// A label cannot be taken back, so a person gets their own only at this gain over everyone who has one.
    pub label_cost: f32,
}
