//! From local speakers to the recording's.
//!
//! The model sometimes follows two similar voices as one local speaker, so a match for a whole window would spread
//! that error. Instead, at each frame a local speaker stands for whoever clustering found where it spoke alone nearby.

use crate::frontend::segmentation::{LOCAL_SPEAKERS, Window};
use rayon::prelude::*;

/// Over this many frames, what clustering found loses a factor of e in weight.
const MEMORY: f32 = 150.0;
/// The frames of doubt in every match, so that a local speaker who is never heard alone votes for nobody.
const DOUBT: f32 = 0.5;
/// The votes that clustering's own label has in its frame. The windows have one for each speaker that they hear.
const OWN_VOTES: f32 = 0.6;
/// With fewer votes, a speaker ranks by nearness in time alone.
const FEWEST_VOTES: f32 = 0.05;
/// Frames that are counted together.
const SPAN: usize = 6000;

/// The two likeliest speakers in each frame, given the labels that clustering `found` for some.
pub fn ranked(windows: &[Window], found: &[Option<u16>]) -> Vec<[Option<u16>; 2]> {
    let mut ranks = nearest(found);
    ranks.par_chunks_mut(SPAN).enumerate().for_each(|(index, ranks)| {
        let frames = index * SPAN..index * SPAN + ranks.len();
        let near: Vec<&Window> = windows
            .iter()
            .filter(|window| window.frames.start < frames.end && frames.start < window.frames.end)
            .collect();
        let covered = near.iter().flat_map(|window| window.frames.clone()).chain(frames.clone());
        let mut speakers: Vec<u16> = covered.filter_map(|frame| found[frame]).collect();
        speakers.dedup();
        speakers.sort_unstable();
        speakers.dedup();
        let count = speakers.len().max(1);
        let (mut votes, mut weights) = (vec![0.0; ranks.len() * count], vec![1e-6; ranks.len()]);
        for window in near {
            let own = votes_of(window, found, &speakers);
            for (frame, own) in window.frames.clone().zip(own.chunks(count)).filter(|(frame, _)| frames.contains(frame))
            {
                let (place, weight) = (frame - frames.start, window.weight(frame));
                votes[place * count..].iter_mut().zip(own).for_each(|(votes, own)| *votes += weight * own);
                weights[place] += weight;
            }
        }
        for (((rank, votes), weight), own) in ranks.iter_mut().zip(votes.chunks(count)).zip(weights).zip(&found[frames])
        {
            let total = |(&speaker, votes): (&u16, &f32)| {
                (speaker, votes / weight + if *own == Some(speaker) { OWN_VOTES } else { 0.0 })
            };
            let best = |other: Option<u16>| {
                let standing = speakers.iter().zip(votes).map(total).filter(|&(_, votes)| votes > FEWEST_VOTES);
                let voted = standing.filter(|&(speaker, _)| Some(speaker) != other).max_by(|a, b| a.1.total_cmp(&b.1));
                voted.map(|(speaker, _)| speaker).or(rank.iter().copied().find(|&speaker| speaker != other).flatten())
            };
            let first = best(None);
            *rank = [first, best(first)];
        }
    });
    ranks
}

/// The window's votes, [frames, speakers].
fn votes_of(window: &Window, found: &[Option<u16>], speakers: &[u16]) -> Vec<f32> {
    let (count, decay) = (speakers.len().max(1), (-1.0 / MEMORY).exp());
    // [frames, speakers]: how much each local speaker was heard alone as that speaker, nearby.
    let mut matches = vec![[0.0; LOCAL_SPEAKERS]; window.frames.len() * count];
    let mut sweep = |frames: &mut dyn Iterator<Item = usize>| {
        let mut running = vec![[0.0; LOCAL_SPEAKERS]; count];
        for frame in frames {
            running.as_flattened_mut().iter_mut().for_each(|sum| *sum *= decay);
            if let Some(speaker) = found[frame].and_then(|speaker| speakers.binary_search(&speaker).ok()) {
                running[speaker].iter_mut().zip(window.at(frame).alone()).for_each(|(sum, alone)| *sum += alone);
            }
            let sums = matches[(frame - window.frames.start) * count..].as_flattened_mut();
            sums.iter_mut().zip(running.as_flattened()).for_each(|(sum, running)| *sum += running);
        }
    };
    sweep(&mut window.frames.clone());
    sweep(&mut window.frames.clone().rev());
    let votes = window.frames.clone().zip(matches.chunks(count)).flat_map(|(frame, matches)| {
        let active = window.at(frame).active();
        let shares: [f32; LOCAL_SPEAKERS] =
            std::array::from_fn(|local| active[local] / (DOUBT + matches.iter().map(|sums| sums[local]).sum::<f32>()));
        matches.iter().map(move |sums| sums.iter().zip(shares).map(|(sum, share)| sum * share).sum())
    });
    votes.collect()
}

/// The two speakers who were found nearest to each frame.
fn nearest(found: &[Option<u16>]) -> Vec<[Option<u16>; 2]> {
    type Seen = [Option<(u32, u16)>; 2];
    let see = |seen: &mut Seen, frame: usize| {
        if let Some(speaker) = found[frame] {
            let other = if seen[0].is_some_and(|(_, last)| last == speaker) { seen[1] } else { seen[0] };
            *seen = [Some((frame as u32, speaker)), other];
        }
        Some(*seen)
    };
    let after: Vec<Seen> = (0..found.len()).rev().scan([None; 2], see).collect();
    let both = (0..found.len()).scan([None; 2], see).zip(after.into_iter().rev()).zip(0u32..);
    let rank = |(([a, b], [c, d]), frame): ((Seen, Seen), u32)| {
        let best = |other: Option<u16>| {
            let others = [a, b, c, d].into_iter().flatten().filter(|&(_, speaker)| Some(speaker) != other);
            others.min_by_key(|(seen, _)| seen.abs_diff(frame)).map(|(_, speaker)| speaker)
        };
        [best(None), best(best(None))]
    };
    both.map(rank).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(runs: &[(Option<u16>, usize)]) -> Vec<Option<u16>> {
        runs.iter().flat_map(|&(label, length)| vec![label; length]).collect()
    }

    #[test]
    fn the_second_speaker_is_the_one_that_the_window_follows_and_not_the_nearest() {
        // Local 3 is speaker 9, who returns under local 2 while speaker 5 is nearer.
        let window = Window::of_classes(0, &[(3, 120), (1, 60), (2, 60), (6, 60)]);
        let found = labels(&[(Some(9), 200), (Some(5), 104), (Some(7), 100), (None, 105)]);
        let mut pair = ranked(&[window], &found)[450];
        pair.sort();
        assert_eq!(pair, [Some(7), Some(9)]);
    }

    #[test]
    fn two_voices_under_one_local_speaker_stay_apart() {
        let found = labels(&[(Some(0), 500), (Some(1), 496)]);
        let ranks = ranked(&[Window::of_classes(0, &[(1, 589)])], &found);
        assert!(ranks.iter().zip(&found).all(|(rank, own)| rank[0] == *own));
    }

    #[test]
    fn without_votes_the_nearest_rank_first() {
        let ranks = ranked(&[], &labels(&[(Some(1), 2), (Some(2), 2), (None, 5), (Some(3), 1)]));
        assert_eq!([ranks[0], ranks[4], ranks[7]], [[1, 2], [2, 1], [3, 2]].map(|pair| pair.map(Some)));
        assert_eq!(ranked(&[], &[None, Some(4)]), [[Some(4), None]; 2]);
    }
}
