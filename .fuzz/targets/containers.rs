//! Any bytes as audio, from memory and from a pipe. Run it without ffmpeg on the `PATH`.
#![no_main]

use std::io::Cursor;
use std::time::Duration;
use whospoke::Audio;
use whospoke::audio::{Channel, Reader, Source, silence_caught_panics};

/// A small file can hold hours of silence, which would only slow the search.
const MOST_SAMPLES: usize = 1 << 20;

// The fuzzer's panic hook aborts. This keeps it from the codecs' panics, which become errors, and not from ours.
libfuzzer_sys::fuzz_target!(init: silence_caught_panics(), |bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("audio"), bytes).unwrap();
    let sources = [Source::open(folder.path().join("audio")), Source::from_reader(Cursor::new(bytes.to_vec()))];
    let lengths = sources.map(|source| {
        let (mut reader, mut samples) = (Reader::new(source.ok()?, Channel::Split).ok()?, 0);
        while let Some(signals) = reader.read().ok()? {
            samples += signals.len() * signals[0].len();
            (samples < MOST_SAMPLES).then_some(())?;
        }
        reader.finish().ok().map(|_| samples)
    });
    if lengths[0].is_some() {
        _ = Audio::from_bytes(bytes.to_vec()).unwrap().read(&[Duration::ZERO..Duration::MAX], Channel::Mix, |_, _, _| {});
    }
});
