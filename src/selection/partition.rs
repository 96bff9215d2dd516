//! Agglomeration of very many clusters. It keeps only each cluster's best partner, and so no table of all pairs.

use super::{Cluster, Criterion};
use rayon::prelude::*;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A merge that paid when both clusters had these sizes. The greatest is the best, or of equals the first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    /// The bits of a positive number are in its order.
    gain: u64,
    pair: Reverse<[usize; 2]>,
    sizes: [usize; 2],
}

/// For each item, the first item of its cluster, after the merges of [`agglomerate`](super::agglomerate) that pay.
///
/// A cluster whose partner has changed looks for another only when its old gain is the best that is left
/// (Müllner 2011, the generic algorithm). Time is about quadratic, and memory linear.
pub fn partition<C: Cluster>(mut clusters: Vec<C>, criterion: Criterion) -> Vec<usize> {
    let items = clusters.len();
    // A cluster that was absorbed has size 0.
    let (mut sizes, mut firsts) = (vec![1; items], Vec::from_iter(0..items));
    let best = |clusters: &[C], sizes: &[usize], own: usize, before: usize| {
        let others = (0..before).into_par_iter().with_min_len(1024).filter(|&other| other != own && sizes[other] > 0);
        let candidate = |other: usize| {
            let gain = -clusters[own].split_gain(&clusters[other], criterion)?;
            let (pair, sizes) = (Reverse([own, other]), [sizes[own], sizes[other]]);
            (gain > 0.0).then_some(Candidate { gain: gain.to_bits(), pair, sizes })
        };
        others.filter_map(candidate).max()
    };
    let mut queue: BinaryHeap<Candidate> =
        (0..items).into_par_iter().filter_map(|own| best(&clusters, &sizes, own, own)).collect();
    while let Some(Candidate { pair: Reverse([mut own, other]), sizes: then, .. }) = queue.pop() {
        if sizes[own] != then[0] {
            continue;
        } else if sizes[other] == then[1] {
            let (kept, absorbed) = (own.min(other), own.max(other));
            let (before, after) = clusters.split_at_mut(absorbed);
            before[kept].absorb(&after[0]);
            (sizes[kept], sizes[absorbed], firsts[absorbed], own) = (then[0] + then[1], 0, kept, kept);
        }
        queue.extend(best(&clusters, &sizes, own, items));
    }
    (0..items).for_each(|item| firsts[item] = firsts[firsts[item]]);
    firsts
}
