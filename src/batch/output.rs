//! A file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::TempPath;

/// Written beside its place under another name, and renamed by [`OutputFile::finish`]. Dropped, it leaves nothing.
pub struct OutputFile {
    file: File,
    /// The temporary name and the final one. A device or a pipe has neither, and is written directly.
    renaming: Option<(TempPath, PathBuf)>,
}

impl OutputFile {
    /// Makes the folders above it too.
    pub fn create(path: &Path) -> io::Result<Self> {
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Ok(Self { file: File::options().write(true).open(path)?, renaming: None });
        }
        // A link keeps pointing at the result.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().unwrap_or(&path);
        fs::create_dir_all(folder)?;
        let (file, temporary) =
            tempfile::Builder::new().prefix(".whospoke-").make_in(folder, |path| File::create_new(path))?.into_parts();
        Ok(Self { file, renaming: Some((temporary, path)) })
    }

    pub fn write(&mut self, text: &str) -> io::Result<()> {
        self.file.write_all(text.as_bytes())
    }

    pub fn finish(self) -> io::Result<()> {
        let Some((temporary, path)) = self.renaming else { return Ok(()) };
        self.file.sync_data()?;
        Ok(temporary.persist(path)?)
    }
}
