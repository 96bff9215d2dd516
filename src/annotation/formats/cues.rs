//! The cues of SRT and WebVTT.

use crate::annotation::{LATEST, Span};
use crate::{Error, Result};
use std::ops::Range;
use std::time::Duration;

pub struct Cue {
    /// The number of the line with its times.
    pub line: usize,
    pub span: Span,
    /// The bytes of its text. Without text, they are the empty range after that line.
    pub words: Range<usize>,
}

pub struct VoiceTag<'a> {
    /// `<v` and its classes.
    pub opening: &'a str,
    pub name: &'a str,
    /// What follows the tag.
    pub rest: &'a str,
}

pub fn is_vtt(text: &str) -> bool {
    text.trim_start().get(..6).is_some_and(|word| word.eq_ignore_ascii_case("WEBVTT"))
}

/// Each with its line end.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(if text.contains('\n') { '\n' } else { '\r' })
}

pub fn cues(text: &str, is_vtt: bool) -> Result<Vec<Cue>> {
    let lines: Vec<&str> = lines(text).collect();
    let ends = lines.iter().scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    let starts: Vec<usize> = [0].into_iter().chain(ends).collect();
    let is_blank = |index: usize| lines.get(index).is_some_and(|line| line.trim().is_empty());
    let is_timing = |index: usize| lines.get(index).is_some_and(|line| looks_like_timing(line));
    let is_number = |line: &&str| line.trim_start_matches('\u{feff}').trim().parse::<u64>().is_ok();
    let opens_cue =
        |index: usize| is_timing(index) || (is_timing(index + 1) && lines.get(index).is_some_and(is_number));
    // An SRT that was pasted can have an empty line after each line. In WebVTT, only a wholly empty one ends a cue.
    let ends_cue =
        |index: usize| lines[index].trim_end_matches(['\r', '\n']).is_empty() || (!is_vtt && is_blank(index));
    let cue = |index: usize| {
        let (line, next) = (lines[index], index + 1);
        let span = timing(line).ok_or_else(|| {
            let form = "`hh:mm:ss,mmm --> hh:mm:ss,mmm` with a start before the end";
            Error::Line { number: next, problem: format!("\"{:.60}\" is not {form}; correct it", line.trim()) }
        })?;
        let first = (next..).find(|&index| is_vtt || !is_blank(index)).unwrap_or(next);
        let end = (first..lines.len()).find(|&index| ends_cue(index) || opens_cue(index)).unwrap_or(lines.len());
        Ok(Cue {
            line: next,
            span,
            words: if first < end { starts[first]..starts[end] } else { starts[next]..starts[next] },
        })
    };
    (0..lines.len()).filter(|&index| is_timing(index)).map(cue).collect()
}

/// Also one with a slip in it, which must not pass for text.
fn looks_like_timing(line: &str) -> bool {
    line.split_once('>').is_some_and(|(start, _)| {
        let start = start.trim_start_matches(['\u{feff}', ' ', '\t']);
        start.starts_with(|c: char| c.is_ascii_digit() || c == '-')
            && start.trim_end().ends_with(['-', '–', '—'])
            && start.matches([':', ',', '.']).count() >= 2
            && start.split_whitespace().count() <= 2
    })
}

fn timing(line: &str) -> Option<Span> {
    let (start, rest) = line.split_once("-->")?;
    Some(time(start.trim_start_matches('\u{feff}').trim())?..time(rest.split_whitespace().next()?)?)
        .filter(|span| span.start <= span.end)
}

/// `hh:mm:ss,mmm`, with a point or a comma, and with or without hours.
pub fn time(clock: &str) -> Option<Duration> {
    let parts: Vec<f64> = clock
        .split(':')
        .map(|part| part.replace(',', ".").parse().ok().filter(|&part| part >= 0.0))
        .collect::<Option<_>>()?;
    let seconds = parts.iter().fold(0.0, |sum, part| 60.0 * sum + part);
    ((2..=3).contains(&parts.len()) && seconds <= LATEST.as_secs_f64())
        .then(|| Duration::from_millis((seconds * 1e3).round() as u64))
}

/// If `text` starts with one.
pub fn voice_tag(text: &str) -> Option<VoiceTag<'_>> {
    let (tag, rest) = Some(text).filter(|text| text.starts_with("<v"))?.split_once('>')?;
    let (opening, name) = tag.split_once([' ', '\t']).unwrap_or((tag, ""));
    (opening == "<v" || opening.starts_with("<v.")).then_some(VoiceTag { opening, name: name.trim(), rest })
}
