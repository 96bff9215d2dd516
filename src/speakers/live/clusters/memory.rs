//! What becomes of old blocks: they go into their cluster's past, which may then show that it holds two people.

use super::{Cluster, Clusters, gain};
use crate::speakers::live::past::{Past, Piece};
use crate::speakers::objective::Statistics;

/// The blocks that are kept after their turn has been given out.
const KEPT: usize = 24;
/// A piece has at most so many blocks, and ends at a pause after which a jump is this likely.
const PIECE: usize = 8;
const PAUSE: f32 = 0.3;
/// Past this many, the cluster that is most overdue is forgotten.
const MOST_CLUSTERS: usize = 128;
/// So is one without a label of its own, once others have spoken for this many times its own seconds.
const PATIENCE: f32 = 100.0;

impl Clusters {
    /// Moves the blocks that lie well before this frame into the past.
    pub fn settle(&mut self, decided: usize) {
        while self.blocks.partition_point(|block| block.frames.end <= decided) >= KEPT + PIECE {
            let (id, mut statistics) = (self.owners[0], Statistics::EMPTY);
            let ends = |block: &usize| self.owners[*block] != id || self.blocks[*block].jump > PAUSE;
            let (length, jump) = ((1..PIECE).find(ends).unwrap_or(PIECE), self.blocks[0].jump);
            self.blocks.drain(..length).for_each(|block| statistics.add(&block.statistics, 1.0));
            self.owners.drain(..length);
            self.pieces += 1;
            self.all.entry(id).and_modify(|own| own.past.push(Piece { number: self.pieces, statistics, jump }));
            self.split(id);
            self.forget();
        }
    }

    /// The cluster's pieces as two speakers, if two explain them better than one. The second is the one that leaves.
    fn halves(&self, past: &Past) -> Option<[Past; 2]> {
        let searched = |halves: &[Past; 2]| halves.each_ref().map(|half| self.searched(half.speaker()));
        let (pieces, halves) = (past.pieces(), past.halves(&past.sides())?);
        let speech = pieces.iter().enumerate().map(|(index, piece)| {
            let follows = pieces[..index].last().is_some_and(|last| last.number + 1 == piece.number);
            (&piece.statistics, if follows { piece.jump } else { 1.0 })
        });
        let sides = self.likeliest(searched(&halves).iter().zip(halves.iter().map(Past::turns)), speech);
        let mut halves = past.halves(&sides.into_iter().map(|side| side == 1).collect::<Vec<_>>())?;
        let [first, second] = searched(&halves);
        let first_leaves = match past.older().map(|older| self.searched(older)) {
            Some(older) => gain(&first, &older) > gain(&second, &older),
            None => first.seconds() < second.seconds(),
        };
        halves.swap(0, usize::from(first_leaves));
        (gain(&first, &second) > self.tuning.live.split_cost).then_some(halves)
    }

    fn split(&mut self, id: usize) {
        let Some([stays, leaves]) = self.halves(&self.all[&id].past) else { return };
        let cluster = self.all.get_mut(&id).expect("it was just read");
        let share = leaves.speaker().seconds() / cluster.whole.seconds();
        let said = cluster.said.iter().map(|(&label, seconds)| (label, share * seconds)).collect();
        cluster.said.values_mut().for_each(|seconds| *seconds *= 1.0 - share);
        cluster.past.keep(stays.pieces());
        self.refit(id);
        let new = self.add(leaves, said);
        let new = self.merge(new);
        self.regroup(new);
        if self.all.contains_key(&id) {
            self.regroup(id);
        }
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
}
