//! How long each speaker talks, alone and with each of the other timeline's.

use super::Speakers;
use super::assignment::heaviest;
use crate::annotation::{Span, support};
use ndarray::Array2;
use std::time::Duration;

/// Times are nanoseconds.
#[derive(PartialEq)]
pub struct Talk {
    /// For each true and each found speaker, and for each pair of them.
    pub truth: Vec<i64>,
    pub found: Vec<i64>,
    pub shared: Array2<i64>,
}

impl Talk {
    /// Who talks with whom in `regions`, which are in order and apart.
    pub fn new(truth: &Speakers, found: &Speakers, regions: &[Span]) -> Self {
        let mut so_far = Duration::ZERO;
        let before: Vec<Duration> = regions
            .iter()
            .map(|region| {
                let after = so_far + (region.end - region.start);
                std::mem::replace(&mut so_far, after)
            })
            .collect();
        // A clock that runs only in the regions, so that a turn stays one span however often they cut it.
        let clock = |time: Duration| match regions.partition_point(|region| region.start < time).checked_sub(1) {
            Some(last) => (before[last] + (time.min(regions[last].end) - regions[last].start)).as_nanos() as i64,
            None => 0,
        };
        let (mut turns, mut times) = (Vec::new(), [vec![0; truth.len()], vec![0; found.len()]]);
        for (side, speakers) in [truth, found].into_iter().enumerate() {
            for (speaker, lines) in speakers.iter().enumerate() {
                for turn in support(lines.iter().cloned(), Duration::ZERO) {
                    let (start, end) = (clock(turn.start), clock(turn.end));
                    times[side][speaker] += end - start;
                    turns.push((start, end, side, speaker));
                }
            }
        }
        turns.sort_unstable();
        // Each turn meets the other side's that began before it and still run.
        let (mut shared, mut running) = (vec![0; truth.len() * found.len()], [Vec::new(), Vec::new()]);
        for (start, end, side, speaker) in turns {
            let place = if side == 0 { speaker * found.len() } else { speaker };
            running[1 - side].retain(|&(until, _)| until > start);
            running[1 - side].iter().for_each(|&(until, other)| shared[place + other] += end.min(until) - start);
            running[side].push((end, place));
        }
        let shared = Array2::from_shape_vec((truth.len(), found.len()), shared).expect("it has a cell for each pair");
        let [truth, found] = times;
        Self { truth, found, shared }
    }

    /// The pairs of a true and a found speaker that share the most time.
    pub fn mapping(&self) -> Vec<(usize, usize)> {
        // In microseconds, sums over all speakers stay in range.
        heaviest(self.shared.mapv(|time| time / 1000).view())
    }
}
