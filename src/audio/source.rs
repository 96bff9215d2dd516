//! The bytes of a recording: a file, a pipe or standard input.

use crate::progress::Progress;
use crate::{Error, Result};
use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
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

/// The bytes of a recording, from a file or any other reader.
pub struct Source {
    /// The first bytes, where they cannot be read again.
    head: VecDeque<u8>,
    inner: Box<dyn MediaSource>,
    length: Option<u64>,
    seekable: bool,
    pub(super) path: Option<PathBuf>,
    /// Is told the share of the bytes that each read takes.
    pub(super) progress: Progress,
}

impl Source {
    /// Opens a file or a named pipe.
    ///
    /// # Errors
    /// [`Error::File`], if it cannot be read, is empty, or starts like a format that we do not decode.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self { path: Some(path.to_owned()), ..Self::file(path).map_err(|error| error.in_file(path))? })
    }

    /// Takes bytes that can be read only once, such as standard input. An MP4 whose index is at its end needs a file.
    ///
    /// # Errors
    /// If they cannot be read, are none, or start like a format that we do not decode.
    pub fn from_reader(reader: impl Read + Send + Sync + 'static) -> Result<Self> {
        Self::new(Box::new(ReadOnlySource::new(reader)), None)
    }

    fn file(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(Error::Unusable("this is a folder; name an audio file".into()));
        }
        Self::new(Box::new(file), metadata.is_file().then_some(metadata.len()))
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
        Ok(Self { head: head.into(), inner, length, seekable, path: None, progress: Progress::default() })
    }

    pub(crate) fn reporting(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Source").field("path", &self.path).finish_non_exhaustive()
    }
}

/// A source as the decoder takes it. It is a type of its own to keep the decoder's traits out of our API.
pub(super) struct Stream(pub Source);

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Source { head, inner, length, progress, .. } = &mut self.0;
        let count = if head.is_empty() { inner.read(buffer)? } else { head.read(buffer)? };
        progress.advance(length.map_or(0.0, |length| count as f64 / length as f64));
        Ok(count)
    }
}

impl Seek for Stream {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.0.inner.seek(to)
    }
}

impl MediaSource for Stream {
    fn is_seekable(&self) -> bool {
        self.0.seekable
    }

    fn byte_len(&self) -> Option<u64> {
        self.0.length
    }
}
