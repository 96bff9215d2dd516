//! One speaker's evidence in every stream, as a cluster for the selection core.

use super::prior::Prior;
use super::{Run, Stream};
use crate::models::shift::Shift;
use crate::selection::{Bound, Cluster, Fit};

/// How a stream enters an objective, which for it is `weight`·(`tempering`·log likelihood − KL).
#[derive(Debug, Clone, Copy)]
pub struct Weights {
    pub tempering: f32,
    pub weight: f32,
    /// The variance of each turn's offset from its speaker, where speakers have a variance of 1. With it, a turn
    /// counts as one draw however long it is.
    pub turn_offset: f32,
    /// The same for all the turns of a cluster, which may share a posture or a tone. With it, so do many turns.
    pub cluster_offset: f32,
}

impl Weights {
    /// With the KL term multiplied by `penalty`.
    pub fn penalised(self, penalty: f64) -> Self {
        let factor = penalty as f32;
        Self {
            tempering: self.tempering / factor,
            weight: self.weight * factor,
            turn_offset: self.turn_offset * factor,
            cluster_offset: self.cluster_offset * factor,
        }
    }
}

/// What one stream says of the cluster, and through the cluster's offset, of the speaker.
struct Part {
    weights: Weights,
    cluster: Shift,
    speaker: Shift,
}

impl Part {
    fn new(weights: Weights, cluster: Shift) -> Self {
        Self { weights, speaker: cluster.clone().through_offset(weights.cluster_offset), cluster }
    }
}

pub struct Speaker {
    parts: Vec<Part>,
    prior: Option<Prior>,
    blocks: usize,
    bound: Bound,
}

impl Speaker {
    pub fn new(streams: &[(&Stream, Weights)], turns: &[Run], prior: Option<Prior>) -> Self {
        let part = |&(stream, weights): &(&Stream, Weights)| {
            let shift =
                |turns: &[Run]| stream.shift(&stream.sum(turns), weights.tempering).through_offset(weights.turn_offset);
            // Without offsets, all turns can be summed as one.
            let together = if weights.turn_offset > 0.0 { 1 } else { turns.len().max(1) };
            let cluster = turns.chunks(together).map(shift).reduce(|sum, turn| sum.plus(&turn));
            Part::new(weights, cluster.unwrap_or_else(|| shift(&[])))
        };
        Self::of_parts(streams.iter().map(part).collect(), prior, turns.iter().map(Run::len).sum())
    }

    fn of_parts(parts: Vec<Part>, prior: Option<Prior>, blocks: usize) -> Self {
        Self {
            bound: total(&parts, parts.iter().filter_map(|part| part.speaker.bound()), prior, blocks),
            parts,
            prior,
            blocks,
        }
    }
}

fn total(parts: &[Part], bounds: impl Iterator<Item = Bound>, prior: Option<Prior>, blocks: usize) -> Bound {
    let weighted = bounds.zip(parts).map(|(bound, part)| {
        let weight = f64::from(part.weights.weight);
        Bound::new(weight * bound.expected_log_likelihood, weight * bound.divergence)
    });
    weighted.chain(prior.map(|prior| Bound::new(0.0, prior.cost(blocks)))).sum()
}

impl Fit for Speaker {
    fn bound(&self) -> Option<Bound> {
        Some(self.bound)
    }
}

impl Cluster for Speaker {
    fn pooled(&self, other: &Self) -> impl Fit {
        total(
            &self.parts,
            self.parts.iter().zip(&other.parts).map(|(a, b)| a.speaker.bound_with(&b.speaker)),
            self.prior,
            self.blocks + other.blocks,
        )
    }

    fn absorb(&mut self, other: &Self) {
        let parts =
            self.parts.drain(..).zip(&other.parts).map(|(a, b)| Part::new(a.weights, a.cluster.plus(&b.cluster)));
        *self = Self::of_parts(parts.collect(), self.prior, self.blocks + other.blocks);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::selection::Criterion;

    /// The gain from splitting two sources that lie `apart`, each with `turns` turns of `length` blocks.
    fn gain(apart: f32, turns: usize, length: usize, turn_offset: f32, cluster_offset: f32) -> f64 {
        let blocks = turns * length;
        let stream =
            Stream::of_rows(1, 1.0, &[[1.0, apart / 2.0].repeat(blocks), [1.0, -apart / 2.0].repeat(blocks)].concat());
        let streams = [(&stream, Weights { tempering: 1.0, weight: 1.0, turn_offset, cluster_offset })];
        let [a, b] =
            [0, turns].map(|first| (first..first + turns).map(|i| i * length..(i + 1) * length).collect::<Vec<_>>());
        Speaker::new(&streams, &a, None).split_gain(&Speaker::new(&streams, &b, None), Criterion::Elbo).unwrap()
    }

    #[test]
    fn offsets_keep_a_small_difference_from_growing_into_a_speaker() {
        assert!(gain(0.3, 1, 5000, 0.0, 0.0) > 100.0);
        assert!(gain(0.3, 1, 5000, 0.1, 0.0) < 0.0);
        assert!(gain(0.3, 500, 10, 0.1, 0.0) > 10.0);
        assert!(gain(0.3, 500, 10, 0.1, 0.1) < 0.0);
        assert!(gain(2.5, 1, 10, 0.1, 0.1) > 2.0);
    }
}
