//! Praat's TextGrid with a tier for each speaker. We write its long form.

use super::Track;
use super::line::Line;
use super::tiers::{self, Tier};
use crate::annotation::Timeline;
use crate::annotation::text::seconds;
use crate::{Error, Result};
use std::time::Duration;

/// Room for an interval, so that a long grid does not move as it grows.
const INTERVAL_BYTES: usize = 150;

pub fn write(timeline: &Timeline, duration: Duration) -> String {
    // A turn without text would pass for a pause.
    let tiers = tiers::of_turns(timeline, |name| if name.trim().is_empty() { "_" } else { name });
    grid(tiers, duration.max(timeline.extent().end))
}

pub fn grid(mut tiers: Vec<Tier>, duration: Duration) -> String {
    // Praat opens no grid without a length or without a tier.
    let ends = tiers.iter().filter_map(|tier| Some(tier.intervals.last()?.0.end));
    let end = ends.fold(duration.max(Duration::from_millis(1)), Duration::max);
    if tiers.is_empty() {
        tiers.push(Tier { name: "S1".into(), speaker: "S1".into(), parent: None, intervals: Vec::new() });
    }
    let mut grid = format!(
        "File type = \"ooTextFile\"\nObject class = \"TextGrid\"\n\nxmin = 0\nxmax = {}\ntiers? <exists>\nsize = {}\nitem []:\n",
        seconds(end),
        tiers.len()
    );
    grid.reserve(tiers.iter().map(|tier| 2 * tier.intervals.len() * INTERVAL_BYTES).sum());
    for (place, tier) in tiers.into_iter().enumerate() {
        let name = tier.name.replace('"', "\"\"");
        // A tier has no gaps, so the time between is empty intervals.
        let (mut intervals, mut now) = (Vec::new(), Duration::ZERO);
        for (span, text) in tier.intervals {
            intervals.push((std::mem::replace(&mut now, span.end)..span.start, String::new()));
            intervals.push((span, text.replace('"', "\"\"")));
        }
        intervals.push((now..end, String::new()));
        intervals.retain(|(span, _)| span.start.as_millis() < span.end.as_millis());
        grid += &format!(
            "    item [{}]:\n        class = \"IntervalTier\"\n        name = \"{name}\"\n        xmin = 0\n        xmax = {}\n        intervals: size = {}\n",
            place + 1,
            seconds(end),
            intervals.len()
        );
        for ((span, text), number) in intervals.iter().zip(1..) {
            grid += &format!(
                "        intervals [{number}]:\n            xmin = {}\n            xmax = {}\n            text = \"{text}\"\n",
                seconds(span.start),
                seconds(span.end)
            );
        }
    }
    grid
}

/// Each interval that has text, with its tier's name and that text. Takes the long form and the short.
pub fn intervals(text: &str) -> Result<Vec<(Track, String)>> {
    let mut values = Values { rest: text, line: 1 };
    if !values.text()?.starts_with("ooTextFile") || values.text()? != "TextGrid" {
        return Err(values.error("this is no TextGrid", "save it from Praat as a text file"));
    }
    let mut tracks = Vec::new();
    for _ in 0..values.size()? {
        let (class, name) = (values.text()?, values.text()?);
        for _ in 0..values.size()? {
            // The points of a tier of another class are no turns.
            let start = values.number()?;
            let end = (class == "IntervalTier").then(|| values.number()).transpose()?;
            let words = values.text()?;
            if let (false, Some(end)) = (words.trim().is_empty(), end) {
                tracks.push(((end.span(start.text, end.text)?, name.clone()), words));
            }
        }
    }
    match values.next() {
        None => Ok(tracks),
        Some(_) => Err(values.error("more follows than the sizes above say", "correct those")),
    }
}

/// As in Praat, only numbers and quoted text count. All else is a comment, and so is a line from `!` on.
struct Values<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Values<'a> {
    fn next(&mut self) -> Option<&'a str> {
        loop {
            let ends_word = |c: char| c.is_whitespace() || c == '=';
            let word = match self.rest.chars().next()? {
                '"' => self.take(self.quoted()?),
                '!' => self.take(self.rest.find('\n')?),
                c if ends_word(c) => self.take(c.len_utf8()),
                _ => self.take(self.rest.find(ends_word).unwrap_or(self.rest.len())),
            };
            if word.starts_with(|c: char| c.is_ascii_digit() || "\"-+.".contains(c)) {
                return Some(word);
            }
        }
    }

    /// The length of the quoted text that comes next, in which a quote is written twice.
    fn quoted(&self) -> Option<usize> {
        let mut end = 0;
        while self.rest[end..].starts_with('"') {
            end += self.rest[end + 1..].find('"')? + 2;
        }
        Some(end)
    }

    fn take(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        (self.rest, self.line) = (rest, self.line + taken.matches('\n').count());
        taken
    }

    fn error(&self, cause: &str, remedy: &str) -> Error {
        Error::line(self.line, cause, remedy)
    }

    fn text(&mut self) -> Result<String> {
        let text = self.next().and_then(|word| word.strip_prefix('"')?.strip_suffix('"'));
        Ok(text
            .ok_or_else(|| self.error("text in quotes is missing", "save it from Praat again"))?
            .replace("\"\"", "\""))
    }

    fn number(&mut self) -> Result<Line<'a>> {
        let text = self.next().filter(|word| !word.starts_with('"'));
        Ok(Line {
            number: self.line,
            text: text.ok_or_else(|| self.error("a number is missing", "save it from Praat again"))?,
        })
    }

    /// The number of tiers or of intervals, which follows their start and end.
    fn size(&mut self) -> Result<usize> {
        let (_start, _end, size) = (self.number()?, self.number()?, self.number()?);
        size.text.parse().map_err(|_| size.error("the size is not a whole number", "correct it"))
    }
}
