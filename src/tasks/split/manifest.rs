//! All the clips of a run, as NeMo and Kaldi list a data set.

use super::list::Clip;
use crate::annotation::is_anonymous;
use crate::annotation::text::seconds;
use crate::annotation::unused;
use crate::tasks::file_names::file_part;
use crate::tasks::formats::json;
use serde_json::json;
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

/// A list of all the clips, for a toolkit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Manifest {
    /// manifest.json, with a line for each clip
    Nemo,
    /// A data folder: wav.scp, segments, text, utt2spk, spk2utt and reco2dur
    Kaldi,
}

/// A name holds across recordings, but `S1` is another person in each.
fn person(Clip { id, speaker, .. }: &Clip) -> String {
    if is_anonymous(speaker) { format!("{id}_{speaker}") } else { speaker.clone() }
}

impl Manifest {
    /// The clips of the one in this folder, if there is one.
    pub(super) fn paths_in(self, folder: &Path) -> HashSet<PathBuf> {
        let text = std::fs::read_to_string(folder.join(self.files(&[])[0].0)).unwrap_or_default();
        let path = |line: &str| match self {
            Self::Nemo => line.parse::<serde_json::Value>().ok()?["audio_filepath"].as_str().map(PathBuf::from),
            Self::Kaldi => Some(line.split_once(' ')?.1.into()),
        };
        text.lines().filter_map(path).collect()
    }

    /// The name and the text of each file.
    pub(super) fn files(self, clips: &[Clip]) -> Vec<(&'static str, String)> {
        let line = |clip: &Clip| {
            let (path, duration) = (clip.path.to_string_lossy(), json::seconds(clip.duration));
            json::line(&json!({"audio_filepath": path, "offset": 0, "duration": duration, "label": person(clip)}))
        };
        match self {
            Self::Nemo => vec![("manifest.json", clips.iter().map(line).collect())],
            Self::Kaldi => kaldi(clips),
        }
    }
}

/// Kaldi needs each file sorted, and speakers in the same order as their utterances. An utterance's id thus starts
/// with its speaker's and a `-`, which sorts before all that a speaker's id can hold.
fn kaldi(clips: &[Clip]) -> Vec<(&'static str, String)> {
    let (mut ids, mut taken) = (BTreeMap::new(), HashSet::new());
    let mut speakers: BTreeMap<String, BTreeMap<String, &Clip>> = BTreeMap::new();
    for clip in clips {
        let id = || unused(&file_part(&person(clip)).replace('-', "_"), |id| taken.insert(id.to_owned()));
        let speaker = ids.entry(person(clip)).or_insert_with(id);
        let own = speakers.entry(speaker.clone()).or_default();
        let stem = clip.path.file_stem().unwrap_or_default().to_string_lossy();
        own.insert(unused(&format!("{speaker}-{stem}"), |id| !own.contains_key(id)), clip);
    }
    let table = |value: fn(&str, &str, &Clip) -> String| -> String {
        let rows = speakers.iter().flat_map(|(speaker, own)| own.iter().map(move |row| (speaker, row)));
        rows.map(|(speaker, (id, clip))| format!("{id} {}\n", value(id, speaker, clip))).collect()
    };
    let utterances = |(speaker, own): (&String, &BTreeMap<String, _>)| {
        format!("{speaker} {}\n", own.keys().map(String::as_str).collect::<Vec<_>>().join(" "))
    };
    vec![
        ("wav.scp", table(|_, _, clip| clip.path.to_string_lossy().into())),
        ("segments", table(|id, _, clip| format!("{id} 0.000 {}", seconds(clip.duration)))),
        // Lhotse needs a line for each segment, though we have no words for it.
        ("text", table(|_, _, _| String::new()).replace(" \n", "\n")),
        ("reco2dur", table(|_, _, clip| seconds(clip.duration))),
        ("utt2spk", table(|_, speaker, _| speaker.into())),
        ("spk2utt", speakers.iter().map(utterances).collect()),
    ]
}
