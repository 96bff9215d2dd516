//! An output that is one file, written under the [rule](super::rule).

use super::file::place;
use super::ledger;
use super::likeness::{is_rerun, may_be_rerun};
use super::rule::Standing;
use crate::tasks::digest::{digest, digest_all};
use crate::{Error, Refusal, Result};
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

/// A larger file is not looked into.
const MOST_BYTES: u64 = 1 << 28;
/// Beside a file that passed for ours by its words alone, this folder gets a copy of it.
const REPLACED: &str = ".whospoke/replaced";

/// A file that is written bit by bit. It has no name until [`OutputFile::finish`], so a killed run leaves nothing.
#[derive(Debug)]
pub struct OutputFile {
    file: File,
    path: PathBuf,
    /// None for a device or a pipe, which is written directly.
    place: Option<PathBuf>,
    force: bool,
    is_started: bool,
    /// Whether it will hold the only copy of something of the user's.
    pub(in crate::tasks) users_work: bool,
    is_found: bool,
}

fn text_of(file: impl Read) -> Option<String> {
    io::read_to_string(file.take(MOST_BYTES)).ok().filter(|text| (text.len() as u64) < MOST_BYTES)
}

impl OutputFile {
    /// Makes the folders above it too. Only with `force` does it replace what is not our own unedited output.
    ///
    /// # Errors
    /// [`Error::Write`] or [`Error::Kept`] in [`Error::File`], as for the other methods.
    pub fn create(path: &Path, force: bool) -> Result<Self> {
        let open = || {
            if path.metadata().is_ok_and(|existing| !existing.is_file()) {
                return Ok((File::options().write(true).open(path)?, None));
            }
            // A link keeps pointing at the result.
            let place = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let folder = place.parent().unwrap_or(&place);
            fs::create_dir_all(folder)?;
            Ok((tempfile::tempfile_in(folder)?, Some(place)))
        };
        let (file, place) = open().map_err(|error| Error::Write(error).in_file(path))?;
        Ok(Self { file, path: path.to_owned(), place, force, is_started: false, users_work: false, is_found: false })
    }

    /// For turns as the diarizer found them. Until the file is edited, [labelling](crate::tasks::Batch::label) smooths them.
    #[must_use]
    pub fn of_found_turns(self) -> Self {
        Self { is_found: true, ..self }
    }

    /// For a writer that seeks.
    pub(in crate::tasks) fn handle(&self) -> io::Result<File> {
        self.file.try_clone()
    }

    /// Adds to its end.
    pub fn write(&mut self, bytes: impl AsRef<[u8]>) -> Result<()> {
        let bytes = bytes.as_ref();
        // A long batch should not learn at its end that the file is kept.
        if !self.force
            && !std::mem::replace(&mut self.is_started, true)
            && Standing::of(&self.path) == Standing::Unknown
        {
            let may_be = self.old().is_some_and(|old| may_be_rerun(&old, &String::from_utf8_lossy(bytes)));
            let may_be = may_be || File::open(&self.path).and_then(digest_all).is_ok_and(|old| old == digest(bytes));
            may_be.then_some(()).ok_or_else(|| Error::Kept(Refusal::Foreign).in_file(&self.path))?;
        }
        self.file.write_all(bytes).map_err(|error| Error::Write(error).in_file(&self.path))
    }

    fn old(&self) -> Option<String> {
        text_of(File::open(&self.path).ok()?)
    }

    /// Gives it its name.
    pub fn finish(mut self) -> Result<()> {
        let named = |error: Error| if let Error::Io(error) = error { Error::Write(error) } else { error };
        self.place.take().map_or(Ok(()), |place| self.put(&place)).map_err(|error| named(error).in_file(&self.path))
    }

    fn put(&mut self, path: &Path) -> Result<()> {
        let content = self.file.rewind().and_then(|()| digest_all(&self.file))?;
        let (standing, old) = (Standing::of(path), || File::open(path).and_then(digest_all));
        if !self.force && !matches!(standing, Standing::Nothing | Standing::Ours) && old()? != content {
            standing.refusal().map_or(Ok(()), |refusal| Err(Error::Kept(refusal)))?;
            self.file.rewind()?;
            let texts = self.old().zip(text_of(&self.file)).filter(|(old, new)| is_rerun(old, new));
            texts.ok_or(Error::Kept(Refusal::Foreign))?;
            let (folder, name) = (path.with_file_name(REPLACED), path.file_name().unwrap_or_default());
            fs::create_dir_all(&folder)?;
            fs::copy(path, folder.join(name).with_added_extension(&old()?[..8]))?;
        }
        place(path, self.file.try_clone()?)?;
        ledger::note(path, content, self.users_work, self.is_found);
        Ok(())
    }
}

/// Writes a whole [`OutputFile`].
///
/// # Errors
/// If it cannot be written, or what is there is kept.
pub fn save(path: &Path, text: &str, force: bool) -> Result<()> {
    let mut file = OutputFile::create(path, force)?;
    file.write(text)?;
    file.finish()
}
