//! One label for each person across recordings: agglomeration of their speakers by the test of `compare`.

use super::known::NAMING_ODDS;
use super::profile::Profile;
use super::{KnownVoices, Voice};
use crate::annotation::{Timeline, is_anonymous, numbered_labels, text};
use crate::selection::{Cluster, Criterion, Fit, partition};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::Duration;

/// Nats against one person, for each recording in which two speakers were told apart. It is high because they also
/// share that recording's room, which makes them seem alike.
const TOLD_APART: f64 = 10.0;

/// Finds the same people in many recordings. The order in which they are added does not matter.
///
/// A label that no diarizer makes up is a name. It stays, and spreads to that person's other recordings.
///
/// ```
/// use whospoke::{Diarizer, KnownVoices, Linker, Options};
///
/// let mut options = Options::default();
/// options.embeddings = true;
/// let found = Diarizer::default().diarize_file("fixtures/conversation.wav", &options)?;
/// let named = found.rename(|label| label.replace("S2", "John"));
///
/// let mut linker = Linker::default();
/// linker.add("monday", named.timeline, named.voices);
/// linker.add("tuesday", found.timeline, found.voices);
/// assert_eq!(linker.link(&KnownVoices::default())["tuesday"].labels(), ["S1", "John", "S2"]);
/// # Ok::<(), whospoke::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct Linker {
    recordings: BTreeMap<String, (Timeline, BTreeMap<String, Voice>)>,
}

impl Linker {
    /// Adds a recording's turns and its speakers' voices, by label, in place of any with this `id`.
    pub fn add(&mut self, id: impl Into<String>, timeline: Timeline, voices: BTreeMap<String, Voice>) {
        self.recordings.insert(id.into(), (timeline, voices));
    }

    /// The turns of each recording. People without a name are `S1`, `S2`, … by first appearance, in order of the ids.
    pub fn link(&self, known: &KnownVoices) -> BTreeMap<String, Timeline> {
        let mut labels = self.labels(known).into_iter();
        let mut relabel = |timeline: &Timeline| {
            let renamed = timeline.rename(|_| labels.next().unwrap_or_default());
            if renamed.speakers() < timeline.speakers() { renamed.support(Duration::ZERO) } else { renamed }
        };
        self.recordings.iter().map(|(id, (timeline, _))| (id.clone(), relabel(timeline))).collect()
    }

    /// The new label of each speaker of each recording, in order.
    pub(crate) fn labels(&self, known: &KnownVoices) -> Vec<String> {
        let labels = self.recordings.values().flat_map(|(timeline, _)| timeline.labels());
        let typed = labels.map(String::as_str).filter(|label| !is_anonymous(label));
        // RTTM has `_` for a space, and is still the same name.
        let mut places: HashMap<String, usize> = HashMap::new();
        let mut people: Vec<Person> = Vec::new();
        for name in known.names().chain(typed) {
            places.entry(text::field(name)).or_insert_with(|| {
                people.push(Person { name: Some(name), ..Person::default() });
                people.len() - 1
            });
        }
        let mut members = Vec::new();
        for (recording, (timeline, voices)) in self.recordings.values().enumerate() {
            for label in timeline.labels() {
                let voice = voices.get(label).map(Profile::new);
                let heard = Person { voice, recordings: vec![recording], ..Person::default() };
                let place = places.get(&text::field(label)).filter(|_| !is_anonymous(label));
                members.push(place.copied().unwrap_or(people.len()));
                match place {
                    Some(&place) => people[place].absorb(&heard),
                    None => people.push(heard),
                }
            }
        }
        let names: Vec<Option<&str>> = people.iter().map(|person| person.name).collect();
        // The samples come second, so that naming a person cannot undo their links: a sample is often cut from one
        // of the recordings, and would count that one twice.
        let heard = merged(&mut people, 1.0);
        for (name, sample) in &known.people {
            people[places[&text::field(name)]].absorb(&Person { voice: Some(sample.clone()), ..Person::default() });
        }
        let named = if known.people.is_empty() { heard.clone() } else { merged(&mut people, NAMING_ODDS) };
        Self::labelled(&members, &heard.into_iter().map(|first| named[first]).collect::<Vec<_>>(), &names)
    }

    /// `members` has an item for each speaker of each recording, and `groups` the first item of that item's person.
    fn labelled(members: &[usize], groups: &[usize], names: &[Option<&str>]) -> Vec<String> {
        let taken: HashSet<&str> = names.iter().flatten().copied().collect();
        let (mut unused, mut labels) = (numbered_labels(|label| taken.contains(label)), HashMap::new());
        // The named items come first, so a person with a name goes by that item.
        let speakers = members.iter().map(|&member| groups[member]).map(|person| {
            let label = || names[person].map(str::to_owned).or_else(|| unused.next()).unwrap_or_default();
            labels.entry(person).or_insert_with(label).clone()
        });
        speakers.collect()
    }
}

