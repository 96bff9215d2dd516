//! How a command fails: one line on standard error, and an exit status.

use crate::{Error, Vocabulary};
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

pub enum Failure {
    /// The flags are wrong: status 2.
    Usage(String),
    Library(Error),
    /// An input failed, and its message is printed already: status 1.
    Reported,
}

pub type Outcome<T = ()> = Result<T, Failure>;

/// The library's parameters as flags.
pub struct Flags;

impl Vocabulary for Flags {
    fn name(&self, parameter: &str) -> String {
        if parameter == "output" { "-o".into() } else { format!("--{}", parameter.replace('_', "-")) }
    }

    fn given(&self, parameter: &str, value: Option<&str>) -> String {
        value.into_iter().fold(self.name(parameter), |flag, value| flag + " " + value)
    }

    fn mention(&self, parameter: &str) -> String {
        self.name(parameter)
    }
}

/// Prints one line on standard error, whatever the names in it hold.
pub fn say(message: impl Display) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", message.to_string().replace(char::is_control, "?"));
}

impl Failure {
    /// Gives the exit status.
    pub fn report(self) -> u8 {
        let (message, status) = match self {
            Self::Usage(message) => (format!("whospoke: {message}"), 2),
            Self::Reported => return 1,
            Self::Library(Error::File { cause, .. }) if is_closed_pipe(&cause) => return 0,
            Self::Library(error @ Error::File { .. }) => (error.explain(&Flags).to_string(), 1),
            Self::Library(error) => {
                (format!("whospoke: {}", error.explain(&Flags)), 1 + u8::from(error.is_about_arguments()))
            }
        };
        say(message);
        status
    }
}

/// The reader of our output has gone, as `head` does. That is no fault.
fn is_closed_pipe(error: &Error) -> bool {
    matches!(error, Error::Write(error) if error.kind() == ErrorKind::BrokenPipe)
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error)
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
