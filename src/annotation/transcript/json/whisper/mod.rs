//! Whisper's JSON, as openai-whisper, OpenAI's API, faster-whisper, WhisperX, whisper.cpp and Transformers write it.

mod fields;
mod split;
mod times;

use super::raw::{at, parsed};
use crate::annotation::Span;
use crate::annotation::transcript::{Reading, Roster};
use crate::{Error, Result};
use fields::list;
use serde_json::{Value, json};
use split::{speakers_of, split};
use times::span_of;

/// Where each program keeps its segments.
const SEGMENTS: [&str; 3] = ["segments", "transcription", "chunks"];
/// Lists of all the words, beside the segments.
const ALL_WORDS: [&str; 2] = ["word_segments/*", "words/*"];

pub fn label(
    roots: &[&str],
    roster: &Roster,
    reading: &mut Reading,
    replace: &mut impl FnMut(&str, &[Value], bool),
) -> Result<()> {
    let listed = |root| {
        [root].into_iter().chain(SEGMENTS.iter().flat_map(|key| at(root, key))).find(|own: &&str| own.starts_with('['))
    };
    let (segments, lists) = match *roots {
        [root] if listed(root).is_some() => {
            (listed(root).map(|own| at(own, "*")).unwrap_or_default(), ALL_WORDS.map(|path| at(root, path)))
        }
        [root] if span_of(&parsed(root)?).is_none() => {
            let cause = "it has no list of segments or words in a form that we know";
            return Err(Error::unusable(cause, "give a recogniser's JSON with timestamps, SRT or WebVTT"));
        }
        _ if roots.iter().any(|&root| listed(root).is_some()) => {
            return Err(Error::unusable("it holds several transcripts", "put each in a file of its own"));
        }
        // JSON Lines, with a segment on each.
        _ => (roots.to_vec(), Default::default()),
    };
    let is_in_list = segments.first() != roots.first();
    let beside = lists.iter().find(|words| !words.is_empty()).map_or(&[][..], Vec::as_slice);
    let said = label_segments(&segments, beside, roster, reading, |old, new| replace(old, new, is_in_list))?;
    for words in &lists {
        let spans: Vec<Option<Span>> = words.iter().map(|word| Ok(span_of(&parsed(word)?))).collect::<Result<_>>()?;
        if said.len() != words.len() && spans.iter().all(Option::is_none) {
            continue;
        }
        // A word has the speaker that it has in its segment, or else its own.
        let own = if spans.iter().any(Option::is_some) { speakers_of(&spans, None, roster)? } else { Vec::new() };
        for (index, word) in words.iter().enumerate() {
            let (mut value, shared) =
                (parsed(word)?, said.get(index).copied().flatten().filter(|_| said.len() == words.len()));
            shared.or(own.get(index).copied()).iter().for_each(|speaker| reading.set_speaker(&mut value, speaker));
            replace(word, &[value], true);
        }
    }
    Ok(())
}

/// Segments without words of their own go by those `beside` them. It gives the speaker of each word that was used.
fn label_segments<'a>(
    segments: &[&str],
    mut beside: &[&str],
    roster: &'a Roster,
    reading: &mut Reading,
    mut replace: impl FnMut(&str, &[Value]),
) -> Result<Vec<Option<&'a str>>> {
    let (spans, has_words) = times::of_segments(segments.iter().map(|segment| parsed(segment)), reading)?;
    let (mut said, mut last, mut added) = (Vec::new(), None, 0);
    let speaker_of = |item: &Value| item["speaker"].as_str().and_then(|name| roster.known(name));
    for (index, (segment, span)) in segments.iter().zip(&spans).enumerate() {
        // A word belongs to the segment that its middle is nearer to.
        let is_later =
            |word: Span| spans.get(index + 1).is_some_and(|next| word.start + word.end >= span.end + next.start);
        let mut words = Vec::new();
        while let Some(word) = beside.first().filter(|_| !has_words).map(|word| parsed(word)).transpose()? {
            if span_of(&word).is_some_and(is_later) {
                break;
            }
            words.push(word);
            beside = &beside[1..];
        }
        words.iter_mut().filter_map(Value::as_object_mut).for_each(|word| _ = word.remove("speaker"));
        let mut parts =
            split(parsed(segment)?, &mut words, span, roster.speaker(span, last)?, roster, (reading, index + 1))?;
        said.extend(words.iter().chain(parts.iter().flat_map(|part| list(part, "words"))).map(speaker_of));
        last = parts.last().and_then(speaker_of);
        for (place, id) in (added..).zip(parts.iter_mut().filter_map(|part| part.get_mut("id"))) {
            id.as_u64().into_iter().for_each(|number| *id = json!(number.saturating_add(place)));
        }
        added += parts.len() as u64 - 1;
        replace(segment, &parts);
    }
    Ok(said)
}
