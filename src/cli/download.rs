//! A download, with its notice and its progress.

use super::failure::say;
use crate::{OverlapModel, Result};
use indicatif::{ProgressBar, ProgressStyle};
use std::path::PathBuf;

/// The model's path in the cache, after a download if it needs one.
pub fn overlap_model(quiet: bool) -> Result<PathBuf> {
    let mut bar = None;
    let start = |url: &str, total: u64| {
        say(format!("whospoke: downloading the overlap model ({} MB) from {url}", total.div_ceil(1_000_000)));
        let style = ProgressStyle::with_template("{percent:>3}% {wide_bar} {eta} left ");
        ProgressBar::new(total).with_style(style.expect("the template is valid"))
    };
    let outcome = OverlapModel::fetch_file(|url, bytes, total| {
        if !quiet {
            bar.get_or_insert_with(|| start(url, total)).set_position(bytes);
        }
    });
    bar.inspect(ProgressBar::finish_and_clear);
    outcome
}
