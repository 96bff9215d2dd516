//! Any bytes as a table of each recording's count.
#![no_main]

use whospoke::tasks::{Batch, Log};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (file, mut batch) = (tempfile::NamedTempFile::new().unwrap(), Batch::default());
    std::fs::write(&file, bytes).unwrap();
    batch.speakers_from = Some(file.path().into());
    _ = batch.diarize(None, None, &Log::default(), |_, _| Ok(()));
});
