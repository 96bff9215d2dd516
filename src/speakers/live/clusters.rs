//! The picture of a stream's speakers: too many clusters, grouped into people.
//!
//! Only the latest blocks are kept, and can still change their cluster. Of older ones, a cluster keeps its sums.

use super::window::Block;
use crate::models::hmm::smooth;
use crate::numeric::simd::vectorised;
use crate::numeric::statistics::arg_max;
use crate::selection::{Cluster as _, Criterion};
use crate::speakers::cluster::runs;
use crate::speakers::objective::{Cost, Embedding, Speaker, Statistics, dot};
use crate::speakers::tuning::Tuning;
use crate::speakers::turns::Labelled;
use std::collections::BTreeMap;
use std::ops::Range;

/// The blocks that are kept after their turn has been given out.
const KEPT: usize = 24;
/// The fewest and the most blocks that found a cluster.
const TAIL: Range<usize> = 3..25;
/// The clusters of this many of the latest blocks are judged again.
const CHANGED: usize = 8;
/// Past this many, the cluster that is most overdue is forgotten.
const MOST_CLUSTERS: usize = 128;
/// So is one without a label of its own, once others have spoken for this many times its own seconds.
const PATIENCE: f32 = 100.0;

struct Cluster {
    /// Its turns before the kept blocks.
    settled: Speaker,
    /// With the kept blocks too, as it is and as the search sees it.
    whole: Speaker,
    searched: Speaker,
    turns: usize,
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
    /// The first of them also holds the start of its turn.
    blocks: Vec<Block>,
    owners: Vec<usize>,
    /// The mean of the latest voiceprints, and all the seconds of speech.
    centre: Embedding,
    seconds: f64,
    /// How the count sees a cluster: its looseness and its cost.
    counting: (f32, Cost),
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
            blocks: Vec::new(),
            owners: Vec::new(),
            centre: Statistics::EMPTY.sum,
            seconds: 0.0,
            counting: (1.0, Cost::default()),
        }
    }

    /// While there are `too_few` people, another costs nothing.
    pub fn extend(&mut self, new: Vec<Block>, telephone: bool, too_few: bool) {
        if new.is_empty() {
            return;
        }
        for Statistics { sum, seconds } in new.iter().map(|block| &block.statistics) {
            self.seconds += f64::from(*seconds);
            let reach = self.seconds.min(2.0 * self.tuning.count.reach).max(f64::EPSILON) as f32;
            self.centre.iter_mut().zip(sum).for_each(|(centre, sum)| *centre += (sum - seconds * *centre) / reach);
        }
        let (live, growth) = (self.tuning.live, if too_few { 0.0 } else { (self.seconds as f32 / 60.0).ln_1p() });
        let each = if too_few { live.speaker_cost.min(0.0) } else { live.speaker_cost + live.length_cost * growth };
        let looseness = live.looseness * if telephone { self.tuning.count.telephone } else { 1.0 };
        self.counting = (looseness, Cost { each, brief: live.brief_cost * growth, least: live.least });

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
        speaker.absorb(&self.all[&id].settled);
        speaker
    }

    fn searched(&self, speaker: &Speaker) -> Speaker {
        speaker.adapted(
            &self.centre,
            self.tuning.live.search_centring,
            self.tuning.live.search_looseness,
            Cost::default(),
        )
    }

    fn counted(&self, speaker: &Speaker) -> Speaker {
        speaker.adapted(&self.centre, self.tuning.live.centring, self.counting.0, self.counting.1)
    }

    /// Gives the kept blocks these owners. A cluster that is left with nothing goes into the one that took its last.
    fn assign(&mut self, owners: Vec<usize>) {
        let old = std::mem::replace(&mut self.owners, owners);
        let heirs: BTreeMap<usize, usize> = old.iter().zip(&self.owners).map(|(&old, &new)| (old, new)).collect();
        let present: BTreeMap<usize, usize> = self.owners.iter().map(|&id| (id, id)).collect();
        for (id, heir) in heirs.into_iter().chain(present).collect::<BTreeMap<_, _>>() {
            if !self.all.contains_key(&id) {
                continue;
            }
            let whole = self.fitted(id, self.owners.len());
            if whole.seconds() == 0.0 && heir != id {
                self.pass_on(id, heir);
            } else if let (searched, Some(cluster)) = (self.searched(&whole), self.all.get_mut(&id)) {
                (cluster.whole, cluster.searched, cluster.heard) = (whole, searched, self.seconds);
            }
        }
    }

    /// Ends a cluster, and gives its past to another.
    fn pass_on(&mut self, id: usize, heir: usize) {
        let Some((ended, heir)) = self.all.remove(&id).zip(self.all.get_mut(&heir)) else { return };
        heir.settled.absorb(&ended.settled);
        heir.turns += ended.turns;
        ended.said.into_iter().for_each(|(label, seconds)| *heir.said.entry(label).or_default() += seconds);
    }

    fn new_id(&mut self) -> usize {
        self.next_id += 1;
        self.next_id
    }

    /// Makes a cluster of the blocks from `start` on.
    fn found(&mut self, start: usize) {
        let (id, nothing) = (self.new_id(), self.speaker(std::iter::empty()));
        let (settled, whole, searched) = (nothing.clone(), nothing.clone(), nothing);
        let said = BTreeMap::new();
        self.all.insert(id, Cluster { settled, whole, searched, turns: 0, person: id, said, heard: self.seconds });
        self.assign((0..self.blocks.len()).map(|block| if block < start { self.owners[block] } else { id }).collect());
    }

    /// One step of the variational HMM, from clusters that were fitted before the new blocks came.
    fn resegment(&mut self) {
        let live = self.tuning.live;
        let searched: Vec<Speaker> = self.all.values().map(|cluster| self.searched(&cluster.whole)).collect();
        let voices: Vec<Embedding> = searched.iter().map(Speaker::expected_voice).collect();
        self.all.values_mut().zip(searched).for_each(|(cluster, searched)| cluster.searched = searched);
        let mut table = Vec::with_capacity(self.blocks.len() * voices.len());
        vectorised!(for Block { statistics, .. } in &self.blocks {
            let mut block = *statistics;
            block.add(&Statistics { sum: self.centre, seconds: 0.0 }, -live.search_centring * statistics.seconds);
            for voice in &voices {
                table.push(live.block_weight * dot(&block.sum, voice));
            }
        });
        let total: usize = self.all.values().map(|cluster| cluster.turns + 1).sum();
        let prior: Vec<f32> = self.all.values().map(|cluster| (cluster.turns + 1) as f32 / total as f32).collect();
        smooth(&mut table, &prior, &self.blocks.iter().map(|block| block.redraw).collect::<Vec<_>>());
        let ids: Vec<usize> = self.all.keys().copied().collect();
        self.assign(table.chunks(ids.len()).map(|row| ids[arg_max(row)]).collect());
    }

    /// The block of the last turn from which someone new explains the stream better than any cluster, if there is one.
    fn newcomer(&self) -> Option<usize> {
        let ((id, turn), live) = (runs(&self.owners).last()?, self.tuning.live);
        let score = |start: usize| {
            let (tail, before) = (self.searched(&self.speaker([start..turn.end].into_iter())), self.fitted(id, start));
            let prior = live.change_weight * self.blocks[start].redraw.ln() - live.novelty;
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
        self.assign(self.owners.iter().map(|&owner| if owner == ended { heir } else { owner }).collect());
        heir
    }

    /// Each person, as the clusters that pass the test.
    fn people(&self, has: impl Fn(usize) -> bool) -> BTreeMap<usize, Speaker> {
        let mut people: BTreeMap<usize, Speaker> = BTreeMap::new();
        for Cluster { person, whole, .. } in self.all.iter().filter(|own| has(*own.0)).map(|own| own.1) {
            people.entry(*person).and_modify(|person| person.absorb(whole)).or_insert_with(|| whole.clone());
        }
        people
    }

    /// Gives the cluster to the person who explains it better than a new one does, and then that person to another.
    fn regroup(&mut self, id: usize) {
        let mut people = self.people(|other| other != id);
        people.values_mut().for_each(|person| *person = self.counted(person));
        let (mut own, mut person) = (self.counted(&self.all[&id].whole), self.new_id());
        self.all.entry(id).and_modify(|cluster| cluster.person = person);
        while let Some((other, _)) = closest(&own, people.iter().map(|(&id, own)| (id, own))).filter(|own| own.1 < 0.0)
        {
            own.absorb(&people.remove(&other).expect("it is one of them"));
            self.all.values_mut().filter(|own| own.person == person).for_each(|own| own.person = other);
            person = other;
        }
    }

    /// Keeps only the sums of the blocks that lie well before this frame.
    pub fn settle(&mut self, decided: usize) {
        let old = self.blocks.partition_point(|block| block.frames.end <= decided).saturating_sub(KEPT);
        if old == 0 {
            return;
        }
        let (turns, mut rest) = (runs(&self.owners[..=old]).collect::<Vec<_>>(), Statistics::EMPTY);
        for (id, turn) in turns {
            if turn.end > old {
                self.blocks[turn.start..old].iter().for_each(|block| rest.add(&block.statistics, 1.0));
            } else if let (turn, Some(cluster)) = (self.speaker([turn].into_iter()), self.all.get_mut(&id)) {
                cluster.settled.absorb(&turn);
                cluster.turns += 1;
            }
        }
        self.blocks[old].statistics.add(&rest, 1.0);
        self.blocks.drain(..old);
        self.owners.drain(..old);
        self.forget();
    }

    fn forget(&mut self) {
        let overdue = |cluster: &Cluster| (self.seconds - cluster.heard) as f32 / cluster.whole.seconds();
        let is_spare = |own: &Cluster| {
            let others = || self.all.values().filter(|other| other.person == own.person);
            others().any(|other| other.whole.seconds() > own.whole.seconds()) || own.said.is_empty()
        };
        let is_full = self.all.len() > MOST_CLUSTERS;
        let gone = self
            .all
            .iter()
            .filter(|(id, own)| (is_full || overdue(own) > PATIENCE && is_spare(own)) && !self.owners.contains(id));
        if let Some((&id, _)) = gone.max_by(|a, b| overdue(a.1).total_cmp(&overdue(b.1))) {
            self.all.remove(&id);
        }
    }

    /// The kept blocks, with their clusters.
    pub fn blocks(&self) -> impl Iterator<Item = Labelled> {
        self.blocks.iter().map(|block| block.frames.clone()).zip(self.owners.iter().copied())
    }

    /// Of the clusters that pass the test, the one with a kept block nearest to this frame.
    pub fn nearest(&self, frame: usize, passes: impl Fn(usize) -> bool) -> Option<usize> {
        let distance =
            |frames: &Range<usize>| frames.start.saturating_sub(frame).max((frame + 1).saturating_sub(frames.end));
        self.blocks().filter(|block| passes(block.1)).min_by_key(|block| distance(&block.0)).map(|block| block.1)
    }

    pub fn person(&self, id: usize) -> usize {
        self.all[&id].person
    }

    /// The cluster as it was heard, with no centre taken away.
    pub fn voice(&self, id: usize) -> &Speaker {
        &self.all[&id].whole
    }

    /// The same for a person.
    pub fn voice_of(&self, person: usize) -> Speaker {
        self.people(|id| self.person(id) == person).remove(&person).expect("a person has a cluster")
    }

    /// Of these people, the one who is hardest to tell from this cluster.
    pub fn most_alike(&self, id: usize, among: impl Fn(usize) -> bool) -> Option<usize> {
        let mut people = self.people(|other| among(self.person(other)));
        people.values_mut().for_each(|person| *person = self.counted(person));
        closest(&self.counted(self.voice(id)), people.iter().map(|(&id, own)| (id, own))).map(|own| own.0)
    }

    pub fn note(&mut self, id: usize, label: usize, seconds: f32) {
        self.all.entry(id).and_modify(|cluster| *cluster.said.entry(label).or_default() += seconds);
    }

    /// For each label that was given out, the person who has had it longest, and their seconds under it.
    pub fn holders(&self) -> BTreeMap<usize, (usize, f32)> {
        let (mut said, mut holders) = (BTreeMap::<_, f32>::new(), BTreeMap::new());
        for cluster in self.all.values() {
            cluster
                .said
                .iter()
                .for_each(|(&label, seconds)| *said.entry((label, cluster.person)).or_default() += seconds);
        }
        for ((label, person), seconds) in said {
            let holder: &mut (usize, f32) = holders.entry(label).or_insert((person, seconds));
            *holder = if seconds > holder.1 { (person, seconds) } else { *holder };
        }
        holders
    }
}
