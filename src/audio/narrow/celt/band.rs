//! The shape of one band: a vector of length 1, which is split in halves until each can be coded as pulses.

use super::angle::{self, Halves, RIGHT_ANGLE};
use super::pulses::{Codebooks, MOST_LINES};
use opus_rs::bands::{
    celt_lcg_rand, compute_qn, deinterleave_hadamard, haar1, interleave_hadamard, renormalise_vector, stereo_merge,
};
use opus_rs::pvq::exp_rotation;
use opus_rs::range_coder::RangeCoder;

/// Budgets count in eighths of a bit.
pub const BIT: i32 = 8;

/// A band, or a half that it is split into.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub bits: i32,
    /// The transforms that share its lines, and a bit for each that may be filled if it gets no pulses.
    pub blocks: i32,
    pub fill: u32,
    /// The lower lines that would fill it. Without them it gets noise.
    pub source: Option<&'a [f32]>,
    /// Of the lines that its band has in a frame of 2.5 ms.
    pub doublings: i32,
    pub gain: f32,
}

/// Each of its methods gives a bit for each block that is not left empty.
pub struct Reader<'a> {
    pub coder: &'a mut RangeCoder,
    pub codebooks: &'a Codebooks,
    /// How far a band's pulses are spread over its lines.
    pub spread: i32,
    /// For noise.
    pub seed: u32,
    pub band: Band,
}

#[derive(Clone, Copy, Default)]
pub struct Band {
    pub number: usize,
    /// Of its lines in a frame of 2.5 ms, in eighths of a bit.
    pub log_width: i32,
    /// Otherwise its bits are only passed over.
    pub is_wanted: bool,
    /// Its blocks are joined so many times, or if that is negative, halved.
    pub resolution: i32,
    /// Whether two channels have one shape.
    pub is_intensity: bool,
    /// Of the frame's bits.
    pub left: i32,
}

