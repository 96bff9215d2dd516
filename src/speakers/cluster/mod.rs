//! Who speaks in each block of speech, and how many speak.
//!
//! Both criteria go the same way: group the segments into too many clusters, resegment, and then let [`count`] decide
//! the last merges. They differ in their [`SpeakerModel`].

mod bic;
mod constraints;
mod count;
mod embeddings;
mod evidence;
mod grid;
mod observations;

pub use bic::GaussianSpeakers;
pub use constraints::LocalSpeakers;
pub use count::{Outcome, decide};
pub use embeddings::EmbeddingSpeakers;
pub use evidence::{Evidence, with_evidence};
pub use grid::{Grid, Run, coalesced, pieces};
pub use observations::{Observations, View, normalising};

use crate::models::hmm::smooth_part;
use crate::numeric::simd::Matrix;
use crate::numeric::statistics::arg_max;
use crate::selection::{Cluster, Criterion, agglomerate};
use rayon::prelude::*;

/// Groups that are compared pair by pair. More than this are first clustered in spans of this many.
const SPAN: usize = 96;
/// The most clusters that the search starts from, and so about the most speakers that are found unasked.
const MOST_CLUSTERS: usize = 128;
/// The blocks that are resegmented together, which bounds the HMM's memory. It forgets within the context on each side.
const STRETCH: usize = 1536;
const CONTEXT: usize = 48;

/// A family of speaker models over the blocks of one recording. Labels name a speaker for each block, from 0.
pub trait SpeakerModel: Sync {
    /// Its evidence saturates, so that a long recording does not split a speaker.
    type Speaker: Cluster;

    fn criterion(&self) -> Criterion;

    /// Scores are divided by this to become probabilities.
    fn temperature(&self) -> f64;

    fn speaker(&self, turns: &[Run]) -> Self::Speaker;

    /// One or more starts for the count: labels that keep different speakers apart, though one may have several.
    /// `cuts` are the speech frames at which the speaker may change.
    fn overcluster(&self, cuts: &[usize]) -> Vec<Vec<usize>>;

    /// Moves the boundaries to suit the speakers.
    fn resegment(&self, labels: &[usize]) -> Segmentation;
}

/// Labels from the HMM.
pub struct Segmentation {
    pub labels: Vec<usize>,
    pub log_likelihood: f64,
}

/// Fits speakers to the labels and labels to the speakers in turn, until nothing moves or `steps` times.
///
/// `sums` has a row for each block, and `log_likelihoods` gives the map from that to each speaker's.
fn resegment(
    grid: &Grid,
    sums: &[f32],
    labels: &[usize],
    steps: usize,
    log_likelihoods: impl Fn(&[Vec<Run>]) -> Option<Matrix>,
) -> Segmentation {
    let (blocks, width) = (labels.len(), sums.len() / labels.len().max(1));
    let mut found = Segmentation { labels: labels.to_vec(), log_likelihood: f64::MIN };
    for _ in 0..steps {
        let turns = turns_of(&found.labels);
        let Some(matrix) = log_likelihoods(&turns) else { break };
        let total: usize = turns.iter().map(Vec::len).sum();
        let prior: Vec<f32> = turns.iter().map(|turns| turns.len() as f32 / total as f32).collect();
        let stretch = |(index, labels): (usize, &mut [usize])| {
            let own = index * STRETCH..index * STRETCH + labels.len();
            let around = own.start.saturating_sub(CONTEXT)..blocks.min(own.end + CONTEXT);
            let (own, mut table) =
                (own.start - around.start..own.end - around.start, vec![0.0; around.len() * prior.len()]);
            matrix.apply(&sums[around.start * width..], width, &mut table);
            let log_likelihood = smooth_part(&mut table, &prior, &grid.jump[around], own.clone());
            labels
                .iter_mut()
                .zip(table.chunks(prior.len()).skip(own.start))
                .for_each(|(label, row)| *label = arg_max(row));
            log_likelihood
        };
        let mut labels = vec![0; blocks];
        found.log_likelihood = labels.par_chunks_mut(STRETCH).enumerate().map(stretch).collect::<Vec<_>>().iter().sum();
        let labels = renumbered(labels);
        if labels == found.labels {
            break;
        }
        found.labels = labels;
    }
    found
}

/// Each stretch of one label.
pub fn runs(labels: &[usize]) -> impl Iterator<Item = (usize, Run)> {
    labels.chunk_by(|a, b| a == b).scan(0, |end, run| {
        *end += run.len();
        Some((run[0], *end - run.len()..*end))
    })
}

fn speaker_count(labels: &[usize]) -> usize {
    labels.iter().max().map_or(0, |last| last + 1)
}

/// The turns of each speaker.
fn turns_of(labels: &[usize]) -> Vec<Vec<Run>> {
    let mut turns = vec![Vec::new(); speaker_count(labels)];
    runs(labels).for_each(|(label, run)| turns[label].push(run));
    turns
}

/// Numbers the speakers by first appearance, with no gaps.
fn renumbered(mut labels: Vec<usize>) -> Vec<usize> {
    let (mut numbers, mut next) = (vec![None; speaker_count(&labels)], 0);
    for label in &mut labels {
        *label = *numbers[*label].get_or_insert(next);
        next = next.max(*label + 1);
    }
    labels
}

/// The labels for speakers whose turns cover all blocks.
fn labels_of(speakers: &[Vec<Run>]) -> Vec<usize> {
    let mut labels = vec![0; speakers.iter().flatten().map(Run::len).sum()];
    for (label, turns) in speakers.iter().enumerate() {
        turns.iter().for_each(|turn| labels[turn.clone()].fill(label));
    }
    renumbered(labels)
}

/// Joins the groups of turns that have the same label.
fn joined(groups: &[Vec<Run>], labels: &[usize]) -> Vec<Vec<Run>> {
    let mut joined = vec![Vec::new(); speaker_count(labels)];
    groups.iter().zip(labels).for_each(|(group, &label)| joined[label].extend_from_slice(group));
    joined
}

/// Agglomerates `segments` until the criterion stops: within spans and then across them, so in linear time.
fn group<C: Cluster>(segments: &[Run], criterion: Criterion, cluster: impl Fn(&[Run]) -> C + Sync) -> Vec<usize> {
    let merged = |groups: &[Vec<Run>], most: usize| {
        let tree = agglomerate(groups.par_iter().map(|group| cluster(group)).collect(), criterion);
        joined(groups, &tree.labels(tree.count().min(most)))
    };
    let mut groups: Vec<Vec<Run>> = segments.iter().map(|segment| vec![segment.clone()]).collect();
    while groups.len() > 3 * SPAN {
        groups = groups.par_chunks(SPAN).flat_map_iter(|span| merged(span, SPAN * 2 / 3)).collect();
    }
    labels_of(&merged(&groups, MOST_CLUSTERS))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_and_turns_convert_both_ways() {
        let labels = renumbered(vec![4, 4, 1, 4, 7, 7]);
        assert_eq!(labels, [0, 0, 1, 0, 2, 2]);
        assert_eq!(turns_of(&labels), [vec![0..2, 3..4], vec![2..3], vec![4..6]]);
        assert_eq!(labels_of(&turns_of(&labels)), labels);
        assert_eq!(labels_of(&joined(&turns_of(&labels), &[1, 0, 1])), [0, 0, 1, 0, 0, 0]);
    }
}
