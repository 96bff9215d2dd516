//! What the tests of the binary share.

pub mod sound;

use assert_cmd::Command;
use serde_json::Value;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

pub const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/conversation.wav");
/// A binary for another processor needs a script that starts it under an emulator.
pub const BINARY: &str = match option_env!("WHOSPOKE_UNDER_TEST") {
    Some(script) => script,
    None => env!("CARGO_BIN_EXE_whospoke"),
};
pub const RATE: usize = 16_000;

/// Start, end and speaker.
pub type Turn = (f64, f64, String);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let (output, text) = (command.output().unwrap(), |bytes| String::from_utf8(bytes).unwrap());
        Self { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    /// Checks that it failed with `status`, no output, and one line that holds all of `words`.
    #[track_caller]
    pub fn fails(&self, status: i32, words: &[&str]) {
        assert_eq!((self.status, &*self.stdout, self.stderr.lines().count()), (status, "", 1), "{}", self.stderr);
        assert!(words.iter().all(|word| self.stderr.contains(word)), "{words:?}: {}", self.stderr);
    }
}

/// An empty working folder in which to run the binary.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// The path of a file in it, whose folders exist.
    pub fn path(&self, name: &str) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// Writes interleaved samples as 32-bit floats.
    pub fn wav_as(&self, name: &str, samples: &[f32], sample_rate: u32, channels: u16) {
        let spec =
            hound::WavSpec { channels, sample_rate, bits_per_sample: 32, sample_format: hound::SampleFormat::Float };
        let mut writer = hound::WavWriter::create(self.path(name), spec).unwrap();
        samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
        writer.finalize().unwrap();
    }

    pub fn wav(&self, name: &str, samples: &[f32]) {
        self.wav_as(name, samples, RATE as u32, 1);
    }

    /// Every file in it, at any depth.
    pub fn files(&self) -> Vec<String> {
        let entries = walkdir::WalkDir::new(self.0.path()).sort_by_file_name().into_iter().map(Result::unwrap);
        let name = |path: &Path| path.strip_prefix(self.0.path()).unwrap().to_string_lossy().replace('\\', "/");
        entries.filter(|entry| entry.file_type().is_file()).map(|entry| name(entry.path())).collect()
    }

    /// A command line that is split at spaces. The word `SAMPLE` is the sample's path.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(BINARY);
        command
            .env("XDG_CACHE_HOME", concat!(env!("CARGO_TARGET_TMPDIR"), "/cache"))
            .current_dir(self.0.path())
            .args(line.split_whitespace().map(|word| if word == "SAMPLE" { SAMPLE } else { word }));
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    /// The output of a run that must succeed without a message.
    #[track_caller]
    pub fn ok(&self, line: &str) -> String {
        let run = self.run(line);
        assert_eq!((run.status, &*run.stderr), (0, ""), "{line}");
        run.stdout
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --format json"))).unwrap()
    }

    #[track_caller]
    pub fn fails(&self, line: &str, status: i32, words: &[&str]) {
        self.run(line).fails(status, words);
    }
}

pub fn sample() -> Vec<f32> {
    hound::WavReader::open(SAMPLE)
        .unwrap()
        .samples::<i16>()
        .map(|sample| f32::from(sample.unwrap()) / 32768.0)
        .collect()
}

/// The names and bytes of a short clip in each codec.
pub fn format_clips() -> Vec<(String, Vec<u8>)> {
    let files =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/formats")).unwrap().map(Result::unwrap);
    let mut clips: Vec<_> =
        files.map(|file| (file.file_name().into_string().unwrap(), std::fs::read(file.path()).unwrap())).collect();
    clips.sort();
    clips
}

pub fn turns(rttm: &str) -> Vec<Turn> {
    let turn = |line: &str| {
        let fields: Vec<&str> = line.split(' ').collect();
        assert_eq!((fields.len(), fields[0]), (10, "SPEAKER"), "{line}");
        let (start, length): (f64, f64) = (fields[3].parse().unwrap(), fields[4].parse().unwrap());
        (start, start + length, fields[7].to_owned())
    };
    rttm.lines().map(turn).collect()
}

/// The sample's true turns, with its speakers named as we would name them.
pub fn reference() -> Vec<Turn> {
    let rttm = include_str!("../../../fixtures/conversation.rttm");
    turns(&rttm.replace("ljspeech", "S1").replace("john", "S2").replace("cori", "S3"))
}

/// The sample's speech by one of its speakers, a turn at a time.
pub fn voice(speaker: &str) -> Vec<Vec<f32>> {
    let (sample, at) = (sample(), |seconds: f64| (seconds * RATE as f64) as usize);
    reference()
        .iter()
        .filter(|turn| turn.2 == speaker)
        .map(|turn| sample[at(turn.0 - 0.15)..at(turn.1 + 0.15)].to_vec())
        .collect()
}

/// The diarization error rate by its definition, in steps of 10 ms: missed, false and confused speech over the true.
///
/// It leaves out `collar` seconds on each side of a true edge. The labels must be the true ones.
pub fn der(reference: &[Turn], found: &[Turn], collar: f64) -> f64 {
    let end = reference.iter().chain(found).map(|turn| turn.1).fold(0.0, f64::max);
    let is_scored =
        |time: &f64| reference.iter().all(|turn| (time - turn.0).abs().min((time - turn.1).abs()) >= collar);
    let (mut errors, mut speech) = (0, 0);
    for time in (0..(100.0 * end) as u32).map(|step| (f64::from(step) + 0.5) / 100.0).filter(is_scored) {
        let [truth, guess] = [reference, found].map(|turns| -> BTreeSet<&str> {
            turns.iter().filter(|turn| (turn.0..turn.1).contains(&time)).map(|turn| &*turn.2).collect()
        });
        errors += truth.len().max(guess.len()) - truth.intersection(&guess).count();
        speech += truth.len();
    }
    errors as f64 / speech as f64
}

/// Checks turns of the sample: the DER with the usual collar, and the share that is missed or confused without one.
#[track_caller]
pub fn assert_errors_under(most: f64, found: &[Turn]) {
    let shared = |a: &Turn, b: &Turn| if a.2 == b.2 { (a.1.min(b.1) - a.0.max(b.0)).max(0.0) } else { 0.0 };
    let truth = reference();
    let right: f64 = truth.iter().flat_map(|a| found.iter().map(move |b| shared(a, b))).sum();
    let (der, lost) = (der(&truth, found, 0.25), 1.0 - right / truth.iter().map(|turn| turn.1 - turn.0).sum::<f64>());
    assert!(der < most && lost < most, "DER {der:.3}, and {lost:.3} missed or confused: {found:?}");
}

/// Seeded white noise between ±`level`.
pub fn hiss(seconds: usize, level: f32) -> Vec<f32> {
    use rand::{RngExt, SeedableRng};
    let mut rng = rand::rngs::ChaCha8Rng::seed_from_u64(1);
    (0..seconds * RATE).map(|_| rng.random_range(-level..level)).collect()
}
