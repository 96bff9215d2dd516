//! Voices across recordings: one person or two? The objective again, with each recording in the place of a turn.

mod blocks;
mod known;
mod link;
mod recognise;

pub use blocks::BlockVoices;
pub use known::{KnownVoices, NAMING_ODDS};
pub use link::Linker;
pub use recognise::Recognition;

use super::objective::{self, Cost, Speaker, Statistics};
use super::tuning::Tuning;
use crate::frontend::embedding::{self, DIMENSIONS};
use crate::selection::{Cluster, Criterion, posterior};
use serde::{Deserialize, Serialize};

pub const LEAST_SECONDS: f64 = 1.5;

/// What one recording says about a person's voice.
///
/// It is personal data. It is an aid for sorting recordings, and not for authentication or forensics. It can be stored
/// with serde, and is refused on reading if it is of another [model](Voice::model).
///
/// ```
/// use whospoke::{Audio, Options, Voice};
///
/// let (voice, _warnings) = Voice::of_audio(&Audio::open("fixtures/conversation.wav")?, &Options::default())?;
/// assert!(voice.compare(&voice).probability > 0.9);
/// # Ok::<(), whospoke::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(into = "Stored", try_from = "Stored")]
pub struct Voice {
    embedding: [f32; DIMENSIONS],
    /// Of speech, of which what is unclear counts for less.
    seconds: f32,
}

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
    /// The order of the two does not matter.
    pub fn compare(&self, other: &Self) -> Comparison {
        let log_ratio = log_ratio(&self.speaker(), &other.speaker());
        Comparison { log_ratio, probability: posterior(&[Some(log_ratio), Some(0.0)]).map_or(0.5, |both| both[0]) }
    }

    /// The embedding, a vector of length 1. The cosine of two says how alike the voices are.
    pub fn embedding(&self) -> &[f32] {
        &self.embedding
    }

    /// The version of the embeddings. Those of different versions cannot be compared.
    pub fn model() -> &'static str {
        embedding::VERSION
    }

    fn new(direction: [f32; DIMENSIONS], seconds: f32) -> Self {
        let length = direction.iter().map(|x| x * x).sum::<f32>().max(f32::MIN_POSITIVE).sqrt();
        Self { embedding: direction.map(|x| x / length), seconds }
    }

    /// Of a speaker whose embeddings are not centred.
    pub(crate) fn of_speaker(speaker: &Speaker) -> Self {
        let voice = speaker.expected_voice();
        Self::new(embedding::across_occasions(std::array::from_fn(|i| voice[i])), speaker.seconds())
    }

    /// With more speech of the same recording.
    pub(crate) fn joined(&self, other: &Self) -> Self {
        let sum = std::array::from_fn(|i| self.seconds * self.embedding[i] + other.seconds * other.embedding[i]);
        Self::new(sum, self.seconds + other.seconds)
    }

    /// A person who was heard on this one occasion.
    fn speaker(&self) -> Speaker {
        let mut sum = [0.0; objective::DIMENSIONS];
        sum[..DIMENSIONS].copy_from_slice(&self.embedding.map(|x| x * self.seconds));
        let occasion = Statistics { sum, seconds: self.seconds };
        Speaker::new(Tuning::built_in().occasions, Cost::default(), [occasion].into_iter())
    }
}

/// Of one person to two.
fn log_ratio(a: &Speaker, b: &Speaker) -> f64 {
    a.split_gain(b, Criterion::Evidence).map_or(0.0, |gain| -gain)
}

#[derive(Serialize, Deserialize)]
struct Stored {
    model: String,
    seconds: f32,
    embedding: Vec<f32>,
}

impl From<Voice> for Stored {
    fn from(voice: Voice) -> Self {
        Self { model: Voice::model().into(), seconds: voice.seconds, embedding: voice.embedding.into() }
    }
}

impl TryFrom<Stored> for Voice {
    type Error = String;

    fn try_from(Stored { model, seconds, embedding }: Stored) -> Result<Self, String> {
        let is_sound = seconds.is_normal() && seconds > 0.0 && embedding.iter().all(|x| x.abs() < 1.01);
        match embedding.try_into() {
            _ if model != Self::model() => Err(format!("this voice is of the model {model:.40}; analyse it again")),
            Ok(embedding) if is_sound => Ok(Self { embedding, seconds }),
            _ => Err("this voice is damaged; analyse it again".into()),
        }
    }
}

#[cfg(test)]
impl Voice {
    /// Half a minute of a made-up `person`, whose voice is moved by `spread` on this `occasion`.
    pub(crate) fn made_up(person: u64, occasion: u64, spread: f32) -> Self {
        use crate::testing::noise;
        let (own, moved) = (noise(person, DIMENSIONS, 1.0), noise((person + 1) << 32 | occasion, DIMENSIONS, spread));
        Self::new(std::array::from_fn(|i| own[i] + moved[i]), 30.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_voice_comes_back_whole_unless_it_is_of_another_model_or_damaged() {
        let voice = Voice::made_up(1, 0, 0.0);
        let text = serde_json::to_string(&voice).unwrap();
        assert_eq!(serde_json::from_str::<Voice>(&text).unwrap(), voice);
        for (from, to, words) in
            [(Voice::model(), "other", "model other"), ("30.0", "0", "damaged"), ("[", "[0,", "damaged")]
        {
            let error = serde_json::from_str::<Voice>(&text.replace(from, to)).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
    }
}
