//! The number of speakers: a partition and a score for each count near the best, and the posterior over them.

use super::grid::{coalesced, pieces};
use super::labels::{joined, labels_of, speaker_count};
use super::unheard::with_unheard;
use super::{Run, SpeakerModel, turns_of};
use crate::selection::{Cluster, Dendrogram, agglomerate, best, posterior};
use rayon::prelude::*;
use std::ops::RangeInclusive;

/// Counts above the best that are fitted too.
const NEIGHBOURS: usize = 2;
/// A speaker is split by clustering at most this many pieces, of at most this many blocks.
const MOST_PIECES: usize = 32;
const LONGEST_PIECE: usize = 10;
/// Less likely counts are left out of the posterior.
const NEGLIGIBLE: f64 = 1e-4;

pub struct Outcome {
    pub labels: Vec<usize>,
    /// The start that they came from.
    pub start: usize,
    /// By count, from 0.
    chances: Vec<f64>,
}

impl Outcome {
    /// Counts in rising order, with their probabilities. The `neighbours` of the best are there however unlikely.
    pub fn posterior(&self, neighbours: bool) -> Vec<(usize, f64)> {
        let is_near = |count: usize| neighbours && count.abs_diff(speaker_count(&self.labels)) <= NEIGHBOURS;
        let is_shown = |&(count, chance): &(usize, f64)| chance >= NEGLIGIBLE || (chance > 0.0 && is_near(count));
        let shown: Vec<(usize, f64)> = self.chances.iter().copied().enumerate().filter(is_shown).collect();
        let total: f64 = shown.iter().map(|(_, chance)| chance).sum();
        shown.into_iter().map(|(count, chance)| (count, chance / total)).collect()
    }
}

/// A way to make two speakers of one.
struct Split {
    parts: [Vec<Run>; 2],
    gain: f64,
}

/// One start's partitions for every count: by merges below its own count, and by splits above it.
struct Hierarchy {
    start: Vec<Vec<Run>>,
    tree: Dendrogram,
    /// In order, the speaker who is split, and their parts, which go to the end of the list.
    splits: Vec<(usize, [Vec<Run>; 2])>,
    /// For k + 1 speakers, relative to one, in nats.
    scores: Vec<f64>,
}

impl Hierarchy {
    fn new(model: &impl SpeakerModel, overcluster: &[usize], allowed: &RangeInclusive<usize>) -> Self {
        let mut speakers = turns_of(overcluster);
        let tree = agglomerate(speakers.par_iter().map(|turns| model.speaker(turns)).collect(), model.criterion());
        let mut scores = vec![0.0];
        let extend =
            |scores: &mut Vec<f64>, gain: f64| scores.push(scores[scores.len() - 1] + gain / model.temperature());
        tree.merges().iter().rev().for_each(|merge| extend(&mut scores, -merge.gain));

        let (start, mut splits, mut proposals) = (speakers.clone(), Vec::new(), Vec::new());
        while speakers.len() < (*allowed.end()).min(best(&among(&scores, allowed)).unwrap_or(1) + NEIGHBOURS) {
            proposals.par_extend(speakers[proposals.len()..].par_iter().map(|turns| split(model, turns)));
            let gains: Vec<_> = proposals.iter().map(|split: &Option<Split>| Some(split.as_ref()?.gain)).collect();
            let Some((index, Split { parts, gain })) = best(&gains).and_then(|i| Some((i, proposals.remove(i)?)))
            else {
                break;
            };
            speakers.remove(index);
            speakers.extend(parts.clone());
            splits.push((index, parts));
            extend(&mut scores, gain);
        }
        Self { start, tree, splits, scores }
    }

    fn posterior(&self, allowed: &RangeInclusive<usize>) -> Vec<f64> {
        posterior(&among(&self.scores, allowed)).unwrap_or_default()
    }

    fn labels(&self, count: usize) -> Vec<usize> {
        let mut speakers = joined(&self.start, &self.tree.labels(count));
        for (index, parts) in self.splits.iter().take(count.saturating_sub(self.start.len())) {
            speakers.remove(*index);
            speakers.extend(parts.clone());
        }
        labels_of(&speakers)
    }
}

