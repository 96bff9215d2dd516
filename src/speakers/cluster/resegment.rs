//! Resegmentation: speakers are fitted to the labels, and an HMM fits labels to the speakers.

use super::labels::{renumbered, turns_of};
use super::model::{Emissions, Segmentation};
use super::{Grid, Run};
use crate::models::hmm::smooth_part;
use crate::numeric::statistics::arg_max;
use rayon::prelude::*;

/// The blocks that are resegmented together, which bounds the HMM's memory. It forgets within the context on each side.
const STRETCH: usize = 1536;
const CONTEXT: usize = 48;

/// The chance that each speaker is drawn, which is their share of the turns.
fn prior(speakers: &[Vec<Run>]) -> Vec<f32> {
    let total: usize = speakers.iter().map(Vec::len).sum();
    speakers.iter().map(|turns| turns.len() as f32 / total as f32).collect()
}

/// The log probability of these speakers' turns under the Markov chain.
pub fn log_prior(grid: &Grid, speakers: &[Vec<Run>]) -> f64 {
    let of_turn = |turn: &Run, chance: f32| {
        let drawn = chance * if turn.start == 0 { 1.0 } else { grid.jump[turn.start] };
        // Between pauses the chance of a jump is the same.
        let stay = |same: &[f32]| same.len() as f64 * f64::from((1.0 - same[0] * (1.0 - chance)).ln());
        let stays = grid.jump[turn.start + 1..turn.end].chunk_by(|a, b| a == b).map(stay);
        f64::from(drawn.ln()) + stays.sum::<f64>()
    };
    speakers
        .iter()
        .zip(prior(speakers))
        .flat_map(|(own, chance)| own.iter().map(move |turn| of_turn(turn, chance)))
        .sum()
}

/// Each block's likeliest speaker, and the log likelihood over all paths.
pub fn step(grid: &Grid, speakers: &[Vec<Run>], emissions: &Emissions) -> Segmentation {
    let (blocks, prior) = (grid.jump.len(), prior(speakers));
    let stretch = |(index, labels): (usize, &mut [usize])| {
        let own = index * STRETCH..index * STRETCH + labels.len();
        let around = own.start.saturating_sub(CONTEXT)..blocks.min(own.end + CONTEXT);
        let (own, mut table) = (own.start - around.start..own.end - around.start, emissions(around.clone()));
        let log_likelihood = smooth_part(&mut table, &prior, &grid.jump[around], own.clone());
        labels.iter_mut().zip(table.chunks(prior.len()).skip(own.start)).for_each(|(label, row)| *label = arg_max(row));
        log_likelihood
    };
    let mut labels = vec![0; blocks];
    let score = labels.par_chunks_mut(STRETCH).enumerate().map(stretch).collect::<Vec<_>>().iter().sum();
    Segmentation { labels: renumbered(labels), score }
}

/// Takes at most so many `steps`, and only those that raise the score. `fitted` gives that, and the emissions.
pub fn ascend<'a>(
    grid: &Grid,
    labels: &[usize],
    steps: usize,
    fitted: impl Fn(&[Vec<Run>]) -> (f64, Emissions<'a>),
) -> Segmentation {
    let mut speakers = turns_of(labels);
    let (score, mut emissions) = fitted(&speakers);
    let mut found = Segmentation { labels: labels.to_vec(), score };
    for _ in 0..steps {
        let labels = step(grid, &speakers, &emissions).labels;
        speakers = turns_of(&labels);
        let (score, next) = fitted(&speakers);
        if score <= found.score {
            break;
        }
        (found, emissions) = (Segmentation { labels, score }, next);
    }
    found
}
