//! NIST's Rich Transcription Time Marks: ten fields for each turn.

use super::Track;
use super::line::{Line, number, records};
use crate::Result;
use crate::annotation::text::{composed, field, lines, seconds};
use crate::annotation::{Marks, Span, Timeline};
use std::collections::{BTreeMap, HashMap, HashSet};

/// The records that bear on scoring.
const MARKS: [&str; 10] = ["NOSCORE", "NON-LEX", "LEXEME", "SEGMENT", "SU", "EDIT", "FILLER", "IP", "CB", "A/P"];
const IGNORED: [&str; 4] = ["NO_RT_METADATA", "NON-SPEECH", "SPKR-INFO", "END"];

pub fn write(id: &str, timeline: &Timeline) -> String {
    // `a b` must not become the speaker `a_b`.
    let mut taken: HashSet<String> = timeline.labels().iter().cloned().collect();
    let name = |label: &String| {
        let mut name = field(label);
        while name != *label && !taken.insert(name.clone()) {
            name.push('_');
        }
        name
    };
    let names: Vec<String> = timeline.labels().iter().map(name).collect();
    let line = |turn: &crate::Turn| {
        let (start, length) = (seconds(turn.start), seconds(turn.duration()));
        format!("SPEAKER {} 1 {start} {length} <NA> <NA> {} <NA> <NA>\n", field(id), names[turn.speaker])
    };
    timeline.turns().iter().map(line).collect()
}

struct Record<'a> {
    line: Line<'a>,
    id: String,
    span: Span,
    kind: Kind<'a>,
}

enum Kind<'a> {
    /// The name, and the fields after it.
    Speaker(String, Vec<&'a str>),
    /// One of [`MARKS`].
    Mark(&'static str),
}

/// The recordings in which somebody speaks.
pub fn parse(text: &str) -> Result<BTreeMap<String, Timeline>> {
    let records: Vec<Record> = records(text, resembles, record)?.into_iter().flatten().collect();
    check_names(&records, text)?;
    let mut recordings: BTreeMap<String, (Vec<Track>, Marks)> = BTreeMap::new();
    for Record { id, span, kind, .. } in records {
        let (tracks, marks) = recordings.entry(composed(&id)).or_default();
        match kind {
            Kind::Speaker(name, _) => tracks.push((span, name)),
            Kind::Mark("NOSCORE") => marks.unscored.push(span),
            Kind::Mark("NON-LEX") => marks.noises.push(span),
            Kind::Mark("LEXEME") => marks.words.push(span),
            Kind::Mark(_) => marks.annotated.push(span),
        }
    }
    recordings.retain(|_, (tracks, _)| !tracks.is_empty());
    Ok(recordings.into_iter().map(|(id, (tracks, marks))| (id, Timeline::labelled(tracks).marked(marks))).collect())
}

pub fn is_in(text: &str) -> bool {
    let is_turn = |line: Line| record(line).is_ok_and(|record| record.is_some());
    lines(text).any(|(number, text)| text.contains(char::is_alphanumeric) && is_turn(Line { number, text }))
}

/// One slip leaves two of a record's three signs, and a title or a header has at most one.
fn resembles(line: Line) -> bool {
    let signs =
        [line.text.starts_with("SPEAKER"), line.text.to_ascii_uppercase().contains("<NA>"), line.numerals() > 0];
    signs.iter().filter(|&&sign| sign).count() >= 2 || line.numerals() >= 3
}

fn is_na(field: &str) -> bool {
    field.eq_ignore_ascii_case("<NA>")
}

fn record(line: Line) -> Result<Option<Record>> {
    let mut fields = line.fields(9);
    let comment = fields.iter().skip(9).position(|field| field.starts_with([';', '#']));
    fields.truncate(comment.map_or(fields.len(), |place| 9 + place));
    let is = |kind: &&str| fields[0].eq_ignore_ascii_case(kind);
    let misfit = || {
        let form = "SPEAKER id channel start duration <NA> <NA> name <NA> <NA>";
        line.error(format!("its {} fields do not fit `{form}`", fields.len()), "correct it, with no space in the id")
    };
    let (kind, duration) = match (MARKS.into_iter().find(is), &fields[..]) {
        _ if IGNORED.iter().any(is) => return Ok(None),
        (Some(_), [_, _, _, start, ..]) if is_na(start) => return Ok(None),
        // A point in time has no duration.
        (Some(mark), &[_, _, _, _, duration, ..]) => (Kind::Mark(mark), if is_na(duration) { "0" } else { duration }),
        (None, _) if !is(&"SPEAKER") => {
            return Err(line.error(
                format!("\"{:.40}\" is no RTTM record type", fields[0]),
                "start with SPEAKER and a space, or with ; for a comment",
            ));
        }
        (None, &[_, _, _, _, duration, word, subtype, ref rest @ ..]) => {
            (speaker(word, subtype, rest).ok_or_else(misfit)?, duration)
        }
        _ => return Err(misfit()),
    };
    let (start, duration) = line.times(fields[3], ("duration", duration))?;
    Ok(Some(Record { line, id: field(fields[1]), span: start..start + duration, kind }))
}

/// The name is all that stands before the confidence and the look-ahead, which may be missing.
/// `None` if a field too many or too few has moved something else into its place.
fn speaker<'a>(word: &str, subtype: &str, rest: &[&'a str]) -> Option<Kind<'a>> {
    let is_value = |field: &str| {
        field.starts_with('<') || ["NA", "na", "N/A", "n/a", "-"].contains(&field) || number(field).is_some()
    };
    let values = rest.get(1..)?.iter().rev().take(2).take_while(|field| is_value(field)).count();
    let (name, values) = rest.split_at(rest.len() - values);
    let is_shifted = match name {
        [only] => !is_value(subtype) && (is_na(only) || (only.contains('.') && is_value(only))),
        words => words.iter().any(|word| is_na(word)) || number(word).is_some(),
    };
    (!is_shifted).then(|| Kind::Speaker(name.join(" "), values.to_vec()))
}

