//! All the clips of a run, as NeMo and Kaldi list a data set.

use super::file_part;
use super::list::Row;
use crate::batch::unused;
use crate::formats::json;
use clap::ValueEnum;
use serde_json::json;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;
use whospoke::annotation::is_anonymous;
use whospoke::annotation::text::seconds;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Manifest {
    /// manifest.json, with a line for each clip
    Nemo,
    /// A data folder: wav.scp, segments, utt2spk, spk2utt and reco2dur
    Kaldi,
}

pub struct Entry {
    path: PathBuf,
    speaker: String,
    duration: Duration,
}

impl Entry {
    /// A name holds across recordings, but `S1` is another person in each.
    pub fn new(folder: &Path, id: &str, Row { file, speaker, duration, .. }: Row) -> Self {
        let speaker = if is_anonymous(&speaker) { format!("{id}_{speaker}") } else { speaker };
        Self { path: folder.join(file), speaker, duration }
    }
}

impl Manifest {
    /// The name and the text of each file.
    pub fn files(self, entries: &[Entry]) -> Vec<(&'static str, String)> {
        let line = |Entry { path, speaker, duration }: &Entry| {
            let (path, duration) = (path.to_string_lossy(), json::seconds(*duration));
            json::line(&json!({"audio_filepath": path, "offset": 0, "duration": duration, "label": speaker}))
        };
        match self {
            Self::Nemo => vec![("manifest.json", entries.iter().map(line).collect())],
            Self::Kaldi => kaldi(entries),
        }
    }
}

/// Kaldi needs each file sorted, and speakers in the same order as their utterances. An utterance's id thus starts
/// with its speaker's and a `-`, which sorts before all that a speaker's id can hold.
fn kaldi(entries: &[Entry]) -> Vec<(&'static str, String)> {
    let (mut ids, mut taken) = (BTreeMap::new(), HashSet::new());
    let mut speakers: BTreeMap<String, BTreeMap<String, &Entry>> = BTreeMap::new();
    for entry in entries {
        let id = || unused(&file_part(&entry.speaker).replace('-', "_"), |id| taken.insert(id.to_owned()));
        let speaker = ids.entry(&entry.speaker).or_insert_with(id);
        let own = speakers.entry(speaker.clone()).or_default();
        let clip = entry.path.file_stem().unwrap_or_default().to_string_lossy();
        own.insert(unused(&format!("{speaker}-{clip}"), |id| !own.contains_key(id)), entry);
    }
    let table = |value: fn(&str, &str, &Entry) -> String| {
        let rows = speakers.iter().flat_map(|(speaker, own)| own.iter().map(move |row| (speaker, row)));
        rows.map(|(speaker, (id, entry))| format!("{id} {}\n", value(id, speaker, entry))).collect()
    };
    let utterances = |(speaker, own): (&String, &BTreeMap<String, _>)| {
        format!("{speaker} {}\n", own.keys().map(String::as_str).collect::<Vec<_>>().join(" "))
    };
    vec![
        ("wav.scp", table(|_, _, entry| entry.path.to_string_lossy().into())),
        ("segments", table(|id, _, entry| format!("{id} 0.000 {}", seconds(entry.duration)))),
        ("reco2dur", table(|_, _, entry| seconds(entry.duration))),
        ("utt2spk", table(|_, speaker, _| speaker.into())),
        ("spk2utt", speakers.iter().map(utterances).collect()),
    ]
}
