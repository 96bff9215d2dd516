//! A WAV file that becomes RF64 when it passes 4 GB.

use hound::{SampleFormat, WavSpec};
use std::fs::File;
use std::io::{self, BufWriter, Seek, SeekFrom, Write};

/// The chunk that RF64 has for its sizes, with its own header. Until it is needed, it is `JUNK`.
const SIZES: usize = 36;
const RIFF: usize = 12;

pub struct WaveFile {
    file: BufWriter<File>,
    spec: WavSpec,
    header: Vec<u8>,
    /// Of one channel, and how many of the last are silence that has not been written.
    pub samples: u64,
    silent: u64,
    bytes: Vec<u8>,
}

impl WaveFile {
    /// With the depth that holds samples of these `bits`. It leaves room for RF64 unless it has at `most` few samples.
    pub fn new(
        file: File,
        (sample_rate, channels, bits): (u32, usize, Option<u32>),
        most: Option<u64>,
    ) -> io::Result<Self> {
        let (bits_per_sample, sample_format) = match bits.unwrap_or(16) {
            ..=16 => (16, SampleFormat::Int),
            17..=24 => (24, SampleFormat::Int),
            _ => (32, SampleFormat::Float),
        };
        let spec = WavSpec { channels: channels as u16, sample_rate, bits_per_sample, sample_format };
        let mut own = Self {
            file: BufWriter::with_capacity(1 << 16, file),
            spec,
            header: spec.into_header_for_infinite_file(),
            samples: 0,
            silent: 0,
            bytes: Vec::new(),
        };
        if most.is_none_or(|most| !own.is_small(most)) {
            own.header.splice(RIFF..RIFF, [&b"JUNK"[..], &(SIZES as u32 - 8).to_le_bytes(), &[0; SIZES - 8]].concat());
        }
        own.file.write_all(&own.header).map(|()| own)
    }

    fn size(&self, samples: u64) -> u64 {
        samples * u64::from(self.spec.channels) * u64::from(self.spec.bits_per_sample / 8)
    }

    fn is_small(&self, samples: u64) -> bool {
        self.size(samples) < u64::from(u32::MAX) - 256
    }

    /// It takes no time, and on most file systems no room.
    pub fn skip(&mut self, samples: u64) {
        (self.samples, self.silent) = (self.samples + samples, self.silent + samples);
    }

    /// Takes the samples of all channels in turn, with full scale at ±1.
    pub fn write(&mut self, samples: impl Iterator<Item = f32>) -> io::Result<()> {
        if self.silent > 0 {
            self.file.seek(SeekFrom::Current(self.size(self.silent) as i64))?;
            self.silent = 0;
        }
        let whole =
            |sample: f32, scale: f32| ((sample * scale).round().clamp(-scale, scale - 1.0) as i32).to_le_bytes();
        self.bytes.clear();
        match self.spec.bits_per_sample {
            16 => samples.for_each(|sample| self.bytes.extend_from_slice(&whole(sample, 32_768.0)[..2])),
            24 => samples.for_each(|sample| self.bytes.extend_from_slice(&whole(sample, 8_388_608.0)[..3])),
            _ => samples.for_each(|sample| self.bytes.extend(sample.to_le_bytes())),
        }
        self.samples += self.bytes.len() as u64 / self.size(1);
        self.file.write_all(&self.bytes)
    }

    pub fn finish(mut self) -> io::Result<File> {
        let (data, end) = (self.size(self.samples), self.header.len());
        let length = end as u64 + data.next_multiple_of(2);
        let mut sizes = [length - 8, data].map(|size| size as u32);
        if !self.is_small(self.samples) {
            self.header[..4].copy_from_slice(b"RF64");
            self.header[RIFF..RIFF + 4].copy_from_slice(b"ds64");
            self.header[RIFF + 8..RIFF + 32]
                .copy_from_slice([length - 8, data, self.samples].map(u64::to_le_bytes).as_flattened());
            sizes = [u32::MAX; 2];
        }
        self.header[4..8].copy_from_slice(&sizes[0].to_le_bytes());
        self.header[end - 4..].copy_from_slice(&sizes[1].to_le_bytes());
        self.file.rewind().and_then(|()| self.file.write_all(&self.header))?;
        let file = self.file.into_inner()?;
        file.set_len(length).map(|()| file)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::io::Read;

    /// The layout is that of EBU Tech 3306. Only where files can have holes does it take no room.
    #[test]
    #[cfg(target_os = "linux")]
    fn past_four_gigabytes_it_is_rf64() {
        let mut wave = WaveFile::new(tempfile::tempfile().unwrap(), (48_000, 2, Some(16)), None).unwrap();
        wave.skip(1 << 30);
        wave.write([0.5, -1.0].into_iter()).unwrap();
        let (mut file, mut head, mut tail) = (wave.finish().unwrap(), [0; 80], [0; 4]);
        file.rewind().and_then(|()| file.read_exact(&mut head)).unwrap();
        file.seek(SeekFrom::End(-4)).and_then(|_| file.read_exact(&mut tail)).unwrap();
        let (number, data) = (|at: usize| u64::from_le_bytes(head[at..at + 8].try_into().unwrap()), (1 << 32) + 4);
        assert_eq!(
            (&head[..20], &head[72..]),
            (&b"RF64\xff\xff\xff\xffWAVEds64\x1c\0\0\0"[..], &b"data\xff\xff\xff\xff"[..])
        );
        assert_eq!(
            [number(20), number(28), number(36), file.metadata().unwrap().len()],
            [72 + data, data, data / 4, 80 + data]
        );
        assert_eq!(tail, [0, 0x40, 0, 0x80]);
    }
}
