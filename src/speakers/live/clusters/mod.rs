//! The picture of a stream's speakers: too many clusters, grouped into people.
//!
//! Only the latest blocks are kept, and can still change their cluster. Older ones are its [`Past`].

mod memory;
mod people;

use super::past::Past;
use super::window::Block;
use crate::models::hmm::smooth;
use crate::numeric::simd::vectorised;
use crate::numeric::statistics::arg_max;
use crate::selection::{Cluster as _, Criterion};
use crate::speakers::cluster::runs;
use crate::speakers::objective::{Cost, Speaker, Statistics, Vector, dot};
use crate::speakers::tuning::Tuning;
use crate::speakers::turns::Labelled;
use crate::speakers::voice::Conditions;
use std::collections::BTreeMap;
use std::ops::Range;

/// The fewest and the most blocks that found a cluster.
const TAIL: Range<usize> = 3..25;
/// The clusters of this many of the latest blocks are judged again.
const CHANGED: usize = 8;

struct Cluster {
    /// Its turns before the kept blocks.
    past: Past,
    /// With the kept blocks too, as it is and as the search sees it.
    whole: Speaker,
    searched: Speaker,
    /// The person whom it is a part of.
    person: usize,
    /// The seconds that were given out under each label.
    said: BTreeMap<usize, f32>,
    /// The stream's seconds of speech when it was last heard.
    heard: f64,
}

pub struct Clusters {
    tuning: Tuning,
    all: BTreeMap<usize, Cluster>,
    /// For clusters and people alike.
    next_id: usize,
    /// The pieces that have gone into a past.
    pieces: usize,
    blocks: Vec<Block>,
    owners: Vec<usize>,
    /// Of speech.
    seconds: f64,
    /// How the count sees a cluster: its variance scale and its cost.
    counting: (f32, Cost),
    pub conditions: Conditions,
}

fn gain(a: &Speaker, b: &Speaker) -> f32 {
    a.split_gain(b, Criterion::Evidence).map_or(f32::INFINITY, |gain| gain as f32)
}

/// The one that is hardest to tell from `own`, and the gain of keeping the two apart.
fn closest<'a>(own: &Speaker, others: impl Iterator<Item = (usize, &'a Speaker)>) -> Option<(usize, f32)> {
    others.map(|(id, other)| (id, gain(own, other))).min_by(|a, b| a.1.total_cmp(&b.1))
}

impl Clusters {
    pub fn new(tuning: &Tuning) -> Self {
        Self {
            tuning: *tuning,
            all: BTreeMap::new(),
            next_id: 0,
            pieces: 0,
            blocks: Vec::new(),
            owners: Vec::new(),
            seconds: 0.0,
            counting: (1.0, Cost::default()),
            conditions: Conditions::default(),
        }
    }

    /// While there are `too_few` people, another costs nothing.
    pub fn extend(&mut self, new: Vec<Block>, conditions: Conditions, too_few: bool) {
        self.conditions = conditions;
        if new.is_empty() {
            return;
        }
        self.seconds += new.iter().map(|block| f64::from(block.statistics.seconds)).sum::<f64>();
        let (live, growth) = (self.tuning.live, if too_few { 0.0 } else { (self.seconds as f32 / 60.0).ln_1p() });
        let each = if too_few { live.speaker_cost.min(0.0) } else { live.speaker_cost + live.length_cost * growth };
        let variance_scale = live.variance_scale * if conditions.telephone { live.telephone } else { 1.0 };
        self.counting = (variance_scale, Cost { each, brief: live.brief_cost * growth, least: live.least, size: 0.0 });

        self.blocks.extend(new);
        if self.all.is_empty() {
            self.found(0);
        }
        self.resegment();
        if let Some(start) = self.newcomer() {
            self.found(start);
        }
        let mut changed = self.owners[self.owners.len().saturating_sub(CHANGED)..].to_vec();
        changed.dedup();
        for id in changed {
            if self.all.contains_key(&id) {
                let id = self.merge(id);
                self.regroup(id);
            }
        }
    }

    fn speaker(&self, turns: impl Iterator<Item = Range<usize>>) -> Speaker {
        let total = |turn: Range<usize>| {
            let mut total = Statistics::EMPTY;
            vectorised!(for block in &self.blocks[turn] {
                total.add(&block.statistics, 1.0);
            });
            total
        };
        Speaker::new(self.tuning.plda, Cost::default(), turns.map(total))
    }

    /// The cluster, with its turns among the first `count` kept blocks.
    fn fitted(&self, id: usize, count: usize) -> Speaker {
        let mut speaker = self.speaker(runs(&self.owners[..count]).filter(|run| run.0 == id).map(|run| run.1));
        speaker.absorb(self.all[&id].past.speaker());
        speaker
    }

    fn searched(&self, speaker: &Speaker) -> Speaker {
        speaker.scaled(self.tuning.live.search_variance_scale, Cost::default())
    }

    /// Gives the kept blocks these owners. A cluster that is left with nothing goes into the one that took its last.
    fn assign(&mut self, owners: Vec<usize>) {
        let old = std::mem::replace(&mut self.owners, owners);
        let heirs: BTreeMap<usize, usize> = old.iter().zip(&self.owners).map(|(&old, &new)| (old, new)).collect();
        let present: BTreeMap<usize, usize> = self.owners.iter().map(|&id| (id, id)).collect();
        for (id, heir) in heirs.into_iter().chain(present).collect::<BTreeMap<_, _>>() {
            if self.all.contains_key(&id) && self.refit(id) == 0.0 && heir != id {
                self.pass_on(id, heir);
            }
        }
    }

