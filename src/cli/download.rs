//! A download, with its notice and its progress.

use super::failure::say;
use crate::{EmbeddingModel, OverlapModel, Result};
use clap::ValueEnum;
use indicatif::{ProgressBar, ProgressStyle};
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Model {
    /// For --overlap and --accurate
    Overlap,
    /// For --accurate
    Embedding,
}

impl Model {
    /// Its path in the cache, after a download if it needs one.
    pub fn fetch(self, quiet: bool) -> Result<PathBuf> {
        let (mut bar, name) = (None, if self == Self::Overlap { "overlap" } else { "embedding" });
        let start = |url: &str, total: u64| {
            say(format!("whospoke: downloading the {name} model ({} MB) from {url}", total.div_ceil(1_000_000)));
            let style = ProgressStyle::with_template("{percent:>3}% {wide_bar} {eta} left ");
            ProgressBar::new(total).with_style(style.expect("the template is valid"))
        };
        let progress = |url: &str, bytes, total| {
            if !quiet {
                bar.get_or_insert_with(|| start(url, total)).set_position(bytes);
            }
        };
        let outcome = match self {
            Self::Overlap => OverlapModel::fetch_file(progress),
            Self::Embedding => EmbeddingModel::fetch_file(progress),
        };
        bar.inspect(ProgressBar::finish_and_clear);
        outcome
    }
}
