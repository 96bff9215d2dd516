//! Speakers' names that stand before the words of a cue already.

use std::collections::BTreeSet;

/// The name and the words of a cue that starts with `Name: `. The words keep their line ends.
pub fn named(text: &str) -> Option<(&str, &str)> {
    let line = text.split(['\r', '\n']).next()?;
    let (name, words) = match line.split_once(": ") {
        Some((name, _)) => (name, &text[name.len() + 2..]),
        None => (line.strip_suffix(':')?, &text[line.len()..]),
    };
    Some((name.trim(), words)).filter(|(name, _)| !name.is_empty())
}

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

/// The names that stand before a colon in every cue, or in the first and wherever the speaker changes.
pub fn names_in<'a>(cues: impl Iterator<Item = &'a str>) -> BTreeSet<&'a str> {
    let is_short = |name: &&str| name.chars().count() <= 40 && name.split(' ').count() <= 5;
    let mut all: Vec<Option<&str>> = cues.map(|text| Some(named(text)?.0).filter(is_short)).collect();
    let is_everywhere = all.iter().all(Option::is_some);
    all.iter_mut().filter(|_| !is_everywhere).for_each(|name| *name = name.filter(|name| looks_like_name(name)));
    let (mut names, count): (BTreeSet<&str>, _) =
        (all.iter().flatten().copied().collect(), all.iter().flatten().count());
    // Headings, such as `Step 2`, do not recur.
    let are_plain =
        names.iter().all(|name| !name.contains(' ') || (looks_like_name(name) && !name.contains(char::is_numeric)));
    let are_names = count > 1 && all[0].is_some() && (names.len() < count || are_plain);
    names.retain(|name| are_names && !is_automatic(name) && !name.starts_with('['));
    names
}

/// Where only some cues have a name, `He said: ` must not pass for one.
fn looks_like_name(name: &str) -> bool {
    let is_capital = |word: Option<&str>| word.is_some_and(|word| !word.starts_with(char::is_lowercase));
    let mut words = name.split(' ');
    is_automatic(name)
        || (words.clone().count() <= 4 && is_capital(words.clone().next()) && is_capital(words.next_back()))
}

/// The speaker of each cue, who goes on until another is named. None before the first name.
pub fn speakers<'a>(cues: &[&'a str]) -> Vec<Option<&'a str>> {
    let is_everywhere = cues.iter().all(|text| named(text).is_some());
    let speaker = |last: &mut Option<&'a str>, text: &&'a str| {
        *last = named(text).map(|own| own.0).filter(|name| is_everywhere || looks_like_name(name)).or(*last);
        Some(*last)
    };
    cues.iter().scan(None, speaker).collect()
}

/// What is between the brackets that `text` starts with, and what follows them.
fn enclosed(text: &str, open: char, close: char) -> Option<(&str, &str)> {
    text.strip_prefix(open)?.split_once(close).filter(|(inside, _)| !inside.contains(['\r', '\n']))
}

/// `S1`, `SPEAKER_00`, `spk_1`, `Speaker B` and `speaker ?`.
pub fn is_automatic(name: &str) -> bool {
    let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    let lower = name.to_ascii_lowercase();
    let mark = lower.strip_prefix("speaker").or(lower.strip_prefix("spk"));
    name.strip_prefix('S').is_some_and(is_number)
        || mark.is_some_and(|mark| match mark.strip_prefix([' ', '_', '-']) {
            Some(mark) => mark.len() == 1 || is_number(mark),
            None => is_number(mark),
        })
}
