//! JSON as Python and C++ write it, which a strict parser refuses.

use serde_json::{Deserializer, Value};

/// Numbers that JSON lacks. They travel as strings behind this mark, and are written back as they were.
const NOT_FINITE: [&str; 7] = ["NaN", "Infinity", "-Infinity", "nan", "-nan", "inf", "-inf"];
const MARK: &str = "\\u0000";

/// The values that follow one another in `text`.
pub fn parse(text: &str) -> serde_json::Result<Vec<Value>> {
    Deserializer::from_str(&strict(text)).into_iter().collect()
}

pub fn write(value: &Value, is_indented: bool) -> String {
    let text = if is_indented { format!("{value:#}") } else { value.to_string() };
    if !text.contains(MARK) {
        return text;
    }
    NOT_FINITE.iter().fold(text, |text, number| text.replace(&format!("\"{MARK}{number}\""), number))
}

fn strict(mut rest: &str) -> String {
    let (mut strict, mut is_quoted) = (String::with_capacity(rest.len()), false);
    while let Some(first) = rest.chars().next() {
        let mut length = first.len_utf8();
        match first {
            '"' => {
                is_quoted = !is_quoted;
                strict.push(first);
            }
            '\\' if is_quoted => {
                let (unit, next) = (escaped_unit(rest), rest.get(6..).and_then(escaped_unit));
                let kept = match (unit, next) {
                    (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => Some(12),
                    (Some(0xd800..0xe000), _) => None,
                    _ => Some(1 + rest[1..].chars().next().map_or(0, char::len_utf8)),
                };
                // Half of a letter, as a surrogate on its own.
                strict += kept.map_or("\u{fffd}", |kept| &rest[..kept]);
                length = kept.unwrap_or(6);
            }
            // whisper.cpp leaves these as they are.
            '\0'..' ' if is_quoted => strict += &format!("\\u{:04x}", u32::from(first)),
            ',' if !is_quoted && rest[1..].trim_start().starts_with([']', '}']) => strict.push(' '),
            'N' | 'I' | 'n' | 'i' | '-' if !is_quoted => {
                match NOT_FINITE.iter().find(|&number| rest.starts_with(number)) {
                    Some(number) => {
                        strict += &format!("\"{MARK}{number}\"");
                        length = number.len();
                    }
                    None => strict.push(first),
                }
            }
            _ => strict.push(first),
        }
        rest = &rest[length..];
    }
    strict
}

/// The UTF-16 unit of the `\uXXXX` that `text` starts with.
fn escaped_unit(text: &str) -> Option<u16> {
    u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok()
}
