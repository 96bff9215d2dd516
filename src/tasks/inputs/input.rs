//! One recording of a batch.

use super::pipe::is_pipe;
use crate::audio::Audio;
use crate::tasks::file_names::{file_name, safe};
use std::path::PathBuf;

/// One recording of a [`Batch`](crate::tasks::Batch).
#[derive(Debug, Clone, Default)]
pub struct Input<'a> {
    /// `-` is standard input. It is empty for audio in memory, and the first of several tracks.
    pub path: PathBuf,
    /// Unique, and one field of RTTM.
    pub id: String,
    /// Where its results go under an output folder, without the extension. Unique too.
    pub(in crate::tasks) output: PathBuf,
    /// Each file and the name of its speaker, if it has several.
    pub(in crate::tasks) tracks: Vec<(PathBuf, String)>,
    /// The audio, if it is in memory or is the copy of a pipe.
    pub(in crate::tasks) held: Option<Audio<'a>>,
}

impl<'a> Input<'a> {
    pub(in crate::tasks) fn holding(id: &str, audio: Audio<'a>) -> Self {
        let (path, id) = (audio.tracks()[0].path().to_owned(), safe(id));
        Self { path, output: file_name(&id).into(), id, tracks: Vec::new(), held: Some(audio) }
    }

    /// The paths of all its audio.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.path].into_iter().chain(self.tracks.iter().skip(1).map(|(path, _)| path))
    }

    /// What its turns are looked up by.
    pub(in crate::tasks) fn name(&self) -> String {
        let file = self.path.file_name().filter(|_| self.tracks.is_empty() && self.held.is_none());
        file.map_or(self.id.clone(), safe)
    }

    /// The first of its files that can be read only once.
    pub(in crate::tasks) fn pipe(&self) -> Option<&PathBuf> {
        self.files().find(|&path| self.held.is_none() && (path == "-" || is_pipe(path)))
    }
}
