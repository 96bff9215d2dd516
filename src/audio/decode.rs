//! The decode loop: packets from a container, through a codec, onto the player's clock.

use super::batches::Batches;
use super::bytes::CUT_HEADER;
use super::clock::Clock;
use super::codec::{Codec, Wanted};
use super::containers::{self, Demuxer, Opened, Packet, Parameters, checked_for_sbr};
use super::guard::guarded;
use super::packets::Packets;
use super::time::{Nanos, duration, nanos, samples};
use super::{Source, check_length, ffmpeg};
use crate::annotation::Span;
use crate::{Error, Result, Warning};

/// A gap is handed out in pieces of this many samples.
const SILENCE: usize = 8192;
/// A file of many parts could otherwise have the same warning for each.
const MOST_WARNINGS: usize = 8;

pub struct Decoder {
    /// None after the end.
    demuxer: Option<Box<dyn Demuxer>>,
    codec: Codec,
    wanted: Wanted,
    /// Where they take the codec's place.
    batches: Option<Batches>,
    /// Of the last packet's samples, and that by which its container counts them.
    rate: u32,
    coded_rate: u32,
    lag: f64,
    /// Of a sample at the start. Lossy codecs state none.
    bits: Option<u32>,
    clock: Clock,
    audio_stream: Option<usize>,
    /// Where the header of this part of the file says that it ends.
    stated_end: Option<Nanos>,
    may_be_empty: bool,
    is_endless: bool,
    /// The last packet's samples for each channel, and the samples of silence that still go before them.
    planes: Vec<Vec<f32>>,
    gap: usize,
    /// The piece of that silence which was read last, or nothing.
    silence: Vec<Vec<f32>>,
    /// What was lost since the last good packet, if anything was.
    loss: Option<Nanos>,
    last_length: Nanos,
    decoded: Nanos,
    damaged: Nanos,
    /// Why the last damaged packet was.
    damage: Option<&'static str>,
    gaps: Vec<Span>,
    warnings: Vec<Warning>,
}

impl Decoder {
    /// Reads up to the first sound. What cannot be decoded that far goes to ffmpeg.
    pub fn open(source: &mut Source, wanted: Wanted) -> Result<Self> {
        let audio_stream = source.audio_stream;
        let built_in =
            || Self::start(checked_for_sbr(containers::of_source(source)?, wanted.analysis)?, audio_stream, wanted);
        let decoder = match guarded(built_in) {
            Err(Error::Undecodable(cause)) => guarded(|| Self::start(ffmpeg::open(source, &cause)?, None, wanted)),
            outcome => outcome,
        };
        Ok(Self { is_endless: source.is_endless, ..decoder? })
    }

    fn start(opened: Opened, audio_stream: Option<usize>, wanted: Wanted) -> Result<Self> {
        let (codec, batches) = codec(opened.parameters, wanted)?;
        let mut decoder = Self {
            demuxer: Some(opened.demuxer),
            bits: codec.bits.or(opened.bits),
            rate: codec.rate,
            coded_rate: codec.coded_rate(),
            lag: 0.0,
            codec,
            wanted,
            batches,
            clock: Clock::default(),
            audio_stream,
            stated_end: opened.stated,
            may_be_empty: opened.may_be_empty,
            is_endless: false,
            planes: Vec::new(),
            gap: 0,
            silence: Vec::new(),
            loss: None,
            last_length: 0,
            decoded: 0,
            damaged: 0,
            damage: None,
            gaps: Vec::new(),
            warnings: opened.warnings,
        };
        if !decoder.advance()? {
            decoder.planes = vec![Vec::new(); decoder.codec.channels().max(1)];
        }
        Ok(decoder)
    }

    fn advance(&mut self) -> Result<bool> {
        if self.silence.is_empty() && !self.next_sound()? {
            return Ok(false);
        }
        let length = self.gap.min(SILENCE);
        self.gap -= length;
        self.silence = if length > 0 { vec![vec![0.0; length]; self.planes.len()] } else { Vec::new() };
        Ok(true)
    }

    fn next_sound(&mut self) -> Result<bool> {
        while self.demuxer.is_some() {
            let Some((packet, damage)) = self.decode_packet()? else {
                self.end_part()?;
                continue;
            };
            if packet.follows_loss {
                self.loss.get_or_insert(0);
            }
            if let Some(damage) = damage {
                let length = if packet.samples > 0 { nanos(packet.samples, self.coded_rate) } else { self.last_length };
                *self.loss.get_or_insert(0) += (length - packet.front).max(0);
                self.damage = Some(damage);
            } else if self.place(&packet)? {
                return Ok(true);
            }
        }
        self.damaged += self.loss.take().unwrap_or(0);
        match self.damage {
            Some(damage) if self.damaged >= self.decoded => {
                Err(Error::Undecodable(format!("most of it is damaged ({damage})")))
            }
            _ if self.decoded == 0 && !self.may_be_empty => {
                Err(Error::Undecodable("no samples could be read from it".into()))
            }
            _ => Ok(false),
        }
    }

