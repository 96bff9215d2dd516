//! Bytes that come once, whose start is kept for a second reader if the first does not know the format.

use std::io::{self, Read};
use std::sync::{Arc, Mutex, PoisonError};

pub const KEPT: u64 = 4 << 20;

#[derive(Clone)]
pub struct Pipe {
    shared: Arc<Mutex<Shared>>,
    position: u64,
}

struct Shared {
    reader: Box<dyn Read + Send + Sync>,
    kept: Vec<u8>,
    read: u64,
}

impl Pipe {
    pub fn new(reader: impl Read + Send + Sync + 'static) -> Self {
        Self { shared: Arc::new(Shared { reader: Box::new(reader), kept: Vec::new(), read: 0 }.into()), position: 0 }
    }

    /// Another reader of the same pipe.
    pub fn at(&self, position: u64) -> Self {
        Self { shared: self.shared.clone(), position }
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Shared { reader, kept, read } = &mut *self.shared.lock().unwrap_or_else(PoisonError::into_inner);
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
