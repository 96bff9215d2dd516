//! Any text as turns in every format. What is read can be counted and scored, and is written so that it reads again.
#![no_main]

use whospoke::annotation::{Format, Protocol, lab, uem};

const FORMATS: [Format; 10] = [
    Format::Rttm,
    Format::Json,
    Format::Csv,
    Format::Audacity,
    Format::TextGrid,
    Format::Vtt,
    Format::Srt,
    Format::Eaf,
    Format::Reaper,
    Format::Audition,
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = &*String::from_utf8_lossy(bytes);
    _ = (Format::recognise(text), uem::parse(text), lab::parse(text));
    for (id, turns) in FORMATS.into_iter().filter_map(|format| format.parse(text, "talk").ok()).flatten() {
        _ = (turns.statistics(), Protocol::default().score(&turns, &turns, None));
        for format in FORMATS {
            let written = turns.to_text(format, &id);
            assert!(format.parse(&written, &id).is_ok(), "{format:?} does not read its own {written:?}");
        }
    }
});
