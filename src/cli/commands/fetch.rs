//! `whospoke fetch`

use crate::cli::download;
use crate::cli::failure::Outcome;
use crate::cli::sink::print;
use clap::Args;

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
        Ok(print(&format!("{}\n", download::overlap_model(self.quiet)?.display()))?)
    }
}
