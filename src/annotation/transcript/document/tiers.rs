//! A tier of utterances and one of words for each speaker.

use super::script::{Said, cues, in_milliseconds, utterance};
use crate::annotation::formats::tiers::Tier;
use crate::annotation::text::printable;
use crate::annotation::{Span, unused};
use std::collections::{HashMap, HashSet};
use std::iter::repeat_n;
use std::time::Duration;

const TICK: Duration = Duration::from_millis(1);

/// A name, the number of words and the text of each utterance, and the words.
type Person<'a> = (&'a str, Vec<(usize, String)>, Vec<(Span, String)>);

/// It takes the words, so that each is held only once.
pub fn of(words: Vec<Said>) -> Vec<Tier> {
    let (mut people, mut places) = (Vec::<Person>::new(), HashMap::new());
    let (mut runs, mut first) = (Vec::new(), 0);
    for run in cues(&words) {
        let speaker = words[first].speaker;
        let place = *places.entry(speaker).or_insert(people.len());
        people.resize_with(people.len().max(place + 1), || (speaker, Vec::new(), Vec::new()));
        people[place].1.push((run.len(), utterance(run).text));
        runs.push((place, run.len()));
        first += run.len();
    }
    // Lists that grow would leave gaps in memory as large as themselves.
    people.iter_mut().for_each(|(_, runs, words)| words.reserve_exact(runs.iter().map(|run| run.0).sum()));
    for (place, said) in runs.into_iter().flat_map(|(place, count)| repeat_n(place, count)).zip(words) {
        let word = utterance(&[said]);
        people[place].2.push((in_milliseconds(&word.span), word.text));
    }
    let mut taken = HashSet::new();
    let mut name = |wanted: &str| unused(&printable(wanted), |name| taken.insert(name.to_owned()));
    let names: Vec<String> = people.iter().map(|own| name(own.0)).collect();
    let mut tiers = Vec::new();
    for ((_, runs, mut words), speaker) in people.into_iter().zip(names) {
        set_apart(&mut words);
        let mut first = 0;
        let whole = |(count, text): (usize, String)| {
            first += count;
            (words[first - count].0.start..words[first - 1].0.end, text)
        };
        let intervals = runs.into_iter().map(whole).collect();
        let (below, parent) = (name(&format!("{speaker} - words")), Some(speaker.clone()));
        tiers.push(Tier { name: speaker.clone(), speaker: speaker.clone(), parent: None, intervals });
        tiers.push(Tier { name: below, speaker, parent, intervals: words });
    }
    tiers
}

/// Recognisers give words that overlap or have no length, and a tier takes neither.
fn set_apart(words: &mut [(Span, String)]) {
    let mut last: Option<&mut Span> = None;
    for (span, _) in words {
        if let Some(last) = last {
            span.start = span.start.max(last.start + TICK);
            last.end = last.end.min(span.start);
        }
        span.end = span.end.max(span.start + TICK);
        last = Some(span);
    }
}
