//! JSON as Python and C++ write it, which a strict parser refuses.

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

pub fn strict(mut rest: &str) -> String {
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
            '[' if !is_quoted && numbers(rest) > Some(LONGEST_LIST) => {
                let end = numbers(rest).unwrap_or(1);
                strict.extend(["\"", MARK].into_iter().chain(rest[..end].split_ascii_whitespace()).chain(["\""]));
                length = end;
            }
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
