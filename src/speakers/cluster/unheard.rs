//! Speakers who are known to be there, but are hardly heard.
//!
//! A count that is given often includes someone who says one word. To split a main speaker for their sake costs far more.

use super::labels::{renumbered, speaker_count};
use super::{Run, SpeakerModel, pieces, turns_of};
use crate::selection::Cluster;
use rayon::prelude::*;

/// The most blocks that such a speaker gets.
const LONGEST: usize = 3;

/// With `count` speakers, of whom the new ones get the pieces that are least like their own. None if those are too few.
pub fn with_unheard(model: &impl SpeakerModel, labels: &[usize], count: usize) -> Option<Vec<usize>> {
    let of_speaker = |turns: &Vec<Run>| {
        let whole = model.speaker(turns);
        let gain = |piece: &Run| model.speaker(std::slice::from_ref(piece)).split_gain(&whole, model.criterion());
        let own = turns.iter().flat_map(|turn| pieces(turn.clone(), LONGEST));
        let mut own = Vec::from_iter(own.filter_map(|piece| Some((gain(&piece)?, piece))));
        own.sort_by(|a, b| b.0.total_cmp(&a.0));
        // Everyone keeps a piece.
        own.pop();
        own
    };
    let mut odd: Vec<(f64, Run)> = turns_of(labels).par_iter().flat_map_iter(of_speaker).collect();
    odd.sort_by(|a, b| b.0.total_cmp(&a.0));
    let (new, mut labels) = (speaker_count(labels)..count, labels.to_vec());
    odd.get(..new.len())?.iter().zip(new).for_each(|((_, piece), label)| labels[piece.clone()].fill(label));
    Some(renumbered(labels))
}
