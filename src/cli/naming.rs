//! `--name`, and the names that speakers get from their tracks.

use crate::batch::{safe, unused};
use crate::failure::{Failure, Outcome};
use clap::Args;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::time::Duration;
use whospoke::{Diarization, Timeline};

#[derive(Args, Clone, Debug, Default)]
pub struct Naming {
    /// Call this speaker by this name. Repeat it for others; two speakers with one name become one
    #[arg(long = "name", value_name = "S1=NAME", value_parser = pair, help_heading = "Names")]
    pairs: Vec<(String, String)>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let parts = text.split_once('=').map(|(label, name)| (label.trim(), name.trim()));
    match parts {
        _ if text.contains(char::is_control) => Err("give a name on one line, without tabs"),
        Some((label, name)) if !label.is_empty() && !name.is_empty() => Ok((label.into(), name.into())),
        _ => Err("give a speaker's label and a name, such as S1=Ann"),
    }
}

/// RTTM has `_` for a space, and people type `s1` for `S1`.
fn key(label: &str) -> String {
    let is_numbered = label.strip_prefix('s').is_some_and(|number| number.parse::<u32>().is_ok());
    safe(if is_numbered { label.to_uppercase() } else { label.to_owned() }.as_ref())
}

impl Naming {
    pub fn check(&self) -> Outcome {
        match self.pairs.iter().find(|(label, name)| self.of(label) != *name) {
            Some((label, _)) => Err(Failure::Usage(format!("--name gives {label} two names; keep one"))),
            None => Ok(()),
        }
    }

    pub fn of(&self, label: &str) -> String {
        self.pairs.iter().find(|pair| key(&pair.0) == key(label)).map_or(label, |pair| &pair.1).to_owned()
    }

    pub fn timeline(&self, timeline: &Timeline) -> Timeline {
        let named = timeline.rename(|label| self.of(label));
        if named.speakers() < timeline.speakers() { named.support(Duration::ZERO) } else { named }
    }

    /// A warning for each label of `--name` that none of the `timelines` has.
    pub fn strays<'a>(&self, timelines: impl IntoIterator<Item = &'a Timeline>) -> Vec<String> {
        let known: HashSet<String> = timelines.into_iter().flat_map(Timeline::labels).map(|label| key(label)).collect();
        let strays = self.pairs.iter().filter(|(label, _)| !known.contains(&key(label)));
        strays.map(|(label, name)| format!("it has no speaker {label}, so nobody is named {name}")).collect()
    }
}

/// Whoever talks most on a track has its name, and others there have it with a number. Known voices keep theirs.
pub fn after_tracks(found: &Diarization, tracks: &[&str]) -> Diarization {
    let mut speakers: Vec<(usize, &String)> = found.timeline.labels().iter().enumerate().collect();
    speakers.sort_by_key(|&(speaker, _)| Reverse(found.timeline.talk_time(speaker)));
    let (mut owned, mut names) = (HashSet::new(), HashMap::new());
    let mut taken: HashSet<String> =
        found.names.keys().map(String::as_str).chain(tracks.iter().copied()).map(str::to_owned).collect();
    for (_, label) in speakers {
        let track = tracks[found.channels.get(label).map_or(0, |channel| channel - 1)];
        let name = match owned.insert(track) {
            _ if found.names.contains_key(label) => label.clone(),
            true if !found.names.contains_key(track) => track.to_owned(),
            _ => unused(track, |name| taken.insert(name.to_owned())),
        };
        names.insert(label.as_str(), name);
    }
    found.rename(|label| names[label].clone())
}
