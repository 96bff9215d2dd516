//! SRT and WebVTT. Only the text of cues is touched, so numbers, settings, notes and line ends stay as they are.

use super::{Kind, Roster};
use crate::annotation::Span;
use crate::annotation::formats::lines::LATEST_SECONDS;
use crate::annotation::formats::markup;
use crate::{Error, Result};
use std::time::Duration;

pub fn label(text: &str, kind: Kind, roster: &Roster) -> Result<String> {
    let lines: Vec<&str> = text.split_inclusive(if text.contains('\n') { '\n' } else { '\r' }).collect();
    let is_blank = |index: usize| lines.get(index).is_some_and(|line| line.trim().is_empty());
    let opens_cue = |index: usize| {
        let is_timing = |index: usize| lines.get(index).is_some_and(|line| looks_like_timing(line));
        let is_number = |line: &&str| line.trim_start_matches('\u{feff}').trim().parse::<u64>().is_ok();
        is_timing(index) || (is_timing(index + 1) && lines.get(index).is_some_and(is_number))
    };
    let (mut labelled, mut next, mut last) = (String::new(), 0, None);
    while let Some(&line) = lines.get(next) {
        labelled += line;
        next += 1;
        if !looks_like_timing(line) {
            continue;
        }
        let span = timing(line).ok_or_else(|| {
            Error::Unusable(format!("line {next}: \"{:.60}\" is not `hh:mm:ss,mmm --> hh:mm:ss,mmm` with a start before the end; correct it", line.trim()))
        })?;
        // An SRT that was pasted can have an empty line after each line. In WebVTT, only a wholly empty one ends a cue.
        let ends_cue = |index: usize| {
            lines[index].trim_end_matches(['\r', '\n']).is_empty() || (kind == Kind::Srt && is_blank(index))
        };
        let first = (next..).find(|&index| kind == Kind::Vtt || !is_blank(index)).unwrap_or(next);
        let end = (first..lines.len()).find(|&index| ends_cue(index) || opens_cue(index)).unwrap_or(lines.len());
        let words = if first < end {
            labelled.extend(lines[next..first].iter().copied());
            next = end;
            lines[first..end].concat()
        } else {
            let line_end = &lines[0][lines[0].trim_end_matches(['\r', '\n']).len()..];
            labelled += if line.ends_with(['\r', '\n']) { "" } else { "\n" };
            line_end.to_owned()
        };
        let speaker = roster.speaker(&span, last)?;
        last = Some(speaker);
        labelled += &match kind {
            Kind::Vtt => voiced(&words, &span, speaker, roster)?,
            _ => format!("{}: {words}", plain(speaker)),
        };
    }
    if last.is_none() && kind == Kind::Srt && !text.trim().is_empty() {
        return Err(Error::Unusable("it has no cues with times; give SRT, WebVTT or Whisper's JSON".into()));
    }
    Ok(labelled)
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
fn time(clock: &str) -> Option<Duration> {
    let parts: Vec<f64> = clock
        .split(':')
        .map(|part| part.replace(',', ".").parse().ok().filter(|&part| part >= 0.0))
        .collect::<Option<_>>()?;
    let seconds = parts.iter().fold(0.0, |sum, part| 60.0 * sum + part);
    ((2..=3).contains(&parts.len()) && seconds <= LATEST_SECONDS)
        .then(|| Duration::from_millis((seconds * 1e3).round() as u64))
}

/// SRT has no escapes, so what would start a tag or a style becomes its full-width twin.
fn plain(name: &str) -> String {
    let twin = |c: char| match c {
        '<' | '>' | '{' | '}' | '\\' => char::from_u32(u32::from(c) + 0xfee0).unwrap_or('_'),
        _ if c.is_control() => ' ',
        _ => c,
    };
    name.chars().map(twin).collect()
}

/// A cue's text under voice tags. Timestamps in it are word times, and a tag that is there already gets the new name.
fn voiced(text: &str, cue: &Span, speaker: &str, roster: &Roster) -> Result<String> {
    let stamps = text.match_indices('<').filter_map(|(at, _)| {
        let (clock, _) = text[at + 1..].split('<').next()?.split_once('>')?;
        Some((at, time(clock)?))
    });
    let edges: Vec<(usize, Duration)> =
        [(0, cue.start)].into_iter().chain(stamps).chain([(text.len(), cue.end)]).collect();
    let (mut voiced, mut open) = (String::new(), None);
    for edge in edges.windows(2).filter(|edge| edge[0].0 < edge[1].0 || text.is_empty()) {
        let name = roster.speaker(&(edge[0].1..edge[1].1), Some(speaker))?;
        let part = &text[edge[0].0..edge[1].0];
        if open != Some(name) {
            voiced += if open.is_some() { "</v>" } else { "" };
            voiced += &if voice_tag(part).is_some() { String::new() } else { format!("<v {}>", markup(name)) };
            open = Some(name);
        }
        for (index, piece) in part.split('<').enumerate() {
            let piece = if index == 0 { piece.to_owned() } else { format!("<{piece}") };
            voiced += &voice_tag(&piece).map_or(piece.clone(), |(tag, rest)| format!("{tag} {}>{rest}", markup(name)));
        }
    }
    Ok(voiced)
}

/// If `text` starts with one: its `<v` and classes, and the text after it.
fn voice_tag(text: &str) -> Option<(&str, &str)> {
    let (tag, rest) = text.split_once('>')?;
    let tag = tag.split([' ', '\t']).next()?;
    (tag == "<v" || tag.starts_with("<v.")).then_some((tag, rest))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labelled(text: &str, kind: Kind) -> Result<String> {
        label(text, kind, &Roster::of(&[(0.0, 5.0, "Ann"), (5.0, 9.0, "Bo"), (3600.0, 3700.0, "<i>{\\b1}&")]))
    }

    #[test]
    fn srt_keeps_all_but_the_start_of_each_text() {
        let before = "Title\n\n1\n00:00:01,000 --> 00:00:06,000 X1:4\n<i>你好</i>\n2 --> 3\n2\n0:00:09.5-->0:00:11\n\n42\n\n3\n00:00:02,000 --> 00:00:03,000\n\n4\n01:00:00,000 --> 01:00:01,000\nend";
        let after = before
            .replace("<i>", "Ann: <i>")
            .replace("42", "Bo: 42")
            .replace("03,000\n", "03,000\nAnn: \n")
            .replace("end", "＜i＞｛＼b1｝&: end");
        for line_end in ["\n", "\r\n", "\r"] {
            assert_eq!(labelled(&before.replace('\n', line_end), Kind::Srt).unwrap(), after.replace('\n', line_end));
        }
    }

    #[test]
    fn vtt_gets_voice_tags_that_change_at_word_times() {
        let head = "WEBVTT - a talk\n\nNOTE 1:2 is > 0\n\nSTYLE\n::cue { color: red }\n\nintro\n";
        for (cue, voiced) in [
            ("00:01.000 --> 00:02.000 line:0\none\ntwo\n", "00:01.000 --> 00:02.000 line:0\n<v Ann>one\ntwo\n"),
            ("00:06.000 --> 00:07.000\n<v.loud Old Name>hi</v>\n", "00:06.000 --> 00:07.000\n<v.loud Bo>hi</v>\n"),
            (
                "00:03.000 --> 00:08.000\na <00:04.000>b <00:05.100>c\n",
                "00:03.000 --> 00:08.000\n<v Ann>a <00:04.000>b </v><v Bo><00:05.100>c\n",
            ),
            ("01:00:00.000 --> 01:00:01.000\nx", "01:00:00.000 --> 01:00:01.000\n<v &lt;i&gt;{\\b1}&amp;>x"),
        ] {
            assert_eq!(labelled(&format!("{head}{cue}"), Kind::Vtt).unwrap(), format!("{head}{voiced}"));
        }
    }

    #[test]
    fn a_bad_timing_is_named() {
        for timing in [
            "00:00:01,000 -> 00:00:02,000",
            "00:00:03,000 --> 00:00:02,000",
            "00:00:0x,000 --> 00:00:02,000",
            "-00:00:01,000 --> 1e99:00",
        ] {
            let error = labelled(&format!("1\n{timing}\nhi\n"), Kind::Srt).unwrap_err().to_string();
            assert!(error.starts_with("line 2: "), "{error}");
        }
        assert!(labelled("Just some words.\n", Kind::Srt).unwrap_err().to_string().contains("no cues"));
    }
}
