//! Where each recogniser but the Whispers keeps its words, and how it writes one. Each knows its files by its own marks.

use super::listed::{Layout, List, Token};
use super::raw::{at, has, parsed};
use crate::annotation::Span;
use crate::annotation::span::from_seconds;
use crate::annotation::text::is_unspaced;
use serde_json::Value;

type Reader = for<'a> fn(&[&'a str]) -> Option<Layout<'a>>;
pub const ALL: [Reader; 7] = [assembly_ai, nemo, parakeet_mlx, vosk, deepgram, aws, openai_words];

/// From the start and the end under these keys, in units of so many seconds.
fn span(item: &Value, keys: [&str; 2], unit: f64) -> Option<Span> {
    let time =
        |key: &str| from_seconds((item[key].as_f64().or_else(|| item[key].as_str()?.parse().ok())? * unit).max(0.0));
    let [start, end] = keys.map(time);
    Some(start.or(end)?..end.max(start)?)
}

fn seconds(item: &Value) -> Option<Span> {
    span(item, ["start", "end"], 1.0)
}

/// Text that starts a word.
fn word(text: &Value) -> String {
    let text = text.as_str().unwrap_or("").trim_start();
    if text.starts_with(is_unspaced) { text.to_owned() } else { format!(" {text}") }
}

fn only<'a>(roots: &[&'a str]) -> Option<&'a str> {
    roots.first().copied().filter(|_| roots.len() == 1)
}

fn first_of<'a>(root: &'a str, paths: &[&str]) -> Option<Vec<&'a str>> {
    paths.iter().map(|path| at(root, path)).find(|items| !items.is_empty())
}

fn plain<'a>(words: Vec<&'a str>, others: Vec<&'a str>, read: fn(&Value) -> Token) -> Layout<'a> {
    Layout { lists: vec![List { words, text: None }], others, read, are_channels: false }
}

/// A transcript, its sentences or paragraphs, or a list of its words or utterances. It counts milliseconds.
fn assembly_ai<'a>(roots: &[&'a str]) -> Option<Layout<'a>> {
    let root = only(roots)?;
    let paths = ["words/*", "utterances/*/words/*", "sentences/*/words/*", "paragraphs/*/words/*", "*/words/*", "*"];
    let (words, is_marked) = (first_of(root, &paths)?, has(root, "audio_duration") || has(root, "audio_url"));
    // One word may lack a field, and a tool that saves the file again may write 500 as 500.0.
    let first = Vec::from_iter(words.iter().take(20).filter_map(|item| parsed(item).ok()));
    let is_like = |item: &Value| {
        let is_own = is_marked || (item["start"].is_u64() && item.get("speaker").is_some());
        is_own && item["text"].is_string() && item.get("confidence").is_some()
    };
    let is_fraction = |item: &Value| item["start"].as_f64().is_some_and(|time| time.fract() != 0.0);
    (first.iter().any(is_like) && !first.iter().any(is_fraction)).then_some(())?;
    let repeated = if has(root, "words/0") { at(root, "utterances/*/words/*") } else { Vec::new() };
    Some(plain(words, repeated, |item| (word(&item["text"]), span(item, ["start", "end"], 1e-3))))
}

/// A hypothesis's `timestamp`, or one of its lists. The text is under the name of its level.
fn nemo<'a>(roots: &[&'a str]) -> Option<Layout<'a>> {
    let root = only(roots)?;
    let [words, segments] =
        [["timestamp/word/*", "word/*", "words/*"], ["timestamp/segment/*", "segment/*", "segments/*"]]
            .map(|paths| first_of(root, &paths));
    let (items, others) = match words {
        Some(words) => (words, segments.unwrap_or_default()),
        None => (segments.or_else(|| first_of(root, &["*"]))?, Vec::new()),
    };
    let read = |item: &Value| (word(item.get("word").unwrap_or(&item["segment"])), seconds(item));
    has(items[0], "start_offset").then(|| plain(items, others, read))
}

/// Its tokens start a word where they start with a space.
fn parakeet_mlx<'a>(roots: &[&'a str]) -> Option<Layout<'a>> {
    let read = |item: &Value| (item["text"].as_str().unwrap_or("").to_owned(), seconds(item));
    first_of(only(roots)?, &["sentences/*/tokens/*"]).map(|tokens| plain(tokens, Vec::new(), read))
}

/// One result, a list of them, or one after another.
fn vosk<'a>(roots: &[&'a str]) -> Option<Layout<'a>> {
    let own =
        |root: &&'a str| first_of(root, &["result/*", "*/result/*", "alternatives/0/result/*"]).unwrap_or_default();
    let words: Vec<&str> = roots.iter().flat_map(own).collect();
    has(words.first()?, "word").then(|| plain(words, Vec::new(), |item| (word(&item["word"]), seconds(item))))
}

fn deepgram<'a>(roots: &[&'a str]) -> Option<Layout<'a>> {
    let (root, list) = (only(roots)?, |channel| List { words: at(channel, "alternatives/0/words/*"), text: None });
    Some(Layout {
        lists: first_of(root, &["results/channels/*"])?.into_iter().map(list).collect(),
        others: at(root, "results/utterances/*/words/*"),
        read: |item| (word(item.get("punctuated_word").unwrap_or(&item["word"])), seconds(item)),
        are_channels: true,
    })
}

/// A punctuation mark is an item without times.
fn aws<'a>(roots: &[&'a str]) -> Option<Layout<'a>> {
    let read = |item: &Value| match &item["alternatives"][0]["content"] {
        mark if item["type"] == "punctuation" => (mark.as_str().unwrap_or("").to_owned(), None),
        content => (word(content), span(item, ["start_time", "end_time"], 1.0)),
    };
    let root = only(roots).filter(|root| has(root, "results/transcripts"))?;
    Some(Layout { are_channels: true, ..plain(at(root, "results/items/*"), Vec::new(), read) })
}

/// Words without segments. Only the whole `text` has their punctuation.
fn openai_words<'a>(roots: &[&'a str]) -> Option<Layout<'a>> {
    let root =
        only(roots).filter(|root| first_of(root, &["segments/0", "transcription/0", "chunks/0", "start"]).is_none())?;
    let text = at(root, "text").first().and_then(|text| serde_json::from_str(text).ok());
    let lists = vec![List { words: first_of(root, &["words/*", "word_segments/*"])?, text }];
    let read = |item: &Value| (word(item.get("word").unwrap_or(&item["text"])), seconds(item));
    Some(Layout { lists, others: Vec::new(), read, are_channels: false })
}
