//! A tier of utterances and one of words for each speaker.

use super::script::{Said, cues, in_milliseconds, utterance};
use crate::annotation::formats::tiers::Tier;
use crate::annotation::text::printable;
use crate::annotation::{Span, unused};
use std::collections::{HashMap, HashSet};
use std::time::Duration;

const TICK: Duration = Duration::from_millis(1);

/// It takes the words, so that their memory is free before the long text is made.
pub fn of(words: Vec<Said>) -> Vec<Tier> {
    let (mut people, mut places) = (Vec::<Vec<&[Said]>>::new(), HashMap::new());
    for run in cues(&words) {
        let place = *places.entry(run[0].speaker).or_insert(people.len());
        people.resize_with(people.len().max(place + 1), Vec::new);
        people[place].push(run);
    }
    let mut taken = HashSet::new();
    let mut name = |wanted: &str| unused(&printable(wanted), |name| taken.insert(name.to_owned()));
    let names: Vec<String> = people.iter().map(|runs| name(runs[0][0].speaker)).collect();
    let both = |(runs, speaker): (Vec<&[Said]>, String)| {
        let all = || runs.iter().copied().flatten();
        let (spans, mut first) = (apart(all().map(|said| in_milliseconds(&said.word.span))), 0);
        let whole = |run: &&[Said]| {
            first += run.len();
            (spans[first - run.len()].start..spans[first - 1].end, utterance(run).text)
        };
        let intervals = runs.iter().map(whole).collect();
        let words = spans.iter().cloned().zip(all().map(|said| utterance(std::slice::from_ref(said)).text)).collect();
        let (below, parent) = (name(&format!("{speaker} - words")), Some(speaker.clone()));
        [
            Tier { name: speaker.clone(), speaker: speaker.clone(), parent: None, intervals },
            Tier { name: below, speaker, parent, intervals: words },
        ]
    };
    people.into_iter().zip(names).flat_map(both).collect()
}

/// Recognisers give words that overlap or have no length, and a tier takes neither.
fn apart(spans: impl Iterator<Item = Span>) -> Vec<Span> {
    let mut all: Vec<Span> = Vec::new();
    for Span { mut start, end } in spans {
        if let Some(last) = all.last_mut() {
            start = start.max(last.start + TICK);
            last.end = last.end.min(start);
        }
        all.push(start..end.max(start + TICK));
    }
    all
}
