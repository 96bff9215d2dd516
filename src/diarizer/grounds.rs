//! The evidence behind a result, in its own terms of times and labels.

use super::method::Blocks;
use super::{Change, ChangeCurve, Pair};
use crate::annotation::{Timeline, Turn};
use crate::frontend::features::frame_time;
use crate::speakers::cluster::{Grid, SpeakerModel};
use crate::speakers::grounds::{ChangeOdds, pair_odds};

/// The closest pairs that are kept.
const MOST_PAIRS: usize = 10;

/// The changes, and the curve that they are the peaks of if that is wanted.
pub fn changes(
    model: &impl SpeakerModel,
    timeline: &Timeline,
    Blocks { grid, speech, .. }: Blocks,
    wants_curve: bool,
) -> (Vec<Change>, Option<ChangeCurve>) {
    let odds = ChangeOdds::new(model, timeline, grid);
    let change = |[before, after]: [&Turn; 2]| Change { time: after.start, score: odds.between(before, after) };
    let changes: Vec<Change> = timeline.handovers().map(change).collect();
    let curve = wants_curve.then(|| {
        let timed =
            |(block, score): (usize, f64)| Change { time: frame_time(speech.span(&grid.blocks[block]).start), score };
        let mut scores: Vec<Change> = odds.within_turns().into_iter().map(timed).chain(changes.clone()).collect();
        scores.sort_by_key(|own| own.time);
        ChangeCurve { scores, peaks: changes.clone() }
    });
    (changes, curve)
}

/// The closest first.
pub fn pairs(model: &impl SpeakerModel, timeline: &Timeline, grid: &Grid, clusters: &[usize]) -> Vec<Pair> {
    let mut odds = pair_odds(model, timeline, grid, clusters);
    odds.sort_by(|a, b| b.1.total_cmp(&a.1));
    let alone = timeline.without_overlap();
    let spans = alone.by_label();
    let pair = |(speakers, log_ratio): ([usize; 2], f64)| {
        let speakers = speakers.map(|speaker| timeline.labels()[speaker].clone());
        let longest = |label: &String| spans.get(&**label)?.iter().max_by_key(|span| span.end - span.start);
        Some(Pair { times: [longest(&speakers[0])?.start, longest(&speakers[1])?.start], speakers, log_ratio })
    };
    odds.into_iter().filter_map(pair).take(MOST_PAIRS).collect()
}
