//! The constants that belong to the built-in networks. `make tune` fits them and stores them beside the weights.

use super::objective::Plda;
use super::turns::Smoothing;
use crate::frontend::TUNING;
use crate::frontend::speech::{Detection, TwoStateHmm};
use serde::Deserialize;
use std::sync::LazyLock;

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
    pub count: Counting,
    pub live: Tracking,
    /// For voices from different recordings. `scripts/training/occasions.py` fits it.
    pub occasions: Plda,
}

impl Tuning {
    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Tuning> =
            LazyLock::new(|| serde_json::from_str(TUNING).expect("the stored constants fit the code"));
        &BUILT_IN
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
    /// Of the [`View`](super::cluster::View).
    pub centring: f32,
    /// It makes only the merges that pay with the variances multiplied by this, and with no cost for a speaker.
    pub variance_scale: f32,
    /// From a dot product to nats, in resegmentation.
    pub block_weight: f32,
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Counting {
    /// Of the [`View`](super::cluster::View).
    pub cepstral_means: f32,
    pub centring: f32,
    /// The seconds of speech on each side that give the centre of both views.
    pub reach: f64,
    /// A narrow band draws voices together, so on a telephone line the variances are multiplied by this.
    pub telephone: f32,
    /// A longer recording has more odd stretches to choose from, so as in BIC the cost of a speaker grows with its
    /// length: `length_cost` and `brief_cost` are multiplied by ln(1 + minutes of speech).
    pub speaker_cost: f32,
    pub length_cost: f32,
    pub brief_cost: f32,
    /// Under these seconds, an embedding tells the syllable more than the person.
    pub least: f32,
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
    pub speaker_cost: f32,
    pub length_cost: f32,
    pub brief_cost: f32,
    pub least: f32,
    /// A label cannot be taken back, so a person gets their own only at this gain over everyone who has one.
    pub label_cost: f32,
}
