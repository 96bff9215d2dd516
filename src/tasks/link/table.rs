//! Who appears where, and for how long.

use crate::annotation::text::{cell, seconds};
use crate::annotation::{Talk, Timeline};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

pub const FILE: &str = "speakers.csv";

/// For each person of linked recordings, from whoever talks most, their part in each recording with its id.
pub fn appearances(recordings: &BTreeMap<String, Timeline>) -> Vec<Vec<(&str, Talk)>> {
    let mut people: BTreeMap<String, Vec<(&str, Talk)>> = BTreeMap::new();
    for (id, turns) in recordings {
        for talk in turns.statistics().talk {
            people.entry(talk.speaker.clone()).or_default().push((id, talk));
        }
    }
    let mut people = Vec::from_iter(people.into_values());
    people.sort_by_cached_key(|own| Reverse(own.iter().map(|(_, talk)| talk.time).sum::<Duration>()));
    people
}

pub fn csv(recordings: &BTreeMap<String, Timeline>) -> String {
    let row = |(id, talk): (&str, Talk)| {
        format!("{},{},{},{}\n", cell(&talk.speaker), cell(id), seconds(talk.time), talk.turns)
    };
    "speaker,id,seconds,turns\n".to_owned()
        + &appearances(recordings).into_iter().flatten().map(row).collect::<String>()
}
