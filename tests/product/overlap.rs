//! `--overlap`, with the real model. `cargo test -- --include-ignored` runs these.

use crate::common::*;
use serde_json::json;

/// The sample, with S3 talking over S2's first turn from 9.5 s to 12.5 s.
fn interrupted() -> Vec<f32> {
    let mut samples = sample();
    samples[19 * RATE / 2..].iter_mut().zip(&voice("S3")[1][..3 * RATE]).for_each(|(sample, other)| *sample += other);
    samples
}

/// The seconds in which two speak.
fn doubled(turns: &[Turn]) -> Vec<(f64, f64)> {
    let pairs = turns.iter().enumerate().flat_map(|(i, a)| turns[i + 1..].iter().map(move |b| (b.0, a.1.min(b.1))));
    pairs.filter(|(start, end)| end - start > 1e-6).collect()
}

fn prepared() -> Folder {
    let folder = Folder::new();
    folder.ok("fetch overlap -q");
    folder.wav("talk.wav", &interrupted());
    folder
}

#[test]
#[ignore = "downloads the overlap model"]
fn both_speakers_are_named_where_two_talk_and_nowhere_else() {
    let folder = prepared();
    for criterion in ["elbo", "bic"] {
        let found = turns(&folder.ok(&format!("diarize talk.wav --overlap --criterion {criterion}")));
        let mut at_once: Vec<&str> =
            found.iter().filter(|turn| (turn.0..turn.1).contains(&11.0)).map(|turn| &*turn.2).collect();
        at_once.sort_unstable();
        assert!(at_once == ["S2", "S3"]);
        let truth = [reference(), vec![(9.5, 12.5, "S3".into())]].concat();
        assert!(der(&truth, &found, 0.25) < 0.05, "{found:?}");
        assert!(doubled(&found).iter().all(|&(start, end)| start > 9.0 && end < 13.0), "{found:?}");
    }
    assert_eq!(doubled(&turns(&folder.ok("diarize talk.wav"))), []);
    assert_eq!(doubled(&turns(&folder.ok("diarize SAMPLE --overlap"))), []);
}

#[test]
#[ignore = "downloads the overlap model"]
fn one_who_breaks_in_and_goes_on_has_one_turn() {
    let (folder, mut samples) = (prepared(), sample());
    samples[57 * RATE / 5..]
        .iter_mut()
        .zip(&voice("S3")[1][..14 * RATE / 5])
        .for_each(|(sample, other)| *sample += other);
    folder.wav("talk.wav", &samples);
    let found = turns(&folder.ok("diarize talk.wav --overlap"));
    assert!(found.iter().any(|turn| turn.2 == "S3" && turn.0 < 12.0 && turn.1 > 20.0), "{found:?}");
}

#[test]
#[ignore = "downloads the overlap model"]
fn threads_and_the_place_of_the_model_change_no_byte() {
    let folder = prepared();
    std::fs::copy(folder.ok("fetch overlap").trim(), folder.path("model.onnx")).unwrap();
    let alone = folder.json("diarize talk.wav --overlap -j1");
    assert_eq!(folder.json("diarize talk.wav --overlap-model model.onnx -j5"), alone);
}

#[test]
#[ignore = "downloads the overlap model"]
fn bounds_and_given_speech_hold() {
    let folder = prepared();
    for (flags, count) in [("--speakers 1", 1), ("--max-speakers 2", 2), ("--min-speakers 4", 4), ("--speakers 7", 7)] {
        let found = folder.json(&format!("diarize talk.wav --overlap {flags}"));
        assert_eq!((&found["speakers"], found["talk"].as_array().unwrap().len()), (&json!(count), count), "{flags}");
    }
    folder.write("speech.rttm", "SPEAKER talk 1 2.000 18.000 <NA> <NA> x <NA> <NA>\n");
    let found = turns(&folder.ok("diarize talk.wav --overlap --speech speech.rttm"));
    let twice: f64 = doubled(&found).iter().map(|(start, end)| end - start).sum();
    let covered = found.iter().map(|turn| turn.1 - turn.0).sum::<f64>() - twice;
    assert!(twice > 1.0 && found[0].0 == 2.0 && (covered - 18.0).abs() < 0.01, "{found:?}");
}

#[test]
#[ignore = "downloads the overlap model"]
fn each_channel_is_heard_by_itself_and_nothing_is_nobody() {
    let (folder, other) = (prepared(), voice("S1").concat());
    let both =
        interrupted().into_iter().zip(other.into_iter().chain(std::iter::repeat(0.0))).flat_map(<[f32; 2]>::from);
    folder.wav_as("call.wav", &both.collect::<Vec<_>>(), RATE as u32, 2);
    let count = |line: &str| folder.json(&format!("count --overlap {line}"))["speakers"].clone();
    assert_eq!([count("call.wav --channel 2"), count("call.wav --channel split")], [1, 4]);
    for nothing in [vec![0.0; 12 * RATE], hiss(12, 0.01), vec![0.1; 50], Vec::new()] {
        folder.wav("nothing.wav", &nothing);
        assert_eq!(count("nothing.wav -q"), 0);
    }
}
