//! A person's voice on one occasion, as it is stored.

use crate::frontend::embedding::{self, DIMENSIONS};
use crate::speakers::objective::{Speaker, add_scaled, unit};
use serde::{Deserialize, Serialize};

/// What one recording says about a person's voice.
///
/// It is personal data. It is an aid for sorting recordings, and not for authentication or forensics. It can be stored
/// with serde, and is only ever compared with voices of the same [model](Voice::embedding_model).
///
/// ```
/// use whospoke::{Audio, Options, Voice};
///
/// let (voice, _warnings) = Voice::of_audio(&Audio::open("fixtures/conversation.wav")?, &Options::default())?;
/// assert!(voice.compare(&voice).probability > 0.9);
/// # Ok::<(), whospoke::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(remote = "Self")]
pub struct Voice {
    model: String,
    /// Of speech, of which what is unclear counts for less.
    pub(super) seconds: f32,
    embedding: Vec<f32>,
    #[serde(default)]
    pub(super) conditions: Conditions,
}

/// How the speech was heard.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Conditions {
    pub telephone: bool,
    /// The share of the sound that is not the voice.
    pub noise: f32,
}

impl Voice {
    /// The embedding, a vector of length 1. The cosine of two says how alike the voices are.
    pub fn embedding(&self) -> &[f32] {
        &self.embedding
    }

    /// The name of the model that made it.
    pub fn embedding_model(&self) -> &str {
        &self.model
    }

    /// The name of the built-in model. It changes when the network is trained anew.
    pub fn model() -> &'static str {
        embedding::VERSION
    }

    pub(super) fn new(model: &str, direction: &[f32], seconds: f32, conditions: Conditions) -> Self {
        Self { model: model.into(), seconds: seconds.max(f32::EPSILON), embedding: unit(direction), conditions }
    }

    /// From a sum of the built-in embeddings that is not centred.
    pub(super) fn built_in(sum: &[f32; DIMENSIONS], seconds: f32, conditions: Conditions) -> Self {
        Self::new(Self::model(), &embedding::across_occasions(*sum), seconds, conditions)
    }

    pub(crate) fn of_speaker(speaker: &Speaker, conditions: Conditions) -> Self {
        Self::built_in(&speaker.expected_voice(), speaker.seconds(), conditions)
    }

    /// With more speech of the same recording.
    pub(crate) fn joined(&self, other: &Self) -> Self {
        let (seconds, mut sum) = (self.seconds + other.seconds, vec![0.0; self.embedding.len()]);
        [self, other].iter().for_each(|own| add_scaled(&mut sum, &own.embedding, own.seconds));
        let noise = (self.seconds * self.conditions.noise + other.seconds * other.conditions.noise) / seconds;
        let telephone = self.conditions.telephone || other.conditions.telephone;
        Self::new(&self.model, &sum, seconds, Conditions { telephone, noise })
    }
}

impl Serialize for Voice {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self, serializer)
    }
}

impl<'de> Deserialize<'de> for Voice {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let voice = Self::deserialize(deserializer)?;
        let is_sound = voice.seconds.is_normal()
            && voice.seconds > 0.0
            && voice.embedding.iter().all(|x| x.abs() < 1.01)
            && (0.0..=1.0).contains(&voice.conditions.noise)
            && (voice.model != Self::model() || voice.embedding.len() == DIMENSIONS);
        is_sound.then_some(voice).ok_or_else(|| serde::de::Error::custom("this voice is damaged; analyse it again"))
    }
}

#[cfg(test)]
impl Voice {
    /// Half a minute of a made-up `person`, whose voice is moved by `spread` on this `occasion`.
    pub(crate) fn made_up(person: u64, occasion: u64, spread: f32) -> Self {
        let mut own = crate::testing::noise(person, DIMENSIONS, 1.0);
        add_scaled(&mut own, &crate::testing::noise((person + 1) << 32 | occasion, DIMENSIONS, spread), 1.0);
        Self::new(Self::model(), &own, 30.0, Conditions::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_voice_comes_back_whole_unless_it_is_damaged() {
        let voice = Voice::made_up(1, 0, 0.0);
        let text = serde_json::to_string(&voice).unwrap();
        assert_eq!(serde_json::from_str::<Voice>(&text).unwrap(), voice);
        for (from, to) in [("30.0", "0"), ("[", "[0,"), (r#""noise":0.0"#, r#""noise":7"#)] {
            let error = serde_json::from_str::<Voice>(&text.replace(from, to)).unwrap_err().to_string();
            assert!(error.contains("damaged"), "{error}");
        }
    }

    #[test]
    fn a_voice_of_an_earlier_release_opens_and_is_no_evidence_for_or_against() {
        let stored = r#"{"model": "whospoke-05b0861c", "seconds": 9.5, "embedding": [0.6, 0.8]}"#;
        let old: Voice = serde_json::from_str(stored).unwrap();
        assert_eq!((old.embedding_model(), old.embedding()), ("whospoke-05b0861c", &[0.6, 0.8][..]));
        assert_eq!(old.compare(&Voice::made_up(1, 0, 0.0)).log_ratio, 0.0);
    }
}
