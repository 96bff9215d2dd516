//! SRT and WebVTT. Only the text of cues is touched, so numbers, settings, notes and line ends stay as they are.

use super::captions::{Caption, passages};
use super::voices::{shown, voiced};
use super::words::Passage;
use super::{Reading, Roster, TranscriptFormat};
use crate::annotation::Span;
use crate::annotation::formats::cues::{Cue, cues, lines, voice_tag};
use crate::annotation::formats::prefix::{named, names_in, unprefixed};
use crate::annotation::formats::srt::plain_name;
use crate::annotation::formats::vtt::{unescaped, voices};
use crate::{Error, Explanation, Result};
use std::collections::BTreeSet;

const DASHES: [char; 3] = ['-', '–', '—'];

pub fn label(text: &str, format: TranscriptFormat, roster: &Roster, reading: &mut Reading) -> Result<String> {
    let (is_vtt, first_line) = (format == TranscriptFormat::Vtt, lines(text).next().unwrap_or(""));
    let line_end = &first_line[first_line.trim_end_matches(['\r', '\n']).len()..];
    let cues = sound_cues(text, is_vtt, reading)?;
    let mut names: BTreeSet<String> = roster.names().map(plain_name).collect();
    let has_voices = |cue: &Cue| !voices(&text[cue.words.clone()]).is_empty();
    // Beside voice tags, what stands before a colon is words.
    let prefixed = if is_vtt && cues.iter().any(has_voices) { &[][..] } else { &cues };
    for name in names_in(prefixed.iter().map(|cue| &text[cue.words.clone()])) {
        if names.insert(name.to_owned()) {
            reading.had_name(name);
            reading.note(
                format_args!("\"{name}\""),
                Explanation::note("taken for a speaker's name and replaced, since cues start with one"),
            );
        }
    }
    let plain = |words: &str, span: &Span| if is_vtt { shown(words, span) } else { vec![(untagged(words), None)] };
    let (mut labelled, mut copied, mut last, mut captions) = (String::new(), 0, None, Vec::new());
    for Cue { line, span, words } in cues {
        labelled += &text[copied..words.start];
        labelled += if labelled.ends_with(['\r', '\n']) { "" } else { "\n" };
        copied = words.end;
        let (words, span) =
            (if words.is_empty() { line_end } else { &text[words] }, reading.timed(format_args!("line {line}"), span));
        voices(words).into_iter().filter(|_| is_vtt).for_each(|name| reading.had_name(&unescaped(name)));
        for (words, span, has_dash) in parts(words, &span, &names) {
            let speaker = *last.insert(roster.speaker(&span, last)?);
            labelled += &if is_vtt {
                voiced(&words, &span, speaker, roster)?
            } else {
                format!("{}: {words}", plain_name(speaker))
            };
            if reading.keeps_words {
                let words = if has_dash { words.replacen(DASHES, "", 1) } else { words };
                let text_of = |part: &str| plain(part, &span).into_iter().map(|(text, _)| text).collect();
                captions.push(Caption::new(
                    Passage { span: span.clone(), pieces: plain(&words, &span) },
                    &words,
                    text_of,
                ));
            }
        }
    }
    passages(captions).into_iter().for_each(|passage| reading.say(passage));
    Ok(labelled + &text[copied..])
}

/// A cue's text without names, in a part for each person if dashes mark several. Each has a share of the time, and says
/// whether it has a dash.
fn parts(text: &str, span: &Span, names: &BTreeSet<String>) -> Vec<(String, Span, bool)> {
    let has_dash = |line: &str| {
        unprefixed(line, names)
            .split('<')
            .map(|part| part.split_once('>').map_or(part, |own| own.1))
            .collect::<String>()
            .trim_start()
            .starts_with(DASHES)
    };
    let lines: Vec<&str> = lines(text).collect();
    let parts: Vec<String> =
        lines.chunk_by(|_, next| !has_dash(next)).map(|own| unprefixed(&own.concat(), names)).collect();
    if parts.len() < 2 || !has_dash(lines[0]) {
        return vec![(unprefixed(text, names), span.clone(), false)];
    }
    let letters = |part: &str| part[part.find(DASHES).unwrap_or(0)..].trim_end().len().max(1);
    let (all, mut done) = (parts.iter().map(|part| letters(part)).sum::<usize>(), 0);
    let time = |done: usize| span.start + (span.end - span.start).mul_f64(done as f64 / all as f64);
    let timed = |part: String| {
        let start = time(done);
        done += letters(&part);
        (part, start..time(done), true)
    };
    parts.into_iter().map(timed).collect()
}

/// Without SRT's tags, such as `<i>`, and its styles, such as `{\an8}`.
fn untagged(text: &str) -> String {
    let is_tag = |inside: &str| {
        let name = inside.trim_start_matches('/').split(' ').next().unwrap_or("");
        ["b", "i", "u", "s", "font"].iter().any(|tag| name.eq_ignore_ascii_case(tag))
    };
    let without = |text: &str, [open, close]: [char; 2], is_mark: &dyn Fn(&str) -> bool| -> String {
        let mut parts = text.split(open);
        let kept = |part: &str| match part.split_once(close) {
            Some((inside, rest)) if is_mark(inside) => rest.to_owned(),
            _ => format!("{open}{part}"),
        };
        parts.next().map(str::to_owned).into_iter().chain(parts.map(kept)).collect()
    };
    without(&without(text, ['<', '>'], &is_tag), ['{', '}'], &|inside| inside.starts_with('\\'))
}

