//! A transcript written anew, as paragraphs or cues that each have one speaker.

use super::TranscriptFormat;
use super::words::Word;
use crate::annotation::Span;
use crate::annotation::formats::json::seconds;
use crate::annotation::formats::srt::{plain, plain_name};
use crate::annotation::text::{clock, markup};
use serde_json::json;
use std::time::Duration;

/// A paragraph ends with the first sentence after this many letters, or before a pause of `LONG_PAUSE`.
const PARAGRAPH: usize = 600;
const LONG_PAUSE: Duration = Duration::from_secs(3);
/// Where words come one by one, a cue ends at two lines of subtitles, or before a pause of `PAUSE`.
const CUE: usize = 84;
const PAUSE: Duration = Duration::from_secs(1);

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

/// `ends` is told a word, the letters up to it, and the pause after it.
fn utterances(words: &[Word], speakers: &[&str], ends: impl Fn(&Word, usize, Duration) -> bool) -> Vec<Utterance> {
    let (mut all, mut first, mut letters) = (Vec::new(), 0, 0);
    for (index, word) in words.iter().enumerate() {
        letters += word.text.chars().count();
        let next = words.get(index + 1).filter(|_| speakers[index + 1] == speakers[index]);
        if next.is_none_or(|next| ends(word, letters, next.span.start.saturating_sub(word.span.end))) {
            let own = &words[first..=index];
            let text: String = own.iter().map(|word| word.text.replace(char::is_control, " ")).collect();
            let text = text.split_ascii_whitespace().collect::<Vec<_>>().join(" ");
            let span = own[0].span.start..word.span.end.max(own[0].span.start);
            all.push(Utterance { span, speaker: speakers[index].to_owned(), text });
            (first, letters) = (index + 1, 0);
        }
    }
    all
}

pub fn cues(words: &[Word], speakers: &[&str]) -> Vec<Utterance> {
    let has_passages = words.iter().any(|word| word.ends_passage);
    utterances(words, speakers, |word, letters, pause| {
        word.ends_passage || pause >= PAUSE || (!has_passages && (word.ends_sentence() || letters >= CUE))
    })
}

fn paragraphs(words: &[Word], speakers: &[&str]) -> Vec<Utterance> {
    utterances(words, speakers, |word, letters, pause| match word.ends_sentence() {
        true => letters >= PARAGRAPH || pause >= LONG_PAUSE,
        false => letters >= 2 * PARAGRAPH && (word.ends_passage || pause >= PAUSE),
    })
}

pub fn write(words: &[Word], speakers: &[&str], format: TranscriptFormat) -> String {
    let start = |span: &Span| clock(span.start, '.').split('.').take(1).collect::<String>();
    let timing = |span: &Span, mark: char| format!("{} --> {}", clock(span.start, mark), clock(span.end, mark));
    let block = |(Utterance { span, speaker, text }, number): (&Utterance, usize)| match format {
        TranscriptFormat::Markdown => {
            format!("**{}** [{}]: {}\n", markdown(speaker.trim()), start(span), markdown(text))
        }
        TranscriptFormat::Srt => format!("{number}\n{}\n{}: {}\n", timing(span, ','), plain_name(speaker), plain(text)),
        TranscriptFormat::Vtt => format!("{}\n<v {}>{}\n", timing(span, '.'), markup(speaker), markup(text)),
        _ => format!("[{}] {}: {text}\n", start(span), speaker.replace(char::is_control, " ")),
    };
    let blocks = |all: Vec<Utterance>| all.iter().zip(1..).map(block).collect::<Vec<_>>().join("\n");
    let segment = |Utterance { span, speaker, text }| json!({"start": seconds(span.start), "end": seconds(span.end), "speaker": speaker, "text": text});
    match format {
        TranscriptFormat::Text | TranscriptFormat::Markdown => blocks(paragraphs(words, speakers)),
        TranscriptFormat::Srt => blocks(cues(words, speakers)),
        TranscriptFormat::Vtt => format!("WEBVTT\n\n{}", blocks(cues(words, speakers))),
        TranscriptFormat::Json => {
            format!("{:#}\n", json!({"segments": cues(words, speakers).into_iter().map(segment).collect::<Vec<_>>()}))
        }
    }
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
