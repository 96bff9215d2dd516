//! `whospoke compare`

use crate::Voice;
use crate::audio::Source;
use crate::cli::failure::Outcome;
use crate::cli::options::{Accuracy, Plain, Running};
use crate::cli::sink::print;
use crate::cli::text;
use crate::tasks::Observer;
use crate::tasks::formats::json;
use clap::Args;
use std::path::PathBuf;

#[derive(Args)]
#[command(mut_arg("accurate", |flag| flag.help("The fewest errors, with a pretrained embedding model that is downloaded once")))]
#[command(after_help = "This is an aid for sorting recordings. It is not for authentication or forensics.")]
pub struct Arguments {
    /// A recording of one person
    a: PathBuf,
    /// Another recording of one person
    b: PathBuf,
    #[arg(long, ignore_case = true, default_value = "text")]
    format: Plain,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    accuracy: Accuracy,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (mut options, console) = self.running.start()?;
        options.embedding_model = self.accuracy.model(self.running.quiet)?;
        let [a, b] = [Source::named(&self.a)?.into(), Source::named(&self.b)?.into()];
        let comparison = Voice::compare_audio(&a, &b, &options, |warning| console.warn(warning))?;
        Ok(print(&match self.format {
            Plain::Text => text::comparison(&comparison),
            Plain::Json => json::comparison(&comparison),
        })?)
    }
}
