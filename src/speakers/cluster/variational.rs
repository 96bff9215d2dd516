//! The variational Bayes HMM of Diez, Burget and Matějka (2018), over any number of streams.
//!
//! q(speakers) and q(labels) are updated in turn, and each update raises one ELBO. A speaker who explains too little
//! to pay for a KL term dies.

use super::{Grid, Stream, renumbered, speaker_count};
use crate::models::hmm::smooth;
use crate::numeric::simd::Matrix;
use crate::numeric::statistics::arg_max;
use crate::selection::{Bound, Criterion, Fit};
use rayon::prelude::*;

/// Smaller shares of a block are left out of a speaker's statistics, which keeps the update sparse.
const LEAST_SHARE: f32 = 1e-3;
/// A speaker with fewer blocks is dead.
const LEAST_BLOCKS: f32 = 0.5;
/// Iteration stops when the ELBO rises by less than this for each block.
const TOLERANCE: f64 = 1e-3;
const BATCH: usize = 48;

/// A stream in the objective, which for it is `weight`·(`tempering`·log likelihood − KL).
///
/// Frames are not independent, hence the tempering. It makes this an objective and no strict bound on the evidence.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    pub stream: &'a Stream,
    pub tempering: f32,
    pub weight: f32,
}

#[derive(Clone)]
pub struct State {
    /// q(labels), [blocks, speakers]
    shares: Vec<f32>,
    /// [speakers]
    prior: Vec<f32>,
    /// None before the first step.
    bound: Option<Bound>,
}

impl Fit for State {
    fn bound(&self) -> Option<Bound> {
        self.bound
    }
}

impl State {
    pub fn new(labels: &[usize]) -> Self {
        let speakers = speaker_count(labels);
        let mut shares = vec![0.0; labels.len() * speakers];
        shares.chunks_mut(speakers).zip(labels).for_each(|(shares, &label)| shares[label] = 1.0);
        Self { shares, prior: vec![1.0 / speakers as f32; speakers], bound: None }
    }

    pub fn labels(&self) -> Vec<usize> {
        renumbered(self.shares.chunks(self.prior.len()).map(arg_max).collect())
    }

    /// Steps until the ELBO is level, or at most `steps` times.
    pub fn converged(mut self, terms: &[Term], grid: &Grid, steps: usize) -> Self {
        for _ in 0..steps {
            let before = Criterion::Elbo.score(&self).unwrap_or(f64::MIN);
            self.step(terms, grid);
            if Criterion::Elbo.score(&self) < Some(before + TOLERANCE * grid.blocks.len() as f64) {
                break;
            }
        }
        self
    }

    fn step(&mut self, terms: &[Term], grid: &Grid) {
        let members = self.members();
        let (blocks, speakers) = (grid.blocks.len(), members.len());
        let (mut table, mut divergence) = (vec![0.0; blocks * speakers], 0.0);
        for &Term { stream, tempering, weight } in terms {
            // q(speaker) ∝ prior · Π over blocks of likelihood^share
            let shifts: Vec<_> = members
                .par_iter()
                .map(|(_, shares)| stream.shift(&stream.weighted_sum(shares.iter().copied()), tempering))
                .collect();
            divergence += f64::from(weight) * shifts.iter().filter_map(Fit::bound).sum::<Bound>().divergence;
            // table[block, speaker] += E_q log p(block | speaker)
            let columns: Vec<_> =
                shifts.iter().map(|shift| stream.expected_log_likelihood(shift, weight * tempering)).collect();
            let matrix = Matrix::new(stream.width(), speakers, |input, speaker| columns[speaker][input]);
            table.par_chunks_mut(BATCH * speakers).enumerate().for_each(|(batch, table)| {
                let mut part = vec![0.0; table.len()];
                matrix.apply(
                    &stream.rows(batch * BATCH..batch * BATCH + table.len() / speakers),
                    stream.width(),
                    &mut part,
                );
                table.iter_mut().zip(part).for_each(|(sum, part)| *sum += part);
            });
        }
        // q(labels) by forward-backward, whose normaliser is the rest of the ELBO.
        let total: f32 = members.iter().map(|(prior, _)| prior).sum();
        let prior: Vec<f32> = members.iter().map(|(prior, _)| prior / total).collect();
        let smoothed = smooth(&mut table, &prior, &grid.redraw);
        *self =
            Self { shares: table, prior: smoothed.prior, bound: Some(Bound::new(smoothed.log_likelihood, divergence)) };
    }

