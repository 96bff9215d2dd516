//! Files that appear whole or not at all.

use crate::{Error, Result};
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

/// Whether a file must reach the disk before it gets its name, so that it is whole after a power cut too.
#[derive(Clone, Copy, PartialEq)]
pub enum Durability {
    Synced,
    Cached,
}

/// Writes `content` in the folder `scratch` under a name that starts with `prefix`, and renames it to `path`.
///
/// A file that is there passes on its permissions.
pub fn replace(
    path: &Path,
    mut content: impl Read,
    (scratch, prefix): (&Path, &str),
    durability: Durability,
) -> io::Result<()> {
    let mut temporary = tempfile::Builder::new().prefix(prefix).make_in(scratch, |path| File::create_new(path))?;
    if let Ok(old) = path.metadata() {
        // Only root may give a file away, so the group may be all that can be kept.
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            let give = |owner: Option<u32>| fchown(temporary.as_file(), owner, Some(old.gid()));
            _ = give(Some(old.uid())).or_else(|_| give(None));
        }
        if temporary.as_file().metadata()?.permissions() != old.permissions() {
            temporary.as_file().set_permissions(old.permissions())?;
        }
    }
    io::copy(&mut content, temporary.as_file_mut())?;
    if durability == Durability::Synced {
        temporary.as_file().sync_data()?;
    }
    temporary.persist(path)?;
    Ok(())
}

/// A file that is written bit by bit. It has no name until [`OutputFile::finish`], so a killed run leaves nothing.
#[derive(Debug)]
pub struct OutputFile {
    file: File,
    path: PathBuf,
    /// None for a device or a pipe, which is written directly.
    place: Option<PathBuf>,
}

impl OutputFile {
    /// Makes the folders above it too.
    ///
    /// # Errors
    /// [`Error::Write`] in [`Error::File`], as for the other methods.
    pub fn create(path: &Path) -> Result<Self> {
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
        Ok(Self { file, path: path.to_owned(), place })
    }

    /// Adds to its end.
    pub fn write(&mut self, text: &str) -> Result<()> {
        self.file.write_all(text.as_bytes()).map_err(|error| Error::Write(error).in_file(&self.path))
    }

    /// Gives it its name, in place of any file that has it.
    pub fn finish(self) -> Result<()> {
        let placed = self.place.map_or(Ok(()), |path| place(&path, self.file));
        placed.map_err(|error| Error::Write(error).in_file(&self.path))
    }
}

/// Writes a whole [`OutputFile`].
///
/// # Errors
/// If it cannot be written.
pub fn save(path: &Path, text: &str) -> Result<()> {
    let mut file = OutputFile::create(path)?;
    file.write(text)?;
    file.finish()
}

/// Gives `path` the whole content of a file that has no name.
pub fn place(path: &Path, mut file: File) -> io::Result<()> {
    file.rewind()?;
    let folder = std::path::absolute(path)?.with_file_name("");
    replace(path, file, (&folder, ".whospoke-"), Durability::Synced)
}
