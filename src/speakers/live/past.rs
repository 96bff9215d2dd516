//! A cluster's speech before the blocks that are kept. Its latest pieces stay apart, so that it can still be split.

use crate::selection::Cluster;
use crate::speakers::objective::{Cost, Plda, Speaker, Statistics, Vector, dot};

/// The pieces that stay apart, and the most that count as one turn.
const MOST_PIECES: usize = 64;
const TURN: usize = 12;
/// Of 2-means.
const STEPS: usize = 3;

/// About a second of speech, with no long pause in it.
#[derive(Clone, Copy)]
pub struct Piece {
    /// Among all the pieces of the stream.
    pub number: usize,
    pub statistics: Statistics,
    /// The chance that the speaker is drawn anew at its start.
    pub jump: f32,
}

#[derive(Clone)]
pub struct Past {
    plda: Plda,
    /// What is no longer kept as pieces, and its number of turns.
    older: Speaker,
    older_turns: usize,
    pieces: Vec<Piece>,
    /// All of it.
    speaker: Speaker,
}

fn turns(pieces: &[Piece]) -> impl Iterator<Item = &[Piece]> {
    pieces.chunk_by(|a, b| a.number + 1 == b.number).flat_map(|run| run.chunks(TURN))
}

fn total(pieces: &[Piece]) -> Statistics {
    let mut total = Statistics::EMPTY;
    pieces.iter().for_each(|piece| total.add(&piece.statistics, 1.0));
    total
}

impl Past {
    pub fn new(plda: Plda, pieces: Vec<Piece>) -> Self {
        let older = Speaker::new(plda, Cost::default(), std::iter::empty());
        let speaker = Speaker::new(plda, Cost::default(), turns(&pieces).map(total));
        Self { plda, older, older_turns: 0, pieces, speaker }
    }

    pub fn speaker(&self) -> &Speaker {
        &self.speaker
    }

    pub fn turns(&self) -> usize {
        self.older_turns + turns(&self.pieces).count()
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    pub fn push(&mut self, piece: Piece) {
        self.pieces.push(piece);
        self.refit();
    }

    pub fn absorb(&mut self, other: Self) {
        self.older.absorb(&other.older);
        self.older_turns += other.older_turns;
        self.pieces.extend(other.pieces);
        self.pieces.sort_by_key(|piece| piece.number);
        self.refit();
    }

    /// Keeps only these pieces, and all that is older.
    pub fn keep(&mut self, pieces: &[Piece]) {
        self.pieces = pieces.into();
        self.refit();
    }

    /// What is older than the pieces, if anything is.
    pub fn older(&self) -> Option<&Speaker> {
        Some(&self.older).filter(|_| self.older_turns > 0)
    }

    fn refit(&mut self) {
        while let Some(turn) = { turns(&self.pieces).next().filter(|_| self.pieces.len() > MOST_PIECES) } {
            self.older.absorb(&Speaker::new(self.plda, Cost::default(), [total(turn)].into_iter()));
            self.older_turns += 1;
            self.pieces.drain(..turn.len());
        }
        self.speaker = Speaker::new(self.plda, Cost::default(), turns(&self.pieces).map(total));
        self.speaker.absorb(&self.older);
    }

    /// The side of each piece under 2-means, from a start that sets the newest against the rest.
    pub fn sides(&self) -> Vec<bool> {
        let all = total(&self.pieces);
        let centred = |Piece { statistics: own, .. }: &Piece| -> Vector {
            std::array::from_fn(|i| own.sum[i] - all.sum[i] * own.seconds / all.seconds.max(f32::EPSILON))
        };
        let pieces: Vec<Vector> = self.pieces.iter().map(centred).collect();
        let mut sides: Vec<bool> = (1..=pieces.len()).map(|count| count == pieces.len()).collect();
        for _ in 0..STEPS {
            let mut direction = Statistics::EMPTY.sum;
            for (piece, _) in pieces.iter().zip(&sides).filter(|(_, side)| **side) {
                direction.iter_mut().zip(piece).for_each(|(sum, own)| *sum += own);
            }
            sides = pieces.iter().map(|piece| dot(piece, &direction) > 0.0).collect();
        }
        sides
    }

    /// The pieces of each side, unless one has none.
    pub fn halves(&self, sides: &[bool]) -> Option<[Self; 2]> {
        let half = |side: bool| self.pieces.iter().zip(sides).filter(move |own| *own.1 == side).map(|own| *own.0);
        let halves = [false, true].map(|side| Self::new(self.plda, half(side).collect()));
        halves.iter().all(|half| !half.pieces.is_empty()).then_some(halves)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::speakers::objective::DIMENSIONS;
    use crate::speakers::tuning::Tuning;
    use crate::testing::{assert_close, noise};

    fn piece(number: usize, person: u64) -> Piece {
        let (voice, word) = (noise(person, DIMENSIONS, 1.0), noise(100 + number as u64, DIMENSIONS, 1.0));
        let statistics = Statistics { sum: std::array::from_fn(|i| voice[i] + word[i]), seconds: 1.0 };
        Piece { number, statistics, jump: 0.5 }
    }

    #[test]
    fn two_people_in_one_cluster_fall_on_two_sides() {
        let people = [1, 1, 1, 2, 2, 1, 1, 1, 1, 2, 1, 1, 2];
        let pieces = people.iter().enumerate().map(|(number, &person)| piece(number, person));
        assert_eq!(Past::new(Tuning::built_in().plda, pieces.collect()).sides(), people.map(|person| person == 2));
    }

    #[test]
    fn old_pieces_go_but_their_speech_still_counts() {
        let mut past = Past::new(Tuning::built_in().plda, Vec::new());
        (0..600).for_each(|number| past.push(piece(number, 1)));
        assert!(past.pieces.len() <= MOST_PIECES);
        assert_eq!(past.turns(), 600 / TURN);
        assert_close(past.speaker().seconds(), 600.0, 1e-3);
    }
}
