//! JSON as Python and C++ write it, which a strict parser refuses.

use std::borrow::Cow;

/// Numbers that JSON lacks. They travel as strings behind this mark, and are written back as they were.
const NOT_FINITE: [&str; 7] = ["NaN", "Infinity", "-Infinity", "nan", "-nan", "inf", "-inf"];
const MARK: &str = "\\u0000";
/// So does a list of whole numbers with more bytes than this, which would take forty times as many as values.
const LONGEST_LIST: usize = 4096;

/// Whether a string of [`strict`] text stands for a list.
pub fn is_list(string: &str) -> bool {
    string.starts_with("\0[")
}

/// The length of the list of whole numbers that `text` starts with.
fn numbers(text: &str) -> Option<usize> {
    let end = 1 + text.strip_prefix('[')?.find(|c: char| !(c.is_ascii_digit() || ", \t\r\n".contains(c)))?;
    text[end..].starts_with(']').then_some(end + 1)
}

/// The reverse of [`strict`], for what it marked.
pub fn restored(text: String) -> String {
    let opening = format!("\"{MARK}");
    if !text.contains(&opening) {
        return text;
    }
    let is_marked = |own: &str| NOT_FINITE.contains(&own) || numbers(own) == Some(own.len());
    let mut parts = text.split(&opening);
    let restore = |part: &str| match part.split_once('"') {
        Some((own, rest)) if is_marked(own) => [own, rest].concat(),
        _ => [&opening, part].concat(),
    };
    parts.next().map(str::to_owned).into_iter().chain(parts.map(restore)).collect()
}

/// Text that is strict already is not copied.
pub fn strict(text: &str) -> Cow<'_, str> {
    let (mut strict, mut copied, mut at, mut is_quoted) = (String::new(), 0, 0, false);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        // So many bytes are passed, and this takes their place.
        let (length, new): (usize, Option<String>) = match first {
            '"' => {
                is_quoted = !is_quoted;
                (1, None)
            }
            '\\' if is_quoted => match (escaped_unit(rest), rest.get(6..).and_then(escaped_unit)) {
                (Some(0xd800..0xdc00), Some(0xdc00..0xe000)) => (12, None),
                // Half of a letter, as a surrogate on its own.
                (Some(0xd800..0xe000), _) => (6, Some("\u{fffd}".into())),
                _ => (1 + rest[1..].chars().next().map_or(0, char::len_utf8), None),
            },
            // whisper.cpp leaves these as they are.
            '\0'..' ' if is_quoted => (1, Some(format!("\\u{:04x}", u32::from(first)))),
            ',' if !is_quoted && rest[1..].trim_start().starts_with([']', '}']) => (1, Some(" ".into())),
            '[' if !is_quoted && numbers(rest) > Some(LONGEST_LIST) => {
                let end = numbers(rest).unwrap_or(1);
                (
                    end,
                    Some(["\"", MARK].into_iter().chain(rest[..end].split_ascii_whitespace()).chain(["\""]).collect()),
                )
            }
            'N' | 'I' | 'n' | 'i' | '-' if !is_quoted => {
                let number = NOT_FINITE.iter().find(|&number| rest.starts_with(number));
                number.map_or((1, None), |number| (number.len(), Some(format!("\"{MARK}{number}\""))))
            }
            _ => (first.len_utf8(), None),
        };
        if let Some(new) = new {
            strict.reserve(text.len() - copied);
            strict.extend([&text[copied..at], &new]);
            copied = at + length;
        }
        at += length;
    }
    if copied == 0 { text.into() } else { (strict + &text[copied..]).into() }
}

/// The UTF-16 unit of the `\uXXXX` that `text` starts with.
fn escaped_unit(text: &str) -> Option<u16> {
    u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok()
}
