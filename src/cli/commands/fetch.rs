//! `whospoke fetch`, and the same download on the first use of `--overlap`.

use crate::failure::{Failure, Outcome, say, with_flags};
use crate::sink::print;
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use std::path::PathBuf;
use whospoke::OverlapModel;

#[derive(Args)]
#[command(
    after_help = "It honours HF_HOME, HF_HUB_CACHE, HF_ENDPOINT, HF_TOKEN, HF_HUB_OFFLINE, HTTPS_PROXY and NO_PROXY."
)]
pub struct Arguments {
    /// Print no notice or progress
    #[arg(short, long)]
    quiet: bool,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        print(&format!("{}\n", file(self.quiet)?.display()))
    }
}

/// The model's path in the cache, after a download if it needs one.
pub fn file(quiet: bool) -> Outcome<PathBuf> {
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
    outcome.map_err(|error| Failure::File(format!("whospoke: {}", with_flags(error))))
}
