//! JSON that is read an item at a time and changed in place, so that a long transcript is never a tree of values.

use crate::{Error, Result};
use serde_json::value::RawValue;
use serde_json::{Deserializer, Value};
use std::collections::HashMap;
use std::ops::Range;

fn invalid(error: serde_json::Error) -> Error {
    Error::unusable(format!("it is not valid JSON: {error}"), "correct it, or export it again")
}

/// The values that follow one another in `text`.
pub fn roots(text: &str) -> Result<Vec<&str>> {
    Deserializer::from_str(text).into_iter::<&RawValue>().map(|root| root.map(RawValue::get).map_err(invalid)).collect()
}

/// What lies at a path such as `results/channels/*/words/0`, where `*` is every item of a list.
pub fn at<'a>(value: &'a str, path: &str) -> Vec<&'a str> {
    let inside = |value: &'a str, step: &str| -> Vec<&'a str> {
        let items = || serde_json::from_str::<Vec<&RawValue>>(value).unwrap_or_default().into_iter().map(RawValue::get);
        let fields = || serde_json::from_str::<HashMap<String, &RawValue>>(value).unwrap_or_default();
        match step {
            "*" => items().collect(),
            "0" => items().take(1).collect(),
            key => fields().remove(key).map(RawValue::get).into_iter().collect(),
        }
    };
    path.split('/').fold(vec![value], |values, step| values.into_iter().flat_map(|value| inside(value, step)).collect())
}

pub fn has(value: &str, path: &str) -> bool {
    !at(value, path).is_empty()
}

pub fn parsed(value: &str) -> Result<Value> {
    serde_json::from_str(value).map_err(invalid)
}

pub struct Edits<'a> {
    text: &'a str,
    new: String,
    /// Each range of the text's bytes, and the range of the new ones that takes its place.
    runs: Vec<[Range<usize>; 2]>,
}

impl<'a> Edits<'a> {
    pub fn new(text: &'a str) -> Self {
        // Room that is never used costs no memory, while a string that grows leaves its old places behind.
        Self { text, new: String::with_capacity(2 * text.len()), runs: Vec::new() }
    }

    /// Puts the `new` values in the place of the `old` one, which is a part of the text, and lays them out like it.
    pub fn replace(&mut self, old: &str, new: &[Value], is_in_list: bool) {
        let start = old.as_ptr().addr() - self.text.as_ptr().addr();
        let (before, is_indented) = (&self.text[..start], old.contains('\n'));
        let indent = before[before.trim_end_matches([' ', '\t']).len()..].to_owned();
        let line_end = format!("{}{indent}", if old.contains("\r\n") { "\r\n" } else { "\n" });
        let written =
            |value: &Value| if is_indented { format!("{value:#}").replace('\n', &line_end) } else { value.to_string() };
        let joint =
            format!("{}{}", if is_in_list { "," } else { "" }, if is_indented || !is_in_list { &line_end } else { "" });
        let first = self.new.len();
        self.new += &new.iter().map(written).collect::<Vec<_>>().join(&joint);
        self.runs.push([start..start + old.len(), first..self.new.len()]);
    }

    pub fn finish(mut self) -> String {
        self.runs.sort_by_key(|[old, _]| old.start);
        let (mut text, mut copied) = (String::with_capacity(self.text.len() + self.new.len() + 1), 0);
        for [old, new] in self.runs {
            text.extend([&self.text[std::mem::replace(&mut copied, old.end)..old.start], &self.new[new]]);
        }
        text + &self.text[copied..] + if self.text.ends_with('\n') { "" } else { "\n" }
    }
}
