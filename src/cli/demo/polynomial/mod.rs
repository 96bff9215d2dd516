//! Which degree? Polynomials fitted to points, and judged by every criterion.

mod criteria;
mod data;
mod figures;
mod paths;
mod report;
mod study;
mod textbook;

pub use data::{Data, Options};
pub use study::Study;

use super::Demonstration;
use crate::tasks::plot::Figure;
use criteria::Candidate;
use data::curve;

impl Demonstration for Study {
    fn table(&self) -> String {
        report::table(self)
    }

    fn json(&self) -> serde_json::Value {
        report::json(self)
    }

    fn figures(&self) -> Vec<(&'static str, Figure)> {
        figures::all(self)
    }
}
