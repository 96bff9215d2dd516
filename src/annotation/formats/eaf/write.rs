//! Tiers as a document for ELAN.

use crate::annotation::Timeline;
use crate::annotation::formats::tiers::{self, Tier};
use crate::annotation::text::printable;
use quick_xml::escape::escape;
use std::fmt::Write;

/// Where a document finds its recording.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Media {
    /// Such as `file:///talks/a.wav`.
    pub url: String,
    /// From the document's folder, such as `../a.wav`. It holds when both are moved.
    pub relative_url: String,
}

/// The date is fixed, so that a rerun gives the same bytes.
const START: &str = r#"<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="" DATE="1970-01-01T00:00:00Z" FORMAT="3.0" VERSION="3.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">
    <HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">
"#;
const END: &str = r#"    <LINGUISTIC_TYPE GRAPHIC_REFERENCES="false" LINGUISTIC_TYPE_ID="utterance" TIME_ALIGNABLE="true"/>
    <LINGUISTIC_TYPE CONSTRAINTS="Included_In" GRAPHIC_REFERENCES="false" LINGUISTIC_TYPE_ID="word" TIME_ALIGNABLE="true"/>
    <CONSTRAINT DESCRIPTION="Lies within an annotation of the parent tier" STEREOTYPE="Included_In"/>
</ANNOTATION_DOCUMENT>
"#;

/// Room for a slot and its half of an annotation. They are not indented, which would add a third.
const SLOT_BYTES: usize = 200;

/// The annotations are empty, so one that is moved to another tier names nobody else.
pub fn write(timeline: &Timeline) -> String {
    document(&tiers::of_turns(timeline, |_| ""), None)
}

pub fn document(tiers: &[Tier], media: Option<&Media>) -> String {
    let (text, mut xml) = (|text: &str| escape(printable(text)).into_owned(), START.to_owned());
    if let Some(Media { url, relative_url }) = media {
        let (kind, [url, relative]) = (mime_type(url), [url, relative_url].map(|own| text(own)));
        _ = writeln!(
            xml,
            r#"        <MEDIA_DESCRIPTOR MEDIA_URL="{url}" MIME_TYPE="{kind}" RELATIVE_MEDIA_URL="{relative}"/>"#
        );
    }
    let edges = tiers.iter().flat_map(|tier| &tier.intervals).flat_map(|(span, _)| [span.start, span.end]);
    let mut slots: Vec<(u64, usize)> = edges.map(|time| time.as_millis() as u64).zip(1..).collect();
    slots.sort_unstable();
    xml.reserve(slots.len() * SLOT_BYTES);
    _ = writeln!(xml, r#"        <PROPERTY NAME="lastUsedAnnotationId">{}</PROPERTY>"#, slots.len() / 2);
    xml += "    </HEADER>\n    <TIME_ORDER>\n";
    for (time, slot) in slots {
        _ = writeln!(xml, r#"<TIME_SLOT TIME_SLOT_ID="ts{slot}" TIME_VALUE="{time}"/>"#);
    }
    xml += "    </TIME_ORDER>\n";
    let mut numbers = 1usize..;
    for Tier { name, speaker, parent, intervals } in tiers {
        let kind =
            parent.as_ref().map_or(r#""utterance""#.into(), |own| format!(r#""word" PARENT_REF="{}""#, text(own)));
        _ = writeln!(
            xml,
            r#"    <TIER LINGUISTIC_TYPE_REF={kind} PARTICIPANT="{}" TIER_ID="{}">"#,
            text(speaker),
            text(name)
        );
        for ((_, value), number) in intervals.iter().zip(&mut numbers) {
            let (start, end, value) = (2 * number - 1, 2 * number, text(value));
            _ = writeln!(
                xml,
                r#"<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{number}" TIME_SLOT_REF1="ts{start}" TIME_SLOT_REF2="ts{end}">
<ANNOTATION_VALUE>{value}</ANNOTATION_VALUE></ALIGNABLE_ANNOTATION></ANNOTATION>"#
            );
        }
        xml += "    </TIER>\n";
    }
    xml + END
}

/// ELAN draws a waveform for WAV alone, and leaves the rest to the system's player.
fn mime_type(url: &str) -> &'static str {
    match &*url.rsplit('.').next().unwrap_or("").to_lowercase() {
        "wav" => "audio/x-wav",
        "mp4" | "m4v" => "video/mp4",
        "mov" => "video/quicktime",
        "mkv" | "webm" | "avi" | "mpg" | "mpeg" => "video/*",
        _ => "audio/*",
    }
}
