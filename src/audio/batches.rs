//! Decodes packets in batches, on all threads.
//!
//! Each batch has a new codec, which first hears the packets before it. MP3 then gives the same samples as it does in
//! one run, and AAC and Opus nearly the same.

use super::codec::{Codec, Wanted};
use super::containers::mpeg::RESERVOIR;
use super::containers::{Demuxer, Packet, Parameters};
use super::guard::guarded;
use crate::numeric::tasks::Tasks;
use crate::{Error, Result};
use std::collections::VecDeque;
use symphonia::core::codecs::audio::well_known::CODEC_ID_MP3;

/// A batch ends at so many packets, or samples in a channel.
const MOST_PACKETS: usize = 256;
const MOST_SAMPLES: u64 = 300_000;
/// A codec hears so many packets first, and before them enough for MP3's reservoir of bits.
const SETTLING: usize = 3;
/// The most bytes of an MP3 frame that are not part of that.
const SIDE_INFORMATION: usize = 38;
/// Where the codec may mix, one batch in so many keeps its channels, and more at the start, to notice that they cancel.
const UNMIXED: usize = 16;

/// A packet that has been decoded.
#[derive(Default)]
pub struct Sound {
    pub packet: Packet,
    pub rate: u32,
    pub coded_rate: u32,
    pub planes: Vec<Vec<f32>>,
    pub damage: Option<&'static str>,
}

/// Sounds, and the error that follows them, if one does.
type Batch = (Vec<Sound>, Option<Error>);

pub struct Batches {
    parameters: Parameters,
    wanted: Wanted,
    /// The latest packets, and the batches so far.
    earlier: VecDeque<Packet>,
    count: usize,
    is_exhausted: bool,
    tasks: Tasks<Batch>,
    /// The batch that is being handed out, and its next sound. The next batch to start reuses its memory.
    current: Batch,
    next: usize,
}

impl Batches {
    pub fn new(parameters: Parameters, wanted: Wanted) -> Self {
        let (earlier, tasks, current) = Default::default();
        Self { parameters, wanted, earlier, count: 0, is_exhausted: false, tasks, current, next: 0 }
    }

    /// Errors come in their turn, however far ahead they were met.
    pub fn next(&mut self, demuxer: &mut dyn Demuxer) -> Result<Option<&mut Sound>> {
        while self.next == self.current.0.len() {
            self.current.1.take().map_or(Ok(()), Err)?;
            if !self.is_exhausted {
                self.start(demuxer);
            }
            // The first batch may send the file to ffmpeg, so no more of a pipe is used up until it is known.
            match self.tasks.next(self.is_exhausted || self.count == 1) {
                Some(batch) => (self.current, self.next) = (batch, 0),
                None if self.is_exhausted => return Ok(None),
                None => {}
            }
        }
        self.next += 1;
        Ok(self.current.0.get_mut(self.next - 1))
    }

    fn start(&mut self, demuxer: &mut dyn Demuxer) {
        let (parameters, earlier) = (self.parameters.clone(), self.earlier.clone());
        let keeps_channels = self.count.is_power_of_two() || self.count.is_multiple_of(UNMIXED);
        let wanted = Wanted { mix: self.wanted.mix && !keeps_channels, ..self.wanted };
        let (mut spare, mut sounds, mut samples, mut error) =
            (std::mem::take(&mut self.current.0), Vec::new(), 0, None);
        (self.count, self.next) = (self.count + 1, 0);
        while !self.is_exhausted && sounds.len() < MOST_PACKETS && samples < MOST_SAMPLES {
            match demuxer.next() {
                Ok(Some(packet)) => {
                    samples = packet.samples.saturating_add(samples);
                    sounds.push(Sound { packet, ..spare.pop().unwrap_or_default() });
                }
                end => (self.is_exhausted, error) = (true, end.err()),
            }
        }
        self.remember(&sounds);
        self.tasks.push(move || {
            let mut done = 0;
            let outcome = guarded(|| {
                let (mut codec, mut unheard) = (Codec::new(parameters, wanted)?, Vec::new());
                earlier.iter().try_for_each(|packet| codec.decode(packet, &mut unheard).map(drop))?;
                sounds.iter_mut().try_for_each(|sound| {
                    sound.damage = codec.decode(&sound.packet, &mut sound.planes)?;
                    (sound.rate, sound.coded_rate, done) = (codec.rate, codec.coded_rate(), done + 1);
                    Ok(())
                })
            });
            sounds.truncate(done);
            (sounds, outcome.err().or(error))
        });
    }

