//! What the built-in network adds: `compare`, and telling speech from other sounds.

mod common;

use common::*;

#[test]
fn compare_tells_one_person_from_two() {
    let (folder, speakers) = (Folder::new(), ["S1", "S2", "S3"]);
    for speaker in speakers {
        let turns = voice(speaker);
        folder.wav(&format!("{speaker}a.wav"), &turns[0]);
        folder.wav(&format!("{speaker}b.wav"), &turns[1..].concat().iter().map(|x| x / 10.0).collect::<Vec<_>>());
    }
    for (a, b) in speakers.iter().flat_map(|a| speakers.map(|b| (*a, b))) {
        let found = folder.json(&format!("compare {a}a.wav {b}b.wav"));
        let (log_ratio, probability) = (found["log_ratio"].as_f64().unwrap(), found["probability"].as_f64().unwrap());
        assert_eq!(probability > 0.5, a == b, "{a} {b} {found}");
        assert!((probability - 1.0 / (1.0 + (-log_ratio).exp())).abs() < 1e-12);
        assert_eq!(folder.json(&format!("compare {b}b.wav {a}a.wav")), found);
    }
    assert!(folder.ok("compare S1a.wav S1a.wav").starts_with("probably the same person"));
    assert!(folder.ok("compare S1a.wav S2a.wav").starts_with("probably different people"));
}

#[test]
fn compare_names_the_file_with_too_little_speech() {
    let folder = Folder::new();
    for samples in [sample()[..3 * RATE / 2].to_vec(), hiss(10, 0.1), vec![]] {
        folder.wav("brief.wav", &samples);
        folder.fails("compare SAMPLE brief.wav", 1, &["brief.wav: too little speech", "1.5 s"]);
    }
}

#[test]
fn a_jingle_and_typing_are_not_people() {
    let note = |i: usize| {
        let (time, step) = ((i % 5000) as f32 / RATE as f32, [0.0, 4.0, 7.0, 12.0, 9.0, 5.0, 2.0][i / 5000 % 7]);
        let phase = std::f32::consts::TAU * 262.0 * (step / 12.0f32).exp2() * time;
        (1..9).map(|k| (phase * k as f32).sin() / k as f32).sum::<f32>() * (-8.0 * time).exp() * 0.2
    };
    let keys = hiss(8, 0.5).into_iter().enumerate().map(|(i, x)| x * (-((i % 2300) as f32) / 250.0).exp());
    let folder = Folder::new();
    folder.wav("show.wav", &sample().into_iter().chain((0..8 * RATE).map(note)).chain(keys).collect::<Vec<_>>());
    let end = |flags: &str| turns(&folder.ok(&format!("diarize show.wav {flags}"))).last().unwrap().1;
    assert!(end("") < 51.0 && end("--criterion bic") > 58.0);
    assert_eq!(folder.json("count show.wav")["speakers"], 3);
}

#[test]
fn speech_under_heavy_noise_is_still_heard() {
    // The noise is half as strong as the speech.
    let folder = Folder::new();
    folder.wav("noisy.wav", &sample().iter().zip(hiss(60, 0.07)).map(|(a, b)| a + b).collect::<Vec<_>>());
    let heard: f64 = turns(&folder.ok("diarize noisy.wav")).iter().map(|turn| turn.1 - turn.0).sum();
    assert!(heard > 42.0, "{heard}");
}
