//! The fields of a segment or a word.

use serde_json::Value;

/// Leaves an empty list, and takes nothing that is no list.
pub fn take(item: &mut Value, key: &str) -> Vec<Value> {
    item.get_mut(key).and_then(Value::as_array_mut).map(std::mem::take).unwrap_or_default()
}

pub fn list<'a>(item: &'a Value, key: &str) -> &'a [Value] {
    item[key].as_array().map_or(&[], Vec::as_slice)
}

pub fn text_of(word: &Value) -> &str {
    word["word"].as_str().or(word["text"].as_str()).unwrap_or("")
}