    /// Each living speaker's prior, and blocks with their shares.
    fn members(&self) -> Vec<(f32, Vec<(usize, f32)>)> {
        let mut members: Vec<_> = self.prior.iter().map(|&prior| (prior, Vec::new())).collect();
        for (block, shares) in self.shares.chunks(self.prior.len()).enumerate() {
            for (speaker, &share) in shares.iter().enumerate().filter(|&(_, &share)| share > LEAST_SHARE) {
                members[speaker].1.push((block, share));
            }
        }
        members.retain(|(_, shares)| shares.iter().map(|(_, share)| share).sum::<f32>() >= LEAST_BLOCKS);
        members
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{assert_close, noise, seeded};
    use proptest::prelude::*;

    const DIMENSIONS: usize = 4;

    /// One observation in each block, around its speaker's seeded point.
    fn simulate(seed: u64, truth: &[usize], spread: f32) -> (Stream, Grid) {
        let (voices, errors) =
            (noise(seed, 9 * DIMENSIONS, spread.sqrt()), noise(!seed, truth.len() * DIMENSIONS, 1.0));
        let mut rows = Vec::new();
        for (speaker, errors) in truth.iter().zip(errors.chunks(DIMENSIONS)) {
            rows.push(1.0);
            rows.extend(voices[speaker * DIMENSIONS..].iter().zip(errors).map(|(voice, error)| voice + error));
        }
        let grid = Grid { blocks: (0..truth.len()).map(|i| i..i + 1).collect(), redraw: vec![0.1; truth.len()] };
        (Stream::of_rows(DIMENSIONS, spread, &rows), grid)
    }

    #[test]
    fn spare_speakers_die() {
        let truth: Vec<usize> = (0..120).map(|i| i / 20 % 2).collect();
        let (stream, grid) = simulate(3, &truth, 4.0);
        let start = State::new(&(0..120).map(|i| i / 24).collect::<Vec<_>>());
        let found = start.converged(&[Term { stream: &stream, tempering: 0.1, weight: 10.0 }], &grid, 50);
        assert_eq!(found.labels(), truth);
    }

    proptest! {
        #![proptest_config(seeded(30))]

        #[test]
        fn no_step_lowers_the_objective(seed: u64, tempering in 0.1f32..1.0, weight in 0.5f32..3.0, start in prop::collection::vec(0..5usize, 12)) {
            let truth: Vec<usize> = (0..120).map(|i| i / 15 % 3).collect();
            let ((stream, grid), (other, _)) = (simulate(seed, &truth, 1.0), simulate(seed ^ 1, &truth, 0.3));
            let terms = [Term { stream: &stream, tempering, weight }, Term { stream: &other, tempering: 1.0, weight: 1.0 }];
            let (mut state, mut last) = (State::new(&renumbered((0..120).map(|i| start[i / 10]).collect())), f64::MIN);
            for _ in 0..20 {
                state.step(&terms, &grid);
                let elbo = Criterion::Elbo.score(&state).unwrap();
                prop_assert!(elbo > last - 5e-3, "{last} fell to {elbo}");
                last = elbo;
            }
        }

        #[test]
        fn the_elbo_never_exceeds_the_evidence_summed_over_all_labels(seed: u64, speakers in 1..3usize) {
            let truth = [0, 0, 0, 0, 1, 1, 1, 1].map(|label| label % speakers);
            let (stream, grid) = simulate(seed, &truth, 4.0);
            let mut state = State::new(&truth);
            state.step(&[Term { stream: &stream, tempering: 1.0, weight: 1.0 }], &grid);
            let mut evidence = 0.0;
            for code in 0..speakers.pow(8) {
                let path: Vec<usize> = (0..8).map(|t| code / speakers.pow(t) % speakers).collect();
                let moves = path.windows(2).map(|pair| 0.1 / speakers as f64 + if pair[0] == pair[1] { 0.9 } else { 0.0 });
                let marginal = |speaker: usize, d: usize| {
                    let own = (0..8).filter(|&t| path[t] == speaker).map(|t| f64::from(stream.rows(t..t + 1)[1 + d]));
                    let (n, sum) = (own.clone().count() as f64, own.sum::<f64>());
                    (sum * sum / (n + 0.25) / 2.0).exp() / (1.0 + 4.0 * n).sqrt()
                };
                let data = (0..speakers * DIMENSIONS).map(|i| marginal(i / DIMENSIONS, i % DIMENSIONS));
                evidence += moves.product::<f64>() / speakers as f64 * data.product::<f64>();
            }
            let elbo = Criterion::Elbo.score(&state).unwrap();
            prop_assert!(elbo <= evidence.ln() + 1e-3);
            if speakers == 1 {
                assert_close(elbo, evidence.ln(), 1e-3);
            }
        }
    }
}
