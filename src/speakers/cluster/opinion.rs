//! A second opinion: what a pretrained embedding model made of some pieces of each cluster.

use super::labels::renumbered;
use super::{Grid, Run, pieces};
use crate::annotation::Span;
use crate::frontend::activity::Activity;
use crate::frontend::features::{FRAME_RATE, frame_time};
use crate::frontend::speech::Speech;
use crate::selection::{Cluster, Criterion, Fit, agglomerate};
use crate::speakers::objective::{Directions, Scatter, Spread, add_scaled, inner, unit};
use crate::speakers::tuning::{Revising, Weighting};
use std::collections::{BTreeMap, HashMap};

/// The most seconds that are heard of a cluster, and the fewest of a piece.
const ENOUGH: f32 = 20.0;
const SHORTEST: f32 = 0.5;
/// A piece has at most so many blocks, and no pause of more frames than this.
const LONGEST: usize = 20;
const LONGEST_PAUSE: u8 = 60;
/// The model takes people who share a noise for one, and cannot tell two who talk at once.
const CLARITY: Weighting = Weighting { snr_power: 0.35, overlap_discount: 1.0 };
/// Neighbouring pieces of one cluster are seldom more alike than this under the model that was calibrated.
const MOST_ALIKE: f64 = 0.75;

/// The pieces to hear, in order of time.
#[derive(Clone)]
pub struct Pieces {
    runs: Vec<Run>,
    /// Of each block of the recording, where what is unclear counts for less.
    seconds: Vec<f32>,
}

impl Pieces {
    /// The clearest of each cluster of each of the `starts`. None lies across a change in any of them.
    pub fn new(starts: &[Vec<usize>], (grid, speech): (&Grid, &Speech), activity: &Activity) -> Self {
        let length = |blocks: &Run| {
            (grid.blocks[blocks.end - 1].end - grid.blocks[blocks.start].start) as f32 / FRAME_RATE as f32
        };
        let seconds = |(index, block)| length(&(index..index + 1)) * CLARITY.of(activity, speech.span(block));
        let seconds: Vec<f32> = grid.blocks.iter().enumerate().map(seconds).collect();
        let is_edge = |&block: &usize| {
            grid.pauses[block] > LONGEST_PAUSE || starts.iter().any(|labels| labels[block] != labels[block - 1])
        };
        let edges: Vec<usize> =
            [0].into_iter().chain((1..seconds.len()).filter(is_edge)).chain([seconds.len()]).collect();
        let mut runs: Vec<Run> = edges.windows(2).flat_map(|edges| pieces(edges[0]..edges[1], LONGEST)).collect();
        // The second that is added puts long pieces first.
        let merit = |run: &Run| seconds[run.clone()].iter().sum::<f32>() / (length(run) + 1.0);
        runs.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        let mut heard = HashMap::new();
        runs.retain(|run| {
            let clusters = starts.iter().map(|labels| labels[run.start]).enumerate();
            let is_wanted = length(run) >= SHORTEST && clusters.clone().any(|own| heard.get(&own) < Some(&ENOUGH));
            clusters.filter(|_| is_wanted).for_each(|own| *heard.entry(own).or_default() += length(run));
            is_wanted
        });
        runs.sort_by_key(|run| run.start);
        Self { runs, seconds }
    }

    pub fn spans(&self, grid: &Grid, speech: &Speech) -> Vec<Span> {
        let frames = |run: &Run| speech.span(&grid.blocks[run.start]).start..speech.span(&grid.blocks[run.end - 1]).end;
        self.runs.iter().map(frames).map(|own| frame_time(own.start)..frame_time(own.end)).collect()
    }

    /// The index of each piece that lies in these blocks, and its part there.
    fn within(&self, blocks: Run) -> impl Iterator<Item = (usize, Run)> {
        let later = self.runs.iter().enumerate().skip(self.runs.partition_point(|run| run.end <= blocks.start));
        let part = move |(index, run): (usize, &Run)| (index, run.start.max(blocks.start)..run.end.min(blocks.end));
        later.map(part).take_while(|(_, part)| !part.is_empty())
    }
}

#[derive(Clone)]
pub struct Opinion {
    pieces: Pieces,
    /// One for each piece, of length 1.
    embeddings: Vec<Vec<f32>>,
}

/// Embeddings that are summed over their `seconds`, with the sum of the squares of the pieces' seconds.
pub struct Heard {
    pub sum: Vec<f32>,
    pub seconds: f32,
    squares: f32,
}

impl Heard {
    pub fn directions(&self, spread: Spread, dimensions: f32) -> Directions {
        match self.squares > 1e-6 {
            true => Directions::of_direction(&self.sum, spread.variance(self.seconds, self.squares), dimensions),
            false => Directions::unknown(self.sum.len(), dimensions),
        }
    }
}

impl Opinion {
    pub fn new(pieces: Pieces, embeddings: &[Vec<f32>]) -> Self {
        Self { pieces, embeddings: embeddings.iter().map(|own| unit(own)).collect() }
    }

    pub fn heard(&self, turns: &[Run]) -> Heard {
        let mut heard =
            Heard { sum: vec![0.0; self.embeddings.first().map_or(1, Vec::len)], seconds: 0.0, squares: 0.0 };
        for (index, part) in turns.iter().flat_map(|turn| self.pieces.within(turn.clone())) {
            let seconds: f32 = self.pieces.seconds[part].iter().sum();
            add_scaled(&mut heard.sum, &self.embeddings[index], seconds);
            (heard.seconds, heard.squares) = (heard.seconds + seconds, heard.squares + seconds * seconds);
        }
        heard
    }

