//! Digests by which outputs and recordings are known again.

use super::Input;
use crate::Audio;
use serde_json::{Value, json};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use std::time::UNIX_EPOCH;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

pub fn digest(bytes: &[u8]) -> String {
    format!("{:032x}", xxh3_128(bytes))
}

/// The same for content that may be large.
pub fn digest_all(mut content: impl Read) -> io::Result<String> {
    let mut hasher = Xxh3::new();
    io::copy(&mut content, &mut hasher)?;
    Ok(format!("{:032x}", hasher.digest128()))
}

pub fn is_file(audio: &Path) -> bool {
    audio != "-" && audio.is_file()
}

/// Enough to know a recording again under another path: 4 KiB from each of 32 places.
pub fn fingerprint(input: &Input) -> Option<String> {
    let audio = input.held.clone().or_else(|| is_file(&input.path).then(|| Audio::open(&input.path).ok())?)?;
    audio.tracks()[0].excerpts(32, 4096).map(|parts| digest(&parts))
}

/// Enough to notice other audio without reading it all: its size, its time, and 4 KiB from its middle.
pub fn signature(audio: &Path) -> Option<Value> {
    let metadata = audio.metadata().ok().filter(|_| is_file(audio))?;
    let (mut file, mut middle) = (File::open(audio).ok()?, Vec::with_capacity(4096));
    file.seek(SeekFrom::Start(metadata.len() / 2)).and_then(|_| file.take(4096).read_to_end(&mut middle)).ok()?;
    let modified = metadata.modified().ok()?.duration_since(UNIX_EPOCH).unwrap_or_default();
    Some(json!({"bytes": metadata.len(), "modified": modified.as_nanos().to_string(), "middle": digest(&middle)}))
}

/// The file's number, and when anything about it last changed. Unlike its time, a program cannot set that back.
pub fn inode(audio: &Path) -> Option<[i64; 2]> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let file = audio.metadata().ok()?;
        Some([file.ino() as i64, file.ctime().wrapping_mul(1_000_000_000).wrapping_add(file.ctime_nsec())])
    }
    #[cfg(not(unix))]
    {
        _ = audio;
        None
    }
}