    /// Keeps what the next batch's codec must hear first.
    fn remember(&mut self, sounds: &[Sound]) {
        let change = sounds.iter().enumerate().rev().find_map(|(at, own)| Some((at, own.packet.parameters.as_ref()?)));
        change.iter().for_each(|(_, parameters)| self.parameters.clone_from(parameters));
        self.earlier.clear();
        let mut bytes = if self.parameters.codec == CODEC_ID_MP3 { 0 } else { RESERVOIR };
        for Sound { packet, .. } in sounds[change.map_or(0, |(at, _)| at)..].iter().rev() {
            if self.earlier.len() >= SETTLING {
                if bytes >= RESERVOIR {
                    break;
                }
                bytes += packet.data.len().saturating_sub(SIDE_INFORMATION);
            }
            self.earlier.push_front(Packet::new(packet.data.clone(), packet.samples));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::audio::containers::{Ending, of_source};
    use crate::audio::{Channel, Reader, Source};

    /// Its packets, and then an error.
    struct Listed(std::vec::IntoIter<Packet>);

    impl Demuxer for Listed {
        fn next(&mut self) -> Result<Option<Packet>> {
            self.0.next().map(Some).ok_or(Error::Empty)
        }

        fn finish(self: Box<Self>) -> Result<Ending> {
            Ok(Ending::default())
        }
    }

    fn source(name: &str) -> Source {
        Source::open(format!("fixtures/formats/{name}")).unwrap()
    }

    /// As a share of the power of `a`.
    fn difference(a: &[f32], b: &[f32]) -> f32 {
        assert_eq!(a.len(), b.len());
        a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f32>() / a.iter().map(|a| a * a).sum::<f32>()
    }

    #[test]
    fn batches_give_the_samples_of_one_run_and_then_its_error() {
        for (name, most) in [("clip.mp3", 0.0), ("clip.m4a", 1e-3), ("clip.opus", 1e-3)] {
            let mut opened = of_source(&mut source(name)).unwrap();
            let once: Vec<Packet> = std::iter::from_fn(|| opened.demuxer.next().unwrap()).collect();
            let packets: Vec<Packet> = once.iter().cycle().take(3 * MOST_PACKETS + 9).cloned().collect();
            let mut codec = Codec::new(opened.parameters.clone(), Wanted::default()).unwrap();
            let mut batches = Batches::new(opened.parameters, Wanted::default());
            let (mut listed, mut planes) = (Listed(packets.clone().into_iter()), Vec::new());
            let (mut expected, mut found) = (Vec::new(), Vec::new());
            for packet in &packets {
                assert_eq!(codec.decode(packet, &mut planes).unwrap(), None);
                expected.extend(planes.concat());
                found.extend(batches.next(&mut listed).unwrap().unwrap().planes.concat());
            }
            assert!(difference(&expected, &found) <= most, "{name}: {}", difference(&expected, &found));
            assert!(matches!(batches.next(&mut listed), Err(Error::Empty)));
        }
    }

    #[test]
    fn opus_that_is_decoded_straight_to_16_khz_keeps_its_sound_and_time() {
        for name in ["clip.opus", "clip.webm"] {
            let [resampled, straight] = [false, true].map(|analysis| {
                let (mut reader, mut samples) = (
                    Reader::decoding(source(name), Channel::Mix, Wanted { analysis, mix: analysis }).unwrap(),
                    Vec::new(),
                );
                reader.resample(|blocks| samples.extend_from_slice(&blocks[0])).unwrap();
                samples
            });
            assert!(difference(&resampled, &straight) < 0.05, "{name}: {}", difference(&resampled, &straight));
        }
    }
}
