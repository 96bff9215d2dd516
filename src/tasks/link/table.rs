//! Who appears where, and for how long.

use crate::annotation::text::{cell, seconds};
use crate::annotation::{Talk, Timeline};
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;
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

/// The speaker and the line of each row of the table at `path` that is of none of these `recordings`.
pub fn others(path: &Path, recordings: &BTreeMap<String, Timeline>) -> Vec<(String, String)> {
    let (text, ids) = (
        std::fs::read_to_string(path).unwrap_or_default(),
        HashSet::<String>::from_iter(recordings.keys().map(|id| cell(id))),
    );
    let row = |line: &str| {
        let cells =
            csv::ReaderBuilder::new().has_headers(false).from_reader(line.as_bytes()).into_records().next()?.ok()?;
        (!ids.contains(&cell(cells.get(1)?))).then(|| (cells[0].to_owned(), format!("{line}\n")))
    };
    text.lines().skip(1).filter_map(row).collect()
}

/// With the rows of `others` at its end.
pub fn csv(recordings: &BTreeMap<String, Timeline>, others: &[(String, String)]) -> String {
    let row = |(id, talk): (&str, Talk)| {
        format!("{},{},{},{}\n", cell(&talk.speaker), cell(id), seconds(talk.time), talk.turns)
    };
    let rows = appearances(recordings).into_iter().flatten().map(row).chain(others.iter().map(|own| own.1.clone()));
    "speaker,id,seconds,turns\n".to_owned() + &rows.collect::<String>()
}
