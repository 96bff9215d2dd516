//! What the formats share: reading a file as text, and writing times and users' names. It serves your own formats too.

use crate::{Error, Result};
use std::io::Read;
use std::path::Path;
use std::time::Duration;
use unicode_normalization::UnicodeNormalization;

/// The text of a file, or of standard input for `-`, with `\n` at the end of each line.
///
/// It takes UTF-8, or UTF-16 with a byte-order mark. Other bytes become U+FFFD.
///
/// # Errors
/// If the file cannot be read, or is larger than the limit.
pub fn read(path: impl AsRef<Path>, most_mebibytes: u32) -> Result<String> {
    let path = path.as_ref();
    Ok(with_line_feeds(&decode(path, most_mebibytes).map_err(|error| error.in_file(path))?.text))
}

/// The lines that are neither empty nor comments after `#` or `;`, trimmed, and each with its number from 1.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // Files that were joined have a byte-order mark at each seam.
    let lines = (1..).zip(text.lines().map(|line| line.trim_start_matches('\u{feff}').trim()));
    // A row that starts with a spreadsheet's `#REF!` or `#N/A` is a fault to report.
    let is_error = |(cell, _): (&str, &str)| cell == "#N/A" || (cell.ends_with(['!', '?']) && !cell.contains(' '));
    let is_comment = move |line: &str| line.starts_with(['#', ';']) && !line.split_once('\t').is_some_and(is_error);
    lines.filter(move |(_, line)| !line.is_empty() && !is_comment(line))
}

/// Seconds with three decimals, rounded down.
pub fn seconds(time: Duration) -> String {
    format!("{}.{:03}", time.as_secs(), time.subsec_millis())
}

/// `m:ss` or `h:mm:ss`, to the nearest second.
pub fn minutes(time: Duration) -> String {
    let seconds = time.as_secs_f64().round() as u64;
    match seconds / 3600 {
        0 => format!("{}:{:02}", seconds / 60, seconds % 60),
        hours => format!("{hours}:{:02}:{:02}", seconds / 60 % 60, seconds % 60),
    }
}

/// A user's text as text in HTML or WebVTT, outside of attributes.
pub fn markup(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(char::is_control, " ")
}

/// On one line, and without what XML cannot hold.
pub(super) fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}' | '\u{2028}' | '\u{2029}'), " ")
}

/// A user's text as one cell of CSV that no spreadsheet runs as a formula.
///
/// ```
/// use whospoke::annotation::text::cell;
///
/// assert_eq!(["talk", "=1+1", "a,\"b\"", "x;=1"].map(cell), ["talk", "'=1+1", "\"a,\"\"b\"\"\"", "\"x;=1\""]);
/// ```
pub fn cell(text: &str) -> String {
    let cell = text.replace(char::is_control, " ");
    let cell = if is_formula(&cell) { format!("'{cell}") } else { cell };
    if cell.contains([',', ';', '"']) { format!("\"{}\"", cell.replace('"', "\"\"")) } else { cell }
}

pub(super) fn is_formula(cell: &str) -> bool {
    cell.trim_start().starts_with(['=', '+', '-', '@'])
}

/// In NFC. A keyboard gives `ë` as one character and a file's name on macOS as two, and both are the same name.
pub fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

/// A user's text as one field of RTTM or UEM.
pub fn field(text: &str) -> String {
    if text.is_empty() {
        "_".into()
    } else {
        composed(text).replace(|c: char| c.is_whitespace() || c.is_control(), "_")
    }
}

/// Whether a letter is of a script that is written without spaces.
pub fn is_unspaced(letter: char) -> bool {
    letter.is_alphabetic() && matches!(letter, '\u{e00}'..='\u{109f}' | '\u{2e80}'..='\u{9fff}')
}

/// `hh:mm:ss.mmm`, with this decimal mark.
pub(super) fn clock(time: Duration, mark: char) -> String {
    let seconds = time.as_secs();
    format!("{:02}:{:02}:{:02}{mark}{:03}", seconds / 3600, seconds / 60 % 60, seconds % 60, time.subsec_millis())
}

pub(super) fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

pub(super) struct Decoded {
    /// With the line ends as they were.
    pub text: String,
    /// Whether it began with a byte-order mark.
    pub has_mark: bool,
    /// The file's bytes, if some of them became U+FFFD.
    lossy: Option<Vec<u8>>,
}

pub(super) fn decode(path: &Path, most_mebibytes: u32) -> Result<Decoded> {
    let limit = u64::from(most_mebibytes) << 20;
    let source: Box<dyn Read> =
        if path == "-" { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
    let mut bytes = Vec::new();
    if path.metadata().is_ok_and(|file| file.len() > limit) {
        return Err(too_large(most_mebibytes));
    }
    source.take(limit + 1).read_to_end(&mut bytes)?;
    Decoded::new(bytes, most_mebibytes)
}

fn too_large(most_mebibytes: u32) -> Error {
    Error::unusable(format!("it is larger than the limit of {most_mebibytes} MiB"), "cut it into parts")
}

impl Decoded {
    pub(super) fn new(bytes: Vec<u8>, most_mebibytes: u32) -> Result<Self> {
        if bytes.len() as u64 > u64::from(most_mebibytes) << 20 {
            return Err(too_large(most_mebibytes));
        }
        let (text, _, is_lossy) = encoding_rs::UTF_8.decode(&bytes);
        let has_mark = encoding_rs::Encoding::for_bom(&bytes).is_some();
        Ok(match has_mark || is_lossy {
            true => Self { text: text.into(), has_mark, lossy: is_lossy.then_some(bytes) },
            // A long transcript is not copied.
            false => Self { text: String::from_utf8(bytes).expect("none was lost"), has_mark, lossy: None },
        })
    }

    pub(super) fn is_lossy(&self) -> bool {
        self.lossy.is_some()
    }

    /// Fails unless every byte was understood.
    pub(super) fn exact(self) -> Result<String> {
        if self.is_lossy() { Err(not_unicode()) } else { Ok(self.text) }
    }

    /// Lets through the halves of letters that a recogniser leaves, but fails if most of what is not ASCII is lost.
    pub(super) fn legible(self) -> Result<Self> {
        let bytes = self.lossy.as_deref().unwrap_or_default();
        let stray = bytes.utf8_chunks().filter(|chunk| chunk.invalid().len() == 1).count();
        if 2 * stray > bytes.iter().filter(|byte| !byte.is_ascii()).count() { Err(not_unicode()) } else { Ok(self) }
    }

    /// With the bytes behind each U+FFFD spelled out, so that names which differ still do.
    pub(super) fn distinct(self) -> String {
        let spelled = |chunk: std::str::Utf8Chunk| match chunk.invalid() {
            [] => chunk.valid().to_owned(),
            lost => format!("{}\u{fffd}{}", chunk.valid(), lost.escape_ascii()),
        };
        self.lossy.map_or(self.text, |bytes| bytes.utf8_chunks().map(spelled).collect())
    }
}

fn not_unicode() -> Error {
    let remedy = "save it as UTF-8, for instance with `iconv -f WINDOWS-1252 -t UTF-8`";
    Error::unusable("it is not UTF-8 text, so letters would be lost", remedy)
}
