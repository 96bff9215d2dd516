//! The cues of SRT and WebVTT.

use crate::annotation::{LATEST, Span};
use crate::{Error, Result};
use std::ops::Range;
use std::time::Duration;

pub struct Cue {
    /// The number of the line with its times.
    pub line: usize,
    /// It may run backwards.
    pub span: Span,
    /// The bytes of its text. Without text, they are the empty range after that line.
    pub words: Range<usize>,
}

impl Cue {
    pub fn forwards(self) -> Result<Self> {
        if self.span.start <= self.span.end {
            Ok(self)
        } else {
            Err(Error::line(self.line, "its cue ends before it starts", "correct it"))
        }
    }
}

pub struct VoiceTag<'a> {
    /// `<v` and its classes.
    pub opening: &'a str,
    pub name: &'a str,
}

pub fn is_vtt(text: &str) -> bool {
    text.trim_start().get(..6).is_some_and(|word| word.eq_ignore_ascii_case("WEBVTT"))
}

/// Each with its line end.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(if text.contains('\n') { '\n' } else { '\r' })
}

/// Each cue, or what is wrong with its times.
pub fn cues(text: &str, is_vtt: bool) -> Vec<Result<Cue>> {
    let lines: Vec<&str> = lines(text).collect();
    let ends = lines.iter().scan(0, |end, line| {
        *end += line.len();
        Some(*end)
    });
    let starts: Vec<usize> = [0].into_iter().chain(ends).collect();
    let is_blank = |index: usize| lines.get(index).is_some_and(|line| line.trim().is_empty());
    let is_number = |line: &&str| line.trim_start_matches('\u{feff}').trim().parse::<u64>().is_ok();
    let opens_block = |index: usize| index == 0 || is_blank(index - 1);
    // A note runs to the next empty line, and may quote a cue.
    let (mut timings, mut in_note) = (Vec::new(), false);
    for (index, line) in lines.iter().enumerate() {
        if opens_block(index) {
            in_note = is_vtt && line.split_whitespace().next() == Some("NOTE");
        }
        let is_numbered = || index > 0 && is_number(&lines[index - 1]) && opens_block(index - 1);
        timings.push(!in_note && (looks_like_timing(line) || (line.contains("-->") && is_numbered())));
    }
    let is_timing = |index: usize| timings.get(index) == Some(&true);
    let opens_cue =
        |index: usize| is_timing(index) || (is_timing(index + 1) && lines.get(index).is_some_and(is_number));
    // An SRT that was pasted can have an empty line after each line. In WebVTT, only a wholly empty one ends a cue.
    let ends_cue =
        |index: usize| lines[index].trim_end_matches(['\r', '\n']).is_empty() || (!is_vtt && is_blank(index));
    let cue = |index: usize| {
        let (line, next) = (lines[index], index + 1);
        let span = timing(line).ok_or_else(|| {
            let form = "`hh:mm:ss,mmm --> hh:mm:ss,mmm`";
            Error::line(next, format!("\"{:.60}\" is not {form}", line.trim()), "correct it")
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
    let has_slip = |(start, _): (&str, &str)| {
        let start = start.trim_start_matches(['\u{feff}', ' ', '\t']);
        start.starts_with(|c: char| c.is_ascii_digit() || c == '-')
            && start.trim_end().ends_with(['-', '–', '—'])
            && start.matches([':', ',', '.']).count() >= 2
            && start.split_whitespace().count() <= 2
    };
    timing(line).is_some() || line.split_once('>').is_some_and(has_slip)
}

fn timing(line: &str) -> Option<Span> {
    let (start, rest) = line.split_once("-->")?;
    Some(time(start.trim_start_matches('\u{feff}').trim())?..time(rest.split_whitespace().next()?)?)
}

/// `hh:mm:ss,mmm`, with a point, a comma or a colon before the milliseconds, and with or without hours.
pub fn time(clock: &str) -> Option<Duration> {
    let with_point = |(whole, part): (&str, &str)| {
        (part.len() == 3 && whole.matches(':').count() == 2).then(|| format!("{whole}.{part}"))
    };
    let pointed = clock.rsplit_once(':').and_then(with_point);
    let clock = pointed.as_deref().unwrap_or(clock);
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
    let (tag, _) = Some(text).filter(|text| text.starts_with("<v"))?.split_once('>')?;
    let (opening, name) = tag.split_once([' ', '\t']).unwrap_or((tag, ""));
    (opening == "<v" || opening.starts_with("<v.")).then_some(VoiceTag { opening, name: name.trim() })
}
