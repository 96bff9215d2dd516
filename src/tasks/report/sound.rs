//! The audio as the page draws and plays it: one channel at 16 kHz, with the tracks mixed.

use crate::audio::{Audio, Channel, RATE, Track};
use crate::page::Waveform;
use crate::{Error, Result};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

pub struct Sound<'a> {
    pub audio: Audio<'a>,
    channel: Channel,
    pub duration: Duration,
    pub waveform: Waveform,
}

impl<'a> Sound<'a> {
    pub fn read(audio: Audio<'a>, channel: Channel, duration: Duration) -> Result<Self> {
        let channel = if channel == Channel::Split { Channel::Mix } else { channel };
        let mut waveform = Waveform::default();
        mix(&audio, channel, Path::new(""), |sample| {
            waveform.push(&[sample]);
            Ok(())
        })?;
        Ok(Self { audio, channel, duration, waveform })
    }

    /// As WAV, into `file`, which stands for `path`. A quiet recording is raised by up to 20 dB, and one past full
    /// scale is lowered.
    pub fn write(&self, file: impl Write + Seek + Send, path: &Path) -> Result<()> {
        let (gain, sample_format) = (30_000.0 / self.waveform.highest().max(0.1), hound::SampleFormat::Int);
        let spec = hound::WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 16, sample_format };
        let of_output = |error| Error::Write(io::Error::other(error)).in_file(path);
        let mut writer = hound::WavWriter::new(BufWriter::new(file), spec).map_err(of_output)?;
        mix(&self.audio, self.channel, path, |sample| {
            writer.write_sample((sample * gain).round() as i16).map_err(io::Error::other)
        })?;
        writer.finalize().map_err(of_output)
    }
}

/// Hands each sample to `take`, which writes to `output`. The sum of the earlier tracks waits in a temporary file.
fn mix(
    audio: &Audio,
    channel: Channel,
    output: &Path,
    mut take: impl FnMut(f32) -> io::Result<()> + Send,
) -> Result<()> {
    let (mut sum, mut tracks): (Box<dyn Read + Send>, _) = (Box::new(io::empty()), audio.tracks().iter().peekable());
    let of_scratch = |error| Error::Write(error).in_file(&std::env::temp_dir());
    while let Some(track) = tracks.next() {
        if tracks.peek().is_none() {
            return add(track, channel, sum, &mut take)?.map_err(|error| Error::Write(error).in_file(output));
        }
        let mut next = BufWriter::new(tempfile::tempfile().map_err(of_scratch)?);
        let added = add(track, channel, sum, |sample| next.write_all(&sample.to_le_bytes()))?;
        let file = added.and_then(|()| next.rewind()).and_then(|()| Ok(next.into_inner()?)).map_err(of_scratch)?;
        sum = Box::new(BufReader::new(file));
    }
    Ok(())
}

/// Hands on the samples of `track` plus those in `sum`, to the end of the longer. The inner error is that of `take`.
fn add(
    track: &Track,
    channel: Channel,
    mut sum: impl Read + Send,
    mut take: impl FnMut(f32) -> io::Result<()> + Send,
) -> Result<io::Result<()>> {
    let mut earlier = std::iter::from_fn(|| {
        let mut bytes = [0; 4];
        sum.read_exact(&mut bytes).ok().map(|()| f32::from_le_bytes(bytes))
    })
    .fuse();
    let mut taken = Ok(());
    let read = track.reader(channel).and_then(|mut reader| {
        reader.resample(|signals| {
            if taken.is_ok() {
                taken = signals[0].iter().try_for_each(|sample| take(sample + earlier.next().unwrap_or(0.0)));
            }
        })
    });
    read?;
    Ok(taken.and_then(|()| earlier.try_for_each(take)))
}
