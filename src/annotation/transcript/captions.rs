//! Captions that show the same words in several cues, and so must be read as a whole.

use super::words::Passage;
use std::time::Duration;

/// A cue goes on from another if it starts within this of its end. One that lasts no longer is never seen.
const NEAR: Duration = Duration::from_millis(60);
const HIGHLIGHTS: [&str; 4] = ["<u>", "<b>", "<font ", "<c."];

pub struct Caption {
    pub passage: Passage,
    /// The bytes of its text that stand before a highlighted part, and those up to that part's end.
    pub highlight: Option<[usize; 2]>,
}

impl Caption {
    /// `marked` is the cue's text, and `plain` takes the tags out of any part of it.
    pub fn new(passage: Passage, marked: &str, plain: impl Fn(&str) -> String) -> Self {
        let start = HIGHLIGHTS.iter().filter_map(|tag| marked.find(tag)).min();
        let edges = start.and_then(|start| Some([start, start + marked[start..].find("</")?]));
        Self { passage, highlight: edges.map(|edges| edges.map(|edge| plain(&marked[..edge]).len())) }
    }

    fn text(&self) -> String {
        self.passage.pieces.iter().map(|(text, _)| text.as_str()).collect()
    }

    fn follows(&self, last: &Self) -> bool {
        self.passage.span.start.abs_diff(last.passage.span.end) <= NEAR
    }
}

/// With each word once.
pub fn passages(mut captions: Vec<Caption>) -> Vec<Passage> {
    let repeats: Vec<usize> = captions.windows(2).map(|pair| rolled(&pair[0], &pair[1])).collect();
    // A line can also be said twice, but not in a third of all cues.
    let count = repeats.iter().filter(|&&bytes| bytes > 0).count();
    if count > 1 && 3 * count >= captions.len() {
        for (caption, mut bytes) in captions[1..].iter_mut().zip(repeats) {
            for (text, _) in &mut caption.passage.pieces {
                let own = bytes.min(text.len());
                text.drain(..own);
                bytes -= own;
            }
        }
        return captions.into_iter().map(|caption| caption.passage).collect();
    }
    let (mut passages, mut rest) = (Vec::new(), &mut captions[..]);
    while !rest.is_empty() {
        let (length, whole) = highlighted(rest).map_or((1, None), |(length, passage)| (length, Some(passage)));
        passages.push(whole.unwrap_or_else(|| Passage {
            span: rest[0].passage.span.clone(),
            pieces: std::mem::take(&mut rest[0].passage.pieces),
        }));
        rest = &mut rest[length..];
    }
    passages
}

/// The bytes at the start of a rolling cue that are the last lines of the one before.
fn rolled(last: &Caption, own: &Caption) -> usize {
    let (before, text, span) = (last.text(), own.text(), &own.passage.span);
    let [old, new] =
        [&before, &text].map(|text| Vec::from_iter(text.lines().map(str::trim).filter(|line| !line.is_empty())));
    let most = if span.end - span.start <= NEAR { new.len() } else { new.len().saturating_sub(1) };
    let lines = (1..=most.min(4)).rev().find(|&lines| own.follows(last) && old.ends_with(&new[..lines]));
    lines.map_or(0, |lines| new[lines - 1].as_ptr().addr() - text.as_ptr().addr() + new[lines - 1].len())
}

/// The first cues as one passage, if they have one text in which the highlight moves on. Those are its words' times.
fn highlighted(captions: &[Caption]) -> Option<(usize, Passage)> {
    let (text, mut pieces, mut done, mut length) = (captions[0].text(), Vec::new(), 0, 0);
    for (index, caption) in captions.iter().enumerate().take_while(|(_, own)| own.text().trim_end() == text.trim_end())
    {
        match caption.highlight {
            _ if index > 0 && !caption.follows(&captions[index - 1]) => break,
            Some([start, end]) if start >= done && end > start => {
                pieces.push((
                    text.get(std::mem::replace(&mut done, end)..end)?.to_owned(),
                    Some(caption.passage.span.clone()),
                ));
            }
            None if pieces.is_empty() && index > 0 => return None,
            None => {}
            Some(_) => break,
        }
        length = index + 1;
    }
    let span = (pieces.len() > 1).then(|| captions[0].passage.span.start..captions[length - 1].passage.span.end)?;
    pieces.push((text[done..].to_owned(), None));
    Some((length, Passage { span, pieces }))
}
