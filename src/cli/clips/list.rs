//! The CSV that lists one recording's clips. It is read back to resume, and to clear away clips that are out of date.

use std::path::Path;
use std::time::Duration;
use whospoke::annotation::Span;
use whospoke::annotation::text::{cell, seconds};

const HEADER: &str = "file,speaker,start,end,duration\n";

pub struct Row {
    /// In the list's folder.
    pub file: String,
    pub speaker: String,
    /// The part of the recording that it was taken from.
    pub extent: Span,
    pub duration: Duration,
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
