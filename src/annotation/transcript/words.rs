//! A transcript's words, whatever its format.

use crate::annotation::Span;
use crate::annotation::span::inside;
use crate::annotation::text::is_unspaced;
use std::time::Duration;

/// A cue or a segment, as pieces of text that add up to it. Each piece is a word if it has a span.
pub struct Passage {
    pub span: Span,
    pub pieces: Vec<(String, Option<Span>)>,
}

pub struct Word {
    /// With the space before it, if it has one.
    pub text: String,
    pub span: Span,
    /// Whether the span is the recogniser's, and not our guess.
    pub is_timed: bool,
    /// Whether a cue or segment of several words ends with it.
    pub ends_passage: bool,
}

/// Chinese and Japanese have no spaces, and are parted after these.
const WIDE_MARKS: [char; 6] = ['。', '？', '！', '，', '、', '；'];
const TITLES: [&str; 7] = ["Mr.", "Mrs.", "Ms.", "Dr.", "Prof.", "St.", "vs."];

fn last_mark(word: &str) -> Option<char> {
    word.trim_end().trim_end_matches(['"', '\'', '”', '’', '»', ')', '」']).chars().next_back()
}

pub fn ends_sentence(word: &str) -> bool {
    last_mark(word).is_some_and(|mark| ".?!…。？！؟।".contains(mark)) && !TITLES.contains(&word.trim())
}

pub fn ends_clause(word: &str) -> bool {
    last_mark(word).is_some_and(|mark| ",;:-–—，、；،".contains(mark))
}

impl Word {
    pub fn ends_sentence(&self) -> bool {
        ends_sentence(&self.text)
    }
}

/// The words of a passage. Those without times are spread over the `speech` in it.
pub fn words(Passage { span, pieces }: Passage, speech: &[Span]) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    // A word without times goes with the word before it, or else the one after.
    let mut waiting = String::new();
    for (text, span) in pieces {
        match (span, words.last_mut()) {
            (Some(span), _) if !text.trim().is_empty() => {
                let text = std::mem::take(&mut waiting) + &text;
                words.push(Word { text, span, is_timed: true, ends_passage: false });
            }
            (None, Some(last)) => last.text += &text,
            _ => waiting += &text,
        }
    }
    words.extend(spread(&waiting, &span, speech));
    if let [first, ..] = &mut words[..]
        && !first.text.starts_with(|c: char| c.is_whitespace() || is_unspaced(c))
    {
        first.text.insert(0, ' ');
    }
    if let [_, .., last] = &mut words[..] {
        last.ends_passage = true;
    }
    words
}

/// Each word gets a share of the time by its length. A word alone has the passage's own times.
fn spread(text: &str, span: &Span, speech: &[Span]) -> Vec<Word> {
    let parts = |word: &str| -> Vec<String> {
        let space = |index: usize| if index == 0 { " " } else { "" };
        word.split_inclusive(WIDE_MARKS).enumerate().map(|(index, part)| format!("{}{part}", space(index))).collect()
    };
    let texts: Vec<String> = text.split_whitespace().flat_map(parts).collect();
    let length = |spans: &[Span]| spans.iter().map(|span| span.end - span.start).sum::<Duration>();
    let mut spoken: Vec<Span> = inside(span.clone(), speech).collect();
    if texts.len() == 1 || 4 * length(&spoken) <= span.end - span.start {
        spoken = vec![span.clone()];
    }
    let (time, bytes) = (length(&spoken), texts.iter().map(String::len).sum::<usize>());
    let (mut part, mut passed) = (0, Duration::ZERO);
    let mut clock = |byte: usize| {
        let wanted = time.mul_f64(byte as f64 / bytes as f64);
        while part + 1 < spoken.len() && passed + length(&spoken[part..=part]) < wanted {
            (passed, part) = (passed + length(&spoken[part..=part]), part + 1);
        }
        (spoken[part].start + wanted.saturating_sub(passed)).min(span.end)
    };
    let (count, mut byte) = (texts.len(), 0);
    let word = |(index, text): (usize, String)| {
        let start = if index == 0 { span.start } else { clock(byte + 1) };
        byte += text.len();
        let end = if index + 1 == count { span.end } else { clock(byte) };
        let text = if index == 0 { text.trim_start().to_owned() } else { text };
        Word { text, span: start..end.max(start), is_timed: count == 1, ends_passage: false }
    };
    texts.into_iter().enumerate().map(word).collect()
}
