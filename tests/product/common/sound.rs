//! Hearing a file as the binary does, by way of `split`.

use super::{Folder, Run};

pub struct Sound {
    /// Interleaved.
    pub samples: Vec<f32>,
    pub rate: u32,
    pub channels: usize,
    pub warnings: String,
}

impl Sound {
    pub fn duration(&self) -> f64 {
        self.time(self.samples.len())
    }

    fn time(&self, index: usize) -> f64 {
        (index / self.channels) as f64 / f64::from(self.rate)
    }

    /// When each loud sound starts, after half a second or more without one.
    pub fn beeps(&self) -> Vec<f64> {
        let loud = (0..self.samples.len()).filter(|&index| self.samples[index].abs() > 0.15);
        let mut last = f64::MIN;
        loud.map(|index| self.time(index)).filter(|&time| time - std::mem::replace(&mut last, time) > 0.5).collect()
    }

    /// Checks its length and its beeps to a tenth of a second.
    #[track_caller]
    pub fn is(&self, duration: f64, beeps: &[f64], name: &str) {
        let (found, wanted) = ([vec![self.duration()], self.beeps()].concat(), [&[duration], beeps].concat());
        let agree = found.len() == wanted.len() && found.iter().zip(&wanted).all(|(a, b)| (a - b).abs() <= 0.1);
        assert!(agree, "{name}: the length and the beeps are {found:.3?}, not {wanted:.3?}; {}", self.warnings);
    }
}

impl Folder {
    /// Runs with no other program in reach.
    pub fn run_alone(&self, line: &str) -> Run {
        Run::of(self.command(line).env("PATH", self.path("nothing")))
    }

    /// All of `input`, which may have flags after it, as the built-in readers give it.
    #[track_caller]
    pub fn hear(&self, input: &str) -> Sound {
        self.hear_by(input, |line| self.run_alone(line))
    }

    #[track_caller]
    pub fn hear_by(&self, input: &str, run: impl Fn(&str) -> Run) -> Sound {
        _ = std::fs::remove_dir_all(self.path("heard"));
        self.write("heard/turns", "0\t9999\tall\n");
        let run = run(&format!("split {input} --turns heard/turns -o heard"));
        assert_eq!(run.status, 0, "{input}: {}", run.stderr);
        let clip = self.files().into_iter().find(|name| name.starts_with("heard/") && name.ends_with("_all.wav"));
        let mut wav = hound::WavReader::open(self.path(&clip.unwrap())).unwrap();
        let spec = wav.spec();
        let samples = match spec.sample_format {
            hound::SampleFormat::Float => wav.samples().map(Result::unwrap).collect(),
            hound::SampleFormat::Int => {
                let full = 2f32.powi(i32::from(spec.bits_per_sample) - 1);
                wav.samples::<i32>().map(|sample| sample.unwrap() as f32 / full).collect()
            }
        };
        Sound { samples, rate: spec.sample_rate, channels: spec.channels.into(), warnings: run.stderr }
    }
}

/// A file of `fixtures/clock`: 3 s with a beep at 2 s, before what its name says was done to it.
pub fn clock_file(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/fixtures/clock/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
