//! What can go wrong. Each message gives the cause and a remedy.

use std::fmt::Debug;
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

const CONVERT: &str = "export it from there, or convert it with `ffmpeg -i INPUT OUTPUT.wav`";

/// Why a file, a setting or a data set could not be used.
///
/// The readers in [`annotation`](crate::annotation) and [`audio`](crate::audio), and the calls that take
/// [`Options`](crate::Options), wrap an error about a file in [`Error::File`]. Other functions give the cause alone.
///
/// ```
/// use whospoke::annotation::Format;
/// use whospoke::Error;
///
/// match Format::Rttm.read("fixtures/conversation.txt") {
///     Err(Error::File { path, cause, .. }) => {
///         assert!(path.ends_with("conversation.txt"));
///         assert!(matches!(*cause, Error::Line { number: 1, .. }));
///     }
///     other => panic!("this file is not RTTM: {other:?}"),
/// }
/// ```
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
    /// The content was read, but cannot be used.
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
    /// Another of these errors, with the file that it is about.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// As it was given.
        path: PathBuf,
        /// What is wrong with the file.
        cause: Box<Error>,
    },
    /// A line of text does not fit its format.
    #[error("line {number}: {problem}")]
    #[non_exhaustive]
    Line {
        /// Counted from 1.
        number: usize,
        /// What is wrong, and how to correct it.
        problem: String,
    },
    /// A field of [`Settings`](crate::Settings) or [`Options`](crate::Options) is out of range, or contradicts another.
    #[error("{name} {problem}")]
    #[non_exhaustive]
    Setting {
        /// The field's name, such as `max_speakers`.
        name: &'static str,
        /// The value at fault.
        value: f64,
        /// What is wrong, and how to correct it.
        problem: String,
    },
    /// The recording lacks the channel that was asked for.
    #[error("it has no channel {channel}, only {channels}; set `channel` to one of those, counted from 1")]
    #[non_exhaustive]
    NoSuchChannel {
        /// The one that was asked for.
        channel: usize,
        /// How many the recording has.
        channels: usize,
    },
    /// The recording lacks the audio stream that was asked for.
    #[error("it has no audio stream {stream}, only {streams}; set `audio_stream` to one of those, counted from 1")]
    #[non_exhaustive]
    NoSuchStream {
        /// The one that was asked for.
        stream: usize,
        /// How many the recording has.
        streams: usize,
    },
    /// The channels were to be mixed, but their sum is silence.
    #[error("its channels are in opposite phase and cancel when mixed; take one with `Channel::One(1)`")]
    ChannelsCancel,
    /// A transcript has text, but the timeline that should label it is empty.
    #[error("it has text, but there are no turns to give it to; check the timeline")]
    NoTurns,
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Cancelled | Self::File { .. } => self,
            cause => Self::File { path: path.to_owned(), cause: Box::new(cause) },
        }
    }

    /// For the functions that are older than the variants with fields: their callers match the variants with text.
    pub(crate) fn flattened(self) -> Self {
        match self {
            Self::File { cause, .. } => cause.flattened(),
            Self::Setting { .. } => Self::Invalid(self.to_string()),
            Self::ChannelsCancel => Self::Unusable(self.to_string()),
            other => other,
        }
    }
}

/// What is wrong with a value that lies outside its range. NaN always does.
pub(crate) fn out_of_range<T: PartialOrd + Debug>(value: &T, range: &RangeInclusive<T>) -> Option<String> {
    (!range.contains(value))
        .then(|| format!("is {value:?}; give a value from {:?} to {:?}", range.start(), range.end()))
}

/// Checks that an argument lies in its range.
pub(crate) fn check_range<T: PartialOrd + Debug>(name: &str, value: T, range: RangeInclusive<T>) -> Result<T> {
    out_of_range(&value, &range).map_or(Ok(value), |problem| Err(Error::Invalid(format!("{name} {problem}"))))
}
