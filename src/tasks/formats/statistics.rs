//! What `stats` counts, as JSON and CSV.

use super::json::{self, seconds};
use crate::annotation::text::{self, cell};
use crate::annotation::{Statistics, Talk};
use serde_json::json;

pub const HEADER: &str = "id,speaker,seconds,share,turns,longest,interruptions,speech,overlap,pauses,pause_seconds\n";

pub fn json(id: &str, figures: &Statistics) -> String {
    let talk = |talk: &Talk| {
        json!({
            "speaker": talk.speaker,
            "seconds": seconds(talk.time),
            "share": talk.share,
            "turns": talk.turns,
            "longest": seconds(talk.longest),
            "interruptions": figures.interruptions(talk),
        })
    };
    json::line(&json!({
        "id": id,
        "speech": seconds(figures.speech),
        "overlap": seconds(figures.overlap),
        "pauses": figures.pauses.len(),
        "pause_seconds": seconds(figures.pause_time()),
        "talk": figures.talk.iter().map(talk).collect::<Vec<_>>(),
    }))
}

/// A row for each speaker, which repeats the recording's figures.
pub fn csv(id: &str, figures: &Statistics) -> String {
    let [speech, overlap, paused] = [figures.speech, figures.overlap, figures.pause_time()].map(text::seconds);
    let whole = format!("{speech},{overlap},{},{paused}", figures.pauses.len());
    let row = |talk @ Talk { speaker, time, share, turns, longest, .. }: &Talk| {
        let interruptions = figures.interruptions(talk).map(|count| count.to_string()).unwrap_or_default();
        let [time, longest] = [*time, *longest].map(text::seconds);
        format!("{},{},{time},{share:.4},{turns},{longest},{interruptions},{whole}\n", cell(id), cell(speaker))
    };
    figures.talk.iter().map(row).collect()
}
