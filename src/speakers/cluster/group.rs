//! From segments to the first clusters.

use super::Run;
use super::labels::{joined, labels_of};
use crate::selection::{Cluster, Criterion, agglomerate};
use rayon::prelude::*;

/// Groups that are compared pair by pair. More than this are first clustered in spans of this many.
const SPAN: usize = 96;
/// The most clusters that the search starts from, and so about the most speakers that are found unasked.
const MOST_CLUSTERS: usize = 128;

/// Agglomerates `segments` until the criterion stops: within spans and then across them, so in linear time.
pub fn group<C: Cluster>(segments: &[Run], criterion: Criterion, cluster: impl Fn(&[Run]) -> C + Sync) -> Vec<usize> {
    let merged = |groups: &[Vec<Run>], most: usize| {
        let tree = agglomerate(groups.par_iter().map(|group| cluster(group)).collect(), criterion);
        joined(groups, &tree.labels(tree.count().min(most)))
    };
    let mut groups: Vec<Vec<Run>> = segments.iter().map(|segment| vec![segment.clone()]).collect();
    while groups.len() > 3 * SPAN {
        groups = groups.par_chunks(SPAN).flat_map_iter(|span| merged(span, SPAN * 2 / 3)).collect();
    }
    labels_of(&merged(&groups, MOST_CLUSTERS))
}
