//! CSV: a header, then a row for each turn of every recording.

use super::Track;
use super::line::Line;
use crate::annotation::text::{cell, is_formula, seconds};
use crate::annotation::{Span, Timeline};
use crate::{Error, Result};
use csv::{ReaderBuilder, StringRecord, Trim};
use std::path::Path;

pub const HEADER: &str = "id,start,end,duration,speaker\n";
/// Spreadsheets save semicolons where the comma is the decimal mark.
const SEPARATORS: [u8; 3] = *b",;\t";
/// The headings of a column of recordings, by their ids and by their files. Beside one, `id` may number the rows.
const RECORDING: [&str; 12] = [
    "recording",
    "recordingid",
    "recoid",
    "uri",
    "fileid",
    "audioid",
    "session",
    "sessionid",
    "meeting",
    "meetingid",
    "interview",
    "episode",
];
const FILE: [&str; 7] = ["file", "filename", "filepath", "path", "audio", "audiofile", "audiofilepath"];

pub fn write(id: &str, timeline: &Timeline) -> String {
    let row = |(span, label): (Span, &str)| {
        let [start, end, duration] = [span.start, span.end, span.end.saturating_sub(span.start)].map(seconds);
        format!("{},{start},{end},{duration},{}\n", cell(id), cell(label))
    };
    std::iter::once(HEADER.to_owned()).chain(timeline.tracks().map(row)).collect()
}

/// Each turn with the id of its recording, which is `id` if there is no such column.
pub fn parse(text: &str, id: &str) -> Result<Vec<(String, Track)>> {
    let table = |separator: u8| {
        let mut rows = rows(text, separator);
        let (header, columns) = rows.find_map(|(_, row)| {
            let columns = [column(&row, "start")?, column(&row, "end")?, column(&row, "speaker")?];
            Some((row, columns))
        })?;
        Some((header, columns, rows))
    };
    let no_header = || Error::line(1, "no row has the headings start, end and speaker", "add them");
    let (header, [start, end, speaker], rows) = SEPARATORS.into_iter().find_map(table).ok_or_else(no_header)?;
    let place = |names: &[&str]| {
        let bare = |cell: &str| cell.to_lowercase().replace([' ', '_', '-'], "");
        header.iter().position(|cell| names.contains(&&*bare(cell)))
    };
    let recording = place(&RECORDING).or(place(&FILE)).or(place(&["id"]));
    let holds_files = recording == place(&FILE);
    let turn = |(number, row): (usize, StringRecord)| {
        let (line, at) = (Line { number, text: "" }, |column: usize| row.get(column).unwrap_or(""));
        if row.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
            return Err(line.error("it has more cells than the header", "quote a name or a number that holds a comma"));
        } else if at(speaker).is_empty() {
            return Err(line.error("it names no speaker", "fill one in, or remove the row"));
        }
        let id = recording.map_or(Some(id), |column| Some(at(column)).filter(|id| !id.is_empty()));
        let id =
            id.map(|id| Path::new(id).file_stem().and_then(|stem| stem.to_str()).filter(|_| holds_files).unwrap_or(id));
        let id = id.ok_or_else(|| line.error("it names no recording", "fill in its id, or remove that column"))?;
        Ok((unguarded(id), (line.span(at(start), at(end))?, unguarded(at(speaker)))))
    };
    // Tables that were joined have a header at each seam.
    rows.filter(|(_, row)| row.iter().skip(1).ne(header.iter().skip(1))).map(turn).collect()
}

pub fn column(row: &StringRecord, name: &str) -> Option<usize> {
    row.iter().position(|cell| cell.eq_ignore_ascii_case(name))
}

pub fn is_in(text: &str) -> bool {
    let is_header = |row: &StringRecord| ["start", "speaker"].iter().all(|name| column(row, name).is_some());
    SEPARATORS.into_iter().any(|separator| rows(text, separator).any(|(_, row)| is_header(&row)))
}

/// The rows that are not empty, with the numbers of their lines.
pub fn rows(text: &str, separator: u8) -> impl Iterator<Item = (usize, StringRecord)> {
    let mut reader = ReaderBuilder::new();
    reader.has_headers(false).flexible(true).trim(Trim::All).delimiter(separator);
    // Text with rows of any length cannot fail to parse.
    let rows = reader.from_reader(text.as_bytes()).into_records().flatten();
    rows.filter(|row| !row.as_slice().is_empty()).map(|row| {
        // A record's position is that of the empty lines before it.
        let (line, byte) = row.position().map_or((1, 0), |at| (at.line() as usize, at.byte() as usize));
        (line + text.bytes().skip(byte).take_while(|&byte| byte == b'\n').count(), row)
    })
}

/// Without the quote that [`cell`] puts before a formula.
pub fn unguarded(cell: &str) -> String {
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell).to_owned()
}
