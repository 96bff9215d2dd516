//! Puts speakers on a transcript, and keeps all else in it.

mod roster;
mod subtitles;
mod whisper;

use super::Timeline;
use super::formats::cues::is_vtt;
use super::text::{Decoded, decode};
use crate::Result;
use roster::Roster;
use std::path::Path;

const MOST_MEBIBYTES: u32 = 128;

/// The form of a [`Transcript`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TranscriptFormat {
    /// SubRip. A cue gets `Name: ` before its text.
    Srt,
    /// WebVTT. A cue gets a voice tag.
    Vtt,
    /// The JSON of openai-whisper, whisper.cpp, WhisperX or Transformers. Segments and words get a `speaker`.
    Json,
}

/// Words with times, from a speech recogniser or a subtitle editor.
///
/// ```
/// use std::time::Duration;
/// use whospoke::annotation::{Timeline, Transcript};
///
/// let turns = Timeline::from_turns([(Duration::ZERO..Duration::from_secs(5), "Ann")])?;
/// let transcript = Transcript::new("1\n00:00:01,000 --> 00:00:03,000\nGood morning.\n");
/// assert_eq!(transcript.label(&turns)?, "1\n00:00:01,000 --> 00:00:03,000\nAnn: Good morning.\n");
/// # Ok::<(), whospoke::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct Transcript {
    text: String,
    has_mark: bool,
}

impl Transcript {
    /// Takes the text of a file. It is checked when it is labelled.
    pub fn new(text: &str) -> Self {
        let unmarked = text.strip_prefix('\u{feff}');
        Self { text: unmarked.unwrap_or(text).to_owned(), has_mark: unmarked.is_some() }
    }

    /// Reads a file, or standard input for `-`.
    ///
    /// # Errors
    /// [`Error::File`](crate::Error::File), if it cannot be read, is over 128 MiB, or is not Unicode text.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let decoded = decode(path, MOST_MEBIBYTES).and_then(Decoded::exact).map_err(|error| error.in_file(path))?;
        Ok(Self { text: decoded.text, has_mark: decoded.has_mark })
    }

    /// The format, by the content.
    pub fn format(&self) -> TranscriptFormat {
        if self.text.trim_start().starts_with(['{', '[']) {
            TranscriptFormat::Json
        } else if is_vtt(&self.text) {
            TranscriptFormat::Vtt
        } else {
            TranscriptFormat::Srt
        }
    }

    /// The text in its own format, with each cue or word given to the speaker who overlaps it most, or else to the
    /// nearest. Where words have times, a segment is split at a change of speaker.
    ///
    /// # Errors
    /// [`Error::Line`](crate::Error::Line) for a cue's bad times, [`Error::NoTurns`](crate::Error::NoTurns) for an
    /// empty timeline, and [`Error::Unusable`](crate::Error::Unusable) for text that is no transcript.
    pub fn label(&self, timeline: &Timeline) -> Result<String> {
        let roster = Roster::new(timeline);
        let text = match self.format() {
            TranscriptFormat::Json => whisper::label(&self.text, &roster)?,
            format => subtitles::label(&self.text, format, &roster)?,
        };
        Ok(if self.has_mark { format!("\u{feff}{text}") } else { text })
    }
}
