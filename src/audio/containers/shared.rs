//! Lending bytes to one of Symphonia's readers, which never gives them back.

use crate::Result;
use std::io::{self, ErrorKind, Read};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::FormatReader;
use symphonia::core::io::{MediaSourceStream, ReadOnlySource};
use symphonia::core::packet::Packet;

pub struct Shared<T>(Arc<Mutex<T>>);

impl<T: Read + Send + 'static> Shared<T> {
    pub fn new(inner: T) -> Self {
        Self(Arc::new(Mutex::new(inner)))
    }

    /// It cannot seek, so the reader neither guesses a length nor trips over the file's end.
    pub fn lend(&self) -> MediaSourceStream<'static> {
        MediaSourceStream::new(Box::new(ReadOnlySource::new(Self(self.0.clone()))), Default::default())
    }

    pub fn get(&self) -> MutexGuard<'_, T> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes the reader that it was lent to.
    pub fn take_back(self, reader: impl FormatReader) -> T {
        drop(reader);
        let inner = Arc::into_inner(self.0).expect("the reader had the only other handle");
        inner.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Read + Send + 'static> Read for Shared<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.get().read(buffer)
    }
}

/// The bytes may end anywhere. Whether that is too early is for the caller to say.
pub fn next_packet(reader: &mut impl FormatReader) -> Result<Option<Packet>> {
    match reader.next_packet() {
        Err(Failure::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => Ok(None),
        packet => Ok(packet?),
    }
}
