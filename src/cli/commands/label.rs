//! `whospoke label`

use crate::annotation::transcript::{Kind, Roster, Transcript};
use crate::cli::batch::has_extension;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::records::named_turns;
use crate::cli::sink::{Sink, check_output};
use clap::Args;
use std::path::PathBuf;

const EXTENSIONS: [(Kind, &str); 3] = [(Kind::Srt, "srt"), (Kind::Vtt, "vtt"), (Kind::Json, "json")];

#[derive(Args)]
pub struct Arguments {
    /// SRT, WebVTT, or the JSON of openai-whisper, whisper.cpp, WhisperX or Transformers
    transcript: PathBuf,
    /// Who spoke when: an RTTM file, a folder of them, or - for standard input
    #[arg(long, value_name = "RTTM")]
    turns: PathBuf,
    /// Write to this file, in the transcript's own format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (path, output) = (&self.transcript, self.output.as_deref());
        if path == "-" && self.turns == *path {
            return Err(Failure::Usage(
                "standard input cannot hold both the transcript and the turns; give one as a file".into(),
            ));
        }
        check_output(output, [&self.turns].into_iter())?;
        let transcript = Transcript::read(path).map_err(|error| Failure::of_file(path, error))?;
        let named =
            EXTENSIONS.iter().find(|(_, extension)| output.is_some_and(|output| has_extension(output, &[extension])));
        if let Some((_, extension)) = named.filter(|(kind, _)| *kind != transcript.kind && output != Some(path)) {
            return Err(Failure::Usage(format!(
                "label keeps the format of {}, which is not .{extension}; give -o the same extension",
                path.display()
            )));
        }
        let roster =
            Roster::new(&named_turns(&self.turns, path)?).map_err(|error| Failure::of_file(&self.turns, error))?;
        let text = transcript.labelled(&roster).map_err(|error| Failure::of_file(path, error))?;
        let mut sink = Sink::open(output)?;
        sink.write(&text)?;
        sink.finish()
    }
}
