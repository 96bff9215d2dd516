//! Label files of speech, as Kaldi's and VBx's recipes and HTK have them: a start, an end and a label on each line.
//!
//! ```
//! use std::time::Duration;
//! use whospoke::annotation::lab;
//!
//! let speech = [Duration::from_millis(500)..Duration::from_secs(2)];
//! assert_eq!(lab::parse("0 0.5 sil\n0.5 2 speech\n")?, speech);
//! assert_eq!(lab::parse("5000000 20000000\n")?, speech);
//! # Ok::<(), whospoke::Error>(())
//! ```

use super::line::MOST_MEBIBYTES;
use super::line::{Line, is_numeral, records};
use crate::Result;
use crate::annotation::text::{decode, with_line_feeds};
use crate::annotation::{Span, support};
use std::path::Path;
use std::time::Duration;

/// Without their hyphens, spaces and brackets.
const NOT_SPEECH: [&str; 13] = [
    "sil",
    "silence",
    "silent",
    "sp",
    "spn",
    "pau",
    "pause",
    "ns",
    "nonspeech",
    "nospeech",
    "noenergy",
    "noise",
    "music",
];
/// More seconds than a recording has. Whole numbers that reach it are HTK's units of 100 ns.
const HTK: u64 = 200_000;

pub(super) fn is_speech(label: &str) -> bool {
    !NOT_SPEECH.contains(&&*label.to_lowercase().replace(|c: char| !c.is_alphabetic(), "")) && label.trim() != "<p:>"
}

/// The regions of speech, in order: all lines but those with a label such as `sil`, `nonspeech`, `noise` or `music`.
///
/// # Errors
/// [`Error::Line`](crate::Error::Line) for the first line that does not fit.
pub fn parse(text: &str) -> Result<Vec<Span>> {
    let row = |line| match Line::fields(&line, 2)[..] {
        [start, end, ref label @ ..] if is_numeral(start) => Ok((line, [start, end], label.concat())),
        _ => Err(line.error("it does not fit `start end label`", "correct it")),
    };
    let text = with_line_feeds(text);
    let rows = records(&text, |line| line.numerals() >= 2, row)?;
    let whole: Option<Vec<u64>> = rows.iter().flat_map(|row| row.1).map(|time| time.parse().ok()).collect();
    let is_htk = whole.is_some_and(|times| times.iter().any(|&time| time >= HTK));
    let mut speech = Vec::new();
    for (line, times, label) in rows {
        let in_seconds = |time: &str| format!("{time}{}", if is_htk { "e-7" } else { "" });
        let span = line.span(&in_seconds(times[0]), &in_seconds(times[1]))?;
        speech.extend(is_speech(&label).then_some(span));
    }
    Ok(support(speech.into_iter(), Duration::ZERO))
}

/// The same for a file, or for standard input as `-`.
///
/// # Errors
/// [`Error::File`](crate::Error::File), if it cannot be read, is over 512 MiB, or has a bad line.
pub fn read(path: impl AsRef<Path>) -> Result<Vec<Span>> {
    let path = path.as_ref();
    decode(path, MOST_MEBIBYTES).and_then(|decoded| parse(&decoded.text)).map_err(|error| error.in_file(path))
}
