//! JSON: one object on one line for each recording. Times are seconds.

use crate::{Change, Comparison, Count, Diarization};
use serde::Serialize;
use std::time::Duration;

pub fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}

pub fn line(object: &impl Serialize) -> String {
    serde_json::to_string(object).expect("every key is text") + "\n"
}

pub fn count(id: &str, found: &Diarization) -> String {
    #[derive(Serialize)]
    struct Counted<'a> {
        id: &'a str,
        speakers: usize,
        posterior: &'a [Count],
    }
    line(&Counted { id, speakers: found.timeline.speakers(), posterior: &found.posterior })
}

pub fn comparison(&Comparison { log_ratio, probability, .. }: &Comparison) -> String {
    #[derive(Serialize)]
    struct Compared {
        log_ratio: f64,
        probability: f64,
    }
    line(&Compared { log_ratio, probability })
}

pub fn changes(id: &str, changes: &[Change]) -> String {
    #[derive(Serialize)]
    struct Listed<'a> {
        id: &'a str,
        changes: Vec<Rounded>,
    }
    #[derive(Serialize)]
    struct Rounded {
        time: f64,
        score: f64,
    }
    let rounded =
        |change: &Change| Rounded { time: seconds(change.time), score: (change.score * 100.0).round() / 100.0 };
    line(&Listed { id, changes: changes.iter().map(rounded).collect() })
}
