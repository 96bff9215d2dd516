//! The main job, through the binary.

use crate::common::*;
use serde_json::{Value, json};

const CRITERIA: [&str; 2] = ["elbo", "bic"];

fn numbers(list: &Value, key: &str) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|item| item[key].as_f64().unwrap()).collect()
}

/// Checks what holds of every result, and returns the counts in its posterior.
fn consistent(found: &Value) -> Vec<f64> {
    let (counts, chances) = (numbers(&found["posterior"], "speakers"), numbers(&found["posterior"], "probability"));
    assert!((chances.iter().sum::<f64>() - 1.0).abs() < 1e-9);
    let mode = counts.iter().zip(&chances).max_by(|a, b| a.1.total_cmp(b.1)).unwrap().0;
    assert_eq!(found["speakers"].as_f64(), Some(*mode));

    let (mut seen, mut now) = (Vec::new(), 0.0);
    for turn in found["turns"].as_array().unwrap() {
        let (start, end) = (turn["start"].as_f64().unwrap(), turn["end"].as_f64().unwrap());
        assert!(now <= start && start < end && end <= found["duration"].as_f64().unwrap(), "{turn}");
        now = end;
        if !seen.contains(&turn["speaker"]) {
            seen.push(turn["speaker"].clone());
        }
    }
    assert_eq!(seen, (1..=*mode as usize).map(|number| json!(format!("S{number}"))).collect::<Vec<_>>());
    let spoken =
        numbers(&found["turns"], "end").iter().sum::<f64>() - numbers(&found["turns"], "start").iter().sum::<f64>();
    assert!((numbers(&found["talk"], "seconds").iter().sum::<f64>() - spoken).abs() < 1e-6);
    counts
}

#[test]
fn the_sample_has_three_speakers_in_the_right_places() {
    let folder = Folder::new();
    for criterion in CRITERIA {
        let rttm = folder.ok(&format!("diarize SAMPLE --criterion {criterion}"));
        assert!(rttm.starts_with("SPEAKER conversation 1 "));
        assert_errors_under(0.07, &turns(&rttm));
        let found = folder.json(&format!("diarize SAMPLE --criterion {criterion}"));
        consistent(&found);
        assert_eq!(
            (&found["id"], &found["speakers"], &found["telephone"]),
            (&json!("conversation"), &json!(3), &json!(false))
        );
        assert_eq!(numbers(&found["turns"], "start"), turns(&rttm).iter().map(|turn| turn.0).collect::<Vec<_>>());
        assert_eq!(folder.json(&format!("count SAMPLE --criterion {criterion}"))["posterior"], found["posterior"]);
    }
    assert!(folder.ok("count SAMPLE").starts_with("conversation: 3 speakers ("));
    assert!(folder.ok("count SAMPLE --format csv").starts_with("id,speakers,probability\nconversation,3,"));
}

#[test]
fn one_speaker_is_a_real_answer() {
    let folder = Folder::new();
    for speaker in ["S1", "S2", "S3"] {
        folder.wav("alone.wav", &voice(speaker).concat());
        for criterion in CRITERIA {
            assert_eq!(
                folder.json(&format!("count alone.wav --criterion {criterion}"))["speakers"],
                1,
                "{speaker} {criterion}"
            );
        }
    }
}

#[test]
fn a_few_words_are_one_speaker() {
    let folder = Folder::new();
    for turn in ["S1", "S2", "S3"].into_iter().flat_map(voice) {
        folder.wav("words.wav", &turn[..3 * RATE / 2]);
        assert_eq!(folder.json("count words.wav")["speakers"], 1);
    }
}

#[test]
fn bounds_on_the_count_hold() {
    let folder = Folder::new();
    for criterion in CRITERIA {
        let counts = |flags: &str| consistent(&folder.json(&format!("diarize SAMPLE --criterion {criterion} {flags}")));
        for speakers in [1, 2, 3, 4, 7, 40] {
            assert_eq!(counts(&format!("--speakers {speakers}")), [f64::from(speakers)]);
        }
        assert!(counts("--min-speakers 5").iter().all(|&count| count >= 5.0));
        assert!(counts("--max-speakers 2").iter().all(|&count| count <= 2.0));
        assert!(counts("--min-speakers 4 --max-speakers 5").iter().all(|count| [4.0, 5.0].contains(count)));
    }
}

