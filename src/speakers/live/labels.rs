//! What the people of a stream are called. A label stays with whoever has had it longest, however they are regrouped.

use super::clusters::Clusters;
use crate::annotation::numbered_labels;
use crate::speakers::objective::Speaker;
use crate::speakers::voice::{KnownVoices, NAMING_ODDS, Voice};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

/// Labels are numbers: first the known people, and then everyone else in order of appearance.
pub struct Labels {
    known: Arc<KnownVoices>,
    names: Vec<String>,
    /// How many of them are known people's.
    named: usize,
    /// Those that count towards the bounds. A name that takes the place of another label does not.
    counted: BTreeSet<usize>,
    allowed: RangeInclusive<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Who {
    Labelled(usize),
    /// A person who gets a label once a turn of theirs is given out.
    New(usize),
}

impl Labels {
    pub fn new(known: Arc<KnownVoices>, allowed: RangeInclusive<usize>) -> Self {
        let names: Vec<String> = known.names().map(str::to_owned).collect();
        Self { known, named: names.len(), names, counted: BTreeSet::new(), allowed }
    }

    pub fn name(&self, label: usize) -> &str {
        &self.names[label]
    }

    pub(super) fn are_too_few(&self) -> bool {
        (1..*self.allowed.start()).contains(&self.counted.len())
    }

    pub(super) fn who(&self, clusters: &Clusters, cluster: usize) -> Who {
        let person = clusters.person(cluster);
        self.recognised(clusters, cluster)
            .or_else(|| self.held(clusters, person))
            .or_else(|| self.alike(clusters, person).filter(|own| !own.1 && !self.are_too_few()).map(|own| own.0))
            .map_or(Who::New(person), Who::Labelled)
    }

    /// The label of whoever is most like this person, and whether that is surely someone else.
    fn alike(&self, clusters: &Clusters, person: usize) -> Option<(usize, bool)> {
        let holders: BTreeSet<usize> = clusters.holders().into_values().map(|holder| holder.0).collect();
        let labelled: BTreeMap<usize, usize> =
            holders.into_iter().filter_map(|holder| Some((holder, self.held(clusters, holder)?))).collect();
        let (other, differs) = clusters.most_alike(person, |other| labelled.contains_key(&other))?;
        Some((labelled[&other], differs))
    }

    /// The label that this person has had longest, of those that are theirs. A name comes before any other.
    fn held(&self, clusters: &Clusters, person: usize) -> Option<usize> {
        let own = clusters.holders().into_iter().filter(|(_, holder)| holder.0 == person);
        let rank = |&(label, (_, seconds)): &(usize, (usize, f32))| (label < self.named, seconds.to_bits());
        own.filter(|own| {
            own.0 >= self.named || self.odds(clusters, &clusters.voice_of(person))[own.0] * NAMING_ODDS >= 1.0
        })
        .max_by_key(rank)
        .map(|own| own.0)
    }

    /// The odds that it is each known person, against anyone else.
    fn odds(&self, clusters: &Clusters, speaker: &Speaker) -> Vec<f64> {
        let odds = self.known.odds(&Voice::of_speaker(speaker, clusters.conditions), self.counted.len().max(1));
        let total = 1.0 + odds.iter().sum::<f64>();
        odds.into_iter().map(|own| own / (total - own).max(1.0)).collect()
    }

    /// The known person whom the cluster surely is, or else its person, unless another has a better claim to the name.
    fn recognised(&self, clusters: &Clusters, cluster: usize) -> Option<usize> {
        let person = clusters.person(cluster);
        let sure = |speaker: &Speaker| {
            let (name, odds) = self.odds(clusters, speaker).into_iter().enumerate().find(|own| own.1 >= NAMING_ODDS)?;
            let rival = clusters.holders().get(&name).map(|holder| holder.0).filter(|&holder| holder != person);
            rival.is_none_or(|rival| odds > self.odds(clusters, &clusters.voice_of(rival))[name]).then_some(name)
        };
        (self.named > 0).then(|| sure(clusters.voice(cluster)).or_else(|| sure(&clusters.voice_of(person))))?
    }

    /// The label under which so much of this cluster's speech is given out.
    pub(super) fn give(&mut self, who: Who, clusters: &mut Clusters, cluster: usize, length: Duration) -> usize {
        let label = match who {
            Who::Labelled(name) if name < self.named && self.held(clusters, clusters.person(cluster)).is_none() => {
                self.counted.insert(name);
                name
            }
            Who::Labelled(label) => label,
            Who::New(person) => {
                let held = self.held(clusters, person);
                held.or_else(|| self.stand_in(clusters, cluster)).unwrap_or_else(|| self.add())
            }
        };
        clusters.note(cluster, label, length.as_secs_f32());
        label
    }

    /// Where the bounds allow no further label: one that its holder no longer goes by, or else the most alike person's.
    fn stand_in(&self, clusters: &Clusters, cluster: usize) -> Option<usize> {
        (self.counted.len() >= *self.allowed.end()).then_some(())?;
        let mut anonymous = clusters.holders().into_iter().filter(|own| own.0 >= self.named);
        let spare = anonymous.find(|(label, holder)| {
            self.held(clusters, holder.0).is_some_and(|own| own != *label && own >= self.named)
        });
        spare.map(|own| own.0).or_else(|| self.alike(clusters, clusters.person(cluster)).map(|own| own.0))
    }

    fn add(&mut self) -> usize {
        let mut unused = numbered_labels(|label| self.names[..self.named].iter().any(|name| name == label));
        let name = unused.nth(self.names.len() - self.named).unwrap_or_default();
        drop(unused);
        self.counted.insert(self.names.len());
        self.names.push(name);
        self.names.len() - 1
    }
}
