//! A track whose recorder was started after the others.

use super::packets::Packets;
use super::time::samples;
use crate::{Result, Warning};
use std::time::Duration;

pub struct Delayed<'a> {
    packets: Box<dyn Packets + 'a>,
    delay: Duration,
    /// The first packet, until the next is read.
    silence: Option<Vec<Vec<f32>>>,
}

impl<'a> Delayed<'a> {
    pub fn new(packets: Box<dyn Packets + 'a>, delay: Duration) -> Self {
        let silence = vec![vec![0.0; samples(delay.as_nanos() as i128, packets.rate())]; packets.planes().len()];
        Self { silence: Some(silence), packets, delay }
    }
}

impl Packets for Delayed<'_> {
    fn planes(&self) -> &[Vec<f32>] {
        self.silence.as_deref().unwrap_or(self.packets.planes())
    }

    fn rate(&self) -> u32 {
        self.packets.rate()
    }

    fn lag(&self) -> f64 {
        self.packets.lag()
    }

    fn bits(&self) -> Option<u32> {
        self.packets.bits()
    }

    fn has_ended(&self) -> bool {
        self.packets.has_ended()
    }

    fn read(&mut self) -> Result<bool> {
        if self.silence.take().is_some() { Ok(true) } else { self.packets.read() }
    }

    fn warnings(&self) -> Vec<Warning> {
        [Warning::LateTrack(self.delay)].into_iter().chain(self.packets.warnings()).collect()
    }
}
