//! The number of speakers: a partition and a score for each count near the best, and the posterior over them.

use super::grid::pieces;
use super::{Run, SpeakerModel, joined, labels_of, speaker_count, turns_of};
use crate::selection::{Cluster, agglomerate, best, posterior};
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
    /// Counts in rising order, with their probabilities.
    pub posterior: Vec<(usize, f64)>,
}

/// A way to make two speakers of one.
struct Split {
    parts: [Vec<Run>; 2],
    gain: f64,
}

/// Picks the best count among those `allowed`, or the most that the speech can hold.
pub fn decide(model: &impl SpeakerModel, oversplit: &[usize], allowed: &RangeInclusive<usize>) -> Outcome {
    let start = turns_of(oversplit);
    let tree = agglomerate(start.par_iter().map(|turns| model.speaker(turns)).collect(), model.criterion());
    // scores[k] is that of k speakers, relative to one.
    let mut scores = vec![None, Some(0.0)];
    let extend =
        |scores: &mut Vec<Option<f64>>, gain: f64| scores.push(scores[scores.len() - 1].map(|score| score + gain));
    tree.merges().iter().rev().for_each(|merge| extend(&mut scores, -merge.gain));

    let among_allowed = |scores: &[Option<f64>]| -> Vec<Option<f64>> {
        let least = (*allowed.start()).min(scores.len() - 1);
        let tempered = scores.iter().map(|score| score.map(|score| score / model.temperature()));
        tempered.enumerate().map(|(count, score)| score.filter(|_| (least..=*allowed.end()).contains(&count))).collect()
    };
    let chosen = |scores: &[Option<f64>]| best(&among_allowed(scores)).unwrap_or(1);

    let (mut speakers, mut splits) = (start.clone(), Vec::new());
    let mut partition = None;
    while speakers.len() < (*allowed.end()).min(chosen(&scores) + NEIGHBOURS) {
        let proposed: Vec<Option<Split>> =
            speakers[splits.len()..].par_iter().map(|turns| split(model, turns)).collect();
        splits.extend(proposed);
        let Some(index) = best(&splits.iter().map(|split| Some(split.as_ref()?.gain)).collect::<Vec<_>>()) else {
            break;
        };
        let Some(Split { parts, gain }) = splits.remove(index) else { break };
        speakers.remove(index);
        speakers.extend(parts);
        extend(&mut scores, gain);
        if chosen(&scores) == speakers.len() {
            partition = Some(speakers.clone());
        }
    }

    let count = chosen(&scores);
    let labels = labels_of(
        &partition.filter(|found| found.len() == count).unwrap_or_else(|| joined(&start, &tree.labels(count))),
    );
    // The count is settled, so resegmentation may not lose a speaker.
    let labels = Some(model.resegment(&labels)).filter(|moved| speaker_count(moved) == count).unwrap_or(labels);
    Outcome { labels, posterior: likely(&among_allowed(&scores)) }
}

fn likely(scores: &[Option<f64>]) -> Vec<(usize, f64)> {
    let all = posterior(scores).unwrap_or_default().into_iter().enumerate();
    let likely: Vec<(usize, f64)> = all.filter(|&(_, probability)| probability >= NEGLIGIBLE).collect();
    let total: f64 = likely.iter().map(|(_, probability)| probability).sum();
    likely.into_iter().map(|(count, probability)| (count, probability / total)).collect()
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
    let parts = [mended(stayed), mended(left)];
    let gain = model.speaker(&parts[0]).split_gain(&model.speaker(&parts[1]), model.criterion())?;
    Some(Split { parts, gain })
}

/// Joins pieces that touch, so that a turn counts as one again.
fn mended(mut pieces: Vec<Run>) -> Vec<Run> {
    pieces.dedup_by(|next, last| {
        let touching = last.end == next.start;
        last.end = if touching { next.end } else { last.end };
        touching
    });
    pieces
}
