//! The bytes of a recording: a file, a pipe or standard input.

use crate::progress::Progress;
use crate::{Error, Result};
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use symphonia::core::io::{MediaSource, ReadOnlySource};

/// Containers that we do not read. Left to the probe, a few of their samples can pass for the start of an MP3.
const FOREIGN: [(&[u8], &str); 10] = [
    (b"RF64", "RF64"),
    (b"BW64", "BW64"),
    (b"RIFX", "big-endian WAV"),
    (b"riff", "Wave64"),
    (b"NIST_1A", "NIST SPHERE"),
    (b".snd", "Sun audio"),
    (b"caff", "Core Audio"),
    (b"#!AMR", "AMR"),
    (b"\x30\x26\xb2\x75", "Windows Media"),
    (b"\x1a\x45\xdf\xa3", "Matroska or WebM"),
];

/// It reports the share of its bytes that has been read.
pub struct Source {
    /// The first bytes, where they cannot be read again.
    head: VecDeque<u8>,
    inner: Box<dyn MediaSource>,
    length: Option<u64>,
    seekable: bool,
    progress: Progress,
}

impl Source {
    pub fn file(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(Error::Unusable("this is a folder; name an audio file".into()));
        }
        Self::new(Box::new(file), metadata.is_file().then_some(metadata.len()))
    }

    pub fn standard_input() -> Result<Self> {
        Self::new(Box::new(ReadOnlySource::new(io::stdin())), None)
    }

    fn new(mut inner: Box<dyn MediaSource>, length: Option<u64>) -> Result<Self> {
        let mut head = Vec::new();
        inner.by_ref().take(12).read_to_end(&mut head)?;
        if head.is_empty() {
            return Err(Error::Empty);
        } else if let Some((_, name)) = FOREIGN.iter().find(|(magic, _)| head.starts_with(magic)) {
            return Err(Error::Undecodable(format!("{name} is not supported")));
        }
        // Where it can, the AIFF reader looks for tags behind the samples, and fails if the file is cut before them.
        let is_cut_aiff = matches!(head[..], [b'F', b'O', b'R', b'M', a, b, c, d, ..] if length < Some(u64::from(u32::from_be_bytes([a, b, c, d])) + 8));
        let seekable = length.is_some() && !is_cut_aiff;
        if seekable {
            inner.rewind()?;
            head.clear();
        }
        Ok(Self { head: head.into(), inner, length, seekable, progress: Progress::default() })
    }

    pub fn reporting(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = if self.head.is_empty() { self.inner.read(buffer)? } else { self.head.read(buffer)? };
        self.progress.advance(self.length.map_or(0.0, |length| count as f64 / length as f64));
        Ok(count)
    }
}

impl Seek for Source {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.inner.seek(to)
    }
}

impl MediaSource for Source {
    fn is_seekable(&self) -> bool {
        self.seekable
    }

    fn byte_len(&self) -> Option<u64> {
        self.length
    }
}
