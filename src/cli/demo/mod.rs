//! Small problems that show the selection core at work, through its public traits alone.

pub mod occam;
pub mod points;
pub mod polynomial;
pub mod svm;

use crate::tasks::plot::Figure;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};

/// The chance that a risk bound fails.
const DELTA: f64 = 0.05;
const FOLDS: usize = 10;

pub trait Demonstration {
    fn table(&self) -> String;
    fn json(&self) -> serde_json::Value;
    /// Each with the stem of its file name.
    fn figures(&self) -> Vec<(&'static str, Figure)>;
}

/// Endless standard normal draws.
fn normal_draws(seed: u64) -> impl Iterator<Item = f64> {
    ChaCha8Rng::seed_from_u64(seed).sample_iter(rand_distr::StandardNormal)
}

/// A number for a table, with a star if it is the one chosen.
fn cell(value: Option<f64>, decimals: usize, chosen: bool) -> String {
    let text = match value {
        None => "undefined".into(),
        Some(value) if value != 0.0 && !(0.5 * 0.1f64.powi(decimals as i32)..1e6).contains(&value.abs()) => {
            format!("{value:.2e}")
        }
        Some(value) => format!("{value:.decimals$}"),
    };
    text + if chosen { "*" } else { " " }
}

/// Right-aligned columns under their headings.
fn aligned(headings: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> =
        std::iter::once(headings.iter().map(|heading| format!("{heading} ")).collect()).chain(rows).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let line = |row: &Vec<String>| {
        row.iter().enumerate().map(|(column, cell)| format!("  {cell:>0$}", width(column))).collect::<String>()
    };
    rows.iter().map(|row| line(row).trim_end().to_owned() + "\n").collect()
}
