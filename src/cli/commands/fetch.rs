//! `whospoke fetch`

use crate::cli::download::Model;
use crate::cli::failure::Outcome;
use crate::cli::sink::print;
use clap::Args;

#[derive(Args)]
#[command(
    after_help = "It honours HF_HOME, HF_HUB_CACHE, HF_ENDPOINT, HF_TOKEN, HF_HUB_OFFLINE, HTTPS_PROXY and NO_PROXY."
)]
pub struct Arguments {
    /// Fetch only this one, and print its path [default: both, and the path of the overlap model]
    #[arg(ignore_case = true)]
    model: Option<Model>,
    /// Print no notice or progress
    #[arg(short, long)]
    quiet: bool,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let path = self.model.unwrap_or(Model::Overlap).fetch(self.quiet)?;
        print(&format!("{}\n", path.display()))?;
        if self.model.is_none() {
            Model::Embedding.fetch(self.quiet)?;
        }
        Ok(())
    }
}
