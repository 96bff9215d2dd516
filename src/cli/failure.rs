//! How a command fails: one line on standard error, and an exit status.

use crate::batch::{Refusal, Slot};
use std::fmt::{Debug, Display};
use std::io::{self, Write};
use std::ops::RangeInclusive;
use std::path::Path;
use whospoke::Error;

pub enum Failure {
    /// The flags are wrong: status 2.
    Usage(String),
    /// An input or an output failed: status 1.
    File(String),
    /// The same, with the messages printed already.
    Reported,
    /// The reader of our output has gone, as `head` does. That is no fault.
    ClosedPipe,
}

pub type Outcome<T = ()> = Result<T, Failure>;

pub fn warn(path: &Path, warning: impl Display) {
    say(format!("{}: warning: {warning}", path.display()));
}

/// Prints one line on standard error, whatever the names in it hold.
pub fn say(message: impl Display) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", message.to_string().replace(char::is_control, "?"));
}

impl Failure {
    pub fn of_file(path: &Path, cause: impl Display) -> Self {
        Self::File(format!("{}: {cause}", path.display()))
    }

    /// `path` is the one that the user gave, which is not the library's when that read a copy.
    pub fn of_error(path: &Path, error: Error) -> Self {
        Self::of_file(path, with_flags(error))
    }

    /// For an error that names its own file.
    pub fn of_library(error: Error) -> Self {
        match error {
            Error::File { path, cause, .. } => Self::of_error(&path, *cause),
            error => usage(error),
        }
    }

    pub fn of_writing(path: &Path, error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::of_file(
                path,
                format!("cannot be written: {error}; check the path, its permissions and the free space"),
            ),
        }
    }

    pub fn of_slot(slot: &Slot, refusal: Refusal) -> Self {
        match refusal {
            Refusal::Io(error) => Self::of_writing(&slot.path, error),
            refusal => Self::of_file(&slot.path, refusal),
        }
    }

    /// Gives the exit status.
    pub fn report(self) -> u8 {
        let (message, status) = match self {
            Self::Usage(message) => (Some(format!("whospoke: {message}")), 2),
            Self::File(message) => (Some(message), 1),
            Self::Reported => (None, 1),
            Self::ClosedPipe => (None, 0),
        };
        message.inspect(|message| say(message));
        status
    }
}

impl From<clap::Error> for Failure {
    /// Keeps clap's message and tips, without its usage block.
    fn from(error: clap::Error) -> Self {
        let text = error.to_string();
        let paragraphs = text
            .trim_start_matches("error: ")
            .split("\n\n")
            .filter(|part| !part.starts_with("Usage:") && !part.starts_with("For more"));
        let paragraphs: Vec<String> =
            paragraphs.map(|part| part.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
        Self::Usage(format!("{}; see --help", paragraphs.join("; ")))
    }
}

/// For settings that the library refuses.
pub fn usage(error: Error) -> Failure {
    Failure::Usage(with_flags(error))
}

/// The library's message, with flags where it names settings and functions, and without its path.
pub fn with_flags(error: Error) -> String {
    let message = error.to_string();
    let cause = message.rsplit_once("; ").map_or(&*message, |(cause, _remedy)| cause);
    match error {
        Error::File { cause, .. } => with_flags(*cause),
        Error::Setting { .. } => message.replace('_', "-"),
        Error::NoSuchChannel { .. } => format!("{cause}; give --channel a lower number"),
        Error::NoSuchStream { .. } => format!("{cause}; give --audio-stream a lower number"),
        Error::ChannelsCancel => format!("{cause}; take one with --channel 1"),
        Error::NoTurns => "it has text, but --turns has no turns to give it to; check that file".into(),
        Error::Fetch(_) => message.replace("use `OverlapModel::load`", "give --overlap-model FILE"),
        _ => message,
    }
}

/// For the flags that the library does not see. NaN never lies in a range.
pub fn check_range<T: PartialOrd + Debug>(flag: &str, value: T, range: RangeInclusive<T>) -> whospoke::Result<T> {
    let refusal = format!("{flag} is {value:?}; give a value from {:?} to {:?}", range.start(), range.end());
    if range.contains(&value) { Ok(value) } else { Err(Error::Invalid(refusal)) }
}
