//! Speakers' names that stand before the words of a cue already.

use crate::annotation::formats::srt::named;
use std::collections::BTreeSet;

/// `text` without a name in brackets and a colon, one of `names`, or a label that a program gave.
pub fn unprefixed(text: &str, names: &BTreeSet<String>) -> String {
    let is_speaker = |name: &str| names.contains(name) || is_automatic(name);
    let mut rest = text.trim_start_matches(' ');
    while let Some(tag) = enclosed(rest, '<', '>').or(enclosed(rest, '{', '}')) {
        rest = tag.1.trim_start_matches(' ');
    }
    // WhisperX writes `[SPEAKER_00]: `, and whisper.cpp `(speaker 0)`.
    let square = enclosed(rest, '[', ']').filter(|(name, after)| after.starts_with(':') || is_speaker(name));
    let round = enclosed(rest, '(', ')').filter(|(name, _)| is_automatic(name));
    let bracketed = square.or(round).map(|(_, after)| after.strip_prefix(':').unwrap_or(after));
    let words = match bracketed {
        Some(words) => words.strip_prefix(' ').unwrap_or(words),
        None => named(rest).filter(|(name, _)| is_speaker(name)).map_or(rest, |(_, words)| words),
    };
    format!("{}{words}", &text[..text.len() - rest.len()])
}

/// What stands before a colon in every cue is names, as an earlier labelling with other turns leaves them.
pub fn names_in<'a>(cues: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
    let is_short = |name: &&str| name.chars().count() <= 40 && name.split(' ').count() <= 3;
    let all: Option<Vec<&str>> = cues.map(|text| Some(named(text)?.0).filter(is_short)).collect();
    let (all, mut names) = (all.unwrap_or_default(), BTreeSet::new());
    names.extend(&all);
    // Headings, such as `Step 2`, do not recur.
    let are_names = all.len() > 1 && (names.len() < all.len() || names.iter().all(|name: &&str| !name.contains(' ')));
    names.retain(|name| are_names && !is_automatic(name) && !name.starts_with('['));
    names
}

/// What is between the brackets that `text` starts with, and what follows them.
fn enclosed(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    text.strip_prefix(open)?.split_once(close).filter(|(inside, _)| !inside.contains(['\r', '\n']))
}

/// `S1`, `SPEAKER_00`, `spk_1`, `Speaker B` and `speaker ?`.
fn is_automatic(name: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let lower = name.to_ascii_lowercase();
    let mark = lower.strip_prefix("speaker").or(lower.strip_prefix("spk"));
    name.strip_prefix('S').is_some_and(is_number)
        || mark.is_some_and(|mark| match mark.strip_prefix([' ', '_', '-']) {
            Some(mark) => mark.len() == 1 || is_number(mark),
            None => is_number(mark),
        })
}
