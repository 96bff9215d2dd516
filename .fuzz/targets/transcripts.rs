//! Any text as a transcript, labelled in every format.
#![no_main]

use std::time::Duration;
use whospoke::annotation::{Layout, Timeline, Transcript, TranscriptFormat};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (transcript, at) = (Transcript::new(&String::from_utf8_lossy(bytes)), Duration::from_secs);
    let turns = Timeline::from_turns([(at(0)..at(3), "Ann"), (at(2)..at(8), "Bo"), (at(9)..at(20), "Ann")]).unwrap();
    transcript.has_words();
    let mut narrow = Layout::default();
    narrow.max_line_width = Some(1 + bytes.len() % 30);
    _ = transcript.write(TranscriptFormat::Srt, &turns.clone().into(), &narrow, |_| {});
    for &format in TranscriptFormat::ALL {
        _ = transcript.label_as(format, &turns, |_| {});
    }
});
