//! Gives words their speakers: the cheapest path through the speakers, by Viterbi's algorithm.
//!
//! Neither a recogniser's times nor the edges of turns are exact, so time alone often gives a turn's first or last word
//! to the neighbour. A change of speaker is therefore free only where a sentence ends. All costs are in seconds.

use super::Roster;
use super::words::{Word, ends_clause};
use crate::Result;
use crate::annotation::Span;
use std::time::Duration;

/// A change inside a sentence, in a transcript with punctuation and in one without.
const IN_SENTENCE: f64 = 0.7;
const UNPUNCTUATED: f64 = 0.25;
/// Its cost is halved by a comma, by the end of a cue, and by a pause of this length.
const HALVING_PAUSE: f64 = 0.3;
/// Times that we guessed count for this much, so that a cue is split only where it clearly spans two people.
const GUESSED: f64 = 0.5;
/// Any change inside such a cue costs this too.
const IN_CUE: f64 = 0.2;
/// Under turns that a person made, time counts for this much wherever somebody speaks.
const EXACT: f64 = 1e3;
/// Settles ties as time alone would.
const TIE: f64 = 0.01;
/// Slow speech takes this long for a letter, and a word as long as four letters more.
const LETTER: Duration = Duration::from_millis(70);

struct Step {
    speaker: usize,
    cost: f64,
    /// The place of the step before it, among those of all words.
    from: usize,
}

/// Each word's speaker, by their number in the `roster`. If its turns `are_exact`, the words decide only what those leave open.
pub fn speakers(words: &[Word], roster: &Roster, are_exact: bool) -> Result<Vec<usize>> {
    let in_sentence = if words.iter().any(Word::ends_sentence) { IN_SENTENCE } else { UNPUNCTUATED };
    let cheapest =
        |steps: &[Step], first: usize| (first..steps.len()).min_by(|&a, &b| steps[a].cost.total_cmp(&steps[b].cost));
    // The steps of the last word start at `first`.
    let (mut steps, mut first) = (Vec::<Step>::new(), 0);
    for (index, word) in words.iter().enumerate() {
        let best = cheapest(&steps, first);
        let span = spoken(word, index.checked_sub(1).is_none_or(|last| words[last].ends_sentence()));
        let by_time = roster.speaker(&span, best.map(|best| roster.name(steps[best].speaker)))?;
        let change =
            |last: &Word| if are_exact && last.ends_passage { 0.0 } else { change_cost(last, word, in_sentence) };
        let changed = best.map_or((0.0, 0), |best| (steps[best].cost + change(&words[index - 1]), best));
        let weight = match word.is_timed {
            true if are_exact && roster.is_spoken(&span) => EXACT,
            true => 1.0,
            false => GUESSED,
        };
        let step = |(speaker, misfit): (usize, f64)| {
            let kept = steps[first..]
                .binary_search_by_key(&speaker, |step| step.speaker)
                .ok()
                .map(|at| (steps[first + at].cost, first + at));
            let (cost, from) = kept.filter(|kept| kept.0 <= changed.0).unwrap_or(changed);
            let own = misfit * weight;
            Step { speaker, cost: cost + own + if roster.name(speaker) == by_time { 0.0 } else { TIE }, from }
        };
        let next: Vec<Step> = roster.misfits(&span).into_iter().map(step).collect();
        first = steps.len();
        steps.extend(next);
    }
    let back = std::iter::successors(cheapest(&steps, first), |&place| Some(steps[place].from));
    let mut path: Vec<usize> = back.take(words.len()).map(|place| steps[place].speaker).collect();
    path.reverse();
    Ok(path)
}

/// A recogniser stretches a sentence's first or last word over the pause beside it, where another person may speak.
fn spoken(word: &Word, starts_sentence: bool) -> Span {
    let (Span { start, end }, longest) = (word.span.clone(), LETTER * (word.text.trim().len().min(1000) as u32 + 4));
    match (starts_sentence, word.ends_sentence()) {
        (true, false) if word.is_timed => start.max(end.saturating_sub(longest))..end,
        (false, true) if word.is_timed => start..end.min(start + longest),
        _ => start..end,
    }
}

fn change_cost(last: &Word, next: &Word, in_sentence: f64) -> f64 {
    let pause = next.span.start.saturating_sub(last.span.end).as_secs_f64();
    let halvings = f64::from(ends_clause(&last.text)) + f64::from(last.ends_passage) + pause / HALVING_PAUSE;
    let in_cue = if last.is_timed || last.ends_passage { 0.0 } else { IN_CUE };
    in_cue + if last.ends_sentence() { 0.0 } else { in_sentence * 0.5f64.powf(halvings) }
}
