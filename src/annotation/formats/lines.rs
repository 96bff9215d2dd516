//! What the readers of text share.

use crate::{Error, Result};
use std::io::Read;
use std::path::Path;
use std::time::Duration;

/// For RTTM, UEM and lists.
pub const MOST_MEBIBYTES: u64 = 512;
/// About 116 days: later than any recording, and early enough for sums of nanoseconds.
pub const LATEST_SECONDS: f64 = 1e7;

pub struct Decoded {
    pub text: String,
    /// Whether it began with a byte-order mark.
    pub has_mark: bool,
    /// Whether every byte was understood.
    pub is_exact: bool,
}

/// The text of a file, or of standard input for `-`, with `\n` at the end of each line.
pub fn read(path: &Path, most_mebibytes: u64) -> Result<String> {
    Ok(decode(path, most_mebibytes)?.text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The same, with the line ends as they are.
pub fn decode(path: &Path, most_mebibytes: u64) -> Result<Decoded> {
    let limit = most_mebibytes << 20;
    let source: Box<dyn Read> =
        if path == "-" { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
    let mut bytes = Vec::new();
    if path.metadata().is_ok_and(|file| file.len() > limit)
        || source.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit
    {
        return Err(Error::Unusable(format!("it is larger than the limit of {most_mebibytes} MiB; cut it into parts")));
    }
    let (text, _, lossy) = encoding_rs::UTF_8.decode(&bytes);
    Ok(Decoded { text: text.into(), has_mark: encoding_rs::Encoding::for_bom(&bytes).is_some(), is_exact: !lossy })
}

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

/// The lines that are neither empty nor comments.
pub fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    // Files that were joined have a byte-order mark at each seam.
    let lines =
        text.lines().zip(1..).map(|(text, number)| Line { number, text: text.trim_start_matches('\u{feff}').trim() });
    lines.filter(|line| !line.text.is_empty() && !line.text.starts_with(['#', ';']))
}

impl<'a> Line<'a> {
    pub fn error(&self, problem: impl std::fmt::Display) -> Error {
        Error::Unusable(format!("line {}: {problem}", self.number))
    }

    /// Parted by tabs if that gives `count` or more, so that a name can hold a space, and else by any white space.
    pub fn fields(&self, count: usize) -> Vec<&'a str> {
        let tabbed: Vec<&str> = self.text.split('\t').map(str::trim).filter(|field| !field.is_empty()).collect();
        if tabbed.len() >= count { tabbed } else { self.text.split_whitespace().collect() }
    }

    /// Seconds, with a decimal point or comma, to the microsecond.
    pub fn time(&self, what: &str, field: &str) -> Result<Duration> {
        let seconds = field.replace(',', ".").parse().ok().filter(|seconds| (0.0..=LATEST_SECONDS).contains(seconds));
        let problem = || {
            format!("the {what} \"{field:.40}\" is not a number of seconds from 0 to {LATEST_SECONDS:e}; correct it")
        };
        seconds
            .map(|seconds: f64| Duration::from_micros((seconds * 1e6).round() as u64))
            .ok_or_else(|| self.error(problem()))
    }
}

/// Parses each line as a record. Lines above the first record are a title or a header, if they hold at most one number.
pub fn records<'a, T>(text: &'a str, parse: impl Fn(Line<'a>) -> Result<T>) -> Result<Vec<T>> {
    let is_title =
        |line: &Line| line.text.split([' ', '\t', ';', ',']).filter(|word| word.parse::<f64>().is_ok()).count() <= 1;
    let start = lines(text).position(|line| !is_title(&line) || parse(line).is_ok());
    lines(text).skip(start.unwrap_or(0)).map(parse).collect()
}
