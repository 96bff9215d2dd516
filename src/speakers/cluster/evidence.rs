//! Evidence from outside a model of speakers, such as another network's, which joins it in the last merges.

use super::{Run, Segmentation, SpeakerModel};
use crate::selection::{Cluster, Criterion, Fit};

pub trait Evidence: Sync {
    /// What it knows of one cluster.
    type Summary: Send + Sync;

    fn of(&self, turns: &[Run]) -> Self::Summary;

    fn absorb(&self, own: &mut Self::Summary, other: &Self::Summary);

    /// The log likelihood ratio of two people to one.
    fn apart(&self, a: &Self::Summary, b: &Self::Summary) -> f64;
}

/// `model`, with this evidence added if there is any.
pub fn with_evidence<M: SpeakerModel, E: Evidence>(model: M, evidence: Option<&E>) -> impl SpeakerModel {
    WithEvidence { model, evidence }
}

struct WithEvidence<'a, M, E> {
    model: M,
    evidence: Option<&'a E>,
}

struct Speaker<'a, S, E: Evidence> {
    speaker: S,
    evidence: Option<(&'a E, E::Summary)>,
    /// The model's scores for each nat.
    temperature: f64,
}

impl<S: Cluster, E: Evidence> Fit for Speaker<'_, S, E> {}

impl<S: Cluster, E: Evidence> Cluster for Speaker<'_, S, E> {
    fn pooled(&self, other: &Self) -> impl Fit {
        self.speaker.pooled(&other.speaker)
    }

    fn absorb(&mut self, other: &Self) {
        self.speaker.absorb(&other.speaker);
        if let (Some((evidence, own)), Some((_, other))) = (&mut self.evidence, &other.evidence) {
            evidence.absorb(own, other);
        }
    }

    fn split_gain(&self, other: &Self, criterion: Criterion) -> Option<f64> {
        let both = self.evidence.as_ref().zip(other.evidence.as_ref());
        let apart = both.map_or(0.0, |((evidence, a), (_, b))| evidence.apart(a, b));
        Some(self.speaker.split_gain(&other.speaker, criterion)? + self.temperature * apart)
    }
}

impl<'a, M: SpeakerModel, E: Evidence> SpeakerModel for WithEvidence<'a, M, E> {
    type Speaker = Speaker<'a, M::Speaker, E>;

    fn criterion(&self) -> Criterion {
        self.model.criterion()
    }

    fn temperature(&self) -> f64 {
        self.model.temperature()
    }

    fn speaker(&self, turns: &[Run]) -> Self::Speaker {
        let evidence = self.evidence.map(|evidence| (evidence, evidence.of(turns)));
        Speaker { speaker: self.model.speaker(turns), evidence, temperature: self.temperature() }
    }

    fn overcluster(&self, cuts: &[usize]) -> Vec<Vec<usize>> {
        self.model.overcluster(cuts)
    }

    fn resegment(&self, labels: &[usize]) -> Segmentation {
        self.model.resegment(labels)
    }
}
