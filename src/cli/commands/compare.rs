//! `whospoke compare`

use crate::audio::Channel;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::formats::{json, text};
use crate::cli::options::Plain;
use crate::cli::running::{Running, source};
use crate::cli::sink::print;
use crate::{Recording, Voice};
use clap::Args;
use std::path::{Path, PathBuf};

#[derive(Args)]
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
}

impl Arguments {
    pub fn run(self) -> Outcome {
        if self.running.channel == Channel::Split {
            return Err(Failure::Usage(
                "compare takes one voice from each recording; give --channel mix or a number".into(),
            ));
        }
        self.running.start_threads()?;
        let voice = |path: &Path| {
            let channels = source(path).and_then(|source| Recording::decode(source, self.running.channel, None));
            let recording = channels.map_err(|error| Failure::of_file(path, error))?.remove(0);
            self.running.warn(path, recording.warnings());
            Voice::of(&recording).map_err(|error| Failure::of_file(path, error))
        };
        let comparison = voice(&self.a)?.compare(&voice(&self.b)?);
        print(&match self.format {
            Plain::Text => text::comparison(&comparison),
            Plain::Json => json::comparison(&comparison),
        })
    }
}
