//! What the built-in networks add: `compare`, telling speech from other sounds, and a count that hard rooms leave alone.

use crate::common::*;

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
    folder.wav("one.wav", &voice("S1")[0]);
    for samples in [sample()[..3 * RATE / 2].to_vec(), hiss(10, 0.1), vec![]] {
        folder.wav("brief.wav", &samples);
        folder.fails("compare one.wav brief.wav", 1, &["brief.wav: too little speech", "1.5 s"]);
    }
    assert!(
        folder.run("compare one.wav SAMPLE").stderr.contains("conversation.wav: warning: it seems to hold 3 people")
    );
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

fn under_hiss(level: f32) -> Vec<f32> {
    sample().iter().zip(hiss(60, level)).map(|(a, b)| a + b).collect()
}

#[test]
fn speech_under_heavy_noise_is_still_heard() {
    // The noise is half as strong as the speech.
    let folder = Folder::new();
    folder.wav("noisy.wav", &under_hiss(0.07));
    let heard: f64 = turns(&folder.ok("diarize noisy.wav -q")).iter().map(|turn| turn.1 - turn.0).sum();
    assert!((45.0..49.0).contains(&heard), "{heard}");
}

#[test]
fn noise_that_drowns_the_speech_gets_a_warning() {
    let folder = Folder::new();
    folder.wav("drowned.wav", &under_hiss(0.5));
    let run = folder.run("diarize drowned.wav");
    assert!(run.status == 0 && !run.stdout.is_empty());
    assert!(run.stderr.contains("drowned.wav") && run.stderr.contains("too quiet or noisy"), "{}", run.stderr);
}

#[test]
fn a_person_30_db_under_the_others_is_found() {
    let (folder, mut samples) = (Folder::new(), sample());
    for (start, end, _) in reference().into_iter().filter(|turn| turn.2 == "S2") {
        let [start, end] = [start - 0.1, end + 0.1].map(|seconds| (seconds * RATE as f64) as usize);
        samples[start..end].iter_mut().for_each(|sample| *sample *= 10f32.powf(-1.5));
    }
    folder.wav("quiet.wav", &samples);
    let found = turns(&folder.ok("diarize quiet.wav"));
    assert_errors_under(0.07, &found);
}

#[test]
fn playing_it_again_founds_no_speaker() {
    let folder = Folder::new();
    folder.wav("again.wav", &sample().repeat(8));
    assert_eq!(folder.json("count again.wav")["speakers"], 3);
}

#[test]
fn fast_overlap_names_both_where_two_talk_and_nowhere_else() {
    // S3 breaks into the last 2.5 s of S2's turn, which S3's own follows.
    let (folder, mut samples, end) = (Folder::new(), sample(), reference()[1].1);
    let start = ((end - 2.5) * RATE as f64) as usize;
    samples[start..].iter_mut().zip(&voice("S3")[1][..5 * RATE / 2]).for_each(|(sample, other)| *sample += other);
    folder.wav("talk.wav", &samples);
    let speakers_at = |flags: &str| {
        let found = turns(&folder.ok(&format!("diarize talk.wav {flags}")));
        let at = |time: f64| {
            found.iter().filter(|turn| (turn.0..turn.1).contains(&time)).map(|turn| turn.2.clone()).collect()
        };
        (0..500).map(|tenth| f64::from(tenth) / 10.0).map(|time| (time, at(time))).collect::<Vec<(f64, Vec<String>)>>()
    };
    assert!(speakers_at("").iter().all(|(_, speakers)| speakers.len() < 2));
    let doubled: Vec<_> =
        speakers_at("--overlap=fast").into_iter().filter(|(_, speakers)| speakers.len() > 1).collect();
    let is_right =
        |(time, speakers): &(f64, Vec<String>)| (end - 2.8..end + 0.3).contains(time) && speakers == &["S2", "S3"];
    assert!(doubled.len() >= 12 && doubled.iter().all(is_right), "{doubled:?}");
    folder.fails("diarize talk.wav --overlap=fast --overlap-model talk.wav", 2, &["--overlap=fast", "--overlap-model"]);
}
