//! People whose voices are known, and which of them a speaker is. "Someone else" is always one of the models.

use super::Voice;
use super::profile::Profile;
use crate::annotation::text::composed;
use crate::{Error, Result, Warning};
use std::collections::BTreeMap;
use std::path::PathBuf;

/// A wrong name is worse than none, so a name needs these odds.
pub const NAMING_ODDS: f64 = 3.0;
/// A comparison is with someone who sounds alike, as this share of people do. Only those are rivals for a name.
const ALIKE: f64 = 1.0 / 3.0;
/// Rounds of messages, far more than a recording's few speakers need.
const ROUNDS: usize = 100;

/// Voices with names, for [`Options::voices`](crate::Options::voices) and [`Linker`](crate::Linker).
///
/// [`KnownVoices::open`] reads a folder of samples.
///
/// ```
/// use std::sync::Arc;
/// use whospoke::{Diarizer, KnownVoices, Options};
///
/// let (diarizer, mut options) = (Diarizer::default(), Options::default());
/// options.embeddings = true;
/// let first = diarizer.diarize_file("fixtures/conversation.wav", &options)?;
///
/// let mut known = KnownVoices::default();
/// known.add("John", &first.voices["S2"]);
/// options.voices = Some(Arc::new(known));
/// let named = diarizer.diarize_file("fixtures/conversation.wav", &options)?;
/// assert_eq!(named.timeline.labels(), ["S1", "John", "S2"]);
/// assert!(named.names["John"] > 0.9);
/// # Ok::<(), whospoke::Error>(())
/// ```
#[derive(Debug, Clone, Default)]
pub struct KnownVoices {
    pub(super) people: BTreeMap<String, Profile>,
    pub(crate) warnings: Vec<(PathBuf, Warning)>,
}

impl KnownVoices {
    /// Adds a person, or another occasion of one, which makes them easier to recognise.
    pub fn add(&mut self, name: impl Into<String>, voice: &Voice) {
        self.hear(composed(&name.into()), Profile::new(voice));
    }

    /// Adds all the people of `others`.
    pub fn extend(&mut self, others: &Self) {
        others.people.iter().for_each(|(name, heard)| self.hear(name.clone(), heard.clone()));
    }

    fn hear(&mut self, name: String, heard: Profile) {
        self.people.entry(name).and_modify(|person| person.absorb(&heard)).or_insert(heard);
    }

    /// In alphabetical order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.people.keys().map(String::as_str)
    }

    /// Each sample that was doubtful or left out, with what is wrong.
    pub fn warnings(&self) -> &[(PathBuf, Warning)] {
        &self.warnings
    }

    /// Of this voice being the person of this name, to its being another.
    pub(crate) fn log_ratio(&self, name: &str, voice: &Voice) -> Option<f64> {
        self.people.get(&composed(name))?.log_ratio(&Profile::new(voice))
    }

    /// Refuses voices that were not all made by this model.
    pub(crate) fn check_model(&self, model: &str) -> Result<()> {
        let Some(other) = self.people.values().find(|person| person.model != model) else { return Ok(()) };
        let cause = format!("were made by the model {:.40}, and cannot be compared with those of {model}", other.model);
        Err(Error::setting("voices", 0.0, cause, "analyse their samples again with that model"))
    }

    /// The odds of each known person to someone else, for one of a recording's so many `speakers`.
    ///
    /// Beforehand, a lone speaker is as likely to be known as not, and a lone known person as likely to be there as not.
    pub(crate) fn odds(&self, voice: &Voice, speakers: usize) -> Vec<f64> {
        let (heard, rivals) = (Profile::new(voice), (ALIKE * self.people.len() as f64).max(speakers as f64));
        self.people.values().map(|person| person.log_ratio(&heard).map_or(0.0, f64::exp) / rivals).collect()
    }

    /// The name and its probability for those of one recording's speakers who are known.
    pub(crate) fn identify<'a>(&self, voices: &'a BTreeMap<String, Voice>) -> BTreeMap<&'a str, (&str, f64)> {
        let chances = matched(&voices.values().map(|voice| self.odds(voice, voices.len())).collect::<Vec<_>>());
        let name = |(label, chances): (&'a String, Vec<f64>)| {
            let sure = self.names().zip(chances).find(|&(_, chance)| chance >= NAMING_ODDS * (1.0 - chance))?;
            Some((label.as_str(), sure))
        };
        voices.keys().zip(chances).filter_map(name).collect()
    }

    /// The pairs of names that seem to be one person. Among many pairs, some are alike by chance.
    pub(crate) fn doubles(&self) -> Vec<[&str; 2]> {
        let people: Vec<_> = self.people.iter().collect();
        let least = (NAMING_ODDS * people.len().pow(2) as f64).ln();
        let pairs = people.iter().enumerate().flat_map(|(j, b)| people[..j].iter().map(move |a| (a, b)));
        pairs.filter(|(a, b)| a.1.log_ratio(b.1) > Some(least)).map(|(a, b)| [a.0.as_str(), b.0.as_str()]).collect()
    }
}

