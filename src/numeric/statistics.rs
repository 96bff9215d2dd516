//! Order statistics.

/// The value that a `fraction` of `values` lie under, or NaN if there are none. It reorders them.
pub fn quantile(values: &mut [f32], fraction: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else { return f32::NAN };
    *values.select_nth_unstable_by((last as f32 * fraction).round() as usize, f32::total_cmp).1
}

/// The index of the largest value, or 0 if there are none. A tie goes to the first.
pub fn arg_max(values: &[f32]) -> usize {
    let larger = |best: (usize, f32), own: (usize, f32)| if own.1 > best.1 { own } else { best };
    values.iter().copied().enumerate().reduce(larger).map_or(0, |best| best.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_and_maxima_of_a_small_list() {
        let mut values = [3.0, 9.0, 1.0, 9.0, 5.0];
        assert_eq!(arg_max(&values), 1);
        assert_eq!([0.0, 0.25, 0.5, 1.0].map(|fraction| quantile(&mut values, fraction)), [1.0, 3.0, 5.0, 9.0]);
        assert!(quantile(&mut [], 0.5).is_nan());
    }
}
