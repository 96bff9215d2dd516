//! Any text as a transcript, labelled in every format.
#![no_main]

use std::time::Duration;
use whospoke::annotation::{Timeline, Transcript, TranscriptFormat};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (transcript, at) = (Transcript::new(&String::from_utf8_lossy(bytes)), Duration::from_secs);
    let turns = Timeline::from_turns([(at(0)..at(3), "Ann"), (at(2)..at(8), "Bo"), (at(9)..at(20), "Ann")]).unwrap();
    transcript.has_words();
    for &format in TranscriptFormat::ALL {
        _ = transcript.label_as(format, &turns, |_| {});
    }
});
