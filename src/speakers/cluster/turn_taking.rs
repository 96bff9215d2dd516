//! How two clusters follow each other. People change at pauses, and one voice that drifts changes cluster anywhere.

use super::{Evidence, Grid, Run};
use crate::speakers::tuning::Counting;

/// The quiet frames that are half of a pause.
const HALF_PAUSE: f64 = 20.0;

#[derive(Clone, Copy)]
pub struct TurnTaking<'a> {
    pauses: &'a [u8],
    in_speech: f64,
    after_pause: f64,
}

impl<'a> TurnTaking<'a> {
    pub fn new(grid: &'a Grid, Counting { in_speech, after_pause, .. }: Counting) -> Self {
        let scale = f64::from(grid.minutes().1).sqrt();
        Self { pauses: &grid.pauses, in_speech: scale * in_speech, after_pause: scale * after_pause }
    }
}

impl Evidence for TurnTaking<'_> {
    /// The blocks at which its turns start and end, in order.
    type Summary = Vec<usize>;

    fn of(self, turns: &[Run]) -> Vec<usize> {
        let mut edges: Vec<usize> = turns.iter().flat_map(|turn| [turn.start, turn.end]).collect();
        edges.sort_unstable();
        edges
    }

    /// It grows with the root of their number, since one habit is behind them all.
    fn apart(self, a: &Vec<usize>, b: &Vec<usize>) -> f64 {
        let (few, many) = if a.len() < b.len() { (a, b) } else { (b, a) };
        let shared = few.iter().filter(|edge| many.binary_search(edge).is_ok());
        let nats = |&quiet: &u8| {
            let pause = (f64::from(quiet) / HALF_PAUSE).powi(2);
            (self.in_speech + pause * self.after_pause) / (1.0 + pause)
        };
        let changes = shared.filter_map(|&edge| self.pauses.get(edge)).map(nats);
        let (sum, count) = changes.fold((0.0, 1.0), |all, nats| (all.0 + nats, all.1 + 1.0));
        sum / f64::sqrt(count)
    }
}
