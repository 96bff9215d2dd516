//! The one rule for replacing a file: our own unedited output goes in silence, and anything else only by force.

use super::{folder, ledger};
use crate::tasks::digest::digest_all;
use crate::tasks::walk::has_extension;
use crate::{Error, OutputProblem, Refusal, Result};
use std::fs::File;
use std::path::{Path, PathBuf};

/// What is known of a file that is there.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// Missing, empty, or no regular file.
    Nothing,
    /// As we wrote it.
    Ours,
    /// The same, with the only copy of a user's words or corrections in it.
    UsersWork,
    /// We wrote it, and it has changed.
    Edited,
    Unknown,
}

impl Standing {
    pub fn of(path: &Path) -> Self {
        if !path.metadata().is_ok_and(|file| file.is_file() && file.len() > 0) {
            return Self::Nothing;
        }
        let entry = ledger::entry(path).map(|entry| (entry.content, entry.users_work));
        let records: Vec<(String, bool)> =
            entry.into_iter().chain(folder::recorded(path).map(|own| (own.content, own.users_work))).collect();
        let content = records.first().and_then(|_| File::open(path).and_then(digest_all).ok());
        match records.iter().filter(|record| Some(&record.0) == content.as_ref()).map(|record| record.1).max() {
            Some(true) => Self::UsersWork,
            Some(false) => Self::Ours,
            None if records.is_empty() => Self::Unknown,
            None => Self::Edited,
        }
    }

    /// Why it is kept whatever would replace it.
    pub fn refusal(self) -> Option<Refusal> {
        match self {
            Self::UsersWork => Some(Refusal::UsersWork),
            Self::Edited => Some(Refusal::Foreign),
            Self::Nothing | Self::Ours | Self::Unknown => None,
        }
    }
}

/// Whether a file holds turns as the diarizer found them, with nobody's corrections.
pub fn is_as_found(path: &Path) -> bool {
    let single = ledger::entry(path).filter(|entry| entry.is_found).map(|entry| entry.content);
    let in_folder = folder::recorded(path).filter(|own| own.has_source && !own.users_work).map(|own| own.content);
    single
        .into_iter()
        .chain(in_folder)
        .any(|content| File::open(path).and_then(digest_all).is_ok_and(|now| now == content))
}

/// Whether `output` is there and is one of `inputs`, by any path.
pub fn is_among<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> bool {
    let is_same =
        |output: PathBuf| inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == output));
    output.is_file() && output.canonicalize().is_ok_and(is_same)
}

/// Refuses, before any work is done, an output that is one of the `audio` inputs or has the name of audio. Unless it is
/// forced, it also refuses one of the `other` inputs, and one that is known to hold a user's work. `-` is standard output.
///
/// # Errors
/// [`Error::Output`], or [`Error::Kept`] in [`Error::File`].
pub fn check_output<'a>(
    output: &Path,
    audio: impl IntoIterator<Item = &'a PathBuf>,
    other: impl IntoIterator<Item = &'a PathBuf>,
    force: bool,
) -> Result<()> {
    keep_inputs(output, audio)?;
    if force || output == "-" {
        Ok(())
    } else if is_among(output, other) {
        Err(Error::Output { path: output.into(), problem: OutputProblem::Input })
    } else {
        Standing::of(output).refusal().map_or(Ok(()), |refusal| Err(Error::Kept(refusal).in_file(output)))
    }
}

/// Refuses an output that is one of `inputs`, or has the name of audio.
pub fn keep_inputs<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    match is_among(output, inputs) || has_extension(output, crate::audio::EXTENSIONS) {
        true => Err(Error::Output { path: output.into(), problem: OutputProblem::Audio }),
        false => Ok(()),
    }
}
