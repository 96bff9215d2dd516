//! The link from a document to its recording.

use super::pairs::stem_of;
use crate::annotation::Media;
use crate::audio::EXTENSIONS;
use crate::tasks::has_extension;
use crate::tasks::output::recorded;
use std::path::{Path, PathBuf};

/// To the first of `places` that is audio, was made from audio, or has a recording of its name beside it.
pub fn link(places: &[&Path], document: Option<&Path>) -> Option<Media> {
    let is_audio = |path: &PathBuf| has_extension(path, EXTENSIONS) && path.is_file();
    let at = |place: &&Path| {
        let beside = EXTENSIONS.iter().map(|own| place.with_file_name(stem_of(place)).with_added_extension(own));
        [Some(place.to_path_buf()), recorded(place).and_then(|own| own.source)]
            .into_iter()
            .flatten()
            .chain(beside)
            .find(is_audio)
    };
    let audio = places.iter().find_map(at)?.canonicalize().ok()?;
    let document = std::path::absolute(document.unwrap_or("-".as_ref())).ok()?;
    // The document's own folder may not be there yet.
    let real = |above: &Path| Some(above.canonicalize().ok()?.join(document.parent()?.strip_prefix(above).ok()?));
    let relative = pathdiff::diff_paths(&audio, document.ancestors().skip(1).find_map(real)?)?;
    // ELAN takes the rest of a URL for a path, and decodes nothing.
    let slashed =
        |path: &Path| path.to_string_lossy().trim_start_matches(r"\\?\").replace(std::path::MAIN_SEPARATOR, "/");
    let here = if relative.starts_with("..") { "" } else { "./" };
    let url = format!("file:///{}", slashed(&audio).trim_start_matches('/'));
    Some(Media { url, relative_url: format!("{here}{}", slashed(&relative)) })
}
