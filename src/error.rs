//! What can go wrong.

use crate::explanation::{Explanation, Fields, Vocabulary};
use std::fmt::{Debug, Display};
use std::io;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

/// Why a file, a setting or a data set could not be used. [`Error::explain`] gives its cause and a remedy.
///
/// An error about a file comes inside [`Error::File`].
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
#[error("{}", self.explain(&Fields))]
#[non_exhaustive]
pub enum Error {
    /// The file could not be opened or read.
    Io(#[from] io::Error),
    /// The file has no bytes.
    Empty,
    /// The content is not audio, is damaged, or is in a form that we do not decode.
    Undecodable(String),
    /// The content was read, but cannot be used.
    Unusable(Explanation),
    /// A model could not be downloaded or stored.
    Fetch(Download),
    /// An argument is out of range, or contradicts another.
    Invalid(Explanation),
    /// The caller cancelled the work.
    Cancelled,
    /// Another of these errors, with the file that it is about.
    #[non_exhaustive]
    File {
        /// As it was given.
        path: PathBuf,
        /// What is wrong with the file.
        cause: Box<Error>,
    },
    /// A line of text does not fit its format.
    #[non_exhaustive]
    Line {
        /// Counted from 1.
        number: usize,
        /// What is wrong, and how to correct it.
        problem: Explanation,
    },
    /// A field of [`Settings`](crate::Settings) or [`Options`](crate::Options) is out of range, or contradicts another.
    #[non_exhaustive]
    Setting {
        /// The field's name, such as `max_speakers`.
        name: &'static str,
        /// The value at fault, or 0 if that is no number.
        value: f64,
        /// What is wrong with it.
        problem: SettingProblem,
    },
    /// The recording lacks the channel that was asked for.
    #[non_exhaustive]
    NoSuchChannel {
        /// The one that was asked for.
        channel: usize,
        /// How many the recording has.
        channels: usize,
    },
    /// The recording lacks the audio stream that was asked for.
    #[non_exhaustive]
    NoSuchStream {
        /// The one that was asked for.
        stream: usize,
        /// How many the recording has.
        streams: usize,
    },
    /// The channels were to be mixed, but their sum is silence.
    ChannelsCancel,
    /// A transcript has text, but the timeline that should label it is empty.
    NoTurns,
    /// The file could not be written.
    Write(#[source] io::Error),
    /// The file is there already, and replacing it would lose something.
    Kept(Refusal),
    /// The output that was named does not suit the task.
    #[non_exhaustive]
    Output {
        /// As it was given.
        path: PathBuf,
        /// Why not.
        problem: OutputProblem,
    },
    /// What a parameter gives for each recording lacks this one.
    #[non_exhaustive]
    NoSuchRecording {
        /// Such as `speech`.
        parameter: &'static str,
        /// The recording's.
        id: String,
    },
    /// So many files cannot be the tracks of one recording, or one of them is standard input.
    NotTracks(usize),
}

/// What is wrong with a setting.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum SettingProblem {
    /// It is wrong by itself. The cause goes on from the setting's name.
    Value(Explanation),
    /// It cannot go with another.
    Excludes {
        /// A clause that goes on from the setting's name.
        reason: &'static str,
        /// The other's name.
        other: &'static str,
        /// The other's value, if only that one is at fault.
        value: Option<&'static str>,
    },
    /// It is above the setting with this name and value.
    Above(&'static str, usize),
}

/// Why a file is not replaced unless that is forced.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Refusal {
    /// We did not write it, or it was edited since.
    Foreign,
    /// It is the result of another recording with the same name, which may be known.
    Namesake(Option<PathBuf>),
    /// A later version wrote it.
    Later,
    /// The task reads it.
    Input,
    /// We wrote it, with a user's words, names or corrections in it.
    UsersWork,
    /// Its turns were corrected, and the audio no longer has the length that it had then.
    OtherLength,
    /// It was edited, and linking can take the edits in from this folder.
    Edited(PathBuf),
}

/// Why a path does not suit as a task's output.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum OutputProblem {
    /// It is an input that is never replaced, or has the name of audio.
    Audio,
    /// It is another input.
    Input,
    /// The task fills a folder.
    NoFolder,
    /// It is a folder of inputs, which the outputs would join.
    InputFolder,
    /// Its format holds one recording, and there are several.
    OneRecording,
}

