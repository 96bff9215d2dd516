//! The file formats of timelines, with a module for each.

pub mod cues;
pub mod dialect;
pub mod eaf;
pub mod json;
pub mod lab;
pub mod prefix;
pub mod srt;
pub mod textgrid;
pub mod tiers;
pub mod uem;
pub mod vtt;

mod audacity;
mod csv;
mod line;
mod markers;
mod rttm;

use super::Timeline;
use super::span::Track;
use super::text::{Decoded, composed, decode, field, with_line_feeds};
use crate::{Error, Result};
use line::MOST_MEBIBYTES;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

/// A file format for turns. Each can be written and read, and holds times to the millisecond.
///
/// ```
/// use whospoke::annotation::Format;
///
/// let recordings = Format::Rttm.parse("SPEAKER talk 1 0.5 2 <NA> <NA> Ann <NA> <NA>", "")?;
/// let labels = recordings["talk"].to_text(Format::Audacity, "talk");
/// assert_eq!(labels, "0.500\t2.500\tAnn\n");
/// assert_eq!(Format::Audacity.parse(&labels, "talk")?, recordings);
/// # Ok::<(), whospoke::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// NIST's `SPEAKER` lines. White space in an id or a label is written as `_`, and the channel is not kept.
    /// What is read keeps its `NOSCORE`, `NON-LEX` and `SEGMENT` lines for [scoring](super::Protocol::score).
    #[default]
    Rttm,
    /// One object on one line for each recording. Only `id` and `turns` are read, or the segments of a transcript.
    Json,
    /// A header, then a row for each turn. Only the columns `id`, `start`, `end` and `speaker` are read.
    Csv,
    /// Audacity's label track.
    Audacity,
    /// Praat's TextGrid. Each interval tier is a speaker, and each interval with text is a turn. The text names the
    /// speaker in a tier called `speaker`, and where one interval of a tier that we wrote has another tier's name.
    TextGrid,
    /// WebVTT. Each cue is a turn, and its voice tag or a name before a colon says whose.
    Vtt,
    /// SubRip. Each cue is a turn, and its text starts with a name and a colon where the speaker changes.
    Srt,
    /// ELAN's. Each annotation of a top tier is a turn of that tier's participant, or else of its name.
    Eaf,
    /// The list that Reaper's Region/Marker Manager imports.
    Reaper,
    /// The list that Audition's Markers panel imports.
    Audition,
}

impl Format {
    const ALL: [Self; 8] =
        [Self::Rttm, Self::Json, Self::Csv, Self::Audacity, Self::TextGrid, Self::Vtt, Self::Srt, Self::Eaf];

    /// The format that a path's extension names, in any letter case.
    pub fn of(path: impl AsRef<Path>) -> Option<Self> {
        let extension = path.as_ref().extension()?;
        Self::ALL.into_iter().find(|format| extension.eq_ignore_ascii_case(format.extension()))
    }

