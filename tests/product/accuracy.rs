//! The diarization error rate, on the sample and on conversations that are made of its voices.

use crate::common::*;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};

const COLLAR: f64 = 0.25;

/// The turns of so many of the sample's speakers in a new order, at new levels and with new pauses, under some hiss.
fn conversation(seed: u64, speakers: usize) -> (Vec<f32>, Vec<Turn>) {
    let (rng, mut people) = (&mut ChaCha8Rng::seed_from_u64(seed), ["S1", "S2", "S3"]);
    people.shuffle(rng);
    let mut spoken: Vec<(&str, Vec<f32>)> = Vec::new();
    for person in &people[..speakers] {
        let gain: f32 = rng.random_range(0.3..1.0);
        spoken.extend(voice(person).into_iter().map(|turn| (*person, turn.iter().map(|x| x * gain).collect())));
    }
    spoken.shuffle(rng);
    let (mut samples, mut truth, mut order) = (Vec::new(), Vec::<Turn>::new(), Vec::new());
    for (person, turn) in spoken {
        order.extend((!order.contains(&person)).then_some(person));
        let label = format!("S{}", 1 + order.iter().position(|&other| other == person).unwrap());
        // A person who goes on makes a pause that no one would bridge.
        let pause = if truth.last().is_some_and(|last| last.2 == label) { 1.0 } else { rng.random_range(0.0..0.6) };
        samples.resize(samples.len() + (pause * RATE as f64) as usize, 0.0);
        let [start, end] = [samples.len(), samples.len() + turn.len()].map(|sample| sample as f64 / RATE as f64);
        truth.push((start + 0.15, end - 0.15, label));
        samples.extend(turn);
    }
    (samples.iter().zip(hiss(70, 0.003)).map(|(a, b)| a + b).collect(), truth)
}

#[test]
fn the_measure_counts_false_speech_as_well_as_missed_and_confused() {
    let turns = |all: &[(f64, f64, &str)]| all.iter().map(|&(a, b, who)| (a, b, who.to_owned())).collect::<Vec<_>>();
    let truth = turns(&[(0.0, 6.0, "S1"), (6.0, 10.0, "S2")]);
    assert_eq!(der(&truth, &turns(&[(1.0, 7.0, "S1"), (7.0, 12.0, "S2")]), 0.0), 0.4);
    assert_eq!(der(&truth, &turns(&[(0.0, 10.0, "S1"), (0.0, 10.0, "S2"), (0.0, 10.0, "S3")]), COLLAR), 2.0);
}

#[test]
fn the_sample_has_almost_no_errors() {
    for (flags, most) in [("", 0.01), ("--overlap=fast", 0.01), ("--criterion bic", 0.03)] {
        let der = der(&reference(), &turns(&Folder::new().ok(&format!("diarize SAMPLE {flags}"))), COLLAR);
        assert!(der < most, "{flags}: {der}");
    }
}

#[test]
fn conversations_of_one_to_three_people_have_almost_none() {
    let folder = Folder::new();
    for seed in 0..9 {
        let (samples, truth) = conversation(seed, 1 + seed as usize % 3);
        folder.wav("talk.wav", &samples);
        let found = turns(&folder.ok("diarize talk.wav"));
        assert!(der(&truth, &found, COLLAR) < 0.02, "seed {seed}: {found:?} for {truth:?}");
    }
}
