//! Other labels for a result's speakers: by hand, or from known voices.

use super::diarization::pooled;
use super::{Count, Diarization, Options};
use crate::annotation::{is_anonymous, numbered_labels, text, unused};
use crate::speakers::voice::{KnownVoices, Voice};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::time::Duration;

impl Diarization {
    /// With each label replaced by what `rename` makes of it.
    ///
    /// Speakers who get the same label become one, and each count in the posterior falls by as many.
    #[must_use]
    pub fn rename(&self, mut rename: impl FnMut(&str) -> String) -> Self {
        let new: BTreeMap<&str, String> =
            self.timeline.labels().iter().map(|old| (&**old, text::composed(&rename(old)))).collect();
        let mut found = Self { timeline: self.timeline.rename(|old| new[old].clone()), ..self.clone() };
        found.names.retain(|name, _| new.get(&**name) == Some(name));
        for (old, voice) in std::mem::take(&mut found.voices) {
            let join = |own: &mut Voice| *own = own.joined(&voice);
            found.voices.entry(new.get(&*old).cloned().unwrap_or(old)).and_modify(join).or_insert(voice.clone());
        }
        let relabel = |label: &mut String| *label = new.get(&**label).unwrap_or(label).clone();
        found.pairs.iter_mut().flat_map(|pair| &mut pair.speakers).for_each(relabel);
        found.pairs.retain(|pair| pair.speakers[0] != pair.speakers[1]);
        found.clean = self.clean.rename(|old| new.get(old).map_or(old, String::as_str).to_owned());
        found.channels = self.channels.iter().filter_map(|(old, &own)| Some((new.get(&**old)?.clone(), own))).collect();
        // Someone who is made of two channels' speakers has no one channel.
        for (old, own) in &self.channels {
            found.channels.retain(|label, channel| new.get(&**old) != Some(label) || channel == own);
        }
        let merged = self.timeline.speakers() - found.timeline.speakers();
        if merged > 0 {
            found.timeline = found.timeline.support(Duration::ZERO);
            found.confidence = pooled(self.rated().map(|(span, old, own)| (span, &*new[old], own)), &found.timeline);
            let starts: BTreeSet<Duration> = found.timeline.changes().map(|turn| turn.start).collect();
            found.changes.retain(|change| starts.contains(&change.time));
            found.posterior = lowered(&self.posterior, merged);
        }
        found
    }

    /// With the names of known voices, of the `tracks` if it has any, and those that were given by hand, in that order.
    pub(super) fn named(self, tracks: &[String], options: &Options) -> Self {
        let mut found = options.voices.iter().fold(self, |found, known| found.recognised(known));
        found.voices.retain(|_, _| options.embeddings);
        if !tracks.is_empty() && options.turns.is_none() {
            found = found.after_tracks(tracks);
        }
        found.warnings.extend(options.names.strays([&found.timeline]));
        if options.names == Default::default() { found } else { found.rename(|label| options.names.of(label)) }
    }

    /// Whoever talks most on a track has its name, and others there have it with a number. Known voices keep theirs.
    fn after_tracks(&self, tracks: &[String]) -> Self {
        let mut speakers: Vec<(usize, &String)> = self.timeline.labels().iter().enumerate().collect();
        speakers.sort_by_key(|&(speaker, _)| Reverse(self.timeline.talk_time(speaker)));
        let (mut owned, mut names) = (HashSet::new(), HashMap::new());
        let mut taken: HashSet<String> = self.names.keys().chain(tracks).cloned().collect();
        for (_, label) in speakers {
            let track = &tracks[self.channels.get(label).map_or(0, |channel| channel - 1)];
            let name = match owned.insert(track) {
                _ if self.names.contains_key(label) => label.clone(),
                true if !self.names.contains_key(track) => track.to_owned(),
                _ => unused(track, |name| taken.insert(name.to_owned())),
            };
            names.insert(label.as_str(), name);
        }
        self.rename(|label| names[label].clone())
    }

    /// With the names of the `known` people. Everyone else is numbered anew, and never like one of those.
    fn recognised(&self, known: &KnownVoices) -> Self {
        let mut names = known.identify(&self.voices);
        // Names in given turns stay.
        names.retain(|label, _| is_anonymous(label));
        let mut numbered = numbered_labels(|label| known.names().any(|name| name == label));
        let name = |label: &str| {
            let typed = Some(label).filter(|label| !is_anonymous(label));
            typed.or(names.get(label).map(|(name, _)| *name)).map(str::to_owned)
        };
        let found = self.rename(|label| name(label).or_else(|| numbered.next()).unwrap_or_default());
        Self { names: names.into_values().map(|(name, probability)| (name.into(), probability)).collect(), ..found }
    }
}

/// A count that would fall under 1 is dropped, and the rest share its probability.
fn lowered(posterior: &[Count], by: usize) -> Vec<Count> {
    let left = || posterior.iter().filter(|count| count.speakers > by);
    let total: f64 = left().map(|count| count.probability).sum();
    left().map(|count| Count { speakers: count.speakers - by, probability: count.probability / total }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Change;
    use crate::testing::timeline;

    #[test]
    fn one_name_for_two_speakers_merges_all_that_is_known_of_them() {
        let counts = |pairs: &[(usize, f64)]| -> Vec<Count> {
            pairs.iter().map(|&(speakers, probability)| Count { speakers, probability }).collect()
        };
        let found = Diarization {
            timeline: timeline(&[(0.0, 1.0, "Ann"), (1.0, 2.0, "S1"), (2.0, 3.0, "S2")]),
            posterior: counts(&[(1, 0.2), (2, 0.2), (3, 0.6)]),
            changes: [1, 2].map(|second| Change { time: Duration::from_secs(second), score: 1.0 }).into(),
            names: [("Ann".into(), 0.9)].into(),
            confidence: vec![1.0, 0.5, 0.25],
            channels: [("Ann".into(), 1), ("S1".into(), 2), ("S2".into(), 2)].into(),
            voices: [("Ann".into(), Voice::made_up(1, 0, 0.0)), ("S1".into(), Voice::made_up(2, 0, 0.0))].into(),
            ..Diarization::of_turns(Default::default(), Duration::from_secs(3))
        };
        let merged = found.rename(|label| label.replace("S1", "Ann"));
        assert_eq!(merged.timeline, timeline(&[(0.0, 2.0, "Ann"), (2.0, 3.0, "S2")]));
        assert_eq!(merged.posterior, counts(&[(1, 0.25), (2, 0.6 / 0.8)]));
        assert_eq!((&merged.changes[..], &merged.names), (&found.changes[1..], &found.names));
        assert_eq!(merged.voices, [("Ann".into(), found.voices["Ann"].joined(&found.voices["S1"]))].into());
        assert_eq!((&merged.confidence[..], &merged.channels), (&[0.75, 0.25][..], &[("S2".into(), 2)].into()));
        assert!(found.rename(str::to_uppercase).names.is_empty());
    }
}
