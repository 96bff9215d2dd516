//! Words with their speakers, and the runs that they form: turns, paragraphs and cues.

use crate::annotation::Span;
use crate::annotation::text::printable;
use crate::annotation::transcript::words::Word;
use std::time::Duration;

/// A paragraph ends with the first sentence after this many letters, or before a pause of `LONG_PAUSE`.
const PARAGRAPH: usize = 600;
const LONG_PAUSE: Duration = Duration::from_secs(3);
/// Where words come one by one, a cue ends at two lines of subtitles, or before a pause of `PAUSE`.
const CUE: usize = 84;
const PAUSE: Duration = Duration::from_secs(1);
/// A turn is broken after so many letters, since a spreadsheet's cell holds 32,767.
const TURN: usize = 10_000;

pub struct Said<'a> {
    pub word: Word,
    pub speaker: &'a str,
    /// From 0 to 1, how sure that speaker is.
    pub confidence: f64,
}

/// Something that one person says: a cue of subtitles, or a paragraph.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Utterance {
    /// From its first word to its last.
    pub span: Span,
    /// Their label.
    pub speaker: String,
    /// Plain text on one line.
    pub text: String,
}

/// A word with its speaker, as an editor shows and changes it.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Spoken {
    /// With the space before it, if it has one.
    pub text: String,
    /// On the player's clock.
    pub span: Span,
    /// Their label.
    pub speaker: String,
    /// Whether it is the last of a cue.
    pub ends_cue: bool,
}

/// Of a run, which is never empty.
pub fn utterance(run: &[Said]) -> Utterance {
    let text: String = run.iter().map(|said| printable(&said.word.text)).collect();
    let (start, text) = (run[0].word.span.start, text.split_ascii_whitespace().collect::<Vec<_>>().join(" "));
    Utterance { span: start..run[run.len() - 1].word.span.end.max(start), speaker: run[0].speaker.to_owned(), text }
}

/// Each has one speaker. `ends` is told a word, the letters up to it, and the pause after it.
fn runs<'a>(words: &'a [Said], ends: impl Fn(&Word, usize, Duration) -> bool) -> Vec<&'a [Said<'a>]> {
    let mut letters = 0;
    let goes_on = |last: &Said, next: &Said| {
        letters += last.word.text.chars().count();
        let pause = next.word.span.start.saturating_sub(last.word.span.end);
        let goes_on = last.speaker == next.speaker && !ends(&last.word, letters, pause);
        letters *= usize::from(goes_on);
        goes_on
    };
    words.chunk_by(goes_on).collect()
}

pub fn cues<'a>(words: &'a [Said]) -> Vec<&'a [Said<'a>]> {
    cues_up_to(words, CUE)
}

/// With another limit to the `letters` of words that come one by one.
pub fn cues_up_to<'a>(words: &'a [Said], most: usize) -> Vec<&'a [Said<'a>]> {
    let has_passages = words.iter().any(|said| said.word.ends_passage);
    runs(words, |word, letters, pause| {
        word.ends_passage || pause >= PAUSE || (!has_passages && (word.ends_sentence() || letters >= most))
    })
}

pub fn paragraphs<'a>(words: &'a [Said]) -> Vec<&'a [Said<'a>]> {
    runs(words, |word, letters, pause| match word.ends_sentence() {
        true => letters >= PARAGRAPH || pause >= LONG_PAUSE,
        false => letters >= 2 * PARAGRAPH && (word.ends_passage || pause >= PAUSE),
    })
}

pub fn turns<'a>(words: &'a [Said]) -> Vec<&'a [Said<'a>]> {
    runs(words, |word, letters, _| letters >= if word.ends_sentence() { TURN } else { 2 * TURN })
}

/// Rounded down, as all formats write a time.
pub fn in_milliseconds(span: &Span) -> Span {
    let whole = |time: Duration| Duration::from_millis(time.as_millis() as u64);
    whole(span.start)..whole(span.end)
}