/// The scores by count, from 0, of the counts that are `allowed`, or of the most that the speech can hold.
fn among(scores: &[f64], allowed: &RangeInclusive<usize>) -> Vec<Option<f64>> {
    let counts = (*allowed.start()).min(scores.len())..=*allowed.end();
    (0..=scores.len()).map(|count| counts.contains(&count).then(|| scores[count - 1])).collect()
}

/// The posterior is the mean of those of the `starts`, and the labels are the best that any of them has for its mode.
pub fn decide(model: &impl SpeakerModel, starts: &[Vec<usize>], allowed: &RangeInclusive<usize>) -> Outcome {
    let hierarchies: Vec<Hierarchy> = starts.par_iter().map(|start| Hierarchy::new(model, start, allowed)).collect();
    let chances = mean_posterior(&hierarchies, allowed);
    let count = best(&chances.iter().copied().map(Some).collect::<Vec<_>>()).unwrap_or(1);
    let with_fewer = || {
        let free = mean_posterior(&hierarchies, &(1..=count));
        let score = |(heard, chance): (usize, &f64)| chance.ln() - model.unheard_cost(count) * (count - heard) as f64;
        let scores =
            free.iter().enumerate().take(count + 1).map(|own| Some(score(own)).filter(|score| score.is_finite()));
        let heard = best(&scores.collect::<Vec<_>>()).filter(|&heard| heard < count)?;
        let (labels, start) = best_labels(model, &hierarchies, heard, &(1..=count));
        Some((with_unheard(model, &labels, count)?, start))
    };
    let found = (count == *allowed.start() && count > 1).then(with_fewer).flatten();
    let (labels, start) = found.unwrap_or_else(|| best_labels(model, &hierarchies, count, allowed));
    Outcome { labels, start, chances }
}

/// By count, from 0.
fn mean_posterior(hierarchies: &[Hierarchy], allowed: &RangeInclusive<usize>) -> Vec<f64> {
    let all: Vec<Vec<f64>> = hierarchies.iter().map(|own| own.posterior(allowed)).collect();
    let mean = |count: usize| all.iter().filter_map(|own| own.get(count)).sum::<f64>() / all.len() as f64;
    (0..all.iter().map(Vec::len).max().unwrap_or(0)).map(mean).collect()
}

/// For this count, with the start that they came from.
fn best_labels(
    model: &impl SpeakerModel,
    hierarchies: &[Hierarchy],
    count: usize,
    allowed: &RangeInclusive<usize>,
) -> (Vec<usize>, usize) {
    let resegmented = |hierarchy: &Hierarchy| {
        let labels = hierarchy.labels(count);
        let moved = model.resegment(&labels);
        // The count is settled, so resegmentation may not lose a speaker.
        let labels = if speaker_count(&moved.labels) == count { moved.labels } else { labels };
        (labels, (hierarchy.posterior(allowed).get(count) >= Some(&NEGLIGIBLE)).then_some(moved.score))
    };
    let (mut labels, scores): (Vec<_>, Vec<_>) = hierarchies.par_iter().map(resegmented).unzip();
    let start = best(&scores).unwrap_or(0);
    (labels.swap_remove(start), start)
}

