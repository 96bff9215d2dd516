//! `--embedding-model` and `--accurate`, with tiny models that were never trained.

use crate::common::*;
use serde_json::Value;
use whospoke::{Audio, Diarizer, EmbeddingModel, Error, KnownVoices, Options, Recording, Voice};

fn path(framework: &str) -> String {
    format!("{}/fixtures/onnx/{framework}.onnx", env!("CARGO_MANIFEST_DIR"))
}

fn prepared() -> Folder {
    let folder = Folder::new();
    folder.write("tiny.onnx", std::fs::read(path("3d-speaker")).unwrap());
    folder.write("other.onnx", std::fs::read(path("wespeaker")).unwrap());
    folder
}

fn options() -> Options {
    let mut options = Options::default();
    options.embedding_model = Some(EmbeddingModel::load(path("3d-speaker")).unwrap().into());
    options
}

#[test]
fn each_kind_of_export_gives_what_sherpa_onnx_gives() {
    let expected: Value = serde_json::from_str(include_str!("../../fixtures/onnx/embeddings.json")).unwrap();
    for (framework, expected) in expected.as_object().unwrap() {
        let found = EmbeddingModel::load(path(framework)).unwrap().embed(&sample()[..33_333]).unwrap();
        let errors = found.iter().zip(expected.as_array().unwrap()).map(|(&a, b)| f64::from(a) - b.as_f64().unwrap());
        assert!(found.len() == 24 && errors.clone().all(|error| error.abs() < 0.01), "{:?}", Vec::from_iter(errors));
    }
}

#[test]
fn the_model_gives_the_embeddings_and_neither_threads_nor_a_pipe_change_a_byte() {
    let (folder, flags) = (prepared(), "--embedding-model tiny.onnx --embeddings");
    let run = folder.run(&format!("diarize SAMPLE {flags} -j1"));
    assert!(run.status == 0 && run.stderr.contains("has not been calibrated"), "{}", run.stderr);
    let found: Value = run.stdout.parse().unwrap();
    assert_eq!(found["embedding_model"], options().embedding_model.unwrap().name());
    assert_eq!(found["talk"][0]["embedding"].as_array().unwrap().len(), 24);
    assert_ne!(found["posterior"], folder.json("count SAMPLE")["posterior"]);
    assert_eq!(folder.ok(&format!("diarize SAMPLE {flags} -j5 -q")), run.stdout);
    let piped = Run::of(folder.command(&format!("diarize - {flags} -q")).pipe_stdin(SAMPLE).unwrap());
    assert_eq!(piped.stdout.parse::<Value>().unwrap()["talk"], found["talk"]);
}

#[test]
fn bounds_channels_and_silence_hold() {
    let folder = prepared();
    let count = |line: &str| folder.json(&format!("count -q --embedding-model tiny.onnx {line}"))["speakers"].clone();
    assert_eq!([1, 2, 7].map(|speakers| count(&format!("SAMPLE --speakers {speakers}"))), [1, 2, 7]);
    let late = vec![0.0; 10 * RATE].into_iter().chain(voice("S2")[0].clone());
    let both = voice("S1")[0].clone().into_iter().chain(std::iter::repeat(0.0)).zip(late).flat_map(<[f32; 2]>::from);
    folder.wav_as("call.wav", &both.collect::<Vec<_>>(), RATE as u32, 2);
    let embeddings = |flags: &str| {
        let found = folder.json(&format!("diarize call.wav -q --embedding-model tiny.onnx --embeddings {flags}"));
        Vec::from_iter(found["talk"].as_array().unwrap().iter().map(|talk| talk["embedding"][0].as_f64().unwrap()))
    };
    let (split, apart) = (
        embeddings("--channel split --speakers 2"),
        [1, 2].map(|n| embeddings(&format!("--channel {n} --speakers 1"))),
    );
    assert!((0..2).all(|channel| (split[channel] - apart[channel][0]).abs() < 0.01), "{split:?} {apart:?}");
    folder.wav("nothing.wav", &vec![0.0; RATE]);
    folder.wav("word.wav", &sample()[RATE..RATE + RATE / 3]);
    assert_eq!([count("nothing.wav"), count("word.wav --speakers 1")], [0, 1]);
}

#[test]
fn a_file_that_is_no_such_model_is_refused_with_the_cause() {
    let (folder, whole) = (prepared(), std::fs::read(path("3d-speaker")).unwrap());
    let changed = |from: &[u8], to: &[u8]| {
        let at = whole.windows(from.len()).rposition(|bytes| bytes == from).unwrap();
        [&whole[..at], to, &whole[at + to.len()..]].concat()
    };
    for (bytes, cause) in [
        (b"not a model".to_vec(), "no speaker embedding model"),
        (whole[..whole.len() / 2].to_vec(), "no speaker embedding model"),
        (changed(b"framework", b"frameless"), "has no framework"),
        (changed(b"3d-speaker", b"nemo-large"), "its framework is nemo-large"),
        (changed(b"16000", b"48000"), "its sample_rate is 48000"),
        (changed(b"\x0224", b"\x0225"), "gives 24 numbers"),
    ] {
        folder.write("bad.onnx", bytes);
        folder.fails("count SAMPLE --embedding-model bad.onnx", 1, &["bad.onnx", cause, "3D-Speaker"]);
    }
    folder.fails("count SAMPLE --accurate --overlap=fast", 2, &["--accurate", "--overlap=fast"]);
    folder.fails("count SAMPLE --embedding-model tiny.onnx --criterion bic", 2, &["--criterion bic"]);
}

#[test]
fn link_analyses_again_for_another_model_and_keeps_the_names() {
    let folder = prepared();
    folder.write("conversation.txt", "0.5\t7\tAnn\n7.5\t14\tBo\n");
    folder.ok("link SAMPLE -o out --turns conversation.txt");
    let stored = folder.files().into_iter().find(|file| file.contains("analyses")).unwrap();
    let (before, mut models) = (folder.read("out/conversation.rttm"), Vec::new());
    for flags in ["--embedding-model tiny.onnx", "--embedding-model other.onnx", ""] {
        folder.ok(&format!("link SAMPLE -o out -q {flags}"));
        assert_eq!(folder.read("out/conversation.rttm"), before);
        models.push(folder.read(&stored).parse::<Value>().unwrap()["voices"]["Ann"]["model"].to_string());
    }
    assert!(models[0] != models[1] && models[2].contains(Voice::model()), "{models:?}");
}

#[test]
fn two_models_voices_are_never_compared() {
    let (audio, mut options) = (Audio::open(SAMPLE).unwrap(), options());
    let [theirs, ours] = [&options, &Options::default()].map(|options| Voice::of_audio(&audio, options).unwrap().0);
    assert!(theirs.compare(&theirs).log_ratio > 1.0 && theirs.compare(&ours).log_ratio == 0.0);
    let refused = Diarizer::default().diarize_with(&[Recording::open(SAMPLE).unwrap()], &options);
    assert!(matches!(refused, Err(Error::Setting { name: "embedding_model", .. })));
    let mut known = KnownVoices::default();
    known.add("Ann", &ours);
    options.voices = Some(known.into());
    assert!(matches!(Diarizer::default().diarize_audio(&audio, &options), Err(Error::Setting { name: "voices", .. })));
}
