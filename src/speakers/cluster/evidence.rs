//! Evidence on pairs of clusters, which joins a model of speakers in the last merges.
//!
//! It is summed over the pairs within each person, so the score stays a function of the partition.

use super::model::{Emissions, Segmentation};
use super::{Run, SpeakerModel};
use crate::selection::{Cluster, Criterion, Fit};

pub trait Evidence: Copy + Send + Sync {
    /// What it knows of one cluster.
    type Summary: Clone + Send + Sync;

    fn of(self, turns: &[Run]) -> Self::Summary;

    /// The log likelihood ratio of two people to one.
    fn apart(self, a: &Self::Summary, b: &Self::Summary) -> f64;
}

/// `model`, with this evidence added if there is any.
pub fn with_evidence<M: SpeakerModel, E: Evidence>(model: M, evidence: Option<E>) -> impl SpeakerModel {
    WithEvidence { model, evidence }
}

struct WithEvidence<M, E> {
    model: M,
    evidence: Option<E>,
}

struct Speaker<S, E: Evidence> {
    speaker: S,
    clusters: Vec<(E, E::Summary)>,
    /// The evidence against its clusters being one person, on the model's scale.
    against: f64,
    temperature: f64,
}

impl<S, E: Evidence> Speaker<S, E> {
    fn apart(&self, other: &Self) -> f64 {
        let pairs = self.clusters.iter().flat_map(|(own, a)| other.clusters.iter().map(|(_, b)| own.apart(a, b)));
        self.temperature * pairs.sum::<f64>()
    }
}

impl<S: Cluster, E: Evidence> Fit for Speaker<S, E> {
    fn log_evidence(&self) -> Option<f64> {
        Some(self.speaker.log_evidence()? - self.against)
    }
}

impl<S: Cluster, E: Evidence> Cluster for Speaker<S, E> {
    fn pooled(&self, other: &Self) -> impl Fit {
        self.speaker.pooled(&other.speaker)
    }

    fn absorb(&mut self, other: &Self) {
        self.against += other.against + self.apart(other);
        self.speaker.absorb(&other.speaker);
        self.clusters.extend_from_slice(&other.clusters);
    }

    fn split_gain(&self, other: &Self, criterion: Criterion) -> Option<f64> {
        Some(self.speaker.split_gain(&other.speaker, criterion)? + self.apart(other))
    }
}

impl<M: SpeakerModel, E: Evidence> SpeakerModel for WithEvidence<M, E> {
    type Speaker = Speaker<M::Speaker, E>;

    fn criterion(&self) -> Criterion {
        self.model.criterion()
    }

    fn temperature(&self) -> f64 {
        self.model.temperature()
    }

    fn piece_temperature(&self) -> f64 {
        self.model.piece_temperature()
    }

    fn speaker(&self, turns: &[Run]) -> Self::Speaker {
        let clusters = Vec::from_iter(self.evidence.map(|evidence| (evidence, evidence.of(turns))));
        Speaker { speaker: self.model.speaker(turns), clusters, against: 0.0, temperature: self.temperature() }
    }

    fn overcluster(&self, cuts: &[usize]) -> Vec<Vec<usize>> {
        self.model.overcluster(cuts)
    }

    fn resegment(&self, labels: &[usize]) -> Segmentation {
        self.model.resegment(labels)
    }

    fn emissions(&self, speakers: &[Vec<Run>]) -> Option<Emissions<'_>> {
        self.model.emissions(speakers)
    }

    fn unheard_cost(&self, count: usize) -> f64 {
        self.model.unheard_cost(count)
    }
}
