//! NIST's Rich Transcription Time Marks: ten fields for each turn.

use super::Track;
use crate::Result;
use crate::annotation::text::{Line, field, records, seconds};
use crate::annotation::{Span, Timeline};

const OTHER_TYPES: [&str; 13] = [
    "SEGMENT",
    "NOSCORE",
    "NO_RT_METADATA",
    "LEXEME",
    "NON-LEX",
    "NON-SPEECH",
    "FILLER",
    "EDIT",
    "IP",
    "SU",
    "CB",
    "A/P",
    "SPKR-INFO",
];

pub fn write(id: &str, timeline: &Timeline) -> String {
    let line = |(span, label): (Span, &str)| {
        let (start, length) = (seconds(span.start), seconds(span.end.saturating_sub(span.start)));
        format!("SPEAKER {} 1 {start} {length} <NA> <NA> {} <NA> <NA>\n", field(id), field(label))
    };
    timeline.tracks().map(line).collect()
}

/// Each turn with the id of its recording.
pub fn parse(text: &str) -> Result<Vec<(String, Track)>> {
    Ok(records(text, track)?.into_iter().flatten().collect())
}

fn track(line: Line) -> Result<Option<(String, Track)>> {
    let fields = line.fields(9);
    if OTHER_TYPES.iter().any(|other| fields[0].eq_ignore_ascii_case(other)) {
        return Ok(None);
    } else if !fields[0].eq_ignore_ascii_case("SPEAKER") {
        return Err(line.error(format!(
            "\"{:.40}\" is no RTTM record type; start with SPEAKER and a space, or with ; for a comment",
            fields[0]
        )));
    }
    // A word in the place of the confidence is the rest of a name.
    let is_confidence = |field: &str| {
        field.starts_with('<')
            || field.eq_ignore_ascii_case("NA")
            || field.trim_end_matches('*').replace(',', ".").parse::<f64>().is_ok()
    };
    if !(9..=10).contains(&fields.len()) || !is_confidence(fields[8]) {
        let form = "SPEAKER id channel start duration <NA> <NA> name <NA> <NA>";
        return Err(
            line.error(format!("its {} fields do not fit `{form}`; correct it, with no space in a name", fields.len()))
        );
    }
    let (start, duration) = (line.time("start", fields[3])?, line.time("duration", fields[4])?);
    Ok(Some((field(fields[1]), (start..start + duration, fields[7].into()))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::time::Duration;

    #[test]
    fn ordinary_forms_give_the_same_turn() {
        let expected = [("a".into(), (Duration::from_millis(1500)..Duration::from_secs(4), "Zoë".into()))];
        for text in [
            "SPEAKER a 1 1.5 2.5 <NA> <NA> Zoë <NA> <NA>",
            ";; by hand\n\n  speaker  a 0 1.500 2.5e0 <NA> <NA> Zoë 0.9\n# end\n",
            "Meeting of 3 May\ntype file channel start\nSPEAKER\ta\t1\t1,5\t2,5\t<NA>\t<NA>\tZoë\t<NA>\t<NA>\t\n",
            "SPKR-INFO a 1 <NA> <NA> <NA> unknown Zoë <NA>\n\u{feff}SPEAKER a 1 1.5 2.5 <NA> <NA> Zoë <NA>\nLEXEME a 1 2 1 hi lex Zoë <NA>",
        ] {
            assert_eq!(parse(text).unwrap(), expected, "{text}");
        }
        assert_eq!(parse("\n").unwrap(), []);
    }

    #[test]
    fn a_bad_line_is_named() {
        for (text, message) in [
            ("\nSPEAKER a 1 1.5 -2 <NA> <NA> b <NA>", "line 2: the duration \"-2\""),
            ("SPEAKER a 1 nan 2 <NA> <NA> b <NA>", "line 1: the start \"nan\""),
            ("SPEAKR a 1 1 2 <NA> <NA> b <NA>\nSPEAKER a 1 1 2 <NA> <NA> b <NA>", "line 1: \"SPEAKR\" is no"),
            ("SPEAKER a 1 1 2 <NA> <NA> Ann Lee <NA>", "line 1: its 10 fields"),
            ("SPEAKER a 1 1 2", "line 1: its 5 fields"),
            ("SPEAKER,a,1,1,2,<NA>,<NA>,b,<NA>", "line 1: \"SPEAKER,a"),
            ("<html>\n</html>", "line 1: \"<html>\" is no"),
        ] {
            let error = parse(text).unwrap_err().to_string();
            assert!(error.starts_with(message), "{error}");
        }
    }
}
