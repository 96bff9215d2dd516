//! Paragraphs in plain text and in Markdown.

use super::script::{Said, Utterance, paragraphs, utterance};
use crate::annotation::text::{clock, printable};

/// `[hh:mm:ss]`
pub fn stamp(utterance: &Utterance) -> String {
    format!("[{}]", clock(utterance.span.start, '.').split('.').next().unwrap_or(""))
}

fn each(words: &[Said], paragraph: impl Fn(Utterance) -> String) -> String {
    paragraphs(words).into_iter().map(utterance).map(paragraph).collect::<Vec<_>>().join("\n")
}

pub fn plain(words: &[Said]) -> String {
    each(words, |own| format!("{} {}: {}\n", stamp(&own), printable(&own.speaker), own.text))
}

pub fn marked(words: &[Said]) -> String {
    each(words, |own| format!("**{}** {}: {}\n", markdown(own.speaker.trim()), stamp(&own), markdown(&own.text)))
}

/// Text that does not start a line, so only the marks within lines need an escape.
fn markdown(text: &str) -> String {
    let escaped = |(at, c): (usize, char)| match c {
        '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '$' => format!("\\{c}"),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' if text[at..].split(' ').next().is_some_and(|word| word.contains(';')) => "&amp;".into(),
        _ if c.is_control() => " ".into(),
        _ => c.into(),
    };
    text.char_indices().map(escaped).collect()
}
