//! What a criterion must say of speakers.

use super::Run;
use crate::selection::{Cluster, Criterion};

/// A family of speaker models over the blocks of one recording. Labels name a speaker for each block, from 0.
pub trait SpeakerModel: Sync {
    /// Its evidence saturates, so that a long recording does not split a speaker.
    type Speaker: Cluster;

    fn criterion(&self) -> Criterion;

    /// Scores are divided by this to become nats.
    fn temperature(&self) -> f64;

    /// The same for one piece of a turn, where no search has picked the best of many.
    fn piece_temperature(&self) -> f64 {
        self.temperature()
    }

    /// Of one cluster.
    fn speaker(&self, turns: &[Run]) -> Self::Speaker;

    /// One or more starts for the count: labels that keep different speakers apart, though one may have several.
    /// `cuts` are the speech frames at which the speaker may change.
    fn overcluster(&self, cuts: &[usize]) -> Vec<Vec<usize>>;

    /// Of speakers who have these turns.
    fn emissions(&self, speakers: &[Vec<Run>]) -> Option<Emissions<'_>>;

    /// Moves the boundaries to suit the speakers.
    fn resegment(&self, labels: &[usize]) -> Segmentation;

    /// The nats against a speaker who is known to be there but is hardly heard.
    fn unheard_cost(&self, _count: usize) -> f64 {
        f64::INFINITY
    }
}

/// Gives the log likelihoods of some blocks, [blocks, speakers].
pub type Emissions<'a> = Box<dyn Fn(Run) -> Vec<f32> + Sync + 'a>;

pub struct Segmentation {
    pub labels: Vec<usize>,
    /// It compares segmentations of one count.
    pub score: f64,
}