/// From the `odds` of [speakers, names] to probabilities, given that no two speakers have one name.
///
/// It is belief propagation over the matchings (Williams and Lau 2014), which is exact for one speaker or one name.
fn matched(odds: &[Vec<f64>]) -> Vec<Vec<f64>> {
    // A sum of the others is taken anew, since subtracting one huge term from the total would leave only rounding.
    let others = |values: &[f64]| -> Vec<f64> {
        let running = |sum: &mut f64, value: &f64| Some(std::mem::replace(sum, *sum + value));
        let after: Vec<f64> = values.iter().rev().scan(1.0, running).collect();
        values.iter().scan(0.0, running).zip(after.into_iter().rev()).map(|(before, after)| before + after).collect()
    };
    let divided = |a: &[f64], b: Vec<f64>| -> Vec<f64> { a.iter().zip(b).map(|(a, b)| a / b).collect() };
    let mut free = odds.to_vec();
    for _ in 0..ROUNDS {
        let claims: Vec<Vec<f64>> = odds.iter().zip(&free).map(|(odds, free)| divided(odds, others(free))).collect();
        for name in 0..odds.first().map_or(0, Vec::len) {
            let rivals = others(&claims.iter().map(|claims| claims[name]).collect::<Vec<_>>());
            (0..odds.len()).for_each(|speaker| free[speaker][name] = odds[speaker][name] / rivals[speaker]);
        }
    }
    free.iter().map(|free| divided(free, vec![1.0 + free.iter().sum::<f64>(); free.len()])).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn the_probabilities_are_those_of_counting_the_matchings() {
        // Nobody is named with weight 1, and else one speaker has one name.
        assert_eq!(matched(&[vec![3.0, 6.0]]), [[0.3, 0.6]]);
        let two = matched(&[vec![3.0], vec![6.0]]);
        assert_close(two[0][0], 0.3, 1e-12);
        assert_close(two[1][0], 0.6, 1e-12);
        // The second speaker takes the first name for certain, which leaves the second name at odds of 4.
        assert_close(matched(&[vec![1e3, 4.0], vec![1e30, 0.0]])[0][1], 0.8, 1e-9);
    }

    #[test]
    fn a_stranger_gets_no_name_and_two_names_for_one_voice_are_noticed() {
        let mut known = KnownVoices::default();
        (0..100).for_each(|person| known.add(format!("P{person}"), &Voice::made_up(person, 0, 0.4)));
        let voices = [("S1", 7), ("S2", 500)].map(|(label, person)| (label.into(), Voice::made_up(person, 1, 0.4)));
        let voices = BTreeMap::from(voices);
        let named: Vec<_> = known.identify(&voices).into_iter().map(|(label, (name, _))| (label, name)).collect();
        assert_eq!((named, known.doubles().len()), (vec![("S1", "P7")], 0));
        known.add("Twin", &Voice::made_up(3, 1, 0.4));
        assert_eq!(known.doubles(), [["P3", "Twin"]]);
    }
}
