//! What the formats share: reading a file as text, and writing times and users' names. It serves your own formats too.

use super::span::{LATEST, Span, from_seconds};
use crate::{Error, Result};
use std::fmt::Display;
use std::io::Read;
use std::path::Path;
use std::time::Duration;

/// The text of a file, or of standard input for `-`, with `\n` at the end of each line.
///
/// It takes UTF-8, or UTF-16 with a byte-order mark. Other bytes become U+FFFD.
///
/// # Errors
/// If the file cannot be read, or is larger than the limit.
pub fn read(path: impl AsRef<Path>, most_mebibytes: u32) -> Result<String> {
    let path = path.as_ref();
    Ok(with_line_feeds(&decode(path, most_mebibytes).map_err(|error| error.in_file(path))?.text))
}

/// The lines that are neither empty nor comments after `#` or `;`, trimmed, and each with its number from 1.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // Files that were joined have a byte-order mark at each seam.
    let lines = (1..).zip(text.lines().map(|line| line.trim_start_matches('\u{feff}').trim()));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', ';']))
}

/// Seconds with three decimals, rounded down.
pub fn seconds(time: Duration) -> String {
    format!("{}.{:03}", time.as_secs(), time.subsec_millis())
}

/// A user's text as text in HTML or WebVTT, outside of attributes.
pub fn markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(char::is_control, " ")
}

/// A user's text as one cell of CSV that no spreadsheet runs as a formula.
///
/// ```
/// use whospoke::annotation::text::cell;
///
/// assert_eq!(["talk", "=1+1", "a,\"b\"", "x;=1"].map(cell), ["talk", "'=1+1", "\"a,\"\"b\"\"\"", "\"x;=1\""]);
/// ```
pub fn cell(text: &str) -> String {
    let cell = text.replace(char::is_control, " ");
    let cell = if is_formula(&cell) { format!("'{cell}") } else { cell };
    if cell.contains([',', ';', '"']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}

pub(super) fn is_formula(cell: &str) -> bool {
    cell.trim_start().starts_with(['=', '+', '-', '@'])
}

/// A user's text as one field of RTTM or UEM.
pub(super) fn field(text: &str) -> String {
    if text.is_empty() { "_".into() } else { text.replace(|c: char| c.is_whitespace() || c.is_control(), "_") }
}

/// `hh:mm:ss.mmm`, with this decimal mark.
pub(super) fn clock(time: Duration, mark: char) -> String {
    let seconds = time.as_secs();
    format!("{:02}:{:02}:{:02}{mark}{:03}", seconds / 3600, seconds / 60 % 60, seconds % 60, time.subsec_millis())
}

pub(super) fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

pub(super) struct Decoded {
    /// With the line ends as they were.
    pub text: String,
    /// Whether it began with a byte-order mark.
    pub has_mark: bool,
    is_lossy: bool,
}

pub(super) fn decode(path: &Path, most_mebibytes: u32) -> Result<Decoded> {
    let limit = u64::from(most_mebibytes) << 20;
    let source: Box<dyn Read> =
        if path == "-" { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
    let mut bytes = Vec::new();
    if path.metadata().is_ok_and(|file| file.len() > limit)
        || source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit
    {
        return Err(Error::Unusable(format!("it is larger than the limit of {most_mebibytes} MiB; cut it into parts")));
    }
    let (text, _, is_lossy) = encoding_rs::UTF_8.decode(&bytes);
    Ok(Decoded { text: text.into(), has_mark: encoding_rs::Encoding::for_bom(&bytes).is_some(), is_lossy })
}

impl Decoded {
    /// Fails unless every byte was understood.
    pub(super) fn exact(self) -> Result<Self> {
        let remedy = "save it as UTF-8, for instance with `iconv -f WINDOWS-1252 -t UTF-8`";
        if self.is_lossy {
            return Err(Error::Unusable(format!("it is not UTF-8 text, so letters would be lost; {remedy}")));
        }
        Ok(self)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

impl<'a> Line<'a> {
    pub(super) fn error(&self, problem: impl Display) -> Error {
        Error::Line { number: self.number, problem: problem.to_string() }
    }

    /// Parted by tabs if that gives `count` or more, so that a name can hold a space, and else by any white space.
    pub(super) fn fields(&self, count: usize) -> Vec<&'a str> {
        let tabbed: Vec<&str> = self.text.split('\t').map(str::trim).filter(|field| !field.is_empty()).collect();
        if tabbed.len() >= count { tabbed } else { self.text.split_whitespace().collect() }
    }

    /// Seconds, with a decimal point or comma.
    pub(super) fn time(&self, what: &str, field: &str) -> Result<Duration> {
        field.replace(',', ".").parse().ok().and_then(from_seconds).ok_or_else(|| {
            let latest = LATEST.as_secs_f64();
            self.error(format!(
                "the {what} \"{field:.40}\" is not a number of seconds from 0 to {latest:e}; correct it"
            ))
        })
    }

    pub(super) fn span(&self, start: &str, end: &str) -> Result<Span> {
        let span = self.time("start", start)?..self.time("end", end)?;
        if span.end < span.start {
            return Err(self.error("it ends before it starts; give the end, not the duration"));
        }
        Ok(span)
    }
}

/// Parses each line as a record. Lines above the first record are a title or a header, if they hold at most one number.
pub(super) fn records<'a, T>(text: &'a str, parse: impl Fn(Line<'a>) -> Result<T>) -> Result<Vec<T>> {
    let lines = || lines(text).map(|(number, text)| Line { number, text });
    let is_title =
        |line: &Line| line.text.split([' ', '\t', ';', ',']).filter(|word| word.parse::<f64>().is_ok()).count() <= 1;
    let start = lines().position(|line| !is_title(&line) || parse(line).is_ok());
    lines().skip(start.unwrap_or(0)).map(parse).collect()
}
