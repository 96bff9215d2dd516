//! The one-to-one mapping with the most weight, by shortest augmenting paths (Jonker and Volgenant 1987).

use ndarray::ArrayView2;

/// Pairs of a row and a column, as many as the shorter side has.
///
/// It is cubic at worst. Most weights between speakers are 0, and a search ends at the first free column among equals,
/// so as a rule it is quadratic.
pub fn heaviest(weights: ArrayView2<i64>) -> Vec<(usize, usize)> {
    let (rows, columns) = weights.dim();
    if rows > columns {
        return heaviest(weights.t()).into_iter().map(|(column, row)| (row, column)).collect();
    }
    let weights: Vec<i64> = weights.iter().copied().collect();
    // Each row that has a column gains most from that one, at these prices.
    let (mut prices, mut owners) = (vec![0; columns], vec![None::<usize>; columns]);
    for newcomer in 0..rows {
        let mut open: Vec<Step> = (0..columns)
            .rev()
            .map(|column| Step {
                column,
                price: prices[column],
                is_taken: owners[column].is_some(),
                loss: i64::MAX,
                after: None,
            })
            .collect();
        let (mut closed, mut row, mut base) = (Vec::<Step>::new(), newcomer, 0);
        let mut last = loop {
            let (own, after) = (&weights[row * columns..][..columns], closed.len().checked_sub(1));
            let (mut nearest, mut least) = (0, i64::MAX);
            for (place, step) in open.iter_mut().enumerate() {
                let loss = base + step.price - own[step.column];
                if loss < step.loss {
                    (step.loss, step.after) = (loss, after);
                }
                if step.loss < least || (step.loss == least && !step.is_taken) {
                    (nearest, least) = (place, step.loss);
                }
            }
            let step = open.swap_remove(nearest);
            let Some(owner) = owners[step.column] else { break step };
            (row, base) = (owner, step.loss + weights[owner * columns + step.column] - step.price);
            closed.push(step);
        };
        closed.iter().for_each(|step| prices[step.column] += last.loss - step.loss);
        while let Some(before) = last.after.map(|index| closed[index]) {
            (owners[last.column], last) = (owners[before.column], before);
        }
        owners[last.column] = Some(newcomer);
    }
    owners.into_iter().enumerate().filter_map(|(column, row)| Some((row?, column))).collect()
}

/// The cheapest known way to hand out a column.
#[derive(Clone, Copy)]
struct Step {
    column: usize,
    price: i64,
    is_taken: bool,
    loss: i64,
    /// The closed step whose owner moves here, or `None` if the newcomer does.
    after: Option<usize>,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use ndarray::Array2;
    use proptest::prelude::*;
    use std::collections::BTreeSet;

    /// By trying every mapping.
    fn most(weights: &Array2<i64>, row: usize, taken: u32) -> i64 {
        if row == weights.nrows() {
            return 0;
        }
        let free = (0..weights.ncols()).filter(|column| taken & 1 << column == 0);
        let totals = free.map(|column| weights[(row, column)] + most(weights, row + 1, taken | 1 << column));
        totals.fold(most(weights, row + 1, taken), i64::max)
    }

    proptest! {
        #![proptest_config(seeded(300))]
        #[test]
        fn no_mapping_is_heavier(rows in 0..7usize, columns in 0..7usize, spread in 1..40i64, draws in prop::collection::vec(0..1000i64, 36)) {
            let weights = Array2::from_shape_fn((rows, columns), |(row, column)| draws[6 * row + column] % spread);
            let pairs = heaviest(weights.view());
            let (used_rows, used_columns): (BTreeSet<_>, BTreeSet<_>) = pairs.iter().copied().unzip();
            prop_assert_eq!([pairs.len(), used_rows.len(), used_columns.len()], [rows.min(columns); 3]);
            prop_assert_eq!(pairs.iter().map(|&pair| weights[pair]).sum::<i64>(), most(&weights, 0, 0));
        }
    }
}
