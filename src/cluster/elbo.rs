//! Speakers as Gaussian shifts in each stream, found by the variational HMM and merged by the ELBO.

use super::variational::{State, Term};
use super::{Grid, Run, SpeakerModel, Stream, group, joined, labels_of, turns_of};
use crate::models::shift::Shift;
use crate::selection::{Bound, Cluster, Criterion, Fit, agglomerate};

const M_TEMPER: f32 = 0.12;
const M_WEIGHT: f32 = 3.5;
const M_START_TEMPER: f32 = 0.57;
const M_START_WEIGHT: f32 = 1.0;
const M_START_OFFSET: f32 = 0.13;
const M_COUNT_TEMPER: f32 = 0.18;
const M_COUNT_WEIGHT: f32 = 1.0;
const M_TURN_OFFSET: f32 = 0.19;
const M_OFFSET: f32 = 0.099;
const START_COST: f64 = 0.1;
const COST: f64 = 4.7;
const TURN_PRIOR: f64 = 0.0;
const STEPS: usize = 10;
const TRIAL_STEPS: usize = 3;
const FINAL_STEPS: usize = 2;
const TEMPERATURE: f64 = 5.0;

#[derive(Clone, Copy)]
struct View {
    tempering: f32,
    weight: f32,
    turn_offset: f32,
    offset: f32,
}

pub struct ShiftSpeakers<'a> {
    grid: &'a Grid,
    streams: &'a [Stream],
    penalty: f32,
}

struct Part {
    view: View,
    shift: Shift,
    saturated: Shift,
}

pub struct Speaker {
    parts: Vec<Part>,
    cost: f64,
    turn_prior: f64,
    turns: usize,
    bound: Bound,
}

impl Speaker {
    fn new(parts: Vec<Part>, cost: f64, turn_prior: f64, turns: usize) -> Self {
        let mut speaker = Self { parts, cost, turn_prior, turns, bound: Bound::new(0.0, 0.0) };
        speaker.bound = speaker.total(speaker.parts.iter().filter_map(|part| part.saturated.bound()), turns);
        speaker
    }

    fn total(&self, bounds: impl Iterator<Item = Bound>, turns: usize) -> Bound {
        let weighted = bounds.zip(&self.parts).map(|(bound, part)| {
            let weight = f64::from(part.view.weight);
            Bound::new(weight * bound.expected_log_likelihood, weight * bound.divergence)
        });
        weighted.chain([Bound::new(0.0, self.cost - self.turn_prior * libm::lgamma(turns as f64))]).sum()
    }
}

impl Fit for Speaker {
    fn bound(&self) -> Option<Bound> {
        Some(self.bound)
    }
}

impl Cluster for Speaker {
    fn pooled(&self, other: &Self) -> impl Fit {
        self.total(
            self.parts.iter().zip(&other.parts).map(|(a, b)| a.saturated.bound_with(&b.saturated)),
            self.turns + other.turns,
        )
    }

    fn absorb(&mut self, other: &Self) {
        for (part, other) in self.parts.iter_mut().zip(&other.parts) {
            part.shift.add(&other.shift);
            part.saturated = part.shift.clone().through_offset(part.view.offset);
        }
        *self = Self::new(std::mem::take(&mut self.parts), self.cost, self.turn_prior, self.turns + other.turns);
    }
}

impl<'a> ShiftSpeakers<'a> {
    pub fn new(grid: &'a Grid, streams: &'a [Stream], penalty: Option<f64>) -> Self {
        Self { grid, streams, penalty: penalty.unwrap_or(1.0) as f32 }
    }

    fn views(&self, stage: usize) -> Vec<View> {
        let mut views = vec![
            [
                View { tempering: M_START_TEMPER, weight: M_START_WEIGHT, turn_offset: 0.0, offset: M_START_OFFSET },
                View { tempering: M_TEMPER, weight: M_WEIGHT, turn_offset: 0.0, offset: 0.0 },
                View {
                    tempering: M_COUNT_TEMPER,
                    weight: M_COUNT_WEIGHT,
                    turn_offset: M_TURN_OFFSET,
                    offset: M_OFFSET,
                },
            ][stage],
        ];
        views.iter_mut().for_each(|v| (v.tempering, v.weight) = (v.tempering / self.penalty, v.weight * self.penalty));
        views
    }

    fn seen(&self, turns: &[Run], stage: usize) -> Speaker {
        let part = |(stream, view): (&Stream, View)| {
            let mut shift = stream.shift(&stream.sum(if view.turn_offset > 0.0 { &[] } else { turns }), view.tempering);
            for turn in turns.chunks(1).filter(|_| view.turn_offset > 0.0) {
                shift.add(&stream.shift(&stream.sum(turn), view.tempering).through_offset(view.turn_offset));
            }
            Part { view, saturated: shift.clone().through_offset(view.offset), shift }
        };
        Speaker::new(
            self.streams.iter().zip(self.views(stage)).map(part).collect(),
            [START_COST, 0.0, COST][stage],
            [0.0, 0.0, TURN_PRIOR][stage],
            turns.len(),
        )
    }

    fn inferred(&self, labels: &[usize], steps: usize) -> State {
        let terms: Vec<Term> = self
            .streams
            .iter()
            .zip(self.views(1))
            .map(|(stream, v)| Term { stream, tempering: v.tempering, weight: v.weight })
            .collect();
        State::new(labels).converged(&terms, self.grid, steps)
    }
}

impl SpeakerModel for ShiftSpeakers<'_> {
    type Speaker = Speaker;

    fn criterion(&self) -> Criterion {
        Criterion::Elbo
    }

    fn temperature(&self) -> f64 {
        TEMPERATURE
    }

    fn speaker(&self, turns: &[Run]) -> Speaker {
        self.seen(turns, 2)
    }

    fn oversplit(&self, segments: &[Run]) -> Vec<usize> {
        let mut state = self.inferred(&group(segments, Criterion::Elbo, |turns| self.seen(turns, 0)), STEPS);
        loop {
            let labels = state.labels();
            let speakers = turns_of(&labels);
            if speakers.len() == 1 || TRIAL_STEPS == 0 {
                return labels;
            }
            // Every merge that pays as the labels stand, or else the nearest to paying, which may once they move.
            let tree = agglomerate(speakers.iter().map(|turns| self.seen(turns, 1)).collect(), Criterion::Elbo);
            let merged = joined(&speakers, &tree.labels(tree.count().min(speakers.len() - 1)));
            let trial = self.inferred(&labels_of(&merged), TRIAL_STEPS);
            if Criterion::Elbo.score(&trial) <= Criterion::Elbo.score(&state) {
                return labels;
            }
            state = trial;
        }
    }

    fn resegment(&self, labels: &[usize]) -> Vec<usize> {
        self.inferred(labels, FINAL_STEPS).labels()
    }
}
