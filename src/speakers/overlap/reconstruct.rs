//! From the labels of the frames with one speaker to turns that can overlap.

use super::vote::ranked;
use super::{InstantaneousCount, Window};
use crate::frontend::speech::Speech;
use crate::speakers::turns::Labelled;

/// Fewer frames of one speaker go to the speaker before, and fewer of a second speaker are dropped.
const SHORTEST_TURN: usize = 12;
const SHORTEST_OVERLAP: usize = 12;

/// A first speaker for all of `speech`, and a second where there are two. Each speaker of `blocks` stays.
pub fn first_and_second(
    windows: &[Window],
    count: &InstantaneousCount,
    speech: &Speech,
    blocks: &[Labelled],
) -> [Vec<Labelled>; 2] {
    let mut found = vec![None; count.len()];
    blocks.iter().for_each(|(frames, speaker)| found[frames.clone()].fill(Some(*speaker as u16)));
    let ranks = ranked(windows, &found);
    let mut last = None;
    let first_of = |&frame: &usize| {
        // Of two, the one who was talking stays first.
        last = if count.has_two(frame) && last.is_some() && ranks[frame][1] == last { last } else { ranks[frame][0] };
        last
    };
    let mut firsts: Vec<Option<u16>> = speech.frames.iter().map(first_of).collect();
    steady(&mut firsts);
    let speakers = |labels: &[Option<u16>]| {
        labels.chunk_by(|a, b| a == b).filter_map(|run| run[0]).collect::<std::collections::BTreeSet<_>>()
    };
    if speakers(&firsts) != speakers(&found) {
        firsts.iter_mut().zip(&speech.frames).for_each(|(first, &frame)| *first = found[frame].or(*first));
    }
    let second_of = |(&frame, first): (&usize, &Option<u16>)| {
        ranks[frame].into_iter().find(|other| other != first).flatten().filter(|_| count.has_two(frame))
    };
    let mut seconds = spans(speech, speech.frames.iter().zip(&firsts).map(second_of));
    seconds.retain(|(frames, _)| frames.len() >= SHORTEST_OVERLAP);
    [spans(speech, firsts.into_iter()), seconds]
}

fn steady(labels: &mut [Option<u16>]) {
    let mut before = labels.chunk_by(|a, b| a == b).find(|run| run.len() >= SHORTEST_TURN).map(|run| run[0]);
    for run in labels.chunk_by_mut(|a, b| a == b) {
        match before {
            Some(label) if run.len() < SHORTEST_TURN => run.fill(label),
            _ => before = Some(run[0]),
        }
    }
}

/// Joins neighbouring frames of `speech` that have the same label.
fn spans(speech: &Speech, labels: impl Iterator<Item = Option<u16>>) -> Vec<Labelled> {
    let mut spans: Vec<Labelled> = Vec::new();
    for (frame, speaker) in speech.frames.iter().zip(labels).filter_map(|(&frame, label)| Some((frame, label?.into())))
    {
        match spans.last_mut() {
            Some((frames, last)) if *last == speaker && frames.end == frame => frames.end += 1,
            _ => spans.push((frame..frame + 1, speaker)),
        }
    }
    spans
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(runs: &[(u16, usize)]) -> Vec<Option<u16>> {
        runs.iter().flat_map(|&(speaker, frames)| vec![Some(speaker); frames]).collect()
    }

    #[test]
    fn a_flicker_goes_to_the_speaker_before_or_at_the_start_to_the_next() {
        let mut found = labels(&[(2, 3), (0, 20), (1, 11), (2, 12)]);
        steady(&mut found);
        assert_eq!(found, labels(&[(0, 34), (2, 12)]));
    }

    #[test]
    fn a_span_ends_at_a_pause_a_change_or_a_frame_without_a_speaker() {
        let speech = Speech { frames: vec![3, 4, 8, 9, 10, 11] };
        let found = spans(&speech, [Some(0), Some(0), Some(0), Some(1), None, Some(1)].into_iter());
        assert_eq!(found, [(3..5, 0), (8..9, 0), (9..10, 1), (11..12, 1)]);
    }
}
