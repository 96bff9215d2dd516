//! What can go wrong. Each message gives the cause and a remedy; the caller knows the file and names it.

use std::io;

const CONVERT: &str = "convert it with `ffmpeg -i INPUT -ac 1 -ar 16000 OUTPUT.wav`";

/// Why a recording, a setting or a data set could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file could not be opened or read.
    #[error("cannot be read: {0}; check the path and its permissions")]
    Io(#[from] io::Error),
    /// The file has no bytes.
    #[error("it is empty (0 bytes); copy or record it again")]
    Empty,
    /// The content is not audio, is damaged, or is in a form that we do not decode.
    #[error("cannot be decoded: {0}; if it plays elsewhere, {CONVERT}")]
    Undecodable(String),
    /// The audio decodes, but its samples cannot be used.
    #[error("{0}")]
    Unusable(String),
    /// The overlap model could not be downloaded or stored.
    #[error("cannot fetch the overlap model: {0}")]
    Fetch(String),
    /// A setting or an argument is out of range, or contradicts another.
    #[error("{0}")]
    Invalid(String),
    /// The caller cancelled the work.
    #[error("the work was cancelled")]
    Cancelled,
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// Checks that a setting lies in its range. NaN never does.
pub(crate) fn check_range<T>(name: &str, value: T, range: std::ops::RangeInclusive<T>) -> Result<T>
where
    T: PartialOrd + std::fmt::Debug,
{
    if range.contains(&value) {
        return Ok(value);
    }
    Err(Error::Invalid(format!("{name} is {value:?}; give a value from {:?} to {:?}", range.start(), range.end())))
}
