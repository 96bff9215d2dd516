//! `whospoke label`

use crate::batch::has_extension;
use crate::extension::warn_if_misnamed;
use crate::failure::{Failure, Outcome, say};
use crate::overwrite::keep_inputs;
use crate::records::{self, named_turns};
use crate::sink::Sink;
use clap::Args;
use std::path::{Path, PathBuf};
use whospoke::annotation::{Transcript, TranscriptFormat};

const EXTENSIONS: [(TranscriptFormat, &str); 3] =
    [(TranscriptFormat::Srt, "srt"), (TranscriptFormat::Vtt, "vtt"), (TranscriptFormat::Json, "json")];

#[derive(Args)]
pub struct Arguments {
    /// SRT, WebVTT, or the JSON of openai-whisper, faster-whisper, whisper.cpp, WhisperX or Transformers
    transcript: PathBuf,
    /// Who spoke when: an RTTM file, a folder of them, or - for standard input
    #[arg(long, value_name = "RTTM")]
    turns: PathBuf,
    /// Write to this file, in the transcript's own format
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Print no warnings
    #[arg(short, long)]
    quiet: bool,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (path, output) = (&self.transcript, self.output.as_deref());
        if path == "-" && self.turns == *path {
            return Err(Failure::Usage(
                "standard input cannot hold both the transcript and the turns; give one as a file".into(),
            ));
        }
        output.map(|output| keep_inputs(output, &records::sources(&self.turns))).transpose()?;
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
        let mut warnings = Vec::new();
        let text = transcript.label_with(&turns, |warning| warnings.push(warning));
        let text = text.map_err(|error| Failure::of_error(path, error))?;
        if !transcript.has_words() {
            // A recogniser that failed leaves such a file.
            if let Some(kept) = output.filter(|&output| output != path && has_other_content(output, &text)) {
                let cause =
                    format!("it has no words, so {} is not replaced; check it, or remove that file", kept.display());
                return Err(Failure::of_file(path, cause));
            }
            warnings.push("it has no words; check what the recogniser wrote".into());
        }
        if !self.quiet {
            warnings.iter().for_each(|warning| say(format!("{}: warning: {warning}", path.display())));
            let own = EXTENSIONS.iter().find(|(format, _)| *format == transcript.format());
            warn_if_misnamed(output.filter(|&output| output != path), own.map_or("", |own| own.1), false);
        }
        let mut sink = Sink::open(output)?;
        sink.write(&text)?;
        sink.finish()
    }
}

fn has_other_content(path: &Path, text: &str) -> bool {
    path.is_file() && std::fs::read(path).is_ok_and(|old| !old.is_empty() && old != text.as_bytes())
}