#[test]
fn too_little_speech_gives_as_many_speakers_as_it_holds() {
    let folder = Folder::new();
    folder.wav("brief.wav", &sample()[..2 * RATE]);
    for criterion in CRITERIA {
        let counts = consistent(&folder.json(&format!("diarize brief.wav --speakers 30 --criterion {criterion}")));
        assert!(matches!(counts[..], [2.0..12.0]), "{counts:?}");
    }
}

#[test]
fn clips_of_any_length_are_consistent() {
    let (folder, sample) = (Folder::new(), sample());
    for length in [399, 400, 561, 2_500, 4_001, 9_999, 30_007] {
        folder.wav("clip.wav", &sample[RATE..RATE + length]);
        for criterion in CRITERIA {
            consistent(&folder.json(&format!("diarize clip.wav --criterion {criterion}")));
        }
    }
}

#[test]
fn no_speech_is_no_speakers() {
    let folder = Folder::new();
    let hum = (0..10 * RATE).map(|i| (i as f32 * 0.05).sin() / 2.0).collect();
    for samples in [vec![], sample()[RATE..RATE + 80].to_vec(), vec![0.0; 10 * RATE], hiss(20, 0.1), hum] {
        folder.wav("quiet.wav", &samples);
        for criterion in CRITERIA {
            assert_eq!(folder.ok(&format!("diarize quiet.wav --criterion {criterion}")), "");
            let found = folder.json(&format!("count quiet.wav --criterion {criterion} --speakers 2"));
            assert_eq!(
                found,
                json!({"id": "quiet", "speakers": 0, "posterior": [{"speakers": 0, "probability": 1.0}]})
            );
        }
        assert_eq!(folder.ok("changes quiet.wav --raw evidence"), "");
    }
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let folder = Folder::new();
    // Long enough for every stage to work in several parts.
    folder.wav("long.wav", &sample().repeat(4));
    for command in ["diarize --criterion elbo", "diarize --criterion bic", "changes --raw evidence"] {
        let outputs =
            [1, 2, 5].map(|jobs| folder.ok(&format!("{command} long.wav SAMPLE -q --format json --jobs {jobs}")));
        assert!(outputs[0] == outputs[1] && outputs[0] == outputs[2] && outputs[0].lines().count() == 2);
    }
}

#[test]
fn changes_are_near_the_true_ones() {
    let (folder, truth) = (Folder::new(), reference());
    for (flags, least) in [("", 8), ("--raw bic", 6), ("--raw evidence", 6)] {
        let times = numbers(&folder.json(&format!("changes SAMPLE {flags}"))["changes"], "time");
        let hits = truth[1..].iter().filter(|turn| times.iter().any(|time| (time - turn.0).abs() < 0.5)).count();
        assert!(hits >= least && times.len() <= hits + 2, "{flags}: {times:?}");
        let spaced = numbers(&folder.json(&format!("changes SAMPLE {flags} --min-gap 10"))["changes"], "time");
        assert!(spaced.len() > 1 && spaced.is_sorted_by(|a, b| b - a >= 10.0), "{flags}: {spaced:?}");
    }
    assert_eq!(folder.ok("changes SAMPLE --speakers 1"), "");
}

#[test]
fn higher_penalties_find_less() {
    let folder = Folder::new();
    for raw in ["bic", "evidence"] {
        let found =
            |penalty| folder.ok(&format!("changes SAMPLE --raw {raw} --change-penalty {penalty}")).lines().count();
        assert!(found(0.5) > found(20.0), "{raw}");
    }
    for criterion in CRITERIA {
        assert_eq!(folder.json(&format!("count SAMPLE --criterion {criterion} --cluster-penalty 100"))["speakers"], 1);
    }
}
