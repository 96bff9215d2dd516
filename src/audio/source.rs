//! Where the bytes of a recording come from: a file, memory, a pipe or standard input.

use super::bytes::Bytes;
use super::pipe::Pipe;
use crate::progress::Progress;
use crate::{Error, Result};
use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use symphonia::core::io::MediaSource;

/// The bytes of a recording, from a file or any other reader.
pub struct Source {
    origin: Origin,
    /// Of a pipe or of memory. It has no name, so it is gone however the process ends.
    copy: Option<SharedFile>,
    /// Empty unless it has one.
    pub(super) path: PathBuf,
    pub(super) audio_stream: Option<usize>,
    /// Of samples that have no header.
    pub(super) raw_rate: Option<u32>,
    pub(super) is_endless: bool,
    /// Is told the share of the recording that each read takes.
    pub(super) progress: Progress,
}

#[derive(Clone)]
enum Origin {
    File(SharedFile),
    Memory(Memory),
    Pipe(Pipe),
}

/// Where another program finds the bytes.
pub(super) enum OnDisk {
    Named(PathBuf),
    Unnamed(File),
}

impl Source {
    /// Opens a file or a named pipe.
    ///
    /// # Errors
    /// [`Error::File`], if it cannot be read or is empty.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self::file(path).map_err(|error| error.in_file(path))?.called(path))
    }

    /// The same, where `-` is standard input.
    ///
    /// # Errors
    /// The same.
    pub fn named(path: &Path) -> Result<Self> {
        if path != "-" {
            return Self::open(path);
        }
        Ok(Self::from_reader(io::stdin()).map_err(|error| error.in_file(path))?.called(path))
    }

    /// Takes bytes that can be read only once, such as standard input.
    ///
    /// MP4, CAF and the formats that need ffmpeg are copied to a temporary file when they are decoded.
    ///
    /// # Errors
    /// If they cannot be read, or are none.
    pub fn from_reader(reader: impl Read + Send + Sync + 'static) -> Result<Self> {
        Self::new(Origin::Pipe(Pipe::new(reader)))
    }

    pub(super) fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Result<Self> {
        Self::new(Origin::Memory(Memory(Arc::new(bytes))))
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

    /// With this path in its errors.
    pub(crate) fn called(self, path: &Path) -> Self {
        Self { path: path.to_owned(), ..self }
    }

    fn file(path: &Path) -> Result<Self> {
        let folder = || Error::unusable("this is a folder", "name an audio file");
        let file = File::open(path).map_err(|error| if path.is_dir() { folder() } else { error.into() })?;
        match file.metadata()? {
            kind if kind.is_dir() => Err(folder()),
            kind if kind.is_file() => Self::new(Origin::File(SharedFile::new(file))),
            _ => Self::from_reader(file),
        }
    }

    fn new(origin: Origin) -> Result<Self> {
        let (path, progress) = Default::default();
        let source = Self { origin, copy: None, path, audio_stream: None, raw_rate: None, is_endless: false, progress };
        if source.bytes()?.peek(1)?.is_empty() { Err(Error::Empty) } else { Ok(source) }
    }

    /// Whether it can be read only once.
    pub(super) fn is_pipe(&self) -> bool {
        matches!(self.origin, Origin::Pipe(_)) && self.copy.is_none()
    }

    /// For another reading. That of a pipe fails, unless the pipe was [spooled](Source::spool) before the first.
    pub(super) fn again(&self) -> Self {
        let Self { origin, copy, path, progress, .. } = self;
        Self { origin: origin.clone(), copy: copy.clone(), path: path.clone(), progress: progress.clone(), ..*self }
    }

    /// From the start.
    pub(super) fn bytes(&self) -> Result<Bytes> {
        let stored: Box<dyn MediaSource> = match (&self.origin, &self.copy) {
            (Origin::Memory(memory), _) => Box::new(Cursor::new(memory.clone())),
            (Origin::File(file), _) | (Origin::Pipe(_), Some(file)) => Box::new(file.clone()),
            (Origin::Pipe(pipe), None) => return Ok(Bytes::of_pipe(pipe.at(0))),
        };
        let length = stored.byte_len();
        Ok(Bytes::new(stored, length, self.progress.clone()))
    }

    /// Copies a pipe to a file, so that it can be read in any order and more than once.
    pub(super) fn spool(&mut self) -> Result<()> {
        if let Origin::Pipe(_) = self.origin { self.on_disk(u64::MAX).map(drop) } else { Ok(()) }
    }

    /// A file with at least the first `count` bytes. What is no file is copied that far.
    pub(super) fn on_disk(&mut self, count: u64) -> Result<OnDisk> {
        let copied = self.copy.as_ref().and_then(MediaSource::byte_len).unwrap_or(0);
        let rest: Box<dyn Read> = match &self.origin {
            Origin::File(_) => return Ok(OnDisk::Named(self.path.canonicalize()?)),
            Origin::Memory(memory) => Box::new(&memory.as_ref()[copied as usize..]),
            Origin::Pipe(pipe) => Box::new(pipe.at(copied)),
        };
        let extend = || {
            let copy = self.copy.take().map_or_else(|| tempfile::tempfile().map(SharedFile::new), Ok)?;
            let mut file = self.copy.insert(copy).lock();
            file.seek(SeekFrom::End(0))?;
            io::copy(&mut rest.take(count.saturating_sub(copied)), &mut *file)?;
            file.try_clone().map(OnDisk::Unnamed)
        };
        extend().map_err(|error: io::Error| {
            Error::unusable(
                format!("it needs a copy on disk, and none could be made: {error}"),
                "give a file, or set TMPDIR",
            )
        })
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Source").field("path", &self.path).finish_non_exhaustive()
    }
}

#[derive(Clone)]
struct Memory(Arc<dyn AsRef<[u8]> + Send + Sync>);

impl AsRef<[u8]> for Memory {
    fn as_ref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

/// An open file in which each clone has a position of its own.
#[derive(Clone)]
struct SharedFile {
    file: Arc<Mutex<File>>,
    position: u64,
}

impl SharedFile {
    fn new(file: File) -> Self {
        Self { file: Arc::new(file.into()), position: 0 }
    }

    fn lock(&self) -> MutexGuard<'_, File> {
        self.file.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn placed(&self) -> io::Result<MutexGuard<'_, File>> {
        let mut file = self.lock();
        file.seek(SeekFrom::Start(self.position)).map(|_| file)
    }
}

impl Read for SharedFile {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.placed()?.read(buffer)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for SharedFile {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = self.placed()?.seek(target)?;
        self.position = position;
        Ok(position)
    }
}

impl MediaSource for SharedFile {
    fn is_seekable(&self) -> bool {
        true
    }

    fn byte_len(&self) -> Option<u64> {
        self.lock().metadata().ok().map(|file| file.len())
    }
}
