//! Bottom-up clustering, where the split test picks each merge and the moment to stop.

use super::{Criterion, Fit, split_gain};
use rayon::prelude::*;

/// A model of a group of data that can be joined with another, usually by adding sufficient statistics.
///
/// Its [`Fit`] is asked for once for each pair that it is in, so cache whatever is costly.
pub trait Cluster: Fit + Send + Sync {
    /// One model fitted to the data of both.
    fn pooled(&self, other: &Self) -> impl Fit;

    /// Takes in the other's data.
    fn absorb(&mut self, other: &Self);

    /// The [`split_gain`] of keeping the two apart.
    fn split_gain(&self, other: &Self, criterion: Criterion) -> Option<f64> {
        split_gain(criterion, &self.pooled(other), &self, &other)
    }
}

/// One step of agglomeration. A cluster goes by the lowest index among its members.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Merge {
    /// The cluster that grew.
    pub kept: usize,
    /// The cluster that went into it.
    pub absorbed: usize,
    /// How much the score rose. It is −∞ where the criterion was undefined.
    pub gain: f64,
}

/// The best merges in order, from every item alone to all in one cluster.
#[derive(Debug, Clone, PartialEq)]
pub struct Dendrogram {
    items: usize,
    merges: Vec<Merge>,
}

impl Dendrogram {
    /// All merges, also those past the point where the criterion stops.
    pub fn merges(&self) -> &[Merge] {
        &self.merges
    }

    /// The number of clusters at which the criterion stops: the first where no merge raises the score.
    pub fn count(&self) -> usize {
        self.items - self.merges.iter().take_while(|merge| merge.gain > 0.0).count()
    }

    /// The cluster of each item when there are `count`, or as near as can be. They are numbered by first appearance.
    pub fn labels(&self, count: usize) -> Vec<usize> {
        let mut labels: Vec<usize> = (0..self.items).collect();
        for merge in self.merges.iter().take(self.items.saturating_sub(count)) {
            labels[merge.absorbed] = merge.kept;
        }
        let mut next = 0..;
        for item in 0..self.items {
            labels[item] = if labels[item] == item { next.next().unwrap_or_default() } else { labels[labels[item]] };
        }
        labels
    }
}

/// Merges the pair that raises `criterion` most, again and again. Time and memory are quadratic in the clusters.
pub fn agglomerate<C: Cluster>(mut clusters: Vec<C>, criterion: Criterion) -> Dendrogram {
    let items = clusters.len();
    let gain = |a: &C, b: &C| a.split_gain(b, criterion).map_or(f64::NEG_INFINITY, |gain| -gain);
    // gains[j][i] for i < j.
    let mut gains: Vec<Vec<f64>> =
        (0..items).into_par_iter().map(|j| (0..j).map(|i| gain(&clusters[i], &clusters[j])).collect()).collect();
    let mut alive: Vec<usize> = (0..items).collect();
    let partner = |gains: &[f64], alive: &[usize]| {
        alive.iter().copied().take_while(|&i| i < gains.len()).reduce(|a, b| if gains[b] > gains[a] { b } else { a })
    };
    let mut partners: Vec<Option<usize>> = gains.iter().map(|row| partner(row, &alive)).collect();

    let mut merges = Vec::new();
    while let Some(merge) = alive
        .iter()
        .filter_map(|&j| partners[j].map(|i| Merge { kept: i, absorbed: j, gain: gains[j][i] }))
        .reduce(|a, b| if b.gain > a.gain { b } else { a })
    {
        let Merge { kept, absorbed, .. } = merge;
        let (before, after) = clusters.split_at_mut(absorbed);
        before[kept].absorb(&after[0]);
        alive.retain(|&i| i != absorbed);
        let others = alive.par_iter().with_min_len(64).filter(|&&i| i != kept);
        for (i, gain) in others.map(|&i| (i, gain(&clusters[kept], &clusters[i]))).collect::<Vec<_>>() {
            gains[i.max(kept)][i.min(kept)] = gain;
        }
        for &j in alive.iter().filter(|&&j| j >= kept) {
            if j == kept || partners[j].is_some_and(|i| i == kept || i == absorbed || gains[j][kept] >= gains[j][i]) {
                partners[j] = partner(&gains[j], &alive);
            }
        }
        merges.push(merge);
    }
    Dendrogram { items, merges }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::selection::Likelihood;
    use crate::testing::seeded;
    use proptest::prelude::*;

    /// Points on a line, with unit variance around one mean.
    #[derive(Clone)]
    struct Points(Vec<f64>);

    impl Fit for Points {
        fn likelihood(&self) -> Option<Likelihood> {
            let mean = self.0.iter().sum::<f64>() / self.0.len() as f64;
            Some(Likelihood::new(self.0.iter().map(|x| -(x - mean).powi(2) / 2.0).sum(), 1, self.0.len() as f64))
        }
    }

    impl Cluster for Points {
        fn pooled(&self, other: &Self) -> impl Fit {
            Points([&self.0[..], &other.0].concat())
        }

        fn absorb(&mut self, other: &Self) {
            self.0.extend(&other.0);
        }
    }

    fn alone(points: &[f64]) -> Vec<Points> {
        points.iter().map(|&x| Points(vec![x])).collect()
    }

    #[test]
    fn it_stops_at_the_groups() {
        let tree = agglomerate(alone(&[9.0, 0.0, 9.2, 20.0, 0.3, 8.9]), Criterion::Bic);
        assert_eq!(tree.count(), 3);
        assert_eq!(tree.labels(3), [0, 1, 0, 2, 1, 0]);
        assert_eq!(tree.labels(0), [0; 6]);
        assert_eq!(tree.labels(9), [0, 1, 2, 3, 4, 5]);
        assert_eq!(agglomerate(alone(&[]), Criterion::Bic).count(), 0);
    }

    #[test]
    fn an_undefined_criterion_merges_nothing() {
        let tree = agglomerate(alone(&[0.0, 0.0, 0.0]), Criterion::Elbo);
        assert_eq!((tree.count(), tree.merges().len()), (3, 2));
    }

    proptest! {
        #![proptest_config(seeded(40))]
        #[test]
        fn a_partition_without_the_table_is_the_same(points in prop::collection::vec(-19.0..19.0, 0..60)) {
            let tree = agglomerate(alone(&points), Criterion::Bic);
            let labels = tree.labels(tree.count());
            let firsts: Vec<usize> = labels.iter().filter_map(|own| labels.iter().position(|other| other == own)).collect();
            prop_assert_eq!(crate::selection::partition(alone(&points), Criterion::Bic), firsts);
        }

        #[test]
        fn cached_gains_pick_the_merges_of_a_full_search(points in prop::collection::vec(-9.0..9.0, 1..14)) {
            let mut left: Vec<Option<Points>> = alone(&points).into_iter().map(Some).collect();
            for merge in agglomerate(alone(&points), Criterion::Bic).merges() {
                let live: Vec<&Points> = left.iter().flatten().collect();
                let pairs = live.iter().enumerate().flat_map(|(j, b)| live[..j].iter().map(move |a| (*a, *b)));
                let least = pairs.map(|(a, b)| split_gain(Criterion::Bic, &a.pooled(b), a, b).unwrap()).fold(f64::MAX, f64::min);
                prop_assert!((merge.gain + least).abs() < 1e-9);
                let absorbed = left[merge.absorbed].take().unwrap();
                left[merge.kept].as_mut().unwrap().absorb(&absorbed);
            }
        }
    }
}