    /// Less this `share` of the mean embedding.
    pub fn centred(&self, share: f32) -> Self {
        let all = self.heard(&[0..self.pieces.seconds.len()]);
        let mut embeddings = self.embeddings.clone();
        embeddings.iter_mut().for_each(|own| add_scaled(own, &all.sum, -share / all.seconds.max(f32::EPSILON)));
        Self::new(self.pieces.clone(), &embeddings)
    }

    /// For a model that was not calibrated. Some give every voice nearly the same direction, so the mean is taken away
    /// until the pieces of one cluster differ as the constants expect.
    pub fn on_the_usual_scale(&self, labels: &[usize]) -> Self {
        let runs = &self.pieces.runs;
        let pairs = Vec::from_iter((1..runs.len()).filter(|&i| labels[runs[i].start] == labels[runs[i - 1].start]));
        let is_usual = |own: &Self| {
            let cosines = pairs.iter().map(|&i| inner(&own.embeddings[i], &own.embeddings[i - 1]));
            cosines.sum::<f64>() <= MOST_ALIKE * pairs.len() as f64
        };
        (0..32).map(|step| self.centred(1.0 - 0.8f32.powi(step))).find(is_usual).unwrap_or_else(|| self.centred(1.0))
    }

    /// Its part of the clusters' ELBO, and what adds its part to the emissions of some blocks.
    pub fn fitted(&self, clusters: &[Vec<Run>], scatter: Scatter) -> (f64, impl Fn(Run, &mut [f32]) + use<'_>) {
        let sums: Vec<_> = clusters.iter().map(|turns| self.heard(turns).sum).collect();
        let means: Vec<_> = sums.iter().map(|sum| scatter.expected(sum)).collect();
        let add = move |blocks: Run, table: &mut [f32]| {
            for (index, part) in self.pieces.within(blocks.clone()) {
                let rates = Vec::from_iter(means.iter().map(|mean| inner(mean, &self.embeddings[index]) as f32));
                for block in part {
                    add_scaled(&mut table[(block - blocks.start) * rates.len()..], &rates, self.pieces.seconds[block]);
                }
            }
        };
        (sums.iter().map(|sum| scatter.elbo(sum)).sum(), add)
    }

    /// Where a cluster's pieces disagree, all but the largest group of them become clusters of their own.
    pub fn split(&self, labels: &[usize], spread: Spread, revising: Revising) -> Vec<usize> {
        let (mut labels, mut clusters) = (labels.to_vec(), BTreeMap::<usize, Vec<&Run>>::new());
        self.pieces.runs.iter().for_each(|run| clusters.entry(labels[run.start]).or_default().push(run));
        let mut next = labels.iter().max().map_or(0, |last| last + 1);
        for runs in clusters.into_values() {
            let group = |run: &&Run| Group { heard: self.heard(std::slice::from_ref(run)), spread, revising };
            let tree = agglomerate(runs.iter().map(group).collect(), Criterion::Evidence);
            let (groups, mut sizes) = (tree.labels(tree.count()), vec![0; tree.count()]);
            runs.iter().zip(&groups).for_each(|(run, &group)| sizes[group] += run.len());
            let stays = (0..sizes.len()).max_by_key(|&group| sizes[group]);
            for (run, group) in runs.into_iter().zip(groups).filter(|own| Some(own.1) != stays) {
                labels[run.clone()].fill(next + group);
            }
            next += sizes.len();
        }
        renumbered(labels)
    }
}

/// Pieces that stay in one cluster.
struct Group {
    heard: Heard,
    spread: Spread,
    revising: Revising,
}

impl Fit for Group {}

impl Cluster for Group {
    fn pooled(&self, _: &Self) -> impl Fit {
        self
    }

    fn absorb(&mut self, Self { heard, .. }: &Self) {
        add_scaled(&mut self.heard.sum, &heard.sum, 1.0);
        self.heard.seconds += heard.seconds;
        self.heard.squares += heard.squares;
    }

    fn split_gain(&self, other: &Self, _: Criterion) -> Option<f64> {
        let [a, b] = [self, other].map(|own| own.heard.directions(self.spread, self.revising.dimensions));
        Some(self.revising.together - a.log_ratio_with(&b))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::speakers::tuning::Tuning;
    use crate::testing::noise;

    /// Pieces of 4 s by these made-up people, whose embeddings all have so much in `common`.
    fn opinion(people: &[u64], common: f32) -> Opinion {
        let runs = Vec::from_iter((0..people.len()).map(|piece| 20 * piece..20 * piece + 20));
        let embedding = |(piece, &person): (u64, &u64)| {
            let mut own = noise(person, 192, 1.0);
            add_scaled(&mut own, &noise(100 + piece, 192, 0.7), 1.0);
            add_scaled(&mut own, &noise(99, 192, 1.0), common);
            own
        };
        let pieces = Pieces { runs, seconds: vec![0.2; 20 * people.len()] };
        Opinion::new(pieces, &Vec::from_iter((0..).zip(people).map(embedding)))
    }

    #[test]
    fn a_cluster_of_two_people_is_split_on_any_models_scale_and_one_of_one_is_not() {
        let (tuning, one) = (Tuning::built_in(), [0; 120]);
        let split = |own: Opinion| {
            Vec::from_iter(own.split(&one, tuning.opinion_spread, tuning.opinion).into_iter().step_by(20))
        };
        assert_eq!(split(opinion(&[1; 6], 0.0)), [0; 6]);
        let two = [1, 1, 1, 1, 2, 2];
        assert_eq!(split(opinion(&two, 0.0)), [0, 0, 0, 0, 1, 1]);
        assert_eq!(split(opinion(&two, 5.0)), [0; 6]);
        assert_eq!(
            split(opinion(&two, 5.0).on_the_usual_scale(&[vec![0; 80], vec![1; 40]].concat())),
            [0, 0, 0, 0, 1, 1]
        );
    }
}
