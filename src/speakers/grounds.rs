//! The evidence behind a result, from the models of its speakers: for each change, and for each pair of people.

use super::cluster::{Emissions, Grid, Run, SpeakerModel, turns_of};
use crate::annotation::{Timeline, Turn};
use crate::selection::Cluster;
use rayon::prelude::*;

/// The most blocks on each side of a change that judge it, which is about 2 s.
const REACH: usize = 10;

/// The log odds of a change of speaker, against the speech on one side of it belonging to the other.
pub struct ChangeOdds<'a> {
    emissions: Option<Emissions<'a>>,
    speakers: Vec<Vec<Run>>,
    grid: &'a Grid,
}

impl<'a> ChangeOdds<'a> {
    pub fn new(model: &'a impl SpeakerModel, timeline: &Timeline, grid: &'a Grid) -> Self {
        let speakers = grid.turns_in(timeline);
        Self { emissions: model.emissions(&speakers), speakers, grid }
    }

    /// It is 0 where one of the two is not heard alone.
    pub fn between(&self, before: &Turn, after: &Turn) -> f64 {
        let (left, right) =
            (self.grid.within(&(before.start..before.end.min(after.start))), self.grid.within(&after.span()));
        let lead = |blocks: Run, own: usize, other: usize| {
            let table = self.emissions.as_ref().filter(|_| !blocks.is_empty())?(blocks);
            Some(table.chunks(self.speakers.len()).map(|row| f64::from(row[own] - row[other])).sum::<f64>())
        };
        let left = lead(left.start.max(left.end.saturating_sub(REACH))..left.end, before.speaker, after.speaker);
        let right = lead(right.start..right.end.min(right.start + REACH), after.speaker, before.speaker);
        left.zip(right).map_or(0.0, |(left, right)| left.min(right))
    }

    /// For the start of each block inside a turn, with the likeliest other speaker on one side of it.
    pub fn within_turns(&self) -> Vec<(usize, f64)> {
        let Some(emissions) = &self.emissions else { return Vec::new() };
        let count = self.speakers.len();
        let of_turn = |own: usize, turn: &Run| {
            let table = emissions(turn.clone());
            let lead = |blocks: Run| {
                let total =
                    |speaker: usize| blocks.clone().map(|block| f64::from(table[block * count + speaker])).sum::<f64>();
                (0..count).filter(|&other| other != own).map(total).reduce(f64::max).map(|rival| rival - total(own))
            };
            let at = |edge: usize| {
                Some(lead(edge.saturating_sub(REACH)..edge)?.max(lead(edge..turn.len().min(edge + REACH))?))
            };
            Vec::from_iter((1..turn.len()).filter_map(|edge| Some((turn.start + edge, at(edge)?))))
        };
        let of_speaker =
            |(own, turns): (usize, &Vec<Run>)| Vec::from_iter(turns.iter().flat_map(|turn| of_turn(own, turn)));
        self.speakers.par_iter().enumerate().flat_map_iter(of_speaker).collect()
    }
}

/// For each pair of the timeline's speakers, the log odds of one person to two.
///
/// Each is made of the `clusters` in which they speak most, as when the count was decided.
pub fn pair_odds(
    model: &impl SpeakerModel,
    timeline: &Timeline,
    grid: &Grid,
    clusters: &[usize],
) -> Vec<([usize; 2], f64)> {
    let (speakers, parts) = (grid.turns_in(timeline), turns_of(clusters));
    let mut shares = vec![vec![0; speakers.len()]; parts.len()];
    for (speaker, turns) in speakers.iter().enumerate() {
        let blocks = turns.iter().flat_map(Run::clone);
        blocks.filter_map(|block| clusters.get(block)).for_each(|&cluster| shares[cluster][speaker] += 1);
    }
    let person = |(speaker, turns): (usize, &Vec<Run>)| {
        let is_own = |shares: &[usize]| 2 * shares[speaker] > shares.iter().sum();
        let mut own = parts.iter().zip(&shares).filter(|own| is_own(own.1)).map(|own| model.speaker(own.0));
        let mut person = own.next().or_else(|| (!turns.is_empty()).then(|| model.speaker(turns)))?;
        own.for_each(|other| person.absorb(&other));
        Some(person)
    };
    let people: Vec<_> = speakers.iter().enumerate().map(person).collect();
    let odds = |[a, b]: [usize; 2]| {
        let gain = people[a].as_ref()?.split_gain(people[b].as_ref()?, model.criterion())?;
        Some(([a, b], -gain / model.temperature()))
    };
    (0..people.len()).flat_map(|b| (0..b).map(move |a| [a, b])).filter_map(odds).collect()
}