/// A download that failed.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Download {
    /// The one that takes a copy of the model, such as `overlap_model`.
    pub parameter: &'static str,
    /// What went wrong.
    pub problem: Explanation,
}

impl std::fmt::Display for Download {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}", self.problem)
    }
}

/// A result with this crate's [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// The cause, with the file that it is about, and the remedy. Parameters go by their names in `words`.
    pub fn explain(&self, words: &dyn Vocabulary) -> Explanation {
        let lower = |parameter: &str| format!("give {} a lower number", words.mention(parameter));
        match self {
            Self::Io(error) => {
                Explanation::new(format!("cannot be read: {error}"), "check the path and its permissions")
            }
            Self::Empty => Explanation::new("it is empty (0 bytes)", "copy or record it again"),
            Self::Undecodable(cause) => Explanation::new(
                format!("cannot be decoded: {cause}"),
                "if it plays elsewhere, export it from there, or convert it with `ffmpeg -i INPUT OUTPUT.wav`",
            ),
            Self::Unusable(problem) | Self::Invalid(problem) => problem.clone(),
            Self::Fetch(Download { parameter, problem: Explanation { cause, remedy } }) => Explanation::new(
                format!("cannot fetch the {}: {cause}", parameter.replace('_', " ")),
                format!(
                    "{}, or copy the file from another machine for {}",
                    remedy.as_deref().unwrap_or("try again"),
                    words.mention(parameter)
                ),
            ),
            Self::Cancelled => Explanation::note("the work was cancelled"),
            Self::File { path, cause } => cause.explain(words).in_file(path),
            Self::Line { number, problem } => problem.clone().at(format_args!("line {number}")),
            Self::Setting { name, value, problem } => problem.explain(&words.name(name), *value, words),
            Self::NoSuchChannel { channel, channels } => {
                Explanation::new(format!("it has no channel {channel}, only {channels}"), lower("channel"))
            }
            Self::NoSuchStream { stream, streams } => {
                Explanation::new(format!("it has no audio stream {stream}, only {streams}"), lower("audio_stream"))
            }
            Self::ChannelsCancel => Explanation::new(
                "its channels are in opposite phase and cancel when mixed",
                format!("take one with {}", words.given("channel", Some("1"))),
            ),
            Self::NoTurns => Explanation::new(
                format!("it has text, but {} has no turns to give it to", words.mention("turns")),
                "check those",
            ),
            Self::Write(error) => Explanation::new(
                format!("cannot be written: {error}"),
                "check the path, its permissions and the free space",
            ),
            Self::Kept(refusal) => refusal.explain(words),
            Self::Output { path, problem } => problem.explain(path, words),
            Self::NoSuchRecording { parameter, id } => Explanation::new(
                format!("{} has no recording {id}", words.mention(parameter)),
                "add it, or correct the id there",
            ),
            Self::NotTracks(count) => Explanation::new(
                format!("{} takes 2 to 64 files and no standard input, and got {count}", words.mention("multitrack")),
                format!("for the channels of one file, give {}", words.given("channel", Some("split"))),
            ),
        }
    }

    /// Whether the call is at fault, and not a file.
    pub fn is_about_arguments(&self) -> bool {
        matches!(self, Self::Invalid(_) | Self::Setting { .. } | Self::Output { .. } | Self::NotTracks(_))
    }

    /// As an error about this file, unless it names one already, is about none, or the path is empty.
    #[must_use]
    pub fn in_file(self, path: &Path) -> Self {
        match self {
            Self::Cancelled | Self::File { .. } | Self::Setting { .. } | Self::Output { .. } => self,
            _ if path == "" => self,
            cause => Self::File { path: path.to_owned(), cause: Box::new(cause) },
        }
    }

    /// Without the file that it is about.
    #[must_use]
    pub fn without_file(self) -> Self {
        if let Self::File { cause, .. } = self { *cause } else { self }
    }

    /// An [`Error::Unusable`].
    pub fn unusable(cause: impl Display, remedy: impl Display) -> Self {
        Self::Unusable(Explanation::new(cause, remedy))
    }

    pub(crate) fn invalid(cause: impl Display, remedy: impl Display) -> Self {
        Self::Invalid(Explanation::new(cause, remedy))
    }

    pub(crate) fn line(number: usize, cause: impl Display, remedy: impl Display) -> Self {
        Self::Line { number, problem: Explanation::new(cause, remedy) }
    }

    pub(crate) fn setting(name: &'static str, value: f64, cause: impl Display, remedy: impl Display) -> Self {
        Self::Setting { name, value, problem: SettingProblem::Value(Explanation::new(cause, remedy)) }
    }

    #[cfg(feature = "tasks")]
    pub(crate) fn excludes(
        name: &'static str,
        reason: &'static str,
        other: (&'static str, Option<&'static str>),
    ) -> Self {
        Self::Setting { name, value: 0.0, problem: SettingProblem::Excludes { reason, other: other.0, value: other.1 } }
    }
}

