//! `whospoke compare`

use crate::failure::{Failure, Outcome};
use crate::formats::{json, text};
use crate::options::Plain;
use crate::running::Running;
use crate::sink::print;
use clap::Args;
use std::path::{Path, PathBuf};
use whospoke::audio::Channel;
use whospoke::{Options, Voice};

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
        let mut options = Options::default();
        options.channel = self.running.channel;
        let voice = |path: &Path| {
            let channels = self.running.source(path).and_then(|source| options.decode(source));
            let recording = channels.map_err(|error| Failure::of_error(path, error))?.remove(0);
            self.running.warn(path, recording.warnings());
            Voice::of(&recording).map_err(|error| Failure::of_error(path, error))
        };
        let comparison = voice(&self.a)?.compare(&voice(&self.b)?);
        print(&match self.format {
            Plain::Text => text::comparison(&comparison),
            Plain::Json => json::comparison(&comparison),
        })
    }
}