/// Refuses names that only seem to be whole: `Speaker 1` read as a name and a confidence, or one that a cut has split.
fn check_names(records: &[Record], text: &str) -> Result<()> {
    let speakers = || {
        records.iter().filter_map(|record| match &record.kind {
            Kind::Speaker(name, values) => Some((record, name.as_str(), values.first().copied())),
            Kind::Mark(_) => None,
        })
    };
    let is_whole = |value: &str| value.bytes().all(|byte| byte.is_ascii_digit());
    let has_fraction = |value: &str| number(value).is_some_and(|value| value.fract() > 0.0);
    if !speakers().any(|(_, _, value)| value.is_some_and(has_fraction)) {
        let mut numbers = HashMap::new();
        for (record, name, value) in speakers() {
            let value = value.filter(|value| is_whole(value)).unwrap_or("");
            let first = *numbers.entry((&record.id, name)).or_insert(value);
            if first != value {
                let [first, value] = [first, value].map(|end| format!("{name:.40} {end:.9}").trim().to_owned());
                return Err(record.line.error(
                    format!("\"{first}\" and \"{value}\" may be two names, or one with a confidence"),
                    "put _ in a name, or write a confidence as a fraction",
                ));
            }
        }
    }
    match speakers().next_back() {
        Some((last, name, None))
            if text.ends_with(last.line.text)
                && speakers().any(|(_, other, value)| value.is_some() && other != name && other.starts_with(name)) =>
        {
            Err(last.line.error("the file ends in the middle of a name", "copy it again, or complete the line"))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::timeline;

    #[test]
    fn ordinary_forms_give_the_same_turn() {
        for text in [
            "SPEAKER a 1 1.5 2.5 <NA> <NA> Zoë <NA> <NA>",
            ";; by hand\n\n  speaker  a 0 1.500 2.5e0 <NA> <NA> Zoë 0.9\n# end\n",
            "Speaker turns of 3 May 2024\ntype file channel start\nSPEAKER\ta\t1\t1,5\t2,5\t<NA>\t<NA>\tZoë\t<NA>\t<NA>\t\n",
            "SPKR-INFO a 1 <NA> <NA> <NA> unknown Zoë <NA>\n\u{feff}SPEAKER a 1 1.5 2.5 <NA> <NA> Zoë <NA>\nEND",
            "SPEAKER a 1 1.5* 2.5* <NA> <NA> Zoë\nEND a 1 9\nNOSCORE b 1 0 5 <NA> <NA> <NA> <NA>",
            "SPEAKER;a;1;1,5;2,5;<NA>;<NA>;Zoë;<NA>\n;;;\n,,,",
            "\"SPEAKER\", \"a\", 1, 1.5, 2.5, <NA>, <NA>, \"Zoë\", <NA>, <NA>",
            "\"SPEAKER a 1 1.5 2.5 <NA> <NA> Zoë <NA> <NA>\"",
            "Saved 2024-05-03 10:30\nSPEAKER a 1 1.5 2.5 <NA> adult_female Zoë NA NA ;; checked 2 times",
        ] {
            assert_eq!(Vec::from_iter(parse(text).unwrap()), [("a".into(), timeline(&[(1.5, 4.0, "Zoë")]))], "{text}");
        }
        assert!(parse("\n").unwrap().is_empty());
    }

    #[test]
    fn a_name_keeps_all_its_words_and_no_confidence() {
        for (ends, names) in [
            (["Ann Lee <NA>", "Ann Ng"], &["Ann Lee", "Ann Ng"][..]),
            (["Speaker 1 <NA> <NA>", "Speaker 2 0.5 <NA>"], &["Speaker 1", "Speaker 2"]),
            (["a 1 <NA>", "a 0.75 <NA>"], &["a"]),
            (["a 1 <NA>", "b 0 <NA>"], &["a", "b"]),
            (["1 <NA>", "2"], &["1", "2"]),
        ] {
            let text = ends.map(|end| format!("SPEAKER t 1 0 1 <NA> <NA> {end}\n")).concat();
            assert_eq!(parse(&text).unwrap()["t"].labels(), names, "{text}");
        }
        let written = write("t", &timeline(&[(0.0, 1.0, "a b"), (1.0, 2.0, "a_b"), (2.0, 3.0, "a\tb")]));
        assert_eq!(parse(&written).unwrap()["t"].labels(), ["a_b_", "a_b", "a_b__"]);
    }

    #[test]
    fn a_bad_first_line_is_named_and_never_taken_for_a_title() {
        for (line, message) in [
            ("SPEAKER a 1 1.5 -2 <NA> <NA> b <NA>", "the duration \"-2\""),
            ("SPEAKER a 1 nan 2 <NA> <NA> b <NA>", "the start \"nan\""),
            ("SPEAKER a 1 0:00 0:02 <NA> <NA> b <NA>", "the start \"0:00\""),
            ("SPEAKER a A zero two <NA> <NA> b <NA>", "the start \"zero\""),
            ("SPEAKER a 1 1,234 2.5 <NA> <NA> b <NA>", "\"1,234\" and \"2.5\" mix"),
            ("SPEAKR a 1 1s 2s <NA> <NA> b <NA>", "\"SPEAKR\" is no"),
            ("a 1 1 2 b", "\"a\" is no"),
            ("SPEAKER a 1 1 2", "its 5 fields"),
            ("SPEAKER a 1 1 2 <NA> Ann <NA> <NA>", "its 9 fields"),
            ("SPEAKER a 1 1 2 <NA> <NA> <NA> Ann <NA>", "its 10 fields"),
            ("SPEAKER my talk 1 1 2 <NA> <NA> b <NA> <NA>", "its 11 fields"),
            ("SPEAKER a 1 1 2 <NA> <NA> b <NA> <NA>SPEAKER a 1 3 2 <NA> <NA> c <NA> <NA>", "its 19 fields"),
            ("SPEAKER,a,1,1,5,2,5,<NA>,<NA>,b,<NA>", "its 11 fields"),
            ("NOSCORE a 1 1:00 5 <NA> <NA> <NA> <NA>", "the start \"1:00\""),
        ] {
            let error = parse(&format!("{line}\nSPEAKER a 1 5 2 <NA> <NA> b <NA>\n")).unwrap_err().to_string();
            assert!(error.starts_with(&format!("line 1: {message}")), "{error}");
        }
        assert!(parse("<html>\n</html>").unwrap_err().to_string().starts_with("line 1: \"<html>\" is no"));
    }

    #[test]
    fn a_name_that_may_not_be_whole_is_refused() {
        for (ends, message) in [
            (["Speaker 0 <NA>", "Speaker 1 <NA>"], "line 2: \"Speaker 0\" and \"Speaker 1\" may be"),
            (["Guest <NA>", "Guest 2 <NA>"], "line 2: \"Guest\" and \"Guest 2\" may be"),
            (["Voice 1", "Voice 2"], "line 2: \"Voice 1\" and \"Voice 2\" may be"),
            (["SPEAKER_00 <NA> <NA>", "SPEAKER_0"], "line 2: the file ends"),
        ] {
            let error = parse(&ends.map(|end| format!("SPEAKER t 1 0 1 <NA> <NA> {end}")).join("\n")).unwrap_err();
            assert!(error.to_string().starts_with(message), "{error}");
        }
    }
}
