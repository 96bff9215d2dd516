//! The best value of a continuous hyperparameter.

use super::best;
use std::ops::RangeInclusive;

const GRID: usize = 256;
const REFINEMENTS: usize = 40;

/// The value in a positive `range` with the highest `score`. Where the score is the evidence, this is type-II maximum likelihood.
///
/// Scores can have several peaks, so it scans a logarithmic grid before it narrows in on the best.
pub fn maximise(range: RangeInclusive<f64>, score: impl Fn(f64) -> Option<f64>) -> Option<f64> {
    let (low, high) = (range.start().ln(), range.end().ln());
    let pick =
        |places: Vec<f64>| Some(places[best(&places.iter().map(|place| score(place.exp())).collect::<Vec<_>>())?]);
    let mut step = (high - low) / GRID as f64;
    let mut place = pick((0..=GRID).map(|i| low + step * i as f64).collect())?;
    for _ in 0..REFINEMENTS {
        step /= 2.0;
        place = pick(vec![place, (place - step).max(low), (place + step).min(high)])?;
    }
    Some(place.exp())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::assert_close;

    #[test]
    fn it_finds_the_higher_of_two_peaks_or_an_end() {
        let peaks = |x: f64| Some((-(x.ln() + 5.0).powi(2)).max(1.0 - (x / 300.0).ln().powi(2)));
        assert_close(maximise(1e-6..=1e6, peaks).unwrap(), 300.0, 1e-4);
        assert_close(maximise(1.0..=7.0, Some).unwrap(), 7.0, 1e-9);
        assert_eq!(maximise(1.0..=7.0, |_| None), None);
    }
}
