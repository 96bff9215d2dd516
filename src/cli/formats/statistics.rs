//! What `stats` counts, as text, JSON and CSV.

use super::json::{self, seconds};
use super::summary::{minutes, padded};
use serde_json::json;
use std::time::Duration;
use whospoke::annotation::text::{self, cell};
use whospoke::annotation::{Statistics, Talk};

pub const HEADER: &str = "id,speaker,seconds,share,turns,longest,interruptions,speech,overlap,pauses,pause_seconds\n";

fn pause_time(figures: &Statistics) -> Duration {
    figures.pauses.iter().map(|pause| pause.end - pause.start).sum()
}

pub fn table(id: &str, figures: &Statistics) -> String {
    let (speech, overlap, pauses) = (minutes(figures.speech), figures.overlap.as_secs_f64(), figures.pauses.len());
    let mean = pause_time(figures).checked_div(pauses as u32);
    let mean = mean.map_or(String::new(), |mean| format!(", {:.2} s on average", mean.as_secs_f64()));
    let names = padded(["speaker"].into_iter().chain(figures.talk.iter().map(|talk| &*talk.speaker)));
    let row = |(talk, name): (&Talk, &String)| {
        let (time, share, longest) = (minutes(talk.time), 100.0 * talk.share, talk.longest.as_secs_f64());
        format!("  {name}{time:>9}{share:6.0}%{:7}{longest:8.1} s{:15}\n", talk.turns, talk.interruptions)
    };
    format!(
        "{id}: {speech} of speech; {overlap:.1} s of overlap; pauses between speakers: {pauses}{mean}\n  \
         {}     time  share  turns   longest  interruptions\n{}",
        names[0],
        figures.talk.iter().zip(&names[1..]).map(row).collect::<String>()
    )
}

pub fn json(id: &str, figures: &Statistics) -> String {
    let talk = |talk: &Talk| {
        json!({
            "speaker": talk.speaker,
            "seconds": seconds(talk.time),
            "share": talk.share,
            "turns": talk.turns,
            "longest": seconds(talk.longest),
            "interruptions": talk.interruptions,
        })
    };
    json::line(&json!({
        "id": id,
        "speech": seconds(figures.speech),
        "overlap": seconds(figures.overlap),
        "pauses": figures.pauses.len(),
        "pause_seconds": seconds(pause_time(figures)),
        "talk": figures.talk.iter().map(talk).collect::<Vec<_>>(),
    }))
}

/// A row for each speaker, which repeats the recording's figures.
pub fn csv(id: &str, figures: &Statistics) -> String {
    let [speech, overlap, paused] = [figures.speech, figures.overlap, pause_time(figures)].map(text::seconds);
    let whole = format!("{speech},{overlap},{},{paused}", figures.pauses.len());
    let row = |Talk { speaker, time, share, turns, longest, interruptions, .. }: &Talk| {
        let [time, longest] = [*time, *longest].map(text::seconds);
        format!("{},{},{time},{share:.4},{turns},{longest},{interruptions},{whole}\n", cell(id), cell(speaker))
    };
    figures.talk.iter().map(row).collect()
}
