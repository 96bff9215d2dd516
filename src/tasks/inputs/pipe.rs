//! Named pipes as inputs of a batch, which must end even if one of them never does.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

#[cfg(unix)]
pub fn is_pipe(path: &Path) -> bool {
    path.metadata().is_ok_and(|file| std::os::unix::fs::FileTypeExt::is_fifo(&file.file_type()))
}

#[cfg(not(unix))]
pub fn is_pipe(_: &Path) -> bool {
    false
}

/// The pipes of one batch. A writer may feed them in turn, so one times out only while all are silent.
#[derive(Clone)]
pub struct Pipes {
    last_heard: Arc<Mutex<Instant>>,
    /// For a writer to open it, and for its next bytes.
    patience: [Duration; 2],
}

impl Default for Pipes {
    fn default() -> Self {
        Self { last_heard: Arc::new(Instant::now().into()), patience: [10, 60].map(Duration::from_secs) }
    }
}

pub struct Pipe {
    all: Pipes,
    /// The first is empty, and says that the pipe is open.
    chunks: Mutex<Receiver<io::Result<Vec<u8>>>>,
    current: Option<Cursor<Vec<u8>>>,
    has_timed_out: bool,
}

impl Pipes {
    /// Opening and reading cannot be interrupted, so a thread does both, and is left behind if they hang.
    pub fn open(&self, path: &Path) -> Pipe {
        let ((sender, chunks), path) = (sync_channel(4), path.to_owned());
        std::thread::spawn(move || {
            let pump = || {
                let (mut file, mut chunk) = (File::open(path)?, Vec::new());
                while sender.send(Ok(chunk)).is_ok() {
                    chunk = vec![0; 1 << 16];
                    match file.read(&mut chunk)? {
                        0 => break,
                        length => chunk.truncate(length),
                    }
                }
                Ok(())
            };
            pump().or_else(|error| sender.send(Err(error)))
        });
        self.hear();
        Pipe { all: self.clone(), chunks: chunks.into(), current: None, has_timed_out: false }
    }

    fn hear(&self) {
        *self.last_heard.lock().expect("no holder panics") = Instant::now();
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let length = self.current.as_mut().map_or(Ok(0), |chunk| chunk.read(buffer))?;
            let patience = self.all.patience[usize::from(self.current.is_some())];
            if length > 0 || buffer.is_empty() {
                return Ok(length);
            } else if self.has_timed_out {
                return Err(io::Error::other(format!("nothing was written to this pipe for {patience:?}")));
            }
            match self.chunks.get_mut().expect("it is never locked").recv_timeout(patience) {
                Ok(chunk) => {
                    self.current = Some(Cursor::new(chunk?));
                    self.all.hear();
                }
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
                Err(RecvTimeoutError::Timeout) => {
                    self.has_timed_out = self.all.last_heard.lock().expect("no holder panics").elapsed() >= patience;
                }
            }
        }
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use std::io::Write;

    #[test]
    fn a_pipe_is_read_whole_or_fails_when_it_falls_silent() {
        let folder = tempfile::tempdir().unwrap();
        let read = |name: &str, patience: [u64; 2], write: fn(&Path) -> Option<File>| {
            let (path, mut bytes) = (folder.path().join(name), Vec::new());
            assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success() && is_pipe(&path));
            let mut pipe = Pipes { patience: patience.map(Duration::from_millis), ..Pipes::default() }.open(&path);
            let _writer = write(&path);
            pipe.read_to_end(&mut bytes).map_err(|error| error.to_string())
        };
        fn written(path: &Path) -> Option<File> {
            File::create(path).and_then(|mut file| file.write_all(b"RIFF").map(|()| file)).ok()
        }
        assert_eq!(read("whole", [600_000; 2], |path| written(path).and(None)), Ok(4));
        assert_eq!(read("unopened", [1, 600_000], |_| None), Err("nothing was written to this pipe for 1ms".into()));
        assert_eq!(read("stalled", [600_000, 2], written), Err("nothing was written to this pipe for 2ms".into()));
    }
}
