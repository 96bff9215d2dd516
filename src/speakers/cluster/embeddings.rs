//! Speakers as directions among embeddings, under the [objective](crate::speakers::objective).

use super::grid::BLOCK;
use super::group::group;
use super::labels::{joined, labels_of};
use super::model::{Emissions, Segmentation};
use super::observations::{centred, total};
use super::resegment::{ascend, log_prior};
use super::{Grid, Opinion, Run, SpeakerModel, View, turns_of};
use crate::frontend::features::{COEFFICIENTS, frames};
use crate::numeric::simd::Matrix;
use crate::selection::{Criterion, Fit, agglomerate};
use crate::speakers::objective::{Cost, DIMENSIONS, Directions, Person, Plda, Speaker, Spread, Statistics, add_scaled};
use crate::speakers::tuning::{Counting, Search, Tuning};
use rayon::prelude::*;

/// Each start's longest segment, as a multiple of the tuned one. Where the starts disagree, the count is unsure.
const STARTS: [f64; 3] = [1.0, 1.4, 2.0];
/// The most steps of resegmentation between the merges of the search, and at the end.
const SEARCH_STEPS: usize = 1;
const FINAL_STEPS: usize = 3;
/// What a penalty λ adds to the cost of each person, times λ − 1.
const PENALTY_COST: f32 = 3.0;

/// The blocks as people are told apart by them, and with some of their surroundings taken away for the clusters.
pub struct EmbeddedBlocks {
    for_people: View,
    /// Each block's [cepstral mean](crate::speakers::cepstral_means), less that of its surroundings, times its seconds.
    cepstral: Vec<[f32; COEFFICIENTS]>,
    for_clusters: View,
    telephone: bool,
}

impl EmbeddedBlocks {
    pub fn new(blocks: View, mut cepstral_means: Vec<[f32; COEFFICIENTS]>, telephone: bool, search: Search) -> Self {
        let (reach, View { sums, seconds }) = (frames(search.reach) / BLOCK, &blocks);
        cepstral_means.iter_mut().zip(seconds).for_each(|(own, seconds)| *own = own.map(|mean| seconds * mean));
        let (cepstral, sums) = rayon::join(
            || centred(&cepstral_means, seconds, 1.0, reach),
            || centred(sums, seconds, search.centring, reach),
        );
        Self { for_clusters: View { sums, seconds: seconds.clone() }, for_people: blocks, cepstral, telephone }
    }

    fn cepstral_sum(&self, turns: &[Run]) -> [f32; COEFFICIENTS] {
        let mut all = [0.0; COEFFICIENTS];
        turns.iter().for_each(|turn| add_scaled(&mut all, &total(&self.cepstral[turn.clone()]), 1.0));
        all
    }
}

pub struct EmbeddingSpeakers<'a> {
    grid: &'a Grid,
    blocks: &'a EmbeddedBlocks,
    /// Also less its mean, for the clusters.
    opinion: Option<(&'a Opinion, Opinion)>,
    tuning: &'a Tuning,
    counting: Counting,
    /// Of the embeddings, the cepstral means and the second opinion.
    spreads: [Spread; 3],
    plda: Plda,
    cost: Cost,
}

impl<'a> EmbeddingSpeakers<'a> {
    /// `penalty` multiplies the variation that one cluster may have, and raises the cost of each person.
    pub fn new(
        (grid, blocks): (&'a Grid, &'a EmbeddedBlocks),
        opinion: Option<&'a Opinion>,
        penalty: Option<f64>,
        tuning: &'a Tuning,
    ) -> Self {
        let (penalty, counting) = (penalty.unwrap_or(1.0) as f32, tuning.counting(opinion.is_some()));
        let ((minutes, share), seconds) = (grid.minutes(), blocks.for_people.seconds.iter().sum::<f32>());
        let (growth, clarity) =
            (minutes.ln_1p(), (seconds * share / (60.0 * minutes).max(f32::EPSILON)).clamp(0.01, 1.0));
        Self {
            grid,
            blocks,
            opinion: opinion.map(|own| (own, own.centred(tuning.opinion.centring))),
            tuning,
            counting,
            spreads: [tuning.embedding_spread, tuning.cepstral_spread, tuning.opinion_spread]
                .map(|spread| spread.in_noise(clarity).on(blocks.telephone)),
            plda: tuning.plda.scaled(penalty).scaled(tuning.search.variance_scale),
            cost: Cost {
                each: counting.speaker_cost
                    + counting.length_cost * growth
                    + counting.size_cost * share.ln()
                    + PENALTY_COST * (penalty - 1.0),
                brief: counting.brief_cost * growth,
                least: counting.least,
                size: counting.size_cost,
            },
        }
    }

