//! The forms of a transcript.

use crate::{Error, Result};
use std::str::FromStr;

/// The form of a [`Transcript`](super::Transcript).
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum TranscriptFormat {
    /// SubRip. A cue gets `Name: ` before its text.
    Srt,
    /// WebVTT. A cue gets a voice tag.
    Vtt,
    /// A recogniser's JSON. Segments and words get a `speaker`.
    Json,
    /// Paragraphs such as `[00:01:05] Ann: Good morning.` It is only written.
    Text,
    /// The same with the names in bold. It is only written.
    Markdown,
    /// A Word file with a paragraph for each turn. It is only written, as are all below.
    Docx,
    /// A row for each turn or word, with the columns `id,start,end,speaker,text,confidence`.
    Csv,
    /// For ELAN, with a tier of utterances and one of words for each speaker.
    Eaf,
    /// The same for Praat.
    TextGrid,
    /// The JSON transcript of Podcasting 2.0.
    Podcast,
}

impl TranscriptFormat {
    /// In the order in which they are offered.
    pub const ALL: &[Self] = &[
        Self::Text,
        Self::Markdown,
        Self::Srt,
        Self::Vtt,
        Self::Json,
        Self::Docx,
        Self::Csv,
        Self::Eaf,
        Self::TextGrid,
        Self::Podcast,
    ];

    /// What it can be called. The first is the usual one.
    pub fn names(self) -> &'static [&'static str] {
        match self {
            Self::Text => &["txt", "text"],
            Self::Markdown => &["md", "markdown"],
            Self::Srt => &["srt"],
            Self::Vtt => &["vtt"],
            Self::Json => &["json"],
            Self::Docx => &["docx"],
            Self::Csv => &["csv"],
            Self::Eaf => &["eaf"],
            Self::TextGrid => &["textgrid"],
            Self::Podcast => &["podcast"],
        }
    }

    pub(crate) fn name(self) -> &'static str {
        self.names()[0]
    }

    /// Without a dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::TextGrid => "TextGrid",
            Self::Podcast => "json",
            _ => self.name(),
        }
    }
}

/// From one of its [names](TranscriptFormat::names), in any letter case.
impl FromStr for TranscriptFormat {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let usual: Vec<&str> = Self::ALL.iter().map(|format| format.name()).collect();
        let refusal =
            || Error::setting("format", 0.0, format!("is {name:?}"), format!("give one of {}", usual.join(", ")));
        Self::ALL.iter().copied().find(|format| format.names().contains(&&*name.to_lowercase())).ok_or_else(refusal)
    }
}