/// Clusters pieces of the speaker's turns into two, unless there is only one block.
fn split(model: &impl SpeakerModel, turns: &[Run]) -> Option<Split> {
    let longest = LONGEST_PIECE.min(turns.iter().map(Run::len).sum::<usize>() / 2).max(1);
    let all: Vec<Run> = turns.iter().flat_map(|turn| pieces(turn.clone(), longest)).collect();
    let sample: Vec<&Run> = all.iter().step_by(all.len().div_ceil(MOST_PIECES)).collect();
    let alone = |piece: &Run| model.speaker(std::slice::from_ref(piece));
    let sides = agglomerate(sample.iter().map(|piece| alone(piece)).collect(), model.criterion()).labels(2);

    // The smaller side leaves. The pieces outside the sample stay, until resegmentation moves them.
    let leaving = usize::from(2 * sides.iter().sum::<usize>() <= sides.len());
    let leaves = |piece: &Run| sample.iter().zip(&sides).any(|(&other, &side)| other == piece && side == leaving);
    let (left, stayed): (Vec<Run>, Vec<Run>) = all.iter().cloned().partition(leaves);
    if left.is_empty() {
        return None;
    }
    let parts = [coalesced(stayed), coalesced(left)];
    let gain = model.speaker(&parts[0]).split_gain(&model.speaker(&parts[1]), model.criterion())?;
    Some(Split { parts, gain })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::selection::{Criterion, Fit};
    use crate::speakers::cluster::model::{Emissions, Segmentation};
    use crate::testing::assert_close;

    /// Each block is a number. A speaker's log evidence is −1, less the sum of squares around their mean.
    struct Line(Vec<f64>);
    struct Points(Vec<f64>);

    impl Fit for Points {
        fn log_evidence(&self) -> Option<f64> {
            let mean = self.0.iter().sum::<f64>() / self.0.len() as f64;
            Some(-1.0 - self.0.iter().map(|x| (x - mean).powi(2)).sum::<f64>())
        }
    }

    impl Cluster for Points {
        fn pooled(&self, other: &Self) -> impl Fit {
            Points([&self.0[..], &other.0].concat())
        }

        fn absorb(&mut self, other: &Self) {
            self.0.extend(&other.0);
        }
    }

    impl SpeakerModel for Line {
        type Speaker = Points;

        fn criterion(&self) -> Criterion {
            Criterion::Evidence
        }

        fn temperature(&self) -> f64 {
            1.0
        }

        fn speaker(&self, turns: &[Run]) -> Points {
            Points(turns.iter().flat_map(|turn| self.0[turn.clone()].to_vec()).collect())
        }

        fn overcluster(&self, _: &[usize]) -> Vec<Vec<usize>> {
            vec![(0..self.0.len()).collect()]
        }

        fn resegment(&self, labels: &[usize]) -> Segmentation {
            let fits = turns_of(labels).into_iter().filter_map(|turns| self.speaker(&turns).log_evidence());
            Segmentation { labels: labels.to_vec(), score: fits.sum() }
        }

        fn emissions(&self, _: &[Vec<Run>]) -> Option<Emissions<'_>> {
            None
        }
    }

    fn assert_posterior(found: &Outcome, weights: &[(usize, f64)]) {
        let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
        assert_eq!(found.posterior(false).len(), weights.len(), "{:?}", found.chances);
        for (found, expected) in found.posterior(false).iter().zip(weights) {
            assert_eq!(found.0, expected.0);
            assert_close(found.1, expected.1 / total, 1e-9);
        }
    }

    #[test]
    fn merges_and_splits_reach_the_same_count_and_posterior() {
        // One speaker scores −1 − 4, two score −2, and each further one costs 1.
        let line = Line(vec![0.0, 2.0, 0.0, 2.0]);
        let weights = [(1, -5f64), (2, -2.0), (3, -3.0), (4, -4.0)].map(|(count, score)| (count, score.exp()));
        for start in [vec![0, 1, 2, 3], vec![0, 1, 0, 1]] {
            let found = decide(&line, &[start], &(1..=9));
            assert_eq!(found.labels, [0, 1, 0, 1]);
            assert_posterior(&found, &weights);
        }
        assert_eq!(decide(&Line(vec![0.0, 0.0, 2.0, 2.0]), &[vec![0; 4]], &(1..=9)).labels, [0, 0, 1, 1]);
    }

    #[test]
    fn bounds_cut_the_posterior_and_yield_only_to_the_number_of_blocks() {
        let (line, start) = (Line(vec![0.0, 2.0, 0.0, 2.0]), [vec![0, 1, 0, 1]]);
        assert_posterior(&decide(&line, &start, &(3..=9)), &[(3, 1.0), (4, (-1f64).exp())]);
        assert_eq!(decide(&line, &start, &(1..=1)).labels, [0; 4]);
        let found = decide(&line, &start, &(7..=7));
        assert_eq!((found.posterior(false), found.labels), (vec![(4, 1.0)], vec![0, 1, 2, 3]));
    }

    #[test]
    fn starts_share_the_posterior_and_the_better_one_gives_the_labels() {
        // The first start's two speakers score −2 − 4, the second's −2, and one speaker −5.
        let found = decide(&Line(vec![0.0, 2.0, 0.0, 2.0]), &[vec![0, 0, 1, 1], vec![0, 1, 0, 1]], &(1..=2));
        let two = (1.0 / (1.0 + 1f64.exp()) + 1.0 / (1.0 + (-3f64).exp())) / 2.0;
        assert_eq!(found.labels, [0, 1, 0, 1]);
        assert_posterior(&found, &[(1, 1.0 - two), (2, two)]);
    }
}
