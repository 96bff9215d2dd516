//! What the unit tests share.

use ndarray::Array2;
use proptest::test_runner::{Config, RngSeed};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rand_distr::StandardNormal;

/// Property tests draw the same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// A matrix of standard normal draws.
pub fn normal(seed: u64, rows: usize, columns: usize) -> Array2<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    Array2::from_shape_simple_fn((rows, columns), || rng.sample(StandardNormal))
}

/// Normal draws with this standard deviation, as samples or features.
pub fn noise(seed: u64, length: usize, deviation: f32) -> Vec<f32> {
    normal(seed, 1, length).iter().map(|&x| x as f32 * deviation).collect()
}

#[track_caller]
pub fn assert_close(found: impl Into<f64>, expected: impl Into<f64>, tolerance: f64) {
    let (found, expected) = (found.into(), expected.into());
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

/// From starts and ends in seconds, and labels.
pub fn timeline(turns: &[(f64, f64, &str)]) -> crate::Timeline {
    let at = std::time::Duration::from_secs_f64;
    crate::Timeline::from_turns(turns.iter().map(|&(start, end, label)| (at(start)..at(end), label))).unwrap()
}

pub fn sample() -> crate::Recording {
    crate::Recording::open(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/conversation.wav")).unwrap()
}

/// The numbers under `key` in a JSON fixture, flattened.
pub fn stored(json: &str, key: &str) -> Vec<f64> {
    fn flatten(value: &serde_json::Value) -> Vec<f64> {
        value.as_array().map_or_else(|| vec![value.as_f64().unwrap()], |items| items.iter().flat_map(flatten).collect())
    }
    flatten(&serde_json::from_str::<serde_json::Value>(json).unwrap()[key])
}

/// Checks a network's outputs against those of its training code, which works in floats.
///
/// The fixture has the `rounding` error that bytes cause there, and ours may be a quarter more, both as a root mean square.
#[track_caller]
pub fn assert_within_rounding(found: &[f32], expected: &[f64], rounding: f64) {
    let squares: f64 = found.iter().zip(expected).map(|(&a, b)| (f64::from(a) - b).powi(2)).sum();
    assert!(found.len() == expected.len() && found.len() > 100);
    assert_close((squares / found.len() as f64).sqrt(), 0.0, 1.25 * rounding);
}

/// The bytes that `scripts/training/reference.py` gives a network, in rows of this size.
pub fn pattern(frames: usize, row_size: usize) -> Vec<u8> {
    (0..frames * row_size).map(|i| (20 + (i * i / 7 + i / row_size * 13) % 80) as u8).collect()
}

/// The samples of [`sample`], at 16 kHz.
pub fn sample_signal() -> Vec<f32> {
    let mut reader = hound::WavReader::open("fixtures/conversation.wav").unwrap();
    reader.samples::<i16>().map(|sample| f32::from(sample.unwrap()) / 32768.0).collect()
}

/// The instruction sets that this processor has.
pub fn levels() -> Vec<fearless_simd::Level> {
    use fearless_simd::Level;
    let mut levels = vec![Level::new()];
    #[cfg(target_arch = "x86_64")]
    levels.extend([Level::new().as_avx2().map(Level::Avx2), Some(Level::baseline())].into_iter().flatten());
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}
