//! Times linking on made-up voices, for `make bench-link`: 200 recordings of five speakers, and then 2,000.

use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};
use std::collections::HashSet;
use std::error::Error;
use std::time::{Duration, Instant};
use whospoke::{KnownVoices, Linker, Recording, Timeline, Voice};

const SPEAKERS: u64 = 5;
/// Each show has this many episodes and two hosts. The other speakers are guests, who come once.
const EPISODES: u64 = 20;

fn voice(person: u64, recording: u64, dimensions: usize) -> serde_json::Result<Voice> {
    let [mut own, mut day] = [person, u64::MAX - person - (recording << 32)].map(ChaCha8Rng::seed_from_u64);
    let mut value = || own.random_range(-1.0..1.0) + 0.5 * day.random_range(-1.0..1.0f32);
    let values: Vec<f32> = (0..dimensions).map(|_| value()).collect();
    let length = values.iter().map(|value| value * value).sum::<f32>().sqrt();
    let embedding: Vec<f32> = values.iter().map(|value| value / length).collect();
    serde_json::from_value(serde_json::json!({"model": Voice::model(), "seconds": 60, "embedding": embedding}))
}

fn seconds_to_link(recordings: u64, dimensions: usize) -> Result<f64, Box<dyn Error>> {
    let (mut linker, mut people, at) = (Linker::default(), HashSet::new(), Duration::from_secs);
    for recording in 0..recordings {
        let label = |speaker: u64| format!("S{}", speaker + 1);
        let person = |speaker: u64| SPEAKERS * if speaker < 2 { recording / EPISODES } else { recording } + speaker;
        people.extend((0..SPEAKERS).map(person));
        let turns = (0..20 * SPEAKERS).map(|turn| (at(3 * turn)..at(3 * turn + 3), label(turn % SPEAKERS)));
        let voices = (0..SPEAKERS).map(|speaker| Ok((label(speaker), voice(person(speaker), recording, dimensions)?)));
        linker.add(recording.to_string(), Timeline::from_turns(turns)?, voices.collect::<serde_json::Result<_>>()?);
    }
    let started = Instant::now();
    let linked = linker.link(&KnownVoices::default());
    let seconds = started.elapsed().as_secs_f64();
    let found = linked.values().flat_map(Timeline::labels).collect::<HashSet<_>>().len();
    println!("{} speakers: {seconds:.2} s; {found} people found, of {}", recordings * SPEAKERS, people.len());
    Ok(seconds)
}

fn main() -> Result<(), Box<dyn Error>> {
    let dimensions = Voice::of(&Recording::open("fixtures/conversation.wav")?)?.embedding().len();
    let (few, many) = (seconds_to_link(200, dimensions)?, seconds_to_link(2000, dimensions)?);
    println!("Ten times fewer take {:.3} of the time.", few / many);
    // Only Linux has this file.
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status
        .lines()
        .filter_map(|line| line.strip_prefix("VmHWM:"))
        .for_each(|peak| println!("Peak memory: {}", peak.trim()));
    Ok(())
}
