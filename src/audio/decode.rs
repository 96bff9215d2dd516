//! Decoding in packets. The content decides the format, never the extension.

use super::guard::guarded;
use super::source::Stream;
use super::{MOST_CHANNELS, Source, check_length};
use crate::numeric::simd::vectorised;
use crate::{Error, Result};
use std::io::{ErrorKind, Read};
use symphonia::core::codecs::audio::{AudioDecoder, well_known::CODEC_ID_PCM_S16LE};
use symphonia::core::errors::Error as Failure;
use symphonia::core::formats::{FormatReader, TrackType, probe::Hint};
use symphonia::core::io::{MediaSource, MediaSourceStream};

/// Programs that write WAV to a pipe put a size just under 2 or 4 GiB in its header.
const PLACEHOLDERS: [u64; 2] = [1 << 31, 1 << 32];

pub struct Decoder {
    format: Box<dyn FormatReader>,
    codec: Box<dyn AudioDecoder>,
    /// 16-bit PCM, the commonest form, which the codec reads five times slower than [`unpack`].
    is_plain: bool,
    track: u32,
    pub rate: u32,
    /// Of a sample. Lossy codecs state none.
    pub bits: Option<u32>,
    /// The last packet's samples, for each channel.
    pub planes: Vec<Vec<f32>>,
    /// In samples of one channel.
    declared: Option<u64>,
    decoded: u64,
    damaged: u64,
    /// Why the last damaged packet was.
    damage: Option<&'static str>,
    ends_abruptly: bool,
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::Undecodable(match failure {
            Failure::IoError(error) if error.kind() == ErrorKind::UnexpectedEof => "it ends inside its header".into(),
            Failure::IoError(error) if error.raw_os_error().is_some() => return Self::Io(error),
            Failure::Unsupported(what) if what.contains("probe") => "it is not audio in a known format".into(),
            Failure::Unsupported(what) if what.contains("codec") => "its codec is not supported".into(),
            Failure::ResetRequired => "it is several streams joined together".into(),
            other => other.to_string(),
        })
    }
}

impl Decoder {
    pub fn open(source: Source) -> Result<Self> {
        guarded(|| Self::probe(Stream(source)))
    }

    fn probe(source: Stream) -> Result<Self> {
        let (length, stream) = (source.byte_len(), MediaSourceStream::new(Box::new(source), Default::default()));
        let format =
            symphonia::default::get_probe().probe(&Hint::new(), stream, Default::default(), Default::default())?;
        let missing = || Error::Undecodable("it has no audio track".into());
        let track = format.default_track(TrackType::Audio).ok_or_else(missing)?;
        let parameters = track.codec_params.as_ref().and_then(|parameters| parameters.audio()).ok_or_else(missing)?;
        let channels = parameters.channels.as_ref().map_or(1, |channels| channels.count());
        if channels > MOST_CHANNELS {
            return Err(Error::Undecodable(format!("its {channels} channels are past the limit of {MOST_CHANNELS}")));
        }
        let codec = symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default())?;
        let rate = codec.codec_params().sample_rate.filter(|&rate| rate > 0).ok_or_else(missing)?;

