//! JSON: one object on one line for each recording. Times are seconds.

use crate::{Change, Comparison, Count, Diarization, Pair};
use serde::Serialize;
use serde_json::{Value, json};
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

/// The same, with the score of each count and the closest pairs.
pub fn explained_count(id: &str, found: &Diarization) -> String {
    let count =
        |own: &Count| json!({"speakers": own.speakers, "probability": own.probability, "score": found.score(own)});
    let pair =
        |own: &Pair| json!({"speakers": own.speakers, "log_ratio": own.log_ratio, "times": own.times.map(seconds)});
    let (posterior, pairs): (Value, Value) =
        (found.posterior.iter().map(count).collect(), found.pairs.iter().map(pair).collect());
    line(&json!({"id": id, "speakers": found.timeline.speakers(), "posterior": posterior, "pairs": pairs}))
}

pub fn comparison(&Comparison { log_ratio, probability, .. }: &Comparison) -> String {
    #[derive(Serialize)]
    struct Compared {
        log_ratio: f64,
        probability: f64,
    }
    line(&Compared { log_ratio, probability })
}

pub fn changes(id: &str, found: &Diarization) -> String {
    let described = |(change, speakers): (&Change, Option<[&str; 2]>)| {
        let (time, score) = (seconds(change.time), (change.score * 100.0).round() / 100.0);
        match speakers {
            Some([from, to]) => json!({"time": time, "score": score, "from": from, "to": to}),
            None => json!({"time": time, "score": score}),
        }
    };
    line(&json!({"id": id, "changes": found.handovers().map(described).collect::<Value>()}))
}
