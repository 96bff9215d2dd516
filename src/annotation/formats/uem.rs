//! NIST's un-partitioned evaluation map (UEM): the regions of each recording that are scored.
//!
//! ```
//! use std::time::Duration;
//! use whospoke::annotation::uem;
//!
//! let regions = [Duration::ZERO..Duration::from_secs(60)];
//! assert_eq!(uem::to_text(&regions, "talk"), "talk 1 0.000 60.000\n");
//! assert_eq!(uem::parse("talk 1 0 60")?["talk"], regions);
//! # Ok::<(), whospoke::Error>(())
//! ```

use super::line::{Line, is_numeral, records};
use super::{MOST_MEBIBYTES, by_id};
use crate::Result;
use crate::annotation::Span;
use crate::annotation::text::{decode, field, seconds, with_line_feeds};
use std::collections::BTreeMap;
use std::path::Path;

/// The regions in a text, by the id of their recording.
///
/// # Errors
/// [`Error::Line`](crate::Error::Line) for the first line that does not fit.
pub fn parse(text: &str) -> Result<BTreeMap<String, Vec<Span>>> {
    let region = |line: Line| match line.fields(4)[..] {
        // Words may follow, but another number means that the id has a space.
        [id, _channel, start, end, ref rest @ ..] if !rest.first().is_some_and(|word| is_numeral(word)) => {
            Ok((field(id), line.span(start, end)?))
        }
        _ => Err(line.error("it does not fit `id channel start end`", "correct it")),
    };
    let resembles = |line: Line| line.numerals() >= 2 || matches!(line.fields(4)[..], [_, "0" | "1" | "A", _, _]);
    Ok(by_id(records(&with_line_feeds(text), resembles, region)?))
}

/// The same for a file, or for standard input as `-`.
///
/// # Errors
/// [`Error::File`](crate::Error::File), if it cannot be read, is over 512 MiB, or has a bad line.
pub fn read(path: impl AsRef<Path>) -> Result<BTreeMap<String, Vec<Span>>> {
    let path = path.as_ref();
    decode(path, MOST_MEBIBYTES).and_then(|decoded| parse(&decoded.distinct())).map_err(|error| error.in_file(path))
}

/// The lines for the recording `id`.
pub fn to_text(regions: &[Span], id: &str) -> String {
    regions
        .iter()
        .map(|region| format!("{} 1 {} {}\n", field(id), seconds(region.start), seconds(region.end)))
        .collect()
}
