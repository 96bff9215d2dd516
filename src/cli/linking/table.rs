//! Who appears where, and for how long.

use crate::formats::summary::{minutes, padded};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;
use whospoke::annotation::text::{cell, seconds};
use whospoke::annotation::{Talk, Timeline};

pub const FILE: &str = "speakers.csv";

/// Each person with the ids of their recordings, from whoever talks most.
pub struct Table<'a>(Vec<(String, Vec<(&'a str, Talk)>)>);

fn total(appearances: &[(&str, Talk)]) -> Duration {
    appearances.iter().map(|(_, talk)| talk.time).sum()
}

impl<'a> Table<'a> {
    pub fn new(recordings: &'a BTreeMap<String, Timeline>) -> Self {
        let mut people: BTreeMap<String, Vec<(&str, Talk)>> = BTreeMap::new();
        for (id, turns) in recordings {
            for talk in turns.statistics().talk {
                people.entry(talk.speaker.clone()).or_default().push((id, talk));
            }
        }
        let mut people = Vec::from_iter(people);
        people.sort_by_cached_key(|(_, appearances)| Reverse(total(appearances)));
        Self(people)
    }

    pub fn csv(&self) -> String {
        let row = |(id, talk): &(&str, Talk)| {
            format!("{},{},{},{}\n", cell(&talk.speaker), cell(id), seconds(talk.time), talk.turns)
        };
        "speaker,id,seconds,turns\n".to_owned() + &self.0.iter().flat_map(|(_, own)| own).map(row).collect::<String>()
    }

    pub fn text(&self) -> String {
        let names = padded(["speaker"].into_iter().chain(self.0.iter().map(|(name, _)| name.as_str())));
        let line = |((_, own), name): (&(String, Vec<_>), &String)| {
            format!("{name}{:12}{:>10}\n", own.len(), minutes(total(own)))
        };
        format!("{}  recordings      time\n{}", names[0], self.0.iter().zip(&names[1..]).map(line).collect::<String>())
    }
}
