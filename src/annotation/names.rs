//! Names that a user gives to labels.

use super::Timeline;
use super::is_anonymous;
use super::text::{composed, field};
use crate::{Error, Result, Warning};
use std::collections::HashSet;
use std::time::Duration;

/// Names for labels, such as Ann for `S1`. Two speakers with one name become one.
///
/// A label may be typed as `s1`, and with a space where RTTM has `_`.
///
/// ```
/// let names = whospoke::annotation::Names::new([("s1", "Ann"), ("Bo Li", "Bo")])?;
/// assert_eq!(["S1", "S2", "Bo_Li"].map(|label| names.of(label)), ["Ann", "S2", "Bo"]);
/// # Ok::<(), whospoke::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Names(Vec<(String, String)>);

fn key(label: &str) -> String {
    let is_numbered = label.strip_prefix('s').is_some_and(|number| number.parse::<u32>().is_ok());
    field(&if is_numbered { label.to_uppercase() } else { label.to_owned() })
}

/// As `Ann,S2=Bo` does.
fn holds_pair(name: &str) -> bool {
    name.split_once('=')
        .and_then(|(start, _)| start.trim_end().rsplit_once([',', ';', ' ']))
        .is_some_and(|(_, label)| is_anonymous(label))
}

impl Names {
    /// Takes each label with its name.
    ///
    /// # Errors
    /// [`Error::Setting`] if one is blank or has a line break or a tab, or a label gets two names.
    pub fn new(pairs: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>) -> Result<Self> {
        let trimmed = |text: &str| composed(text.trim());
        let names =
            Self(pairs.into_iter().map(|(label, name)| (trimmed(label.as_ref()), trimmed(name.as_ref()))).collect());
        for (label, name) in &names.0 {
            if [label, name].iter().any(|text| text.is_empty() || text.contains(char::is_control)) {
                let remedy = "give a speaker's label and a name on one line, without tabs";
                return Err(Error::setting("name", 0.0, format!("gives {label:?} the name {name:?}"), remedy));
            } else if holds_pair(name) {
                return Err(Error::setting(
                    "name",
                    0.0,
                    format!("gives {label} the name {name:?}, which holds another pair"),
                    "give each pair by itself",
                ));
            } else if names.of(label) != *name {
                return Err(Error::setting("name", 0.0, format!("gives {label} two names"), "keep one"));
            }
        }
        Ok(names)
    }

    /// The name of a label, or else the label.
    pub fn of(&self, label: &str) -> String {
        self.0.iter().find(|pair| key(&pair.0) == key(label)).map_or(label, |pair| &pair.1).to_owned()
    }

    /// The label that gets this name, or else the name.
    #[cfg(feature = "tasks")]
    pub(crate) fn label_of(&self, name: &str) -> String {
        self.0.iter().find(|pair| field(&pair.1) == field(name)).map_or(name.to_owned(), |pair| key(&pair.0))
    }

    /// The turns under these names.
    pub fn apply(&self, timeline: &Timeline) -> Timeline {
        let named = timeline.rename(|label| self.of(label));
        if named.speakers() < timeline.speakers() { named.support(Duration::ZERO) } else { named }
    }

    /// A warning for each label that none of the `timelines` has.
    pub fn strays<'a>(&self, timelines: impl IntoIterator<Item = &'a Timeline>) -> Vec<Warning> {
        let known: HashSet<String> = timelines.into_iter().flat_map(Timeline::labels).map(|label| key(label)).collect();
        let strays = self.0.iter().filter(|(label, _)| !known.contains(&key(label)));
        strays.cloned().map(|(label, name)| Warning::NoSuchSpeaker { label, name }).collect()
    }
}
