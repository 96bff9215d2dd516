//! Known voices as evidence while clustering: two people cannot both be Ann.
//!
//! With Pₖ(a) the probability that cluster a is the known person k, the prior that a and b are two people is
//! multiplied by 1 − Σₖ Pₖ(a)·Pₖ(b). That mends a split host, and leaves strangers as they are.

use super::{BlockVoices, KnownVoices, Voice};
use crate::selection::{Cluster, Criterion, Fit};
use crate::speakers::cluster::{Run, Segmentation, SpeakerModel};

/// The chance that someone else fools the voiceprint wholly, as a twin may. It bounds the evidence.
const FOOLED: f64 = 1e-3;

type Evidence<'a> = Option<(&'a KnownVoices, &'a BlockVoices)>;

/// `model`, with this evidence added to its last merges.
pub fn recognising<M: SpeakerModel>(model: M, evidence: Evidence) -> impl SpeakerModel {
    Recognising { model, evidence }
}

struct Recognising<'a, M> {
    model: M,
    evidence: Evidence<'a>,
}

struct Speaker<'a, S> {
    speaker: S,
    identity: Option<Identity<'a>>,
    /// The model's scores for each nat.
    temperature: f64,
}

struct Identity<'a> {
    known: &'a KnownVoices,
    voice: Voice,
    /// Of being each known person.
    chances: Vec<f64>,
}

impl<'a> Identity<'a> {
    fn new(known: &'a KnownVoices, voice: Voice) -> Self {
        let odds = known.odds(&voice);
        let total = 1.0 + odds.iter().sum::<f64>();
        Self { known, voice, chances: odds.into_iter().map(|odds| odds / total).collect() }
    }
}

impl<S: Cluster> Fit for Speaker<'_, S> {}

impl<S: Cluster> Cluster for Speaker<'_, S> {
    fn pooled(&self, other: &Self) -> impl Fit {
        self.speaker.pooled(&other.speaker)
    }

    fn absorb(&mut self, other: &Self) {
        self.speaker.absorb(&other.speaker);
        if let (Some(own), Some(other)) = (&mut self.identity, &other.identity) {
            *own = Identity::new(own.known, own.voice.joined(&other.voice));
        }
    }

    fn split_gain(&self, other: &Self, criterion: Criterion) -> Option<f64> {
        let both = self.identity.iter().zip(&other.identity).flat_map(|(a, b)| a.chances.iter().zip(&b.chances));
        let same: f64 = both.map(|(a, b)| a * b).sum();
        Some(self.speaker.split_gain(&other.speaker, criterion)? + self.temperature * (same * (FOOLED - 1.0)).ln_1p())
    }
}

impl<'a, M: SpeakerModel> SpeakerModel for Recognising<'a, M> {
    type Speaker = Speaker<'a, M::Speaker>;

    fn criterion(&self) -> Criterion {
        self.model.criterion()
    }

    fn temperature(&self) -> f64 {
        self.model.temperature()
    }

    fn speaker(&self, turns: &[Run]) -> Self::Speaker {
        let identity = self.evidence.map(|(known, voices)| Identity::new(known, voices.voice(turns)));
        Speaker { speaker: self.model.speaker(turns), identity, temperature: self.temperature() }
    }

    fn oversplit(&self, cuts: &[usize]) -> Vec<Vec<usize>> {
        self.model.oversplit(cuts)
    }

    fn resegment(&self, labels: &[usize]) -> Segmentation {
        self.model.resegment(labels)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn only_two_clusters_of_one_known_person_are_drawn_together() {
        let mut known = KnownVoices::default();
        (0..2).for_each(|person| known.add(person.to_string(), &Voice::made_up(person, 0, 0.2)));
        let added = |a: u64, b: u64| {
            let [a, b] =
                [(a, 1), (b, 2)].map(|(person, occasion)| Voice::made_up(person, occasion, 0.2)).map(|voice| Speaker {
                    speaker: voice.speaker(),
                    identity: Some(Identity::new(&known, voice)),
                    temperature: 1.0,
                });
            a.split_gain(&b, Criterion::Evidence).unwrap()
                - a.speaker.split_gain(&b.speaker, Criterion::Evidence).unwrap()
        };
        assert_close(added(0, 0), FOOLED.ln(), 0.1);
        [added(0, 1), added(0, 5), added(5, 5)].into_iter().for_each(|nats| assert_close(nats, 0.0, 0.01));
    }
}
