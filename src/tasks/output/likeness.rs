//! Whether a file of which we have no record is an earlier run of the same command, on another machine or release.

use crate::annotation::text::is_unspaced;
use std::collections::HashSet;

/// Our own words that come and go with the result.
const PASSING: &str = "speaker speakers uncertain give if you know true false null e";

/// Each letter of a script without spaces counts as a word.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let runs = text.split(|c: char| !c.is_alphabetic()).flat_map(|run| run.split_inclusive(is_unspaced));
    runs.filter(|word| !word.is_empty() && !PASSING.split(' ').any(|own| own == *word))
}

/// Both have the same words, and so differ only in their numbers and order. A page or a picture has the same head.
pub fn is_rerun(old: &str, new: &str) -> bool {
    if new.starts_with('<') {
        return new.find("<title").or(new.find('>')).is_some_and(|head| old.starts_with(&new[..head]));
    }
    let [before, now] = [old, new].map(|text| words(text).collect::<HashSet<_>>());
    // A table without prose may have gained columns.
    !before.is_empty() && before.is_subset(&now) && (now.is_subset(&before) || !old.contains(' '))
}

/// Whether it still can be, where `start` is how the new text begins.
pub fn may_be_rerun(old: &str, start: &str) -> bool {
    words(start).next().is_none_or(|first| words(old).any(|word| word == first))
}
