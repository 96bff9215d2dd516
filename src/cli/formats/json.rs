//! JSON: one object on one line for each recording. Times are seconds.

use crate::annotation::formats::speaker_name;
use crate::{Change, Comparison, Diarization};
use serde_json::{Value, json};
use std::time::Duration;

pub fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}

fn posterior(found: &Diarization) -> Value {
    found.posterior.iter().map(|count| json!({"speakers": count.speakers, "probability": count.probability})).collect()
}

pub fn diarization(id: &str, duration: Duration, found: &Diarization) -> String {
    format!("{}\n", diarization_object(id, duration, found))
}

pub fn diarization_object(id: &str, duration: Duration, found: &Diarization) -> Value {
    let timeline = &found.timeline;
    let turns = timeline.turns().iter().map(
        |turn| json!({"start": seconds(turn.start), "end": seconds(turn.end), "speaker": speaker_name(turn.speaker)}),
    );
    let talk = (0..timeline.speakers()).map(|speaker| {
        let (time, turns) = (timeline.talk_time(speaker), timeline.turns_of(speaker).count());
        json!({"speaker": speaker_name(speaker), "seconds": seconds(time), "turns": turns})
    });
    json!({
        "id": id,
        "duration": seconds(duration),
        "telephone": found.telephone,
        "speakers": timeline.speakers(),
        "posterior": posterior(found),
        "turns": turns.collect::<Value>(),
        "talk": talk.collect::<Value>(),
    })
}

pub fn count(id: &str, found: &Diarization) -> String {
    format!("{}\n", json!({"id": id, "speakers": found.timeline.speakers(), "posterior": posterior(found)}))
}

pub fn comparison(comparison: &Comparison) -> String {
    format!("{}\n", json!({"log_ratio": comparison.log_ratio, "probability": comparison.probability}))
}

pub fn changes(id: &str, changes: &[Change]) -> String {
    let changes = changes
        .iter()
        .map(|change| json!({"time": seconds(change.time), "score": (change.score * 100.0).round() / 100.0}));
    format!("{}\n", json!({"id": id, "changes": changes.collect::<Value>()}))
}