    /// The usual extension, without a dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Rttm => "rttm",
            Self::Json => "json",
            Self::Csv | Self::Reaper | Self::Audition => "csv",
            Self::Eaf => "eaf",
            Self::Audacity => "txt",
            Self::TextGrid => "TextGrid",
            Self::Vtt => "vtt",
            Self::Srt => "srt",
        }
    }

    /// For a format that can hold several recordings, the start of the text, which only the first of them keeps.
    /// `None` if a file holds one recording.
    pub fn header(self) -> Option<&'static str> {
        match self {
            Self::Rttm | Self::Json => Some(""),
            Self::Csv => Some(csv::HEADER),
            _ => None,
        }
    }

    /// The timelines in a text, by the id of their recording. Where the text gives none, that is `id`.
    ///
    /// # Errors
    /// [`Error::Line`] for the first line that does not fit.
    pub fn parse(self, text: &str, id: &str) -> Result<BTreeMap<String, Timeline>> {
        let text = &with_line_feeds(text.trim_start_matches('\u{feff}'));
        let only = |tracks: Vec<Track>| BTreeMap::from([(id.to_owned(), tracks)]);
        let recordings = match self {
            Self::Rttm => return rttm::parse(text),
            Self::Json => json::parse(text, id)?,
            Self::Csv => by_id(csv::parse(text, id)?),
            Self::Audacity => only(audacity::parse(text)?),
            Self::TextGrid => only(tiers::turns(textgrid::intervals(text)?)),
            Self::Vtt => only(vtt::parse(text)?),
            Self::Srt => only(srt::parse(text)?),
            Self::Eaf => only(eaf::parse(text)?),
            Self::Reaper => only(markers::parse(text, markers::REAPER)?),
            Self::Audition => only(markers::parse(text, markers::AUDITION)?),
        };
        Ok(recordings.into_iter().map(|(id, tracks)| (id, Timeline::labelled(tracks))).collect())
    }

    /// The same for a file, or for standard input as `-`. Where the text gives no id, that is the file's stem.
    ///
    /// # Errors
    /// [`Error::File`], if it cannot be read, is over 512 MiB, has a bad line, or is neither UTF-8 nor UTF-16 with a
    /// byte-order mark. In RTTM, whose labels only need to differ, another byte becomes U+FFFD and its value.
    pub fn read(self, path: impl AsRef<Path>) -> Result<BTreeMap<String, Timeline>> {
        let path = path.as_ref();
        let read = decode(path, MOST_MEBIBYTES).and_then(|decoded| self.parse_file(decoded, path));
        read.map_err(|error| error.in_file(path))
    }

    /// The same in the format that the content [shows](Format::recognise), or else the extension names, or else RTTM.
    ///
    /// # Errors
    /// As for [`Format::read`].
    pub fn read_any(path: impl AsRef<Path>) -> Result<BTreeMap<String, Timeline>> {
        let path = path.as_ref();
        let parse = |decoded: Decoded| {
            Self::recognise(&decoded.text).or(Self::of(path)).unwrap_or_default().parse_file(decoded, path)
        };
        decode(path, MOST_MEBIBYTES).and_then(parse).map_err(|error| error.in_file(path))
    }

    /// The format of which a text has the marks, if any. The text may still be faulty.
    pub fn recognise(text: &str) -> Option<Self> {
        let start = text.trim_start_matches('\u{feff}').trim_start();
        let head = with_line_feeds(&start[..start.floor_char_boundary(1 << 16)]);
        let fits = |format: &Self| match format {
            Self::Json => head.starts_with('{'),
            Self::Vtt => cues::is_vtt(&head),
            Self::TextGrid => head.lines().next().is_some_and(|line| line.contains("\"ooTextFile")),
            Self::Rttm => rttm::is_in(&head),
            Self::Srt => cues::cues(&head, false).iter().any(Result::is_ok),
            Self::Csv => csv::is_in(&head),
            Self::Eaf => eaf::is_in(&head),
            Self::Reaper => markers::separator(&head, ["#", "Name", "Length"]).is_some(),
            Self::Audition => markers::separator(&head, ["Name", "Duration", "Time Format"]).is_some(),
            Self::Audacity => audacity::is_in(&head),
        };
        let all = [
            Self::Json,
            Self::Vtt,
            Self::TextGrid,
            Self::Eaf,
            Self::Srt,
            Self::Rttm,
            Self::Csv,
            Self::Reaper,
            Self::Audition,
            Self::Audacity,
        ];
        all.into_iter().find(fits).or(head.contains("<NA>").then_some(Self::Rttm))
    }

    fn parse_file(self, decoded: Decoded, path: &Path) -> Result<BTreeMap<String, Timeline>> {
        let text = if self == Self::Rttm { decoded.distinct() } else { decoded.exact()? };
        self.parse(&text, &path.file_stem().unwrap_or_default().to_string_lossy())
    }

    /// A whole file, for a recording of this `duration`.
    pub(crate) fn write(self, id: &str, timeline: &Timeline, duration: Duration) -> String {
        // A blank would read back as no name at all.
        let visible = |name: &str| match name.contains(|c: char| !c.is_whitespace() && !c.is_control()) {
            true => name.to_owned(),
            false => field(name),
        };
        let (id, timeline) = (&visible(id), &timeline.rename(visible));
        match self {
            Self::Rttm => rttm::write(id, timeline),
            Self::Json => json::Document::new(id, timeline, duration).to_line(),
            Self::Csv => csv::write(id, timeline),
            Self::Audacity => audacity::write(timeline),
            Self::TextGrid => textgrid::write(timeline, duration),
            Self::Vtt => vtt::write(timeline),
            Self::Srt => srt::write(timeline),
            Self::Eaf => eaf::write(timeline),
            Self::Reaper => markers::reaper(timeline),
            Self::Audition => markers::audition(timeline),
        }
    }
}

/// From its extension or its variant's name, in any letter case.
impl std::str::FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let all = || Self::ALL.into_iter().chain([Self::Reaper, Self::Audition]);
        let own = |format: Self| format!("{format:?}").to_lowercase();
        let found =
            all().find(|&format| own(format) == name.to_lowercase() || format.extension().eq_ignore_ascii_case(name));
        let remedy = || format!("give one of {}", Vec::from_iter(all().map(own)).join(", "));
        found.ok_or_else(|| Error::setting("format", 0.0, format!("is {name:?}"), remedy()))
    }
}

impl Timeline {
    /// Reads a file of one recording, in the format that its extension names.
    ///
    /// # Errors
    /// As for [`Format::read`], and if the extension is unknown or the file holds several recordings.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let refusal = |cause: String| Error::unusable(cause, "read it with `Format::read`").in_file(path);
        let format = Format::of(path).ok_or_else(|| refusal("its extension names no format of turns".into()))?;
        let recordings = format.read(path)?;
        if recordings.len() > 1 {
            return Err(refusal(format!("it holds {} recordings", recordings.len())));
        }
        Ok(recordings.into_values().next().unwrap_or_default())
    }

    /// The text of a whole file for the recording `id`, which is taken to end with the last turn.
    ///
    /// A label is always written as text, and never as markup or a formula.
    pub fn to_text(&self, format: Format, id: &str) -> String {
        format.write(id, self, self.extent().end)
    }
}

fn by_id<T>(records: Vec<(String, T)>) -> BTreeMap<String, Vec<T>> {
    let mut recordings: BTreeMap<String, Vec<T>> = BTreeMap::new();
    records.into_iter().for_each(|(id, record)| recordings.entry(composed(&id)).or_default().push(record));
    recordings
}

#[cfg(test)]
mod tests;
