//! `whospoke label`

use crate::batch::has_extension;
use crate::failure::{Failure, Outcome};
use crate::records::named_turns;
use crate::sink::{Sink, check_output};
use clap::Args;
use std::path::PathBuf;
use whospoke::annotation::{Transcript, TranscriptFormat};

const EXTENSIONS: [(TranscriptFormat, &str); 3] =
    [(TranscriptFormat::Srt, "srt"), (TranscriptFormat::Vtt, "vtt"), (TranscriptFormat::Json, "json")];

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
        let transcript = Transcript::open(path).map_err(|error| Failure::of_error(path, error))?;
        let named =
            EXTENSIONS.iter().find(|(_, extension)| output.is_some_and(|output| has_extension(output, &[extension])));
        if let Some((_, extension)) = named.filter(|(format, _)| *format != transcript.format() && output != Some(path))
        {
            return Err(Failure::Usage(format!(
                "label keeps the format of {}, which is not .{extension}; give -o the same extension",
                path.display()
            )));
        }
        let turns = named_turns(&self.turns, path)?;
        let text = transcript.label(&turns).map_err(|error| Failure::of_error(path, error))?;
        let mut sink = Sink::open(output)?;
        sink.write(&text)?;
        sink.finish()
    }
}
