//! Overlap from the activity network. It hears that two people talk but not who, so the second is whoever else speaks
//! nearest in time.

use super::overlaid;
use crate::annotation::Timeline;
use crate::frontend::activity::Activity;
use crate::frontend::speech::TwoStateHmm;
use crate::speakers::turns::Labelled;
use std::ops::Range;

/// `firsts`, the turns that were made of `blocks`, with a second speaker where the network hears two.
pub fn reconstruct(firsts: &Timeline, blocks: &[Labelled], activity: &Activity, switch: TwoStateHmm) -> Timeline {
    overlaid(firsts, second_speakers(blocks, &switch.stretches(activity, |moment| moment.overlap)))
}

/// For the frames of `blocks` that are `doubled`.
pub fn second_speakers(blocks: &[Labelled], doubled: &[Range<usize>]) -> Vec<Labelled> {
    let turns: Vec<&[Labelled]> = blocks.chunk_by(|a, b| a.1 == b.1).collect();
    let span = |turn: &[Labelled]| turn[0].0.start..turn[turn.len() - 1].0.end;
    let mut seconds = Vec::new();
    for both in doubled {
        let first = turns.partition_point(|turn| span(turn).end <= both.start);
        for index in (first..turns.len()).take_while(|&index| span(turns[index]).start < both.end) {
            let before = index.checked_sub(1).map(|index| turns[index]);
            let before = before.map(|turn| (both.start.saturating_sub(span(turn).end), turn[0].1));
            let after = turns.get(index + 1).map(|turn| (span(turn).start.saturating_sub(both.end), turn[0].1));
            let Some((_, speaker)) = before.into_iter().chain(after).min() else { continue };
            let inside = turns[index].iter().map(|(frames, _)| frames.start.max(both.start)..frames.end.min(both.end));
            seconds.extend(inside.filter(|frames| !frames.is_empty()).map(|frames| (frames, speaker)));
        }
    }
    seconds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn at_a_change_each_is_the_others_second_and_inside_a_turn_the_nearer_neighbour_is() {
        let blocks = [(0..100, 0), (100..200, 1), (250..500, 1), (500..600, 2)];
        let found = second_speakers(&blocks, &[80..130, 190..260, 400..420]);
        assert_eq!(found, [(80..100, 1), (100..130, 0), (190..200, 0), (250..260, 0), (400..420, 2)]);
    }

    #[test]
    fn one_speaker_has_no_second() {
        assert_eq!(second_speakers(&[(0..100, 0)], &[20..50]), []);
    }
}