    /// Fills the planes from this part's next packet, or else says how that is damaged.
    fn decode_packet(&mut self) -> Result<Option<(Packet, Option<&'static str>)>> {
        let Some(demuxer) = self.demuxer.as_deref_mut() else { return Ok(None) };
        if let Some(batches) = &mut self.batches {
            let Some(sound) = batches.next(demuxer)? else { return Ok(None) };
            std::mem::swap(&mut self.planes, &mut sound.planes);
            (self.rate, self.coded_rate) = (sound.rate, sound.coded_rate);
            return Ok(Some((std::mem::take(&mut sound.packet), sound.damage)));
        }
        let Some(packet) = demuxer.next()? else { return Ok(None) };
        let damage = self.codec.decode(&packet, &mut self.planes)?;
        (self.rate, self.coded_rate) = (self.codec.rate, self.codec.coded_rate());
        Ok(Some((packet, damage)))
    }

    /// Trims the planes and finds the gap before them. Says whether anything is left.
    fn place(&mut self, packet: &Packet) -> Result<bool> {
        let (rate, whole) = (self.rate, self.planes.first().map_or(0, Vec::len));
        self.last_length = nanos(whole as u64, rate);
        let front = samples(packet.front, rate);
        let end = whole.saturating_sub(samples(packet.back, rate));
        let end = packet.longest.map_or(end, |longest| end.min(front.saturating_add(samples(longest, rate))));
        if front >= end {
            return Ok(false);
        }
        if self.decoded == 0 {
            // At half of the coded rate, the first sample that is played can fall between two of ours.
            let exact = samples(packet.front, self.coded_rate) as f64 * f64::from(rate) / f64::from(self.coded_rate);
            self.lag = front as f64 - exact + self.codec.lag();
        }
        // Silence in the place of what was lost keeps the times after it right.
        let (length, loss) = (nanos((end - front) as u64, rate), self.loss.take());
        let time = packet.time.or(loss.map(|loss| self.clock.stamp() + loss));
        let shift = self.clock.place(time, length, loss.is_some());
        // Only the gap can tell how much a loss of unknown length was.
        self.damaged += loss.map_or(0, |loss| if loss > 0 { loss } else { shift.max(0) });
        self.decoded += length;
        check_length(if self.is_endless { 0 } else { self.clock.now() })?;

        let front = front.saturating_add(samples(-shift, rate)).min(end);
        for plane in self.planes.iter_mut().filter(|_| end - front < whole) {
            plane.truncate(end);
            plane.drain(..front);
        }
        self.gap = samples(shift, rate);
        if shift > 0 && !self.is_endless {
            let end = self.clock.now() - length;
            self.gaps.push(duration(end - shift)..duration(end));
        }
        Ok(front < end)
    }

    /// Goes on with the file that is joined to this one, if there is one.
    fn end_part(&mut self) -> Result<()> {
        let Some(demuxer) = self.demuxer.take() else { return Ok(()) };
        let (ending, now) = (demuxer.finish()?, self.clock.now());
        let next = ending.rest.map(|rest| containers::open(rest, self.audio_stream));
        let is_next_cut = matches!(&next, Some(Err(Error::Undecodable(cause))) if cause == CUT_HEADER);
        let stated = self.stated_end.filter(|&stated| stated > now && ending.is_cut).map(duration);
        let cut = Warning::CutOff { at: duration(now), stated };
        self.warnings.extend((ending.is_cut || is_next_cut).then_some(cut).into_iter().chain(ending.warning));
        self.warnings.truncate(MOST_WARNINGS);
        if let Some(opened) = next.filter(|_| !is_next_cut).transpose()? {
            (self.codec, self.batches) = codec(opened.parameters, self.wanted)?;
            self.demuxer = Some(opened.demuxer);
            self.stated_end = opened.stated.map(|stated| now + stated);
            self.clock.restart();
        }
        Ok(())
    }
}

impl Packets for Decoder {
    fn planes(&self) -> &[Vec<f32>] {
        if self.silence.is_empty() { &self.planes } else { &self.silence }
    }

    fn rate(&self) -> u32 {
        self.rate
    }

    fn lag(&self) -> f64 {
        self.lag
    }

    fn bits(&self) -> Option<u32> {
        self.bits
    }

    fn has_ended(&self) -> bool {
        self.demuxer.is_none()
    }

    fn read(&mut self) -> Result<bool> {
        guarded(|| self.advance())
    }

    fn gaps(&self) -> &[Span] {
        &self.gaps
    }

    fn warnings(&self) -> Vec<Warning> {
        let damaged = (self.damaged > 0).then(|| Warning::Damaged(duration(self.damaged)));
        self.warnings.iter().chain(&self.clock.warning).cloned().chain(damaged).collect()
    }
}

/// Only batches may mix, since they still look at the channels now and then.
fn codec(parameters: Parameters, wanted: Wanted) -> Result<(Codec, Option<Batches>)> {
    let codec = Codec::new(parameters, Wanted { mix: false, ..wanted })?;
    let batches = (wanted.analysis && codec.is_slow()).then(|| Batches::new(codec.parameters.clone(), wanted));
    Ok((codec, batches))
}
