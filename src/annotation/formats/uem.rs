//! NIST's un-partitioned evaluation map: the regions of each recording that are scored.

use super::lines::{Line, records};
use crate::Result;
use crate::annotation::Span;

/// Each region with the id of its recording.
pub fn parse(text: &str) -> Result<Vec<(String, Span)>> {
    let region = |line: Line| {
        let [id, _channel, start, end] = line.fields(4)[..] else {
            return Err(line.error("it does not fit `id channel start end`; correct it"));
        };
        let span = line.time("start", start)?..line.time("end", end)?;
        if span.end < span.start {
            Err(line.error("it ends before it starts; give the end, not the duration"))
        } else {
            Ok((id.into(), span))
        }
    };
    records(text, region)
}