impl Reader<'_> {
    /// One channel, which is [kept](keep) as a `source`.
    pub fn single(&mut self, lines: &mut [f32], part: Part, source: &mut [f32]) -> u32 {
        let filled = self.band(lines, part);
        keep(lines, source);
        filled
    }

    /// Two channels that are coded as their mean and their difference. The mean is kept.
    pub fn pair(&mut self, [left, right]: [&mut [f32]; 2], part: Part, source: &mut [f32]) -> u32 {
        let steps = if self.band.is_intensity { 1 } else { self.steps(left.len(), part) };
        let before = self.coder.tell_frac();
        let is_inverted = steps == 1 && part.bits.min(self.band.left) > 2 * BIT && self.coder.decode_bit_logp(2);
        let bits = part.bits - self.used_since(before);
        let (angle, [mean, difference]) = self.split(left.len(), Part { bits, ..part }, Halves::Channels, steps);
        let parts = [Part { gain: 1.0, ..mean }, Part { source: None, ..difference }];
        let filled = self.both(parts, angle, |reader, index, part| reader.band([&mut *left, right][index], part));
        if self.band.is_wanted {
            keep(left, source);
            stereo_merge(left, right, mean.gain, difference.gain, left.len());
            right.iter_mut().filter(|_| is_inverted).for_each(|line| *line = -*line);
        }
        filled
    }

    /// Its blocks are first joined or halved, as the frame asks, and put one after another.
    fn band(&mut self, lines: &mut [f32], part: Part) -> u32 {
        let (count, change) = (lines.len(), self.band.resolution);
        let most_halvings = (count >> part.blocks.ilog2()).trailing_zeros() as i32;
        let (joins, halvings) = (change.max(0), (-change).clamp(0, most_halvings));
        let blocks = part.blocks >> joins << halvings;
        let runs = if blocks == 1 { 1 } else { (blocks << joins) as usize };
        if (runs, joins) == (1, 0) || !self.band.is_wanted {
            return self.part(lines, Part { blocks, ..part });
        }
        let (mut room, mut fill) = ([0.0; MOST_LINES], part.fill);
        let strides = (0..joins).map(|join| 1 << join).chain((0..halvings).map(|done| (part.blocks as usize) << done));
        let source = part.source.map(|source| {
            room[..count].copy_from_slice(source);
            strides.for_each(|stride| haar1(&mut room, count / stride, stride));
            deinterleave_hadamard(&mut room, count / runs, runs, part.blocks == 1);
            &room[..count]
        });
        (0..joins).for_each(|_| fill = (0..4).map(|pair| u32::from(fill >> (2 * pair) & 3 != 0) << pair).sum());
        (0..halvings).for_each(|done| fill |= fill << (part.blocks << done));

        let mut filled = self.part(lines, Part { blocks, fill, source, ..part });
        interleave_hadamard(lines, count / runs, runs, part.blocks == 1);
        for stride in (0..halvings).rev().map(|done| (part.blocks as usize) << done) {
            filled |= filled >> stride;
            haar1(lines, count / stride, stride);
        }
        for join in 0..joins {
            filled = (0..4).map(|pair| (3 * (filled >> pair & 1)) << (2 * pair)).sum();
            haar1(lines, count >> join, 1 << join);
        }
        filled & ((1 << part.blocks) - 1)
    }

    fn part(&mut self, lines: &mut [f32], part: Part) -> u32 {
        let Part { bits, blocks, fill, doublings, .. } = part;
        if doublings < 0 || lines.len() <= 2 || bits <= self.codebooks.most_bits(self.band.number, doublings) {
            return self.whole(lines, part);
        }
        let (first, second) = lines.split_at_mut(lines.len() / 2);
        let fill = if blocks == 1 { 3 * (fill & 1) } else { fill };
        let half = Part { blocks: (blocks + 1) / 2, fill, doublings: doublings - 1, ..part };
        let kind = if blocks > 1 { Halves::Times } else { Halves::Frequencies };
        let (angle, mut halves) = self.split(first.len(), half, kind, self.steps(first.len(), half));
        halves[1].source = part.source.map(|source| &source[first.len()..]);
        self.both(halves, angle, |reader, index, half| {
            reader.part([&mut *first, second][index], half) << (index as i32 * (blocks / 2))
        })
    }

    /// Those that the angle between two halves of so many `lines` can afford.
    #[inline(always)]
    fn steps(&self, lines: usize, half: Part) -> u32 {
        let least = self.band.log_width + BIT * half.doublings;
        compute_qn(lines, half.bits, (least >> 1) - 4, least, false) as u32
    }

    /// Reads that angle, which gives each half its gain and its bits.
    #[inline(always)]
    fn split<'a>(&mut self, lines: usize, half: Part<'a>, kind: Halves, steps: u32) -> (i32, [Part<'a>; 2]) {
        let before = self.coder.tell_frac();
        let angle = if steps > 1 { angle::read(self.coder, kind, steps) } else { 0 };
        let (bits, (shares, tilt)) = (half.bits - self.used_since(before), angle::shares(angle, lines));
        // Halves in time get more even shares, since a loud one masks little of the other.
        let tilt = match angle {
            _ if kind != Halves::Times || angle % RIGHT_ANGLE == 0 => tilt,
            _ if 2 * angle > RIGHT_ANGLE => tilt - (tilt >> (4 - half.doublings)),
            _ => (tilt + ((BIT * lines as i32) >> (5 - half.doublings))).min(0),
        };
        let first = ((bits - tilt) / 2).max(0).min(bits);
        let part = |bits, fill, share: i32| Part {
            bits,
            fill: if share != 0 { fill } else { 0 },
            gain: half.gain * (share as f32 / 32768.0),
            ..half
        };
        (angle, [part(first, half.fill, shares[0]), part(bits - first, half.fill >> half.blocks, shares[1])])
    }

    #[inline(always)]
    fn used_since(&mut self, before: i32) -> i32 {
        let used = self.coder.tell_frac() - before;
        self.band.left -= used;
        used
    }

    /// The richer half comes first, and passes on what it leaves, unless the `angle` makes the other silent.
    #[inline(always)]
    fn both(&mut self, halves: [Part; 2], angle: i32, mut read: impl FnMut(&mut Self, usize, Part) -> u32) -> u32 {
        let (richer, before) = (usize::from(halves[0].bits < halves[1].bits), self.band.left);
        let (filled, mut poorer) = (read(self, richer, halves[richer]), halves[1 - richer]);
        if angle != RIGHT_ANGLE * richer as i32 {
            poorer.bits += (halves[richer].bits - (before - self.band.left) - 3 * BIT).max(0);
        }
        filled | read(self, 1 - richer, poorer)
    }

    #[inline(always)]
    fn whole(&mut self, lines: &mut [f32], part: Part) -> u32 {
        let (band, count, blocks) = (&mut self.band, lines.len(), part.blocks as usize);
        let Some((pulses, cost)) = self.codebooks.pulses(band.number, part.doublings, part.bits, band.left) else {
            return self.fill(lines, part);
        };
        band.left -= cost;
        let number = self.codebooks.number(self.coder, count, pulses);
        if !band.is_wanted {
            return 0;
        }
        let scale = part.gain / self.codebooks.vector(number, pulses, lines).sqrt();
        let has_pulses = |(block, own): (usize, &[f32])| u32::from(own.iter().any(|&line| line != 0.0)) << block;
        let filled = if blocks == 1 { 1 } else { lines.chunks(count / blocks).enumerate().map(has_pulses).sum() };
        lines.iter_mut().for_each(|line| *line *= scale);
        exp_rotation(lines, count, -1, blocks, pulses as i32, self.spread);
        filled
    }

    fn fill(&mut self, lines: &mut [f32], Part { blocks, fill, source, gain, .. }: Part) -> u32 {
        let (all, seed) = ((1 << blocks) - 1, &mut self.seed);
        if fill & all == 0 || !self.band.is_wanted {
            lines.fill(0.0);
            return 0;
        }
        for (index, line) in lines.iter_mut().enumerate() {
            *seed = celt_lcg_rand(*seed);
            *line = match source {
                Some(source) => source[index] + if *seed & 0x8000 != 0 { 1.0 / 256.0 } else { -1.0 / 256.0 },
                None => (*seed as i32 >> 20) as f32 / 16384.0,
            };
        }
        renormalise_vector(lines, lines.len(), gain);
        if source.is_some() { fill & all } else { all }
    }
}

/// For later bands to be filled from.
fn keep(lines: &[f32], source: &mut [f32]) {
    let scale = (lines.len() as f32).sqrt();
    source.iter_mut().zip(lines).for_each(|(kept, line)| *kept = scale * line);
}