    /// Gives the cluster's seconds.
    fn refit(&mut self, id: usize) -> f32 {
        let whole = self.fitted(id, self.owners.len());
        let (searched, cluster) = (self.searched(&whole), self.all.get_mut(&id).expect("it was just fitted"));
        (cluster.whole, cluster.searched, cluster.heard) = (whole, searched, self.seconds);
        cluster.whole.seconds()
    }

    /// Ends a cluster, and gives its past to another.
    fn pass_on(&mut self, id: usize, heir: usize) {
        let Some((ended, heir)) = self.all.remove(&id).zip(self.all.get_mut(&heir)) else { return };
        heir.past.absorb(ended.past);
        ended.said.into_iter().for_each(|(label, seconds)| *heir.said.entry(label).or_default() += seconds);
    }

    fn new_id(&mut self) -> usize {
        self.next_id += 1;
        self.next_id
    }

    fn add(&mut self, past: Past, said: BTreeMap<usize, f32>) -> usize {
        let (id, whole) = (self.new_id(), past.speaker().clone());
        let searched = self.searched(&whole);
        self.all.insert(id, Cluster { past, whole, searched, person: id, said, heard: self.seconds });
        id
    }

    /// Makes a cluster of the blocks from `start` on.
    fn found(&mut self, start: usize) {
        let id = self.add(Past::new(self.tuning.plda, Vec::new()), BTreeMap::new());
        self.assign((0..self.blocks.len()).map(|block| if block < start { self.owners[block] } else { id }).collect());
    }

    /// One step of the HMM, from clusters that were fitted before the new blocks came.
    fn resegment(&mut self) {
        let speakers = self.all.values().map(|cluster| (&cluster.searched, cluster.past.turns()));
        let owners = self.likeliest(speakers, self.blocks.iter().map(|block| (&block.statistics, block.jump)));
        let ids: Vec<usize> = self.all.keys().copied().collect();
        self.assign(owners.into_iter().map(|owner| ids[owner]).collect());
    }

    /// For each stretch of speech, which comes with its chance of a jump, one of these speakers of so many turns.
    fn likeliest<'a>(
        &self,
        speakers: impl Iterator<Item = (&'a Speaker, usize)>,
        speech: impl Iterator<Item = (&'a Statistics, f32)>,
    ) -> Vec<usize> {
        let (voices, turns): (Vec<Vector>, Vec<f32>) =
            speakers.map(|(speaker, turns)| (speaker.expected_voice(), turns as f32 + 1.0)).unzip();
        let (live, mut table, mut jumps) = (self.tuning.live, Vec::new(), Vec::new());
        vectorised!(for (statistics, jump) in speech {
            for voice in &voices {
                table.push(live.block_weight * dot(&statistics.sum, voice));
            }
            jumps.push(jump);
        });
        let total: f32 = turns.iter().sum();
        smooth(&mut table, &turns.iter().map(|turns| turns / total).collect::<Vec<_>>(), &jumps);
        table.chunks(voices.len()).map(arg_max).collect()
    }

    /// The block of the last turn from which someone new explains the stream better than any cluster, if there is one.
    fn newcomer(&self) -> Option<usize> {
        let ((id, turn), live) = (runs(&self.owners).last()?, self.tuning.live);
        let score = |start: usize| {
            let (tail, before) = (self.searched(&self.speaker([start..turn.end].into_iter())), self.fitted(id, start));
            let prior = live.change_weight * self.blocks[start].jump.ln() - live.novelty;
            let own = (before.seconds() > 0.0).then(|| gain(&tail, &self.searched(&before)))?;
            let others = self.all.iter().filter(|other| *other.0 != id).map(|(&id, other)| (id, &other.searched));
            let other = (own + prior > 0.0).then(|| closest(&tail, others))?;
            Some((start, prior + other.map_or(own, |other| other.1.min(own))))
        };
        let starts = turn.clone().filter(|start| TAIL.contains(&(turn.end - start)) && *start > 0);
        starts.filter_map(score).filter(|start| start.1 > 0.0).max_by(|a, b| a.1.total_cmp(&b.1)).map(|start| start.0)
    }

    /// Makes the cluster's best merge if that is safe, and gives the cluster that it then is.
    fn merge(&mut self, id: usize) -> usize {
        let others = self.all.iter().filter(|other| *other.0 != id).map(|(&id, other)| (id, &other.searched));
        let Some((other, _)) = closest(&self.all[&id].searched, others).filter(|other| other.1 < 0.0) else {
            return id;
        };
        let is_smaller = self.all[&id].whole.seconds() < self.all[&other].whole.seconds();
        let (ended, heir) = if is_smaller { (id, other) } else { (other, id) };
        self.pass_on(ended, heir);
        self.owners.iter_mut().filter(|owner| **owner == ended).for_each(|owner| *owner = heir);
        self.refit(heir);
        heir
    }

    /// The kept blocks, with their clusters.
    pub fn blocks(&self) -> impl Iterator<Item = Labelled> {
        self.blocks.iter().map(|block| block.frames.clone()).zip(self.owners.iter().copied())
    }

    /// Whoever spoke before the person of the first kept block, however long ago.
    pub fn previous(&self) -> Option<usize> {
        let person = self.person(*self.owners.first()?);
        let others = self.all.iter().filter(|(id, own)| own.person != person && !self.owners.contains(id));
        others.max_by(|a, b| a.1.heard.total_cmp(&b.1.heard)).map(|other| *other.0)
    }

    /// Of the clusters that pass the test, the one with a kept block nearest to this frame.
    pub fn nearest(&self, frame: usize, passes: impl Fn(usize) -> bool) -> Option<usize> {
        let distance =
            |frames: &Range<usize>| frames.start.saturating_sub(frame).max((frame + 1).saturating_sub(frames.end));
        self.blocks().filter(|block| passes(block.1)).min_by_key(|block| distance(&block.0)).map(|block| block.1)
    }
}
