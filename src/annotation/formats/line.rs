//! Lines of fields, as in RTTM, UEM and Audacity's labels.

use crate::annotation::span::{LATEST, Span, from_seconds};
use crate::annotation::text::lines;
use crate::{Error, Result};
use std::fmt::Display;
use std::time::Duration;

/// Of a file of turns or regions.
pub const MOST_MEBIBYTES: u32 = 512;

#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub number: usize,
    pub text: &'a str,
}

impl<'a> Line<'a> {
    pub fn error(&self, cause: impl Display, remedy: impl Display) -> Error {
        Error::line(self.number, cause, remedy)
    }

    /// Parted by tabs if that gives `count` or more, so that a name can hold a space, and else by any white space.
    /// A spreadsheet may have saved it with semicolons or commas, and with quotes.
    pub fn fields(&self, count: usize) -> Vec<&'a str> {
        let words: Vec<&str> = self.text.split_whitespace().collect();
        let cells = |separator: char| {
            let cells = self.text.split(separator).map(str::trim).filter(|cell| !cell.is_empty());
            Some(cells.collect::<Vec<_>>()).filter(|cells| cells.len() >= count)
        };
        let is_spaced = words.len() >= count && !words[0].ends_with([';', ',']);
        // After a whole number, a comma may be its decimal mark.
        let is_whole = self.text.split(',').next().is_some_and(|first| first.parse::<u64>().is_ok());
        let separators = if is_whole { ";" } else { ";," };
        let fields = cells('\t').or_else(|| separators.chars().filter(|_| !is_spaced).find_map(cells)).unwrap_or(words);
        let unquoted = |field: &'a str| field.strip_prefix('"')?.strip_suffix('"');
        match fields.first().copied().and_then(unquoted) {
            Some(_) => fields.into_iter().map(|field| unquoted(field).unwrap_or(field)).collect(),
            None => fields,
        }
    }

    /// How many of its words could be times, however they are mistyped.
    pub fn numerals(&self) -> usize {
        let words = self.fields(4).into_iter().flat_map(|field| field.split([' ', ';']));
        words.filter(|word| is_numeral(word)).count()
    }

    /// A start, and the end or the duration that is `second`. Both are seconds, with a decimal point or comma.
    pub fn times(&self, start: &str, (second, other): (&str, &str)) -> Result<(Duration, Duration)> {
        let time = |what: &str, field: &str| {
            let problem = || format!("is not a number of seconds from 0 to {:e}", LATEST.as_secs_f64());
            let time = number(field).and_then(from_seconds);
            time.ok_or_else(|| self.error(format!("the {what} \"{field:.40}\" {}", problem()), "correct it"))
        };
        let times = (time("start", start)?, time(second, other)?);
        if [',', '.'].iter().all(|&mark| start.contains(mark) || other.contains(mark)) {
            return Err(self.error(
                format!("\"{start:.40}\" and \"{other:.40}\" mix a comma and a point"),
                "use one decimal mark and no thousands separator",
            ));
        }
        Ok(times)
    }

    pub fn span(&self, start: &str, end: &str) -> Result<Span> {
        let (start, end) = self.times(start, ("end", end))?;
        if end < start {
            return Err(self.error("it ends before it starts", "give the end, not the duration"));
        }
        Ok(start..end)
    }
}

/// NIST marks a value that was estimated with a star.
pub fn number(field: &str) -> Option<f64> {
    field.trim_matches('*').replace(',', ".").parse().ok()
}

/// A word with a digit that is no date.
pub fn is_numeral(word: &str) -> bool {
    word.contains(|c: char| c.is_ascii_digit()) && word.matches(['-', '/']).count() < 2
}

/// Parses each line as a record, from the first that parses or that `resembles` one. Those above are a title.
pub fn records<'a, T>(
    text: &'a str,
    resembles: impl Fn(Line) -> bool,
    parse: impl Fn(Line<'a>) -> Result<T>,
) -> Result<Vec<T>> {
    let is_filled = |(_, text): &(usize, &str)| text.contains(|c: char| !",; \t".contains(c));
    // A spreadsheet that holds each line in one cell may quote it.
    let unquoted = |text: &'a str| text.strip_prefix('"')?.strip_suffix('"').filter(|text| !text.contains('"'));
    let lines = || {
        lines(text)
            .map(|(number, text)| (number, unquoted(text).unwrap_or(text).trim()))
            .filter(is_filled)
            .map(|(number, text)| Line { number, text })
    };
    let start = lines().position(|line| resembles(line) || parse(line).is_ok());
    lines().skip(start.unwrap_or(0)).map(parse).collect()
}
