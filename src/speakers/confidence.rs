//! How sure each block's speaker is: the posterior over who else it could be, by the model that did the clustering.

use super::cluster::{Grid, Run, SpeakerModel, coalesced, pieces};
use crate::annotation::{Span, Timeline};
use crate::selection::Cluster;
use rayon::prelude::*;

/// The most blocks that are judged together, which is about 1.6 s.
const PIECE: usize = 8;
/// A piece would vouch for its own speaker, so it is judged by speakers who are fitted without its fold.
const FOLDS: usize = 4;
/// For speech that is never heard alone, and so cannot be judged.
const UNJUDGED: f64 = 0.5;
/// The seconds at a turn's edges that may well be a neighbour's.
const EDGES: f64 = 0.5;

/// For each block in which one person speaks, that speaker and the probability of them.
pub struct Confidence(pub Vec<Option<(usize, f64)>>);

impl Confidence {
    pub fn new<M: SpeakerModel>(model: &M, timeline: &Timeline, grid: &Grid) -> Self {
        let turns = grid.turns_in(timeline);
        let cut = |turns: &Vec<Run>| turns.iter().flat_map(|turn| pieces(turn.clone(), PIECE)).collect();
        let pieces: Vec<Vec<Run>> = turns.iter().map(cut).collect();
        let fitted = |turns: &[Run]| (!turns.is_empty()).then(|| model.speaker(turns));
        // The odds that two clusters are one person.
        let odds = |a: &M::Speaker, b: &Option<M::Speaker>| {
            let gain = b.as_ref().and_then(|b| a.split_gain(b, model.criterion()));
            gain.map_or(0.0, |gain| (-gain / model.piece_temperature()).min(500.0).exp())
        };

        // A speaker may be a part of one who talks more.
        let whole: Vec<_> = turns.par_iter().map(|turns| fitted(turns)).collect();
        let sizes: Vec<usize> = turns.iter().map(|turns| turns.iter().map(Run::len).sum()).collect();
        let distinct = |own: usize| {
            let larger = (0..whole.len()).filter(|&other| (sizes[other], own) > (sizes[own], other));
            let odds = larger.filter_map(|other| Some(odds(whole[own].as_ref()?, &whole[other])));
            1.0 / (1.0 + odds.sum::<f64>())
        };
        let distinct: Vec<f64> = (0..whole.len()).into_par_iter().map(distinct).collect();

        let mut blocks = vec![None; grid.blocks.len()];
        for fold in 0..FOLDS {
            let without_fold = |pieces: &Vec<Run>| {
                let others = pieces.iter().enumerate().filter(|(index, _)| index % FOLDS != fold);
                fitted(&coalesced(others.map(|(_, piece)| piece.clone()).collect()))
            };
            let speakers: Vec<_> = pieces.par_iter().map(without_fold).collect();
            let own = |speaker: usize| pieces[speaker].iter().skip(fold).step_by(FOLDS).map(move |run| (speaker, run));
            let judged: Vec<(usize, &Run)> = (0..pieces.len()).flat_map(own).collect();
            let chance = |&(speaker, piece): &(usize, &Run)| {
                let heard = model.speaker(std::slice::from_ref(piece));
                let odds: Vec<f64> = speakers.iter().map(|other| odds(&heard, other)).collect();
                // Someone new has odds of 1, and a speaker with no other piece is that someone.
                let own = if speakers[speaker].is_some() { odds[speaker] } else { 1.0 };
                distinct[speaker] * own / (1.0 + odds.iter().sum::<f64>())
            };
            let chances: Vec<f64> = judged.par_iter().with_min_len(16).map(chance).collect();
            for ((speaker, piece), chance) in judged.into_iter().zip(chances) {
                blocks[piece.clone()].fill(Some((speaker, chance)));
            }
        }
        Self(blocks)
    }

    /// The mean over the blocks of a turn, less the share of its edges.
    pub fn of(&self, turn: &Span, grid: &Grid) -> f64 {
        let blocks = &self.0[grid.within(turn)];
        let sum: f64 = blocks.iter().map(|block| block.map_or(UNJUDGED, |(_, chance)| chance)).sum();
        let seconds = turn.end.saturating_sub(turn.start).as_secs_f64();
        seconds / (seconds + EDGES) * if blocks.is_empty() { UNJUDGED } else { sum / blocks.len() as f64 }
    }
}
