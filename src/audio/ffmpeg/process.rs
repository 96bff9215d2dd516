//! A running ffmpeg. It may stall or flood its messages, so nothing here waits or reads without a limit.

use crate::audio::bytes::Bytes;
use crate::{Error, Result};
use std::io::{self, BufRead, BufReader, Cursor, ErrorKind, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const PATIENCE: Duration = Duration::from_secs(if cfg!(test) { 1 } else { 30 });
/// The bytes of its messages that are looked at.
const MOST_MESSAGES: u64 = 4 << 20;

/// It is ended when this is dropped.
pub struct Process {
    child: Child,
    complaint: Option<Mutex<Receiver<String>>>,
}

fn stalled() -> io::Error {
    io::Error::new(ErrorKind::TimedOut, format!("ffmpeg stalled for {} s", PATIENCE.as_secs()))
}

/// A pipe whose reads fail after waiting too long.
struct Watched {
    chunks: Mutex<Receiver<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    /// For all reads together.
    deadline: Option<Instant>,
}

impl Watched {
    fn new(mut pipe: impl Read + Send + 'static, deadline: Option<Instant>) -> io::Result<Self> {
        let ((sender, chunks), mut buffer) = (sync_channel(4), vec![0; 1 << 16]);
        std::thread::Builder::new().spawn(move || {
            while let Ok(count @ 1..) = pipe.read(&mut buffer)
                && sender.send(buffer[..count].to_vec()).is_ok()
            {}
        })?;
        Ok(Self { chunks: chunks.into(), chunk: Cursor::default(), deadline })
    }
}

impl Read for Watched {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.fill_buf()?.is_empty() {
            let patience = self.deadline.map_or(Some(PATIENCE), |end| end.checked_duration_since(Instant::now()));
            match self
                .chunks
                .get_mut()
                .unwrap_or_else(PoisonError::into_inner)
                .recv_timeout(patience.ok_or_else(stalled)?)
            {
                Ok(chunk) => self.chunk = Cursor::new(chunk),
                Err(RecvTimeoutError::Timeout) => return Err(stalled()),
                Err(RecvTimeoutError::Disconnected) => {}
            }
        }
        self.chunk.read(buffer)
    }
}

impl Process {
    /// The messages of a run that has no other output.
    pub fn messages(mut command: Command) -> io::Result<String> {
        let (mut process, mut bytes) =
            (Self { child: command.stdout(Stdio::null()).spawn()?, complaint: None }, Vec::new());
        let messages =
            Watched::new(process.child.stderr.take().expect("it is piped"), Some(Instant::now() + PATIENCE))?;
        messages.take(MOST_MESSAGES).read_to_end(&mut bytes).map(|_| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Complaints of the picture's codec do not concern us.
    pub fn start(mut command: Command, picture: Option<&str>) -> Result<(Self, Bytes)> {
        let mut child = command.stdout(Stdio::piped()).spawn()?;
        let (output, mut messages) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");
        let ((sender, complaint), ignored) = (sync_channel(1), picture.map(|codec| format!("[{codec} @")));
        let process = Self { child, complaint: Some(complaint.into()) };
        std::thread::Builder::new().spawn(move || {
            first_complaint(messages.by_ref().take(MOST_MESSAGES), ignored).map(|complaint| sender.send(complaint));
            // ffmpeg would stop at a full pipe.
            io::copy(&mut messages, &mut io::sink())
        })?;
        Ok((process, Bytes::of_pipe(Watched::new(output, None)?)))
    }

    /// Waits for its end, and gives the complaint of a run that went on in spite of it.
    pub fn finish(&mut self) -> Result<Option<String>> {
        let deadline = Instant::now() + PATIENCE;
        let status = loop {
            match self.child.try_wait()? {
                Some(status) => break status,
                None if Instant::now() > deadline => return Err(stalled().into()),
                None => std::thread::sleep(Duration::from_millis(2)),
            }
        };
        let complaint = self.complaint.take().and_then(|own| own.into_inner().ok()?.recv_timeout(PATIENCE).ok());
        if status.success() {
            return Ok(complaint);
        }
        Err(Error::Undecodable(format!("ffmpeg failed before its end ({})", complaint.unwrap_or(status.to_string()))))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has ended already.
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

fn first_complaint(messages: impl Read, ignored: Option<String>) -> Option<String> {
    let lines = BufReader::new(messages).split(b'\n').map_while(io::Result::ok);
    let complaint = lines.map(|line| String::from_utf8_lossy(&line).into_owned()).find(|line| {
        !line.trim().is_empty() && !line.starts_with(' ') && !ignored.as_ref().is_some_and(|tag| line.starts_with(tag))
    })?;
    // The tag holds an address in memory, which would make two runs differ.
    Some(complaint.rsplit("] ").next().unwrap_or_default().trim().chars().take(200).collect())
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    fn shell(script: &str) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script]).stderr(Stdio::piped());
        command
    }

    #[test]
    fn a_program_that_stalls_or_floods_is_given_up() {
        assert_eq!(Process::messages(shell("exec sleep 60")).unwrap_err().kind(), ErrorKind::TimedOut);
        assert!(Process::messages(shell("exec yes >&2")).map_or(true, |text| text.len() as u64 == MOST_MESSAGES));
        let (mut process, mut output) = Process::start(shell("printf ab; exec yes >&2 3>&1"), None).unwrap();
        assert_eq!(output.peek(2).unwrap(), b"ab");
        assert!(process.finish().unwrap_err().to_string().contains("stalled"));
        assert_eq!(
            Process::start(shell("exec sleep 60"), None).unwrap().1.peek(1).unwrap_err().kind(),
            ErrorKind::TimedOut
        );
    }
}
