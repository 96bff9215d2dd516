//! What a [`Reader`](super::Reader) reads from: a decoder, or samples in memory.

use super::channel::MOST_CHANNELS;
use super::resample::check_rate;
use crate::annotation::Span;
use crate::error::check_range;
use crate::progress::Progress;
use crate::{Result, Warning};
use ndarray::{ArrayView2, Zip, s};
use std::ops::Range;
use std::sync::Arc;

/// Samples in memory are converted so many at a time, which stay in the cache.
const PACKET: usize = 1 << 14;

/// It begins with its first packet read, which tells the rate and the channels for sure.
pub trait Packets: Send {
    /// The samples that were read last, for each channel.
    fn planes(&self) -> &[Vec<f32>];

    /// Of the last packet.
    fn rate(&self) -> u32;

    /// The part of a sample by which the first ones stand after their places on the clock. Resampling takes it out.
    fn lag(&self) -> f64 {
        0.0
    }

    /// Of a sample at the start. Lossy codecs state none.
    fn bits(&self) -> Option<u32>;

    fn has_ended(&self) -> bool;

    /// Reads the next samples, and says whether there were any.
    fn read(&mut self) -> Result<bool>;

    /// Where silence was put in for samples that the file lacks.
    fn gaps(&self) -> &[Span] {
        &[]
    }

    /// One for each loss that was survived.
    fn warnings(&self) -> Vec<Warning>;
}

/// Writes these samples of each channel as floats.
type Convert<'a> = dyn Fn(Range<usize>, &mut [Vec<f32>]) + Send + Sync + 'a;

#[derive(Clone)]
pub struct Samples<'a> {
    convert: Arc<Convert<'a>>,
    pub length: usize,
    rate: u32,
    bits: u32,
    /// The last packet, and where it lies.
    planes: Vec<Vec<f32>>,
    packet: Range<usize>,
    pub progress: Progress,
}

impl<'a> Samples<'a> {
    /// With a row for each channel.
    pub fn new<T: Copy + Into<f64> + Sync>(rows: ArrayView2<'a, T>, full_scale: f64, rate: u32) -> Result<Self> {
        check_rate(rate)?;
        let planes = vec![Vec::new(); check_range("channels", rows.nrows(), 1..=MOST_CHANNELS)?];
        let scale = full_scale.recip();
        let convert = Arc::new(move |packet: Range<usize>, planes: &mut [Vec<f32>]| {
            for (plane, row) in planes.iter_mut().zip(rows.slice(s![.., packet]).rows()) {
                plane.resize(row.len(), 0.0);
                Zip::from(&mut plane[..]).and(row).for_each(|own, &sample| *own = (sample.into() * scale) as f32);
            }
        });
        let (length, bits, progress) = (rows.ncols(), 8 * size_of::<T>() as u32, Progress::default());
        let mut samples = Self { convert, length, rate, bits, planes, packet: 0..0, progress };
        samples.read().map(|_| samples)
    }

    /// Up to `count` samples of each channel from `start` on.
    #[cfg(feature = "tasks")]
    pub fn bytes_at(&self, start: u64, count: u64) -> Vec<u8> {
        let mut planes = self.planes.clone();
        (self.convert)(start as usize..self.length.min((start + count) as usize), &mut planes);
        planes.concat().into_iter().flat_map(f32::to_le_bytes).collect()
    }
}

impl Packets for Samples<'_> {
    fn planes(&self) -> &[Vec<f32>] {
        &self.planes
    }

    fn rate(&self) -> u32 {
        self.rate
    }

    fn bits(&self) -> Option<u32> {
        Some(self.bits)
    }

    fn has_ended(&self) -> bool {
        self.packet.is_empty()
    }

    fn read(&mut self) -> Result<bool> {
        self.progress.advance(self.packet.len() as f64 / self.length.max(1) as f64);
        self.packet = self.packet.end..self.length.min(self.packet.end + PACKET);
        (self.convert)(self.packet.clone(), &mut self.planes);
        Ok(!self.has_ended())
    }

    fn warnings(&self) -> Vec<Warning> {
        Vec::new()
    }
}
