//! Decoding in blocks, mixed to mono. The content decides the format, never the extension.

use crate::{Error, Result};
use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::Path;
use symphonia::core::codecs::audio::AudioDecoder;
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::{FormatReader, TrackType, probe::Hint};
use symphonia::core::io::MediaSourceStream;

/// More bytes than this after an empty data chunk are samples and not tags.
const TAG_BYTES: u64 = 4096;

pub struct Decoder {
    format: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    track: u32,
    rate: u32,
    declared: Option<u64>,
    decoded: u64,
    planes: Vec<Vec<f32>>,
    /// The energy of the channels and of their mix, which differ when channels cancel.
    energies: [f64; 2],
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => {
                Self::Undecodable("it ends inside its header".into())
            }
            Failure::IoError(error) => Self::Io(error),
            Failure::Unsupported(what) if what.contains("probe") => {
                Self::Undecodable("it is not audio in a known format".into())
            }
            Failure::Unsupported(what) if what.contains("codec") => {
                Self::Undecodable("its codec is not supported".into())
            }
            other => Self::Undecodable(other.to_string()),
        }
    }
}

impl Decoder {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_dir() {
            return Err(Error::Unusable("this is a folder; name an audio file".into()));
        } else if metadata.is_file() && metadata.len() == 0 {
            return Err(Error::Empty);
        }
        let stream = MediaSourceStream::new(Box::new(file), Default::default());
        let format =
            symphonia::default::get_probe().probe(&Hint::new(), stream, Default::default(), Default::default())?;
        let missing = || Error::Undecodable("it has no audio track".into());
        let track = format.default_track(TrackType::Audio).ok_or_else(missing)?;
        let parameters = track.codec_params.as_ref().and_then(|parameters| parameters.audio()).ok_or_else(missing)?;
        let codec = symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default())?;
        let rate = codec.codec_params().sample_rate.ok_or_else(missing)?;
        let (track, declared) = (track.id, track.num_frames);
        Ok(Self { format, codec, track, rate, declared, decoded: 0, planes: Vec::new(), energies: [0.0; 2] })
    }

    pub fn rate(&self) -> u32 {
        self.rate
    }

    /// Appends the next packet's samples, and says whether there was one.
    pub fn read(&mut self, samples: &mut Vec<f32>) -> Result<bool> {
        let packet = loop {
            match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track => break packet,
                Ok(Some(_)) => {}
                Ok(None) => return Ok(false),
                // A piped or cut file ends this way.
                Err(Failure::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => return Ok(false),
                Err(failure) => return Err(failure.into()),
            }
        };
        let audio = self.codec.decode(&packet)?;
        if audio.spec().rate() != self.rate {
            return Err(Error::Undecodable(format!(
                "its rate changes from {} to {} Hz",
                self.rate,
                audio.spec().rate()
            )));
        }
        audio.copy_to_vecs_planar(&mut self.planes);
        self.decoded += audio.frames() as u64;
        self.mix(samples);
        Ok(true)
    }

    fn mix(&mut self, samples: &mut Vec<f32>) {
        let Some((first, others)) = self.planes.split_first() else { return };
        let start = samples.len();
        samples.extend_from_slice(first);
        if others.is_empty() {
            return;
        }
        let (mix, share) = (&mut samples[start..], 1.0 / self.planes.len() as f32);
        for plane in others {
            mix.iter_mut().zip(plane).for_each(|(sum, sample)| *sum += sample);
        }
        mix.iter_mut().for_each(|sum| *sum *= share);
        // A sparse look is enough to notice that a whole file cancels.
        let energy = |plane: &[f32]| plane.iter().step_by(61).map(|&x| f64::from(x).powi(2)).sum::<f64>();
        self.energies[0] += self.planes.iter().map(|plane| energy(plane)).sum::<f64>() * f64::from(share * share);
        self.energies[1] += energy(mix);
    }

    /// Checks, after the last packet, that no sound was lost. A file that is merely cut short gets a warning.
    pub fn finish(self) -> Result<Option<String>> {
        if self.energies[1] < 1e-3 * self.energies[0] {
            let remedy = "keep one with `ffmpeg -i INPUT -af 'pan=mono|c0=c0' OUTPUT.wav`";
            return Err(Error::Unusable(format!("its channels are in opposite phase and cancel when mixed; {remedy}")));
        }
        if self.decoded == 0
            && self.format.into_inner().take(TAG_BYTES).read_to_end(&mut Vec::new())? as u64 == TAG_BYTES
        {
            let remedy = "mend it with `ffmpeg -ignore_length 1 -i INPUT OUTPUT.wav`";
            return Err(Error::Unusable(format!("its header says that it has no samples, but data follow; {remedy}")));
        }
        let seconds = |samples: u64| samples as f64 / f64::from(self.rate);
        // Encoders' padding makes the declared length a little uncertain.
        let declared = self.declared.map(seconds).filter(|&declared| declared > seconds(self.decoded) + 0.08);
        Ok(declared.map(|declared| {
            format!("the audio ends at {:.2} s, though its header says {declared:.2} s", seconds(self.decoded))
        }))
    }
}
