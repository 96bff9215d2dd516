//! Files that appear whole or not at all.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek};
use std::path::Path;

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
        synced(temporary.as_file())?;
    }
    temporary.persist(path)?;
    Ok(())
}

/// Network shares may be unable to sync. Only a disk that is full or faulty says that the bytes are not there.
fn synced(file: &File) -> io::Result<()> {
    const FAULTY_DEVICE: i32 = if cfg!(windows) { 1117 } else { 5 };
    let is_loss = |error: &io::Error| {
        matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded)
            || error.raw_os_error() == Some(FAULTY_DEVICE)
    };
    file.sync_data().err().filter(is_loss).map_or(Ok(()), Err)
}

/// Gives `path` the whole content of a file that has no name.
pub fn place(path: &Path, mut file: File) -> io::Result<()> {
    file.rewind()?;
    let folder = std::path::absolute(path)?.with_file_name("");
    replace(path, file, (&folder, ".whospoke-"), Durability::Synced)
}
