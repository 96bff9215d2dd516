//! Tiers, as Praat and ELAN have them, and who speaks in those that annotators make.

use super::Track;
use super::lab::is_speech;
use crate::annotation::{Span, Timeline, support};
use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

/// One that we write.
pub struct Tier {
    pub name: String,
    pub speaker: String,
    /// The name of the tier whose intervals hold its own.
    pub parent: Option<String>,
    /// In order, apart, and each at least a millisecond long.
    pub intervals: Vec<(Span, String)>,
}

/// A tier for each speaker, whose intervals have the `text` for that name.
pub fn of_turns(timeline: &Timeline, text: impl Fn(&str) -> &str) -> Vec<Tier> {
    let tier = |name: &String| Tier { name: name.clone(), speaker: name.clone(), parent: None, intervals: Vec::new() };
    let mut tiers: Vec<Tier> = timeline.labels().iter().map(tier).collect();
    for turn in timeline.turns() {
        let Tier { name, intervals, .. } = &mut tiers[turn.speaker];
        let start = intervals.last().map_or(turn.start, |(last, _)| last.end.max(turn.start));
        intervals.extend((start.as_millis() < turn.end.as_millis()).then(|| (start..turn.end, text(name).to_owned())));
    }
    tiers
}

/// What a person's tiers hold, as their names say before or after that person's.
const LEVELS: [&str; 12] = [
    "word",
    "phone",
    "phoneme",
    "syllable",
    "utterance",
    "sentence",
    "phrase",
    "segment",
    "transcript",
    "transcription",
    "text",
    "tx",
];
/// Tiers that are about the speech.
const REMARKS: [&str; 8] = ["note", "comment", "event", "noise", "translation", "gloss", "topic", "gesture"];
const JOINTS: [char; 6] = [' ', '-', '_', '@', '.', ':'];

fn is_one_of(kinds: &[&str], word: &str) -> bool {
    let word = word.to_lowercase();
    kinds.contains(&word.strip_suffix('s').unwrap_or(&word))
}

/// The rest of a tier's name, if it is or begins or ends with one of these `kinds`.
fn without<'a>(kinds: &[&str], tier: &'a str) -> Option<&'a str> {
    let ends = [tier.rsplit_once(JOINTS), tier.split_once(JOINTS).map(|(kind, rest)| (rest, kind)), Some(("", tier))];
    ends.into_iter().flatten().find(|(_, kind)| is_one_of(kinds, kind)).map(|(rest, _)| rest.trim_matches(JOINTS))
}

/// Whether a tier is about the speech, by its name.
pub fn is_remark(tier: &str) -> bool {
    without(&REMARKS, tier).is_some()
}

/// From each interval with its tier's name and its text.
pub fn turns(mut intervals: Vec<(Track, String)>) -> Vec<Track> {
    let names_others = |((_, tier), text): &(Track, String)| is_one_of(&["speaker"], tier) && text != tier;
    // Tiers that were only renamed, even to each other's names, have no interval with their own name.
    let ours: HashSet<String> =
        intervals.iter().filter(|((_, tier), text)| tier == text).map(|own| own.1.clone()).collect();
    intervals.retain(|((_, tier), text)| tier == text || is_speech(text));
    if intervals.iter().any(names_others) {
        let own = intervals.into_iter().filter(|((_, tier), _)| is_one_of(&["speaker"], tier));
        return own.map(|((span, _), text)| (span, text.trim().to_owned())).collect();
    }
    let is_remark = |tier: &str| !ours.contains(tier) && is_remark(tier);
    let tiers: HashSet<&str> = intervals.iter().map(|((_, tier), _)| tier.as_str()).collect();
    let (mut tracks, mut layered) = (Vec::new(), BTreeMap::<&str, Vec<_>>::new());
    for ((span, tier), text) in intervals.iter().filter(|((_, tier), _)| tiers.len() == 1 || !is_remark(tier)) {
        match (ours.contains(tier), without(&LEVELS, tier)) {
            (true, _) if tiers.contains(text.trim()) => tracks.push((span.clone(), text.trim().to_owned())),
            // The tier that has the person's name alone has their turns.
            (false, Some(person)) if tiers.contains(person) => {}
            (false, Some(person)) => {
                layered.entry(if person.is_empty() { "S1" } else { person }).or_default().push(span.clone())
            }
            _ => tracks.push((span.clone(), tier.clone())),
        }
    }
    for (person, spans) in layered {
        tracks.extend(support(spans.into_iter(), Duration::ZERO).into_iter().map(|span| (span, person.to_owned())));
    }
    tracks
}
