//! What the tests of the binary share.
#![allow(dead_code, reason = "each test file uses a part")]

pub mod sound;

use assert_cmd::Command;
use serde_json::Value;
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
    let rttm = include_str!("../../fixtures/conversation.rttm");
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

/// The fraction of the sample's speech that `found` gives to the right speaker.
pub fn agreement(found: &[Turn]) -> f64 {
    let shared = |a: &Turn, b: &Turn| if a.2 == b.2 { (a.1.min(b.1) - a.0.max(b.0)).max(0.0) } else { 0.0 };
    let reference = reference();
    let right: f64 = reference.iter().flat_map(|a| found.iter().map(move |b| shared(a, b))).sum();
    right / reference.iter().map(|turn| turn.1 - turn.0).sum::<f64>()
}

/// Seeded white noise between ±`level`.
pub fn hiss(seconds: usize, level: f32) -> Vec<f32> {
    use rand::{RngExt, SeedableRng};
    let mut rng = rand::rngs::ChaCha8Rng::seed_from_u64(1);
    (0..seconds * RATE).map(|_| rng.random_range(-level..level)).collect()
}
