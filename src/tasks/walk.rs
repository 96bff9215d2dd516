//! Finding the files of one kind under a folder.

use crate::{Error, Result};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;

/// Whether a file's extension is one of these, in any letter case. macOS leaves a `._` file of attributes beside each file that it copies, which never counts.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let known = |extension: &OsStr| extensions.iter().any(|known| extension.eq_ignore_ascii_case(known));
    path.extension().is_some_and(known)
        && path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"._"))
}

/// `root` itself if it is no folder, or else the `kind` files under it in order of name. Finding none is a fault.
pub fn files(root: &Path, kind: &str, extensions: &[&str]) -> Vec<Result<PathBuf>> {
    search(root, kind, extensions).0
}

/// The same, with the number of other files. Hidden ones, such as our own records, are not counted.
pub fn search(root: &Path, kind: &str, extensions: &[&str]) -> (Vec<Result<PathBuf>>, usize) {
    if !root.is_dir() || root == "-" {
        return (vec![Ok(root.to_owned())], 0);
    }
    let mut others = 0;
    let file = |entry: walkdir::Result<walkdir::DirEntry>| match entry {
        Ok(entry) if entry.file_type().is_dir() => None,
        Ok(entry) if has_extension(entry.path(), extensions) => Some(match entry.file_type().is_file() {
            true => Ok(entry.into_path()),
            // Reading one that nobody writes to would wait for ever.
            false => Err(Error::unusable("it is a pipe or a device", "name it to have it read").in_file(entry.path())),
        }),
        Ok(entry) => {
            let mut names = entry.path().iter().rev().take(entry.depth());
            others += usize::from(!names.any(|name| name.as_encoded_bytes().starts_with(b".")));
            None
        }
        // A loop of links has no I/O error, and what it leads to is walked already.
        Err(error) => {
            let path = error.path().filter(|path| has_extension(path, extensions) || path.is_dir())?.to_owned();
            Some(Err(Error::Io(error.into_io_error()?).in_file(&path)))
        }
    };
    let found: Vec<_> =
        WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_map(file).collect();
    let remedy = format!("name them, or give them an extension such as .{}", extensions[0]);
    let none = || Error::unusable(format!("no {kind} files in this folder"), remedy).in_file(root);
    (if found.is_empty() { vec![Err(none())] } else { found }, others)
}