    /// Resegments and makes the safe merges in turn, until none is left.
    fn searched(&self, segments: &[Run]) -> Vec<usize> {
        let view = &self.blocks.for_clusters;
        let cluster =
            |turns: &[Run]| Speaker::new(self.plda, Cost::default(), turns.iter().map(|run| view.total(run.clone())));
        let mut labels = group(segments, self.criterion(), cluster);
        loop {
            labels = ascend(self.grid, &labels, SEARCH_STEPS, |clusters| self.fitted(clusters)).labels;
            let clusters = turns_of(&labels);
            let tree = agglomerate(clusters.iter().map(|turns| cluster(turns)).collect(), self.criterion());
            if tree.count() == clusters.len() {
                return labels;
            }
            labels = labels_of(&joined(&clusters, &tree.labels(tree.count())));
        }
    }

    /// The terms of the score that know nothing of people, and the emissions under the clusters' posteriors.
    fn fitted(&self, clusters: &[Vec<Run>]) -> (f64, Emissions<'_>) {
        let (view, scatter, count) = (&self.blocks.for_clusters, self.tuning.scatter, clusters.len());
        let sums: Vec<_> = clusters.iter().map(|turns| view.of_turns(turns).0.sum).collect();
        let means: Vec<_> = sums.iter().map(|sum| scatter.expected(sum)).collect();
        let matrix = Matrix::new(DIMENSIONS, count, |i, cluster| means[cluster][i]);
        let second = self.opinion.as_ref().map(|(_, centred)| centred.fitted(clusters, self.tuning.opinion_scatter));
        let elbo = sums.iter().map(|sum| scatter.elbo(sum)).chain(second.iter().map(|own| own.0)).sum::<f64>();
        let emissions = move |blocks: Run| {
            let mut table = vec![0.0; blocks.len() * count];
            matrix.apply(view.sums[blocks.start..].as_flattened(), DIMENSIONS, &mut table);
            second.iter().for_each(|(_, add)| add(blocks.clone(), &mut table));
            table
        };
        (elbo + log_prior(self.grid, clusters), Box::new(emissions))
    }

    /// The same with the whole score, where each cluster is a person.
    fn fitted_as_people(&self, clusters: &[Vec<Run>]) -> (f64, Emissions<'_>) {
        let people: f64 = clusters.iter().filter_map(|turns| self.speaker(turns).log_evidence()).sum();
        let (score, emissions) = self.fitted(clusters);
        (score + people / self.temperature(), emissions)
    }
}