/// Those whose times can be read. It takes one, unless the file is empty.
fn sound_cues(text: &str, is_vtt: bool, reading: &mut Reading) -> Result<Vec<Cue>> {
    let cues = cues(text, is_vtt);
    if cues.is_empty() && !is_vtt && !text.trim().is_empty() {
        return Err(Error::unusable("it has no cues with times", "give SRT, WebVTT or a recogniser's JSON"));
    } else if cues.iter().all(Result::is_err) {
        return cues.into_iter().collect();
    }
    for cue in &cues {
        if let Err(Error::Line { number, .. }) = cue {
            let problem = Explanation::new(
                "its times are not `hh:mm:ss,mmm --> hh:mm:ss,mmm`, so the cue has no speaker",
                "correct them",
            );
            reading.note(format_args!("line {number}"), problem);
        }
    }
    Ok(cues.into_iter().flatten().collect())
}

pub fn has_words(text: &str, format: TranscriptFormat) -> bool {
    let is_only_name = |words: &str| {
        let shown = words.split_once('>').map(|(_, shown)| shown);
        words.is_empty()
            || named(words).is_some_and(|(_, rest)| rest.is_empty())
            || voice_tag(words).is_some_and(|tag| shown == Some(tag.name))
    };
    let cues = cues(text, format == TranscriptFormat::Vtt);
    cues.into_iter().any(|cue| !cue.is_ok_and(|cue| is_only_name(text[cue.words].trim())))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labelled(text: &str, format: TranscriptFormat) -> Result<String> {
        let roster = Roster::of(&[(0.0, 5.0, "Ann"), (5.0, 9.0, "Bo"), (3600.0, 3700.0, "<i>{\\b1}&")]);
        let once = label(text, format, &roster, &mut Reading::default())?;
        assert_eq!(label(&once, format, &roster, &mut Reading::default())?, once, "labelling twice");
        Ok(once)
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
            (
                "00:03.000 --> 00:08.000\n<i><v Old><c.red>a <00:05.000>b</c></v> < c</i>\n",
                "00:03.000 --> 00:08.000\n<v Ann><i><c.red>a </c></i></v><v Bo><i><c.red><00:05.000>b</c> < c</i></v>\n",
            ),
            (
                "00:06.000 --> 00:08.000\n[SPEAKER_00]: a <00:01.000>b\n\nNOTE\n00:08.000 --> 00:09.000\ncut\n",
                "00:06.000 --> 00:08.000\n<v Bo>a <00:01.000>b\n\nNOTE\n00:08.000 --> 00:09.000\ncut\n",
            ),
            ("00:01.000 --> 00:02.000\nNOTE well: this\n", "00:01.000 --> 00:02.000\n<v Ann>NOTE well: this\n"),
            ("01:00:00.000 --> 01:00:01.000\nx", "01:00:00.000 --> 01:00:01.000\n<v &lt;i&gt;{\\b1}&amp;>x"),
        ] {
            assert_eq!(labelled(&format!("{head}{cue}"), TranscriptFormat::Vtt).unwrap(), format!("{head}{voiced}"));
        }
    }

    #[test]
    fn a_speakers_prefix_is_replaced_and_other_words_before_a_colon_stay() {
        let srt = |[a, b]: [&str; 2]| {
            format!("1\n00:00:01,000 --> 00:00:02,000\n{a}\n\n2\n00:00:06,000 --> 00:00:07,000\n{b}\n")
        };
        for (before, after) in [
            (["[SPEAKER_01]: a", "<i>[Cy Young]: b</i>"], ["Ann: a", "Bo: <i>b</i>"]),
            (["(speaker 0) a", "Speaker B: b"], ["Ann: a", "Bo: b"]),
            (["Bo: a", "b"], ["Ann: a", "Bo: b"]),
            (["S12: Note: a", "b"], ["Ann: Note: a", "Bo: b"]),
            (["Cy: a", "Di: b"], ["Ann: a", "Bo: b"]),
            (["Warning: a", "[Music] b"], ["Ann: Warning: a", "Bo: [Music] b"]),
            (["Step 1: a", "Step 2: b"], ["Ann: Step 1: a", "Bo: Step 2: b"]),
            (["Speakers: two", "(sighs) at 10:30"], ["Ann: Speakers: two", "Bo: (sighs) at 10:30"]),
        ] {
            assert_eq!(labelled(&srt(before), TranscriptFormat::Srt).unwrap(), srt(after));
        }
    }

    #[test]
    fn a_bad_timing_is_named() {
        for timing in [
            "00:00:01,000 -> 00:00:02,000",
            "nan --> nan",
            "00:00:0x,000 --> 00:00:02,000",
            "-00:00:01,000 --> 1e99:00",
        ] {
            let error = labelled(&format!("1\n{timing}\nhi\n"), TranscriptFormat::Srt).unwrap_err().to_string();
            assert!(error.starts_with("line 2: "), "{error}");
        }
        assert!(labelled("Just some words.\n", TranscriptFormat::Srt).unwrap_err().to_string().contains("no cues"));
    }
}