impl SettingProblem {
    fn explain(&self, name: &str, value: f64, words: &dyn Vocabulary) -> Explanation {
        match *self {
            Self::Value(ref problem) => Explanation { cause: format!("{name} {}", problem.cause), ..problem.clone() },
            Self::Excludes { reason, other, value } => {
                let other = value.map_or(words.name(other), |value| words.given(other, Some(value)));
                Explanation::new(format!("{name} {reason}, so it cannot go with {other}"), "drop one or the other")
            }
            Self::Above(other, most) => Explanation::new(
                format!("{name} ({value}) is above {} ({most})", words.name(other)),
                "swap them or drop one",
            ),
        }
    }
}

impl Refusal {
    fn explain(&self, words: &dyn Vocabulary) -> Explanation {
        let (cause, remedy) = match self {
            Self::Foreign => {
                ("exists, and we did not write it or it was edited since".into(), "name another output".into())
            }
            Self::Namesake(other) => {
                let other = other.as_ref().map_or(String::new(), |path| format!(", {}", path.display()));
                (format!("is the result of another recording of this name{other}"), "give another folder".into())
            }
            Self::Later => ("was written by a later version of whospoke".into(), "use that version".into()),
            Self::Input => ("it is an input".into(), "give another folder".into()),
            Self::UsersWork => ("it holds your words, names or corrections".into(), "name another output".into()),
            Self::OtherLength => (
                "its length has changed since its turns were corrected".into(),
                format!("correct them again and give them as {}", words.mention("turns")),
            ),
            Self::Edited(folder) => {
                let turns = words.given("turns", Some(&folder.to_string_lossy()));
                ("it was edited".to_owned(), format!("give {turns} to keep the edits"))
            }
        };
        Explanation::new(cause, format!("{remedy}, or give {} to replace it", words.given("force", None)))
    }
}

impl OutputProblem {
    fn explain(self, path: &Path, words: &dyn Vocabulary) -> Explanation {
        let output = words.given("output", Some(&path.to_string_lossy()));
        let (cause, remedy) = match self {
            Self::Audio => ("would overwrite an input or pass for audio", "name another file".into()),
            Self::Input => {
                ("would overwrite an input", format!("name another file, or give {}", words.given("force", None)))
            }
            Self::NoFolder => ("is no folder, but the results need a folder", "name one".into()),
            Self::InputFolder => ("is an input folder, so its clips would become inputs", "name another".into()),
            Self::OneRecording => (
                "is in a format that holds one recording, and there are several",
                format!("give {} a folder", words.mention("output")),
            ),
        };
        Explanation::new(format!("{output} {cause}"), remedy)
    }
}

/// NaN lies in no range.
fn out_of_range<T: PartialOrd + Debug>(value: &T, range: &RangeInclusive<T>) -> Option<Explanation> {
    let remedy = || format!("give a value from {:?} to {:?}", range.start(), range.end());
    (!range.contains(value)).then(|| Explanation::new(format!("is {value:?}"), remedy()))
}

/// Checks that an argument, which `what` describes, lies in its range.
pub(crate) fn check_range<T: PartialOrd + Debug>(what: &str, value: T, range: RangeInclusive<T>) -> Result<T> {
    let invalid = |problem: Explanation| Explanation { cause: format!("{what} {}", problem.cause), ..problem };
    out_of_range(&value, &range).map_or(Ok(value), |problem| Err(Error::Invalid(invalid(problem))))
}

/// Checks that the setting with this `name` lies in its range.
///
/// # Errors
/// [`Error::Setting`] if it does not.
pub fn check_setting<T: PartialOrd + Debug>(name: &'static str, value: T, range: RangeInclusive<T>) -> Result<T> {
    let Some(problem) = out_of_range(&value, &range) else { return Ok(value) };
    Err(Error::Setting {
        name,
        value: format!("{value:?}").parse().unwrap_or(0.0),
        problem: SettingProblem::Value(problem),
    })
}