/// Merges each person's items into the first of them, and gives that first for each item. A name needs these `odds`.
fn merged(people: &mut [Person], odds: f64) -> Vec<usize> {
    let crowd = (people.iter().filter(|person| person.voice.is_some()).count() as f64).ln();
    let items = people.iter().map(|person| Person { crowd, naming: odds.ln(), ..person.clone() });
    let firsts = partition(items.collect(), Criterion::Evidence);
    for (item, &first) in firsts.iter().enumerate().filter(|(item, first)| item != *first) {
        let part = std::mem::take(&mut people[item]);
        people[first].absorb(&part);
    }
    firsts
}

#[derive(Clone, Default)]
struct Person<'a> {
    name: Option<&'a str>,
    voice: Option<Profile>,
    /// In rising order.
    recordings: Vec<usize>,
    /// The log of the number of speakers in all. The more there are, the less likely any two are one person.
    crowd: f64,
    /// The nats that it costs to give an unnamed speaker this name.
    naming: f64,
}

impl Fit for Person<'_> {}

impl Cluster for Person<'_> {
    fn pooled(&self, _: &Self) -> impl Fit {
        self
    }

    fn absorb(&mut self, other: &Self) {
        self.name = self.name.or(other.name);
        match (&mut self.voice, &other.voice) {
            (Some(own), Some(other)) => own.absorb(other),
            (Some(_), None) => {}
            (own, other) => own.clone_from(other),
        }
        self.recordings.extend(&other.recordings);
        self.recordings.sort();
    }

    fn split_gain(&self, other: &Self, _: Criterion) -> Option<f64> {
        let naming = match (self.name, other.name) {
            (Some(_), Some(_)) => return None,
            (None, None) => 0.0,
            _ => self.naming,
        };
        let [few, many] = match self.recordings.len() <= other.recordings.len() {
            true => [&self.recordings, &other.recordings],
            false => [&other.recordings, &self.recordings],
        };
        let gain = self.crowd + naming - self.voice.as_ref()?.log_ratio(other.voice.as_ref()?)?;
        let shared = few.iter().filter(|recording| many.binary_search(recording).is_ok()).count();
        Some(gain + TOLD_APART * shared as f64)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each recording is its speakers' labels and the made-up people who they are.
    fn linked(recordings: &[&[(&str, u64)]], known: &KnownVoices) -> Vec<String> {
        let mut linker = Linker::default();
        for (occasion, cast) in (1..).zip(recordings) {
            let at = Duration::from_secs;
            let turns = (0..).zip(*cast).map(|(i, (label, _))| (at(i)..at(i + 1), *label));
            let voices = cast.iter().map(|&(label, person)| (label.into(), Voice::made_up(person, occasion, 0.4)));
            linker.add(occasion.to_string(), Timeline::from_turns(turns).unwrap(), voices.collect());
        }
        linker.link(known).values().map(|timeline| timeline.labels().join(",")).collect()
    }

    #[test]
    fn labels_hold_across_recordings_and_names_spread() {
        let recordings: [&[_]; 3] =
            [&[("S1", 1), ("S2", 2)], &[("S1", 3), ("Ann_Lee", 1), ("S2", 4)], &[("S1", 4), ("S2", 2), ("Bo", 3)]];
        assert_eq!(linked(&recordings, &KnownVoices::default()), ["Ann_Lee,S1", "Bo,Ann_Lee,S2", "S2,S1,Bo"]);
        let mut known = KnownVoices::default();
        [("Ann Lee", 1), ("S1", 4)].into_iter().for_each(|(name, who)| known.add(name, &Voice::made_up(who, 0, 0.4)));
        assert_eq!(linked(&recordings, &known), ["Ann Lee,S2", "Bo,Ann Lee,S1", "S1,S2,Bo"]);
    }

    #[test]
    fn typed_names_overrule_the_voices() {
        let found = linked(&[&[("Ann", 1)], &[("Bo", 1)], &[("Ann", 2)]], &KnownVoices::default());
        assert_eq!(found, ["Ann", "Bo", "Ann"]);
    }

    #[test]
    fn each_recording_that_two_share_counts_against_one_person() {
        let person = |recordings: &[usize]| Person {
            voice: Some(Profile::new(&Voice::made_up(1, 0, 0.0))),
            recordings: recordings.into(),
            ..Person::default()
        };
        let gain = |other: &[usize]| person(&[0, 2, 5]).split_gain(&person(other), Criterion::Evidence).unwrap();
        crate::testing::assert_close(gain(&[2, 5]) - gain(&[1, 6]), 2.0 * TOLD_APART, 1e-9);
    }
}
