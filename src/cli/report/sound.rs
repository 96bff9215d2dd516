//! The audio as the page draws and plays it: one channel at 16 kHz, with the tracks mixed.

use crate::batch::Job;
use crate::failure::{Failure, Outcome};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;
use whospoke::audio::{Channel, RATE, Reader};

/// The waveform has a peak for every 5 ms, or as few as keep it within this many.
const MOST_PEAKS: usize = 500_000;
const SHORTEST_STEP: usize = 80;

pub struct Sound<'a> {
    pub job: &'a Job<'a>,
    pub duration: Duration,
    /// One for each `step` samples.
    peaks: Vec<f32>,
    step: usize,
}

impl<'a> Sound<'a> {
    pub fn read(job: &'a Job, duration: Duration) -> Outcome<Self> {
        let step = ((duration.as_secs() as usize + 1) * RATE as usize).div_ceil(MOST_PEAKS).max(SHORTEST_STEP);
        let (mut peaks, mut count) = (Vec::<f32>::new(), 0);
        mix(job, &job.input.path, |sample| {
            peaks.resize(count / step + 1, 0.0);
            peaks[count / step] = peaks[count / step].max(sample.abs());
            count += 1;
            Ok(())
        })?;
        Ok(Self { job, duration, peaks, step })
    }

    /// Peaks as bytes, on a scale that a few clicks do not set.
    pub fn waveform(&self) -> Value {
        let mut sorted = self.peaks.clone();
        sorted.sort_unstable_by(f32::total_cmp);
        let rank = (sorted.len().saturating_sub(1) as f32 * 0.999).round() as usize;
        let full = sorted.get(rank).map_or(1.0, |peak| peak.max(1e-4));
        let peaks: Vec<u8> = self.peaks.iter().map(|peak| (255.0 * peak / full).round() as u8).collect();
        json!({"step": self.step as f64 / f64::from(RATE), "peaks": BASE64_STANDARD.encode(peaks)})
    }

    /// As WAV, into `file`, which stands for `path`. A quiet recording is raised by up to 20 dB, and one past full
    /// scale is lowered.
    pub fn write(&self, file: impl Write + Seek + Send, path: &Path) -> Outcome {
        let (gain, sample_format) =
            (30_000.0 / self.peaks.iter().copied().fold(0.1, f32::max), hound::SampleFormat::Int);
        let spec = hound::WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 16, sample_format };
        let of_output = |error| Failure::of_writing(path, io::Error::other(error));
        let mut writer = hound::WavWriter::new(BufWriter::new(file), spec).map_err(of_output)?;
        mix(self.job, path, |sample| writer.write_sample((sample * gain).round() as i16).map_err(io::Error::other))?;
        writer.finalize().map_err(of_output)
    }
}

/// Hands each sample to `take`, which writes to `output`. The sum of the earlier tracks waits in a temporary file.
fn mix(job: &Job, output: &Path, mut take: impl FnMut(f32) -> io::Result<()> + Send) -> Outcome {
    let (mut sum, mut files): (Box<dyn Read + Send>, _) = (Box::new(io::empty()), job.input.files().peekable());
    let of_scratch = |error| Failure::of_writing(&std::env::temp_dir(), error);
    while let Some(path) = files.next() {
        if files.peek().is_none() {
            return add(job, path, sum, &mut take)?.map_err(|error| Failure::of_writing(output, error));
        }
        let mut next = BufWriter::new(tempfile::tempfile().map_err(of_scratch)?);
        let added = add(job, path, sum, |sample| next.write_all(&sample.to_le_bytes()))?;
        let file = added.and_then(|()| next.rewind()).and_then(|()| Ok(next.into_inner()?)).map_err(of_scratch)?;
        sum = Box::new(BufReader::new(file));
    }
    Ok(())
}

/// Hands on the samples of `path` plus those in `sum`, to the end of the longer. The inner error is that of `take`.
fn add(
    job: &Job,
    path: &Path,
    mut sum: impl Read + Send,
    mut take: impl FnMut(f32) -> io::Result<()> + Send,
) -> Outcome<io::Result<()>> {
    let mut earlier = std::iter::from_fn(|| {
        let mut bytes = [0; 4];
        sum.read_exact(&mut bytes).ok().map(|()| f32::from_le_bytes(bytes))
    })
    .fuse();
    let channel = if job.options.channel == Channel::Split { Channel::Mix } else { job.options.channel };
    let mut taken = Ok(());
    let read = Reader::new(job.source(path)?, channel).and_then(|mut reader| {
        reader.resample(|signals| {
            if taken.is_ok() {
                taken = signals[0].iter().try_for_each(|sample| take(sample + earlier.next().unwrap_or(0.0)));
            }
        })
    });
    read.map_err(|error| Failure::of_error(path, error))?;
    Ok(taken.and_then(|()| earlier.try_for_each(take)))
}