        let (mut declared, mut expected) = (track.num_frames, track.num_frames);
        if format.format_info().short_name == "wave" {
            // µ-law and A-law do not state their 8 bits.
            let bits = u64::from(parameters.bits_per_coded_sample.or(parameters.bits_per_sample).unwrap_or(8).max(1))
                * channels.max(1) as u64;
            declared =
                declared.filter(|samples| PLACEHOLDERS.iter().all(|size| size.abs_diff(samples * bits / 8) > 1 << 16));
            expected = length.map(|length| (length * 8 / bits).min(declared.unwrap_or(u64::MAX)));
        }
        check_length(expected.unwrap_or(0), rate)?;
        Ok(Self {
            is_plain: parameters.codec == CODEC_ID_PCM_S16LE
                && parameters.bits_per_coded_sample.is_none_or(|bits| bits == 16)
                && (1..=2).contains(&channels),
            track: track.id,
            bits: codec.codec_params().bits_per_sample.or(parameters.bits_per_sample),
            format,
            codec,
            rate,
            planes: vec![Vec::new(); channels],
            declared,
            decoded: 0,
            damaged: 0,
            damage: None,
            ends_abruptly: false,
        })
    }

    /// Decodes the next packet into `planes`, and says whether there was one.
    pub fn read(&mut self) -> Result<bool> {
        guarded(|| self.next_packet())
    }

    fn next_packet(&mut self) -> Result<bool> {
        let packet = loop {
            match self.format.next_packet() {
                Ok(Some(packet)) if packet.track_id == self.track => break packet,
                Ok(Some(_)) => {}
                Ok(None) => return Ok(false),
                // A piped or cut file ends this way.
                Err(Failure::IoError(error)) if error.kind() == ErrorKind::UnexpectedEof => {
                    self.ends_abruptly = true;
                    return Ok(false);
                }
                Err(failure) => return Err(failure.into()),
            }
        };
        if self.is_plain {
            self.decoded += vectorised!(unpack(&packet.data, &mut self.planes)) as u64;
            return Ok(true);
        }
        let damage = match self.codec.decode(&packet) {
            Ok(audio)
                if audio.spec().rate() != self.rate
                    || (self.decoded > 0 && audio.num_planes() != self.planes.len()) =>
            {
                return Err(Error::Undecodable("its rate or its channels change on the way".into()));
            }
            Ok(audio) => {
                audio.copy_to_vecs_planar(&mut self.planes);
                self.decoded += audio.frames() as u64;
                return Ok(true);
            }
            Err(Failure::DecodeError(damage)) => damage,
            Err(Failure::IoError(_)) => "a packet ends early",
            Err(failure) => return Err(failure.into()),
        };
        // Silence in its place keeps the times after it right.
        let length = packet.dur.get().min(u64::from(self.rate));
        self.planes.fill(vec![0.0; length as usize]);
        (self.damaged, self.damage) = (self.damaged + length, Some(damage));
        Ok(true)
    }

    /// Checks, after the last packet, that no sound was lost unnoticed, and gives warnings for what was.
    pub fn finish(self) -> Result<Vec<String>> {
        if let Some(damage) = self.damage.filter(|_| self.damaged >= self.decoded) {
            return Err(Error::Undecodable(format!("most of it is damaged ({damage})")));
        }
        let seconds = |samples: u64| samples as f64 / f64::from(self.rate);
        let (read, is_wave) = (seconds(self.decoded + self.damaged), self.format.format_info().short_name == "wave");
        // Ogg states no length, but marks its last page.
        let unfinished = self.ends_abruptly && self.format.format_info().short_name == "ogg";
        let mut rest = Vec::new();
        self.format.into_inner().take(1 << 16).read_to_end(&mut rest)?;
        if is_wave && are_samples(&rest, self.decoded > 0) {
            let remedy = "mend it with `ffmpeg -ignore_length 1 -i INPUT OUTPUT.flac`";
            return Err(Error::Unusable(format!(
                "its header gives {read:.2} s of samples, but more data follow; {remedy}"
            )));
        } else if !is_wave && self.decoded == 0 && self.declared != Some(0) {
            return Err(Error::Undecodable("no samples could be read from it".into()));
        }
        // Encoders' padding makes the declared length a little uncertain.
        let declared =
            self.declared.map(seconds).filter(|&declared| declared > read + if is_wave { 0.001 } else { 0.08 });
        let cut =
            declared.map(|declared| format!("the audio ends at {read:.2} s, though its header says {declared:.2} s"));
        let cut = cut.or_else(|| unfinished.then(|| format!("the audio is cut off at {read:.2} s")));
        let damaged =
            self.damage.map(|_| format!("{:.2} s are damaged, and were taken as silence", seconds(self.damaged)));
        Ok(cut.into_iter().chain(damaged).collect())
    }
}

/// Fills one plane or two from interleaved 16-bit samples, and gives their length.
#[inline(always)]
fn unpack(bytes: &[u8], planes: &mut [Vec<f32>]) -> usize {
    let (length, value) = (bytes.len() / (2 * planes.len()), |bytes| f32::from(i16::from_le_bytes(bytes)) / 32768.0);
    planes.iter_mut().for_each(|plane| plane.resize(length, 0.0));
    if let [left, right] = planes {
        for ((left, right), &[a, b, c, d]) in left.iter_mut().zip(right).zip(bytes.as_chunks().0) {
            (*left, *right) = (value([a, b]), value([c, d]));
        }
    } else {
        for (sample, &bytes) in planes[0].iter_mut().zip(bytes.as_chunks().0) {
            *sample = value(bytes);
        }
    }
    length
}

/// Whether what follows a WAV's data is neither another chunk nor padding, as when a recorder died before it wrote the size.
fn are_samples(rest: &[u8], after_samples: bool) -> bool {
    let is_tag = |bytes: &[u8]| bytes[..3].iter().all(u8::is_ascii_alphanumeric) || bytes.starts_with(b"_PMX");
    let is_chunk = rest.windows(4).take(2).any(is_tag);
    !is_chunk
        && rest.len() >= if after_samples { 1 << 14 } else { 8 }
        && (!after_samples || rest.iter().any(|&byte| byte != 0))
}
