//! Errors and warnings as sentences, in the words of the front end that shows them.

use std::fmt::{self, Display};
use std::path::Path;

/// What is wrong, and what to do about it. It displays as `cause; remedy`.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Explanation {
    /// A clause such as `it is empty`.
    pub cause: String,
    /// A clause such as `record it again`, unless nothing can or need be done.
    pub remedy: Option<String>,
}

impl Explanation {
    /// For a problem that has a remedy.
    pub fn new(cause: impl Display, remedy: impl Display) -> Self {
        Self { cause: cause.to_string(), remedy: Some(remedy.to_string()) }
    }

    /// For one that has none.
    pub fn note(cause: impl Display) -> Self {
        Self { cause: cause.to_string(), remedy: None }
    }

    /// With a place, such as a line, before the cause.
    pub(crate) fn at(self, place: impl Display) -> Self {
        Self { cause: format!("{place}: {}", self.cause), ..self }
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        self.at(path.display())
    }
}

impl Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.cause)?;
        self.remedy.iter().try_for_each(|remedy| write!(f, "; {remedy}"))
    }
}

/// What a front end calls the library's parameters, which go by their fields' names.
///
/// ```
/// use whospoke::{Error, Vocabulary};
///
/// struct Menu;
///
/// impl Vocabulary for Menu {
///     fn name(&self, parameter: &str) -> String {
///         format!("Settings > {parameter}")
///     }
///
///     fn given(&self, parameter: &str, value: Option<&str>) -> String {
///         format!("{} > {}", self.name(parameter), value.unwrap_or("on"))
///     }
/// }
///
/// assert_eq!(Error::ChannelsCancel.explain(&Menu).remedy.unwrap(), "take one with Settings > channel > 1");
/// ```
pub trait Vocabulary {
    /// Such as `--min-speakers` for `min_speakers`.
    fn name(&self, parameter: &str) -> String;

    /// The parameter with a value, or else switched on.
    fn given(&self, parameter: &str, value: Option<&str>) -> String;

    /// The name inside a sentence, where it must not pass for a word.
    fn mention(&self, parameter: &str) -> String {
        format!("`{}`", self.name(parameter))
    }
}

/// The words of a Rust program, which `Display` uses.
pub struct Fields;

impl Vocabulary for Fields {
    fn name(&self, parameter: &str) -> String {
        match parameter {
            "overlap_model" => "OverlapModel::load",
            "embedding_model" => "EmbeddingModel::load",
            field => field,
        }
        .into()
    }

    fn given(&self, parameter: &str, value: Option<&str>) -> String {
        format!("`{parameter}` set{}", value.map_or(String::new(), |value| format!(" to {value}")))
    }
}
