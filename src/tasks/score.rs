//! Scoring the turns of many recordings.

use super::file_names::aliases;
use super::turn_set::{found, load};
use super::{Observer, TurnSet};
use crate::annotation::{Protocol, Score, Span, Timeline, uem};
use crate::{Error, Result, Warning, check_setting};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The time that is scored.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Regions {
    /// A UEM file, or a folder of them.
    Uem(PathBuf),
    /// For each recording, by its id.
    ById(BTreeMap<String, Vec<Span>>),
    /// The same for all.
    All(Vec<Span>),
}

/// The score of each recording, and how it was made.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Scores {
    /// What was scored.
    pub protocol: Protocol,
    /// Whether regions were given.
    pub has_regions: bool,
    /// In order of id.
    pub recordings: Vec<(String, Score)>,
}

impl Scores {
    /// All recordings pooled.
    pub fn total(&self) -> Score {
        self.recordings.iter().map(|(_, score)| *score).sum()
    }
}

impl Regions {
    fn path(&self) -> &Path {
        if let Self::Uem(root) = self { root } else { Path::new("") }
    }

    /// By the ids of `reference`.
    fn of(&self, reference: &TurnSet) -> Result<BTreeMap<String, Vec<Span>>> {
        let named: Vec<(String, Vec<Span>)> = match self {
            Self::Uem(root) => {
                let all = load(found(root, "UEM", &["uem"])?, |path| uem::read(path))?;
                all.into_iter().map(|(name, (_, spans))| (name, spans)).collect()
            }
            Self::ById(all) => all.iter().map(|(id, spans)| (super::file_names::safe(id), spans.clone())).collect(),
            Self::All(spans) => reference.all.keys().map(|id| (id.clone(), spans.clone())).collect(),
        };
        let mut regions: BTreeMap<String, Vec<Span>> = BTreeMap::new();
        for (name, spans) in named {
            let id = aliases(&name).find(|&id| reference.all.contains_key(id));
            regions.entry(id.unwrap_or(&name).to_owned()).or_default().extend(spans);
        }
        match regions.values().all(Vec::is_empty) {
            true => Err(nothing_to_score("has no regions").in_file(self.path())),
            false => Ok(regions),
        }
    }
}

fn nothing_to_score(cause: &str) -> Error {
    Error::unusable(format!("{cause}, so there is nothing to score"), "check it")
}

impl TurnSet {
    /// Scores a hypothesis against these turns. Recordings are paired by id, unless each side has one, and one no id.
    ///
    /// # Errors
    /// If there are no turns or no regions, the regions cannot be read, or the collar is over an hour.
    pub fn score(
        &self,
        hypothesis: &Self,
        protocol: Protocol,
        regions: Option<&Regions>,
        observer: &dyn Observer,
    ) -> Result<Scores> {
        check_setting("collar", protocol.collar.as_secs_f64(), 0.0..=3600.0)?;
        if self.all.values().all(|(_, truth)| truth.turns().is_empty()) {
            return Err(nothing_to_score("the reference has no SPEAKER lines or other turns").in_file(&self.root));
        }
        let (scored, sides) = (regions.map(|regions| regions.of(self)).transpose()?, [self, hypothesis]);
        let is_pair = sides.iter().all(|side| side.all.len() == 1)
            && sides.iter().any(|side| side.is_unnamed())
            && (sides.iter().any(|side| side.root == *"") || !sides.iter().any(|side| side.root.is_dir()));
        let ids = if is_pair { self } else { hypothesis }.all.keys();
        let guesses: BTreeMap<&String, _> = ids.zip(hypothesis.all.values()).collect();

        let (mut recordings, nobody) = (Vec::new(), Timeline::default());
        for (id, (path, truth)) in &self.all {
            if !guesses.contains_key(id) && !truth.turns().is_empty() {
                observer.warn(Warning::NoHypothesis(id.clone()).in_file(&hypothesis.root));
            }
            let own = scored.as_ref().and_then(|scored| Some(&scored.get(id)?[..]));
            if let Some(regions) = regions.filter(|_| own.is_none()) {
                observer.warn(Warning::NoRegions(id.clone()).in_file(regions.path()));
            }
            let score = protocol.score(truth, guesses.get(id).map_or(&nobody, |(_, guess)| guess), own);
            let named =
                |error| if let Error::Unusable(problem) = error { Error::Unusable(problem.at(id)) } else { error };
            recordings.push((id.clone(), score.map_err(|error| named(error).in_file(path))?));
        }
        for (id, (path, guess)) in guesses {
            if !self.all.contains_key(id) && !guess.turns().is_empty() {
                observer.warn(Warning::NoReference(id.clone()).in_file(path));
            }
        }
        Ok(Scores { protocol, has_regions: regions.is_some(), recordings })
    }
}
