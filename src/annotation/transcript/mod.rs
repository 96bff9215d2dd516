//! Puts speakers on a transcript, and keeps all else in it.

mod roster;
mod subtitles;
mod whisper;

pub use roster::Roster;

use crate::annotation::formats::lines::decode;
use crate::{Error, Result};
use std::path::Path;

const MOST_MEBIBYTES: u64 = 128;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    Srt,
    Vtt,
    Json,
}

pub struct Transcript {
    /// By its content.
    pub kind: Kind,
    text: String,
    has_mark: bool,
}

impl Transcript {
    pub fn read(path: &Path) -> Result<Self> {
        let decoded = decode(path, MOST_MEBIBYTES)?;
        if !decoded.is_exact {
            let remedy = "save it as UTF-8, for instance with `iconv -f WINDOWS-1252 -t UTF-8`";
            return Err(Error::Unusable(format!("it is not UTF-8 text, so letters would be lost; {remedy}")));
        }
        let start = decoded.text.trim_start();
        let kind = if start.starts_with(['{', '[']) {
            Kind::Json
        } else if start.get(..6).is_some_and(|word| word.eq_ignore_ascii_case("WEBVTT")) {
            Kind::Vtt
        } else {
            Kind::Srt
        };
        Ok(Self { kind, text: decoded.text, has_mark: decoded.has_mark })
    }

    pub fn labelled(&self, roster: &Roster) -> Result<String> {
        let text = match self.kind {
            Kind::Json => whisper::label(&self.text, roster)?,
            kind => subtitles::label(&self.text, kind, roster)?,
        };
        Ok(if self.has_mark { format!("\u{feff}{text}") } else { text })
    }
}
