//! `whospoke label`

use crate::batch::{Batch, Decoded, Job, safe};
use crate::extension::{format_for, warn_if_misnamed};
use crate::failure::{Failure, Outcome};
use crate::naming::Naming;
use crate::options::{FINDING_TURNS, Method, Options};
use crate::overwrite::{keep_inputs, keep_text};
use crate::records::{self, Given};
use crate::running::Running;
use crate::sink::Sink;
use clap::{ArgGroup, Args, ValueEnum};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use whospoke::annotation::{Timeline, Transcript, TranscriptFormat};

#[derive(Clone, Copy, ValueEnum)]
enum FormatFlag {
    /// Paragraphs with names and times
    #[value(alias = "text")]
    Txt,
    /// The same in Markdown
    #[value(alias = "markdown")]
    Md,
    Srt,
    Vtt,
    Json,
}

/// In the order of [`FormatFlag`].
const FORMATS: [(TranscriptFormat, &str); 5] = [
    (TranscriptFormat::Text, "txt"),
    (TranscriptFormat::Markdown, "md"),
    (TranscriptFormat::Srt, "srt"),
    (TranscriptFormat::Vtt, "vtt"),
    (TranscriptFormat::Json, "json"),
];

#[derive(Args)]
#[command(group = ArgGroup::new("who").required(true))]
pub struct Arguments {
    /// SRT, WebVTT, or the JSON of openai-whisper, faster-whisper, whisper.cpp, WhisperX or Transformers
    transcript: PathBuf,
    /// Who spoke when: a file in any format that whospoke writes, a folder of them, or - for standard input
    #[arg(long, group = "who", conflicts_with_all = FINDING_TURNS)]
    #[arg(conflicts_with_all = ["multitrack", "voices", "channel", "audio_stream"])]
    turns: Option<PathBuf>,
    /// Diarize this recording. Under --multitrack, give a folder, or repeat it for each track
    #[arg(long, value_name = "INPUT", group = "who")]
    audio: Vec<PathBuf>,
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// [default: the output file's extension, or else the transcript's own, with all else in it kept]
    #[arg(long, ignore_case = true)]
    format: Option<FormatFlag>,
    /// Replace the transcript itself by another format, or replace words that name no speakers
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    naming: Naming,
    #[command(flatten)]
    method: Method,
}

impl Arguments {
    pub fn run(self) -> Outcome {
        let (path, output) = (&self.transcript, self.output.as_deref());
        if path == "-" && self.turns.iter().chain(&self.audio).any(|other| other == path) {
            return Err(Failure::Usage(
                "standard input cannot hold both the transcript and the turns; give one as a file".into(),
            ));
        }
        self.naming.check()?;
        let given = Given::open(self.turns.as_deref(), self.running.quiet)?;
        let inputs = given.iter().flat_map(|given| records::sources(&given.all)).chain(&self.audio);
        output.map(|output| keep_inputs(output, inputs)).transpose()?;
        let transcript = Transcript::open(path).map_err(|error| Failure::of_error(path, error))?;
        let (format, extension) = self.format(&transcript)?;
        let turns = match &given {
            Some(given) => {
                let turns = given.named(&safe(path.file_name().unwrap_or_default()))?;
                self.running.warn(&given.root, &self.naming.strays([turns]));
                self.naming.timeline(turns)
            }
            None => self.diarize(&transcript)?,
        };

        let mut warnings = Vec::new();
        let text = transcript.label_as(format, &turns, |warning| warnings.push(warning));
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
        self.running.warn(path, &warnings);
        warn_if_misnamed(output.filter(|&output| output != path && !self.running.quiet), extension, false);
        let mut sink = Sink::open(output)?;
        sink.write(&text)?;
        sink.finish()
    }

    /// Also refuses an output that would lose something by being written anew.
    fn format(&self, transcript: &Transcript) -> Outcome<(TranscriptFormat, &'static str)> {
        let output = self.output.as_deref();
        let asked = format_for(self.format, output.filter(|&output| output != self.transcript));
        let own = FORMATS.into_iter().find(|(format, _)| *format == transcript.format());
        let chosen = asked.map(|flag| FORMATS[flag as usize]).or(own).unwrap_or(FORMATS[0]);
        let is_at_stake = |output: &&Path| {
            let is_source =
                output.canonicalize().is_ok_and(|file| self.transcript.canonicalize().is_ok_and(|own| own == file));
            !self.force && Some(chosen) != own && (is_source || !names_speakers(output))
        };
        output.filter(is_at_stake).map(|output| keep_text(output, [&self.transcript])).transpose()?;
        Ok(chosen)
    }

    fn diarize(&self, transcript: &Transcript) -> Outcome<Timeline> {
        let (options, diarizer) = (Options::of_one(&self.audio, &self.running, &self.method)?, self.method.diarizer()?);
        let (batch, turns) = (Batch::new(&options)?.naming(&self.naming)?, OnceLock::new());
        let work = |job: &Job| {
            job.run(&|decoded: &mut Decoded| {
                decoded.diarize(&diarizer).map(|found| _ = turns.set(found.timeline)).map(|()| String::new())
            })
            .map(Some)
        };
        batch.each(work, |_| Ok(()))?;
        let turns = turns.into_inner().unwrap_or_default();
        if turns.speakers() == 0 && transcript.has_words() {
            let cause = "nobody speaks in it, but the transcript has words; check that both are of one recording";
            return Err(Failure::of_file(&self.audio[0], cause));
        }
        Ok(turns)
    }
}

fn has_other_content(path: &Path, text: &str) -> bool {
    path.is_file() && std::fs::read(path).is_ok_and(|old| !old.is_empty() && old != text.as_bytes())
}

/// Whether a file starts as `label` writes them, and so is no recogniser's own output.
fn names_speakers(path: &Path) -> bool {
    let text = if path.is_file() { std::fs::read_to_string(path).unwrap_or_default() } else { String::new() };
    let first =
        text.lines().find(|line| !line.contains("-->") && line.contains(char::is_alphabetic) && *line != "WEBVTT");
    first.is_some_and(|line| match line.trim_start() {
        line if line.starts_with(['"', '{']) => text.contains("\"speaker\":"),
        line => line.starts_with("<v ") || line.contains(": "),
    })
}
