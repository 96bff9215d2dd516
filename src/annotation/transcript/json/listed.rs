//! Transcripts that are lists of words or of their parts, with no segments to split.

use super::raw::parsed;
use crate::annotation::Span;
use crate::annotation::text::is_unspaced;
use crate::annotation::transcript::words::Passage;
use crate::annotation::transcript::{Reading, Roster};
use crate::{Error, Result};
use serde_json::Value;

/// The bytes of the text within which the next word is looked for.
const AHEAD: usize = 80;

/// Its text, which starts with a space if it starts a word, and its times.
pub type Token = (String, Option<Span>);

pub struct Layout<'a> {
    pub lists: Vec<List<'a>>,
    /// Items that repeat those, and get a speaker by their own times.
    pub others: Vec<&'a str>,
    pub read: fn(&Value) -> Token,
    /// Whether one channel's words may come after another's, so that they must be put in order of time.
    pub are_channels: bool,
}

pub struct List<'a> {
    pub words: Vec<&'a str>,
    /// All of them, with the punctuation that they lack.
    pub text: Option<String>,
}

/// Shares a text out among its words.
struct Punctuation<'a>(&'a str);

impl Punctuation<'_> {
    /// A word that the text lacks stays as it is.
    fn of(&mut self, word: String) -> String {
        let (bare, ahead) = (word.trim().to_ascii_lowercase(), self.0.ceil_char_boundary(AHEAD + word.len()));
        let Some(end) = self.0[..ahead].to_ascii_lowercase().find(&bare).map(|start| start + bare.len()) else {
            return word;
        };
        let marks = self.0[end..].find(|c: char| c.is_whitespace() || c.is_alphanumeric());
        let (own, rest) = self.0.split_at(marks.map_or(self.0.len(), |marks| end + marks));
        self.0 = rest;
        own.to_owned()
    }
}

/// Each word with its times and its items.
fn words<'a>(list: &'a List, read: fn(&Value) -> Token) -> Result<Vec<(Token, &'a [&'a str])>> {
    let (mut words, mut first) = (Vec::<(Token, &[&str])>::new(), 0);
    let mut punctuation = list.text.as_deref().map(Punctuation);
    for (index, item) in list.words.iter().enumerate() {
        let (text, span) = read(&parsed(item)?);
        let text = punctuation.iter_mut().fold(text, |text, punctuation| punctuation.of(text));
        let begins = text.starts_with(|c: char| c.is_whitespace() || is_unspaced(c));
        match words.last_mut().filter(|(last, _)| !begins || span.is_none() || last.1.is_none()) {
            Some(((word, own), items)) => {
                *own = own.take().into_iter().chain(span).reduce(|a, b| a.start..a.end.max(b.end));
                (*word, *items) = (std::mem::take(word) + &text, &list.words[first..=index]);
            }
            None => {
                words.push(((text, span), &list.words[index..=index]));
                first = index;
            }
        }
    }
    words.last_mut().into_iter().zip(punctuation).for_each(|(((last, _), _), rest)| *last += rest.0.trim_end());
    Ok(words)
}

pub fn label(
    layout: Layout,
    roster: &Roster,
    reading: &mut Reading,
    replace: &mut impl FnMut(&str, &[Value], bool),
) -> Result<()> {
    let mut all = Vec::new();
    layout.lists.iter().try_for_each(|list| words(list, layout.read).map(|words| all.extend(words)))?;
    if layout.are_channels {
        all.sort_by_key(|((_, span), _)| span.as_ref().map(|span| span.start));
    }
    let (mut last, untimed) = (None, || Error::unusable("its words have no times", "export it with timestamps"));
    let mut give = |item: &str, speaker: &str, reading: &mut Reading| -> Result<()> {
        let mut value = parsed(item)?;
        reading.set_speaker(&mut value, speaker);
        replace(item, &[value], true);
        Ok(())
    };
    for (((text, span), items), number) in all.into_iter().zip(1..) {
        let span = reading.timed(format_args!("word {number}"), span.ok_or_else(untimed)?);
        let speaker = *last.insert(roster.speaker(&span, last)?);
        items.iter().try_for_each(|item| give(item, speaker, reading))?;
        reading.say(Passage { span, pieces: vec![(text, None)] });
    }
    for item in layout.others {
        if let (_, Some(span)) = (layout.read)(&parsed(item)?) {
            give(item, roster.speaker(&span, None)?, reading)?;
        }
    }
    Ok(())
}
