//! What every command that reads audio shares: threads, opening a file, and its warnings.

use super::failure::{Failure, Outcome, say};
use crate::Recording;
use clap::Args;
use std::path::Path;

#[derive(Args)]
pub struct Running {
    /// Threads in all [default: one for each core]
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Print no warnings
    #[arg(short, long)]
    quiet: bool,
}

impl Running {
    pub fn start_threads(&self) -> Outcome {
        let threads =
            rayon::ThreadPoolBuilder::new().num_threads(self.jobs.map_or(0, usize::from)).use_current_thread();
        threads
            .build_global()
            .map_err(|error| Failure::Usage(format!("cannot start the threads: {error}; lower --jobs")))
    }

    pub fn warn(&self, path: &Path, warnings: &[String]) {
        for warning in warnings.iter().filter(|_| !self.quiet) {
            say(format!("{}: warning: {warning}", path.display()));
        }
    }
}

pub fn open(path: &Path) -> Outcome<Recording> {
    Recording::open(path).map_err(|error| Failure::of_file(path, error))
}
