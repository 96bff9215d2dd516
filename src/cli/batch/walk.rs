//! Finding the files of one kind under a folder.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use walkdir::WalkDir;
use whospoke::Error;

/// Files with these extensions are the inputs in a folder. Some are listed only to be refused by name.
pub const AUDIO_EXTENSIONS: [&str; 20] = [
    "wav", "wave", "flac", "mp3", "ogg", "oga", "m4a", "m4b", "aac", "aif", "aiff", "aifc", "opus", "wma", "amr", "au",
    "caf", "sph", "w64", "rf64",
];

/// What could not be used, and why.
pub type Fault = (PathBuf, Error);

/// In any letter case. macOS leaves a `._` file of attributes beside each file that it copies, which never counts.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    let known = |extension: &OsStr| extensions.iter().any(|known| extension.eq_ignore_ascii_case(known));
    path.extension().is_some_and(known)
        && path.file_name().is_some_and(|name| !name.as_encoded_bytes().starts_with(b"._"))
}

/// `root` itself if it is no folder, or else the `kind` files under it in order of name. Finding none is a fault.
pub fn files(root: &Path, kind: &str, extensions: &[&str]) -> Vec<Result<PathBuf, Fault>> {
    if !root.is_dir() || root == "-" {
        return vec![Ok(root.to_owned())];
    }
    let file = |entry: walkdir::Result<walkdir::DirEntry>| match entry {
        Ok(entry) => {
            (!entry.file_type().is_dir() && has_extension(entry.path(), extensions)).then(|| Ok(entry.into_path()))
        }
        // A loop of links has no I/O error, and what it leads to is walked already.
        Err(error) => {
            let path = error.path().filter(|path| has_extension(path, extensions) || path.is_dir())?.to_owned();
            Some(Err((path, error.into_io_error()?.into())))
        }
    };
    let found: Vec<_> =
        WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter().filter_map(file).collect();
    let none = || {
        Error::Unusable(format!(
            "no {kind} files in this folder; name them, or give them an extension such as .{}",
            extensions[0]
        ))
    };
    if found.is_empty() { vec![Err((root.to_owned(), none()))] } else { found }
}
