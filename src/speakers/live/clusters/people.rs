//! The clusters as people, and the labels that those have had.

use super::{Cluster, Clusters, closest};
use crate::selection::Cluster as _;
use crate::speakers::objective::Speaker;
use std::collections::BTreeMap;

impl Clusters {
    fn counted(&self, speaker: &Speaker) -> Speaker {
        speaker.scaled(self.counting.0, self.counting.1)
    }

    /// Each person, as the clusters that pass the test.
    fn people(&self, has: impl Fn(usize) -> bool) -> BTreeMap<usize, Speaker> {
        let mut people: BTreeMap<usize, Speaker> = BTreeMap::new();
        for Cluster { person, whole, .. } in self.all.iter().filter(|own| has(*own.0)).map(|own| own.1) {
            people.entry(*person).and_modify(|person| person.absorb(whole)).or_insert_with(|| whole.clone());
        }
        people
    }

    /// The same, as the count sees them.
    fn counted_people(&self, has: impl Fn(usize) -> bool) -> BTreeMap<usize, Speaker> {
        let mut people = self.people(has);
        people.values_mut().for_each(|person| *person = self.counted(person));
        people
    }

    /// Gives the cluster to the person who explains it better than a new one does, and then that person to another.
    pub(super) fn regroup(&mut self, id: usize) {
        let mut people = self.counted_people(|other| other != id);
        let (mut own, mut person) = (self.counted(&self.all[&id].whole), self.new_id());
        self.all.entry(id).and_modify(|cluster| cluster.person = person);
        while let Some((other, _)) = closest(&own, people.iter().map(|(&id, own)| (id, own))).filter(|own| own.1 < 0.0)
        {
            own.absorb(&people.remove(&other).expect("it is one of them"));
            self.all.values_mut().filter(|own| own.person == person).for_each(|own| own.person = other);
            person = other;
        }
    }

    pub fn person(&self, id: usize) -> usize {
        self.all[&id].person
    }

    /// The cluster under the unchanged speaker model.
    pub fn voice(&self, id: usize) -> &Speaker {
        &self.all[&id].whole
    }

    /// The same for a person.
    pub fn voice_of(&self, person: usize) -> Speaker {
        self.people(|id| self.person(id) == person).remove(&person).expect("a person has a cluster")
    }

    /// Of these people, the one who is hardest to tell from `person`, and whether the two are surely different.
    pub fn most_alike(&self, person: usize, among: impl Fn(usize) -> bool) -> Option<(usize, bool)> {
        let people = self.counted_people(|other| among(self.person(other)));
        let (other, gain) = closest(&self.counted(&self.voice_of(person)), people.iter().map(|(&id, own)| (id, own)))?;
        Some((other, gain > self.tuning.live.label_cost))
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
