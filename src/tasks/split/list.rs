//! The CSV that lists one recording's clips. It is read back to resume, and to clear away clips that are out of date.

use crate::annotation::Span;
use crate::annotation::text::{cell, seconds};
use std::path::{Path, PathBuf};
use std::time::Duration;

const HEADER: &str = "file,speaker,start,end,duration\n";

/// A WAV file of one speaker.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Clip {
    /// It is absolute.
    pub path: PathBuf,
    /// Of the recording that it was cut from.
    pub id: String,
    /// Their label or name.
    pub speaker: String,
    /// From the start of its first turn to the end of its last.
    pub extent: Span,
    /// Of the file.
    pub duration: Duration,
}

pub struct Row {
    /// In the list's folder.
    pub file: String,
    pub speaker: String,
    /// The part of the recording that it was taken from.
    pub extent: Span,
    pub duration: Duration,
}

impl Row {
    /// `folder` is that of its list.
    pub fn clip(self, folder: &Path, id: &str) -> Clip {
        let Self { file, speaker, extent, duration } = self;
        Clip { path: folder.join(file), id: id.into(), speaker, extent, duration }
    }
}

pub fn write(rows: &[Row]) -> String {
    let line = |Row { file, speaker, extent, duration }: &Row| {
        let times = [extent.start, extent.end, *duration].map(seconds).join(",");
        format!("{},{},{times}\n", cell(file), cell(speaker))
    };
    HEADER.to_owned() + &rows.iter().map(line).collect::<String>()
}

/// Of a list that is as we wrote it.
pub fn read(path: &Path) -> Option<Vec<Row>> {
    let row = |(file, speaker, start, end, duration): (String, String, f64, f64, f64)| {
        let time = |seconds: f64| Duration::from_millis((1000.0 * seconds).round() as u64);
        let unguarded = speaker.strip_prefix('\'').filter(|name| cell(name) == cell(&speaker));
        Row {
            file,
            speaker: unguarded.unwrap_or(&speaker).into(),
            extent: time(start)..time(end),
            duration: time(duration),
        }
    };
    csv::Reader::from_path(path).ok()?.into_deserialize().map(|cells| cells.ok().map(row)).collect()
}
