//! The bytes of a recording: a file, a pipe or standard input.

use crate::progress::Progress;
use crate::{Error, Result};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;
use symphonia::core::io::{MediaSource, ReadOnlySource};

/// It reports the share of its bytes that has been read.
pub struct Source {
    inner: Box<dyn MediaSource>,
    length: Option<u64>,
    progress: Progress,
}

impl Source {
    pub fn file(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        match metadata.is_file().then_some(metadata.len()) {
            _ if metadata.is_dir() => Err(Error::Unusable("this is a folder; name an audio file".into())),
            Some(0) => Err(Error::Empty),
            length => Ok(Self { inner: Box::new(file), length, progress: Progress::default() }),
        }
    }

    pub fn standard_input() -> Self {
        Self { inner: Box::new(ReadOnlySource::new(io::stdin())), length: None, progress: Progress::default() }
    }

    pub fn reporting(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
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
        self.length.is_some()
    }

    fn byte_len(&self) -> Option<u64> {
        self.length
    }
}