impl SpeakerModel for EmbeddingSpeakers<'_> {
    type Speaker = Person;

    fn criterion(&self) -> Criterion {
        Criterion::Evidence
    }

    fn temperature(&self) -> f64 {
        self.counting.temperature
    }

    fn piece_temperature(&self) -> f64 {
        1.0
    }

    fn speaker(&self, turns: &[Run]) -> Person {
        let (Statistics { sum, seconds }, squares, scatter) = self.blocks.for_people.with_scatter(turns);
        let (seconds, squares) = (seconds.max(1e-3), squares.max(1e-6));
        let (rest, [own, cepstral, second]) =
            (self.blocks.cepstral_sum(turns), self.spreads.map(|own| own.restless(scatter)));
        let Counting { embedding_dimensions, cepstral_dimensions, .. } = self.counting;
        let variance = |spread: Spread| spread.variance(seconds, squares);
        let mut kinds = vec![
            Directions::of_direction(&sum, variance(own), embedding_dimensions),
            Directions::of_mean(&rest, seconds.recip(), variance(cepstral), cepstral_dimensions),
        ];
        let dimensions = self.tuning.opinion.dimensions;
        kinds.extend(self.opinion.iter().map(|(opinion, _)| opinion.heard(turns).directions(second, dimensions)));
        Person { kinds, cost: self.cost, seconds, squares }
    }

    fn overcluster(&self, cuts: &[usize]) -> Vec<Vec<usize>> {
        let longest = |factor: f64| frames(factor * self.tuning.search.segment).div_ceil(BLOCK);
        STARTS.par_iter().map(|&factor| self.searched(&self.grid.segments(cuts, longest(factor)))).collect()
    }

    fn emissions(&self, speakers: &[Vec<Run>]) -> Option<Emissions<'_>> {
        Some(self.fitted(speakers).1)
    }

    fn resegment(&self, labels: &[usize]) -> Segmentation {
        ascend(self.grid, labels, FINAL_STEPS, |clusters| self.fitted_as_people(clusters))
    }

    fn unheard_cost(&self, count: usize) -> f64 {
        self.counting.unheard_cost * f64::from(self.grid.minutes().0 / count as f32).ln_1p()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::frontend::speech::Speech;
    use crate::selection::Cluster;
    use crate::speakers::cluster::labels::renumbered;
    use crate::speakers::cluster::{TurnTaking, with_evidence};
    use crate::testing::{assert_close, noise, seeded};
    use proptest::prelude::*;

    /// Three made-up people who take turns of 2 s, with a pause after each second turn.
    fn conversation(seed: u64) -> (Grid, EmbeddedBlocks) {
        let speech = Speech { frames: (0..120 * BLOCK).map(|frame| frame + frame / (20 * BLOCK) * 50).collect() };
        let (grid, tuning) = (Grid::new(&speech, Tuning::built_in().transitions), Tuning::built_in());
        let (voices, words) = (noise(seed, 3 * DIMENSIONS, 0.1), noise(!seed, 120 * DIMENSIONS, 0.4));
        let sum = |block: usize| {
            std::array::from_fn(|i| voices[block / 10 % 3 * DIMENSIONS + i] + words[block * DIMENSIONS + i])
        };
        let view = View { sums: (0..grid.blocks.len()).map(sum).collect(), seconds: vec![0.2; grid.blocks.len()] };
        let means = noise(seed ^ 1, grid.blocks.len() * COEFFICIENTS, 0.4).as_chunks().0.to_vec();
        (grid, EmbeddedBlocks::new(view, means, false, tuning.search))
    }

    fn labellings() -> impl Strategy<Value = Vec<usize>> {
        prop::collection::vec(0..7usize, 24)
            .prop_map(|own| renumbered(own.iter().flat_map(|&label| [label; 5]).collect()))
    }

    proptest! {
        #![proptest_config(seeded(40))]
        #[test]
        fn a_partitions_score_depends_on_neither_the_order_of_merges_nor_the_labels(
            seed: u64,
            labels in labellings(),
            order in Just(Vec::from_iter(0..7usize)).prop_shuffle(),
        ) {
            let ((grid, blocks), tuning, clusters) = (conversation(seed), Tuning::built_in(), turns_of(&labels));
            let inner = || EmbeddingSpeakers::new((&grid, &blocks), None, None, tuning);
            let shuffled = Vec::from_iter(order.iter().filter_map(|&index| clusters.get(index).cloned()));
            assert_close(inner().fitted_as_people(&shuffled).0, inner().fitted_as_people(&clusters).0, 1e-6);

            // All go into one person: one at a time, and by the best merges.
            let model = with_evidence(inner(), Some(TurnTaking::new(&grid, tuning.count)));
            let people = |clusters: &[Vec<Run>]| Vec::from_iter(clusters.iter().map(|turns| model.speaker(turns)));
            let (mut person, mut gains) = (model.speaker(&shuffled[0]), 0.0);
            for other in people(&shuffled[1..]) {
                gains -= person.split_gain(&other, Criterion::Evidence).unwrap();
                person.absorb(&other);
            }
            let apart: f64 = people(&clusters).iter().map(|own| own.log_evidence().unwrap()).sum();
            let tree = agglomerate(people(&clusters), Criterion::Evidence);
            assert_close(gains, person.log_evidence().unwrap() - apart, 1e-3);
            assert_close(gains, tree.merges().iter().map(|merge| merge.gain).sum::<f64>(), 1e-3);
        }

        #[test]
        fn no_step_of_resegmentation_lowers_the_score_and_the_first_raises_it(seed: u64, mut labels in labellings()) {
            let (grid, blocks) = conversation(seed);
            let model = EmbeddingSpeakers::new((&grid, &blocks), None, None, Tuning::built_in());
            let score = |labels: &[usize]| model.fitted_as_people(&turns_of(labels)).0;
            for step in 0..8 {
                let next = ascend(&grid, &labels, 1, |clusters| model.fitted_as_people(clusters)).labels;
                prop_assert!(score(&next) > score(&labels) || (step > 0 && next == labels));
                labels = next;
            }
        }
    }
}
