//! What a task on recordings is given.

use super::inputs::list::{self, Entry};
use super::inputs::{gather, joined, shard};
use super::{Input, Observer, Tally, TurnSet};
use crate::annotation::text;
use crate::audio::{Audio, Channel};
use crate::{Diarizer, Error, Options, Result};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

/// Recordings, and how their speakers are found. Its methods are the tasks.
///
/// Each thread of the current [rayon] pool works on one recording at a time. One that fails is told to the
/// [`Observer`](super::Observer), and the rest go on.
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct Batch<'a> {
    /// Audio files, folders to search at any depth, or `-` for standard input.
    pub paths: Vec<PathBuf>,
    /// Files with a path on each line, or Kaldi's `wav.scp`.
    pub lists: Vec<PathBuf>,
    /// More files, each with its id.
    pub listed: Vec<(String, PathBuf)>,
    /// Recordings in any form, each with its id.
    pub audio: Vec<(String, Audio<'a>)>,
    /// Only the first of these numbers' part, of so many equal parts. 0 is the last.
    pub shard: Option<(usize, usize)>,
    /// Takes the files as the tracks of one recording.
    pub multitrack: bool,
    /// With the settings for all recordings.
    pub diarizer: Diarizer,
    /// For each recording. The fields below fill in what differs between them.
    pub options: Options,
    /// Where the speech is.
    pub speech: Option<TurnSet>,
    /// Who spoke when.
    pub turns: Option<TurnSet>,
    /// Turns, or a list of ids and counts, that give each recording's number of speakers.
    pub speakers_from: Option<PathBuf>,
    /// A folder of samples of [known people](crate::KnownVoices::samples).
    pub voices: Option<PathBuf>,
    /// Replaces outputs that would otherwise be kept.
    pub force: bool,
}

impl<'a> Batch<'a> {
    /// Of these files and folders, under the default settings.
    pub fn new(paths: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        Self { paths: paths.into_iter().map(Into::into).collect(), ..Self::default() }
    }

    pub(super) fn len(&self) -> usize {
        self.paths.len() + self.listed.len() + self.audio.len()
    }

    /// Whether the inputs may be more than one recording.
    pub fn is_many(&self) -> bool {
        let is_plural = self.len() > 1 || self.paths.iter().any(|path| path.is_dir());
        !self.multitrack && (is_plural || !self.lists.is_empty() || self.shard.is_some())
    }

    pub(super) fn check(&self) -> Result<()> {
        let (split, is_split) = (("channel", Some("split")), self.options.channel == Channel::Split);
        let tracks = "makes one recording with a track for each file";
        match () {
            () if self.speech.is_some() && is_split => {
                Err(Error::excludes("speech", "does not say which channel speaks", split))
            }
            () if self.multitrack && is_split => Err(Error::excludes("multitrack", tracks, split)),
            () if self.multitrack && self.shard.is_some() => {
                Err(Error::excludes("multitrack", tracks, ("shard", None)))
            }
            () => Ok(()),
        }
    }

    /// The folders `apart` are not searched. The tally has what gave no input.
    pub(super) fn inputs(&self, apart: &[&Path], observer: &dyn Observer) -> Result<(Vec<Input<'a>>, Tally)> {
        let mut entries: Vec<Entry> = self.paths.iter().map(|path| Entry { id: None, path: path.clone() }).collect();
        entries.extend(self.listed.iter().cloned().map(|(id, path)| Entry { id: Some(id), path }));
        let mut faults = Vec::new();
        for path in &self.lists {
            let text = text::read(path, list::MOST_MEBIBYTES)?;
            let lines = list::parse(&text, path.parent().unwrap_or(path));
            if lines.is_empty() || text.contains('\0') {
                return Err(
                    Error::unusable("lists no recordings", "give a text file with a path on each line").in_file(path)
                );
            }
            for line in lines {
                line.map_or_else(|error| faults.push(error.in_file(path)), |entry| entries.push(entry));
            }
        }
        let apart: Vec<&Path> = apart.iter().copied().chain(self.voices.as_deref()).collect();
        let (mut inputs, more_faults, passed_over) = gather(entries, &apart);
        faults.extend(more_faults);
        if self.multitrack {
            inputs = vec![faults.drain(..).next().map_or_else(|| joined(inputs, &self.paths), Err)?];
        }
        let mut ids: HashSet<String> = inputs.iter().map(|input| input.id.clone()).collect();
        for input in self.audio.iter().map(|(id, audio)| Input::holding(id, audio.clone())) {
            if !ids.insert(input.id.clone()) {
                return Err(Error::invalid(
                    format!("two recordings are called {}", input.id),
                    "give each an id of its own",
                ));
            }
            inputs.push(input);
        }
        let tally = Tally { failed: faults.len(), passed_over, ..Tally::default() };
        faults.into_iter().for_each(|fault| observer.fail(fault));
        Ok((self.shard.into_iter().fold(inputs, |inputs, (index, count)| shard(inputs, index, count.max(1))), tally))
    }
}
