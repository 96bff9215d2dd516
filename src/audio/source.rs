//! Where a recording comes from: a file, a pipe or standard input.

use super::bytes::Bytes;
use crate::progress::Progress;
use crate::{Error, Result};
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use tempfile::NamedTempFile;

/// So much of a pipe's start is kept, for a second reader if the first one does not know the format.
pub(super) const KEPT: u64 = 4 << 20;

/// The bytes of a recording, from a file or any other reader.
pub struct Source {
    origin: Origin,
    /// Of a pipe.
    copy: Option<NamedTempFile>,
    pub(super) path: Option<PathBuf>,
    pub(super) audio_stream: Option<usize>,
    /// Of samples that have no header.
    pub(super) raw_rate: Option<u32>,
    pub(super) is_endless: bool,
    /// Is told the share of the recording that each read takes.
    pub(super) progress: Progress,
}

enum Origin {
    File(File, PathBuf),
    Pipe(Arc<Mutex<Pipe>>),
}

impl Source {
    /// Opens a file or a named pipe.
    ///
    /// # Errors
    /// [`Error::File`], if it cannot be read or is empty.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self { path: Some(path.to_owned()), ..Self::file(path).map_err(|error| error.in_file(path))? })
    }

    /// Takes bytes that can be read only once, such as standard input.
    ///
    /// MP4, CAF and the formats that need ffmpeg are copied to a temporary file when they are decoded.
    ///
    /// # Errors
    /// If they cannot be read, or are none.
    pub fn from_reader(reader: impl Read + Send + Sync + 'static) -> Result<Self> {
        Self::new(Origin::Pipe(Arc::new(Mutex::new(Pipe { reader: Box::new(reader), kept: Vec::new(), read: 0 }))))
    }

    /// Takes the audio stream with this number, counted from 1, in place of the file's default one.
    #[must_use]
    pub fn with_audio_stream(self, number: usize) -> Self {
        Self { audio_stream: Some(number), ..self }
    }

    /// Takes the bytes as 16-bit little-endian mono samples at this rate in hertz, with no header.
    #[must_use]
    pub fn raw(self, rate: u32) -> Self {
        Self { raw_rate: Some(rate), ..self }
    }

    /// Lets a pipe go on past the limit of 48 hours, for a [`Listener`](crate::Listener).
    #[must_use]
    pub fn endless(self) -> Self {
        Self { is_endless: true, ..self }
    }

    fn file(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        match file.metadata()? {
            kind if kind.is_dir() => Err(Error::Unusable("this is a folder; name an audio file".into())),
            kind if kind.is_file() => Self::new(Origin::File(file, path.to_owned())),
            _ => Self::from_reader(file),
        }
    }

    fn new(origin: Origin) -> Result<Self> {
        let progress = Progress::default();
        let source =
            Self { origin, copy: None, path: None, audio_stream: None, raw_rate: None, is_endless: false, progress };
        if source.bytes()?.peek(1)?.is_empty() { Err(Error::Empty) } else { Ok(source) }
    }

    pub(crate) fn reporting(self, progress: Progress) -> Self {
        Self { progress, ..self }
    }

    /// From the start. Those of an earlier call must not be read any more.
    pub(super) fn bytes(&self) -> Result<Bytes> {
        let mut file = match (&self.copy, &self.origin) {
            (Some(copy), _) => copy.reopen()?,
            (None, Origin::File(file, _)) => file.try_clone()?,
            (None, Origin::Pipe(pipe)) => return Ok(Bytes::of_pipe(Replay { pipe: pipe.clone(), position: 0 })),
        };
        file.rewind()?;
        let length = file.metadata()?.len();
        Ok(Bytes::new(Box::new(file), Some(length), self.progress.clone()))
    }

    /// The absolute path of a file with at least the first `count` bytes. A pipe is copied that far.
    pub(super) fn on_disk(&mut self, count: u64) -> Result<PathBuf> {
        let pipe = match &self.origin {
            Origin::File(_, path) => return Ok(path.canonicalize()?),
            Origin::Pipe(pipe) => pipe.clone(),
        };
        let mut extend = || {
            let copy = self.copy.take().map_or_else(NamedTempFile::new, Ok)?;
            let (position, copy) = (copy.as_file().metadata()?.len(), self.copy.insert(copy));
            io::copy(&mut Replay { pipe: pipe.clone(), position }.take(count.saturating_sub(position)), copy)?;
            io::Result::Ok(copy.path().to_owned())
        };
        extend().map_err(|error| {
            Error::Unusable(format!(
                "its format needs a file, and no copy could be made: {error}; give a file, or set TMPDIR"
            ))
        })
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Source").field("path", &self.path).finish_non_exhaustive()
    }
}

struct Pipe {
    reader: Box<dyn Read + Send + Sync>,
    kept: Vec<u8>,
    read: u64,
}

/// Reads what was kept of a pipe, and then the pipe.
struct Replay {
    pipe: Arc<Mutex<Pipe>>,
    position: u64,
}

impl Read for Replay {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Pipe { reader, kept, read } = &mut *self.pipe.lock().unwrap_or_else(PoisonError::into_inner);
        let count = if self.position < kept.len() as u64 {
            (&kept[self.position as usize..]).read(buffer)?
        } else if self.position == *read {
            let count = reader.read(buffer)?;
            kept.extend_from_slice(&buffer[..if *read < KEPT { count } else { 0 }]);
            *read += count as u64;
            count
        } else {
            return Err(io::Error::other("too much of the pipe has been read"));
        };
        self.position += count as u64;
        Ok(count)
    }
}
