//! SRT and WebVTT. Only the text of cues is touched, so numbers, settings, notes and line ends stay as they are.

use super::{Roster, TranscriptFormat};
use crate::annotation::Span;
use crate::annotation::formats::cues::{Cue, cues, lines, time, voice_tag};
use crate::annotation::text::markup;
use crate::{Error, Result};
use std::time::Duration;

pub fn label(text: &str, format: TranscriptFormat, roster: &Roster) -> Result<String> {
    let (is_vtt, first_line) = (format == TranscriptFormat::Vtt, lines(text).next().unwrap_or(""));
    let line_end = &first_line[first_line.trim_end_matches(['\r', '\n']).len()..];
    let (mut labelled, mut copied, mut last) = (String::new(), 0, None);
    for Cue { span, words, .. } in cues(text, is_vtt)? {
        labelled += &text[copied..words.start];
        labelled += if labelled.ends_with(['\r', '\n']) { "" } else { "\n" };
        copied = words.end;
        let words = if words.is_empty() { line_end } else { &text[words] };
        let speaker = roster.speaker(&span, last)?;
        last = Some(speaker);
        labelled +=
            &if is_vtt { voiced(words, &span, speaker, roster)? } else { format!("{}: {words}", plain(speaker)) };
    }
    if last.is_none() && !is_vtt && !text.trim().is_empty() {
        return Err(Error::Unusable("it has no cues with times; give SRT, WebVTT or Whisper's JSON".into()));
    }
    Ok(labelled + &text[copied..])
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
            voiced += &voice_tag(&piece)
                .map_or(piece.clone(), |tag| format!("{} {}>{}", tag.opening, markup(name), tag.rest));
        }
    }
    Ok(voiced)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labelled(text: &str, format: TranscriptFormat) -> Result<String> {
        label(text, format, &Roster::of(&[(0.0, 5.0, "Ann"), (5.0, 9.0, "Bo"), (3600.0, 3700.0, "<i>{\\b1}&")]))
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
            assert_eq!(
                labelled(&before.replace('\n', line_end), TranscriptFormat::Srt).unwrap(),
                after.replace('\n', line_end)
            );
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
            assert_eq!(labelled(&format!("{head}{cue}"), TranscriptFormat::Vtt).unwrap(), format!("{head}{voiced}"));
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
            let error = labelled(&format!("1\n{timing}\nhi\n"), TranscriptFormat::Srt).unwrap_err().to_string();
            assert!(error.starts_with("line 2: "), "{error}");
        }
        assert!(labelled("Just some words.\n", TranscriptFormat::Srt).unwrap_err().to_string().contains("no cues"));
    }
}
