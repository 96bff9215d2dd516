//! From the lowest third of the lines to samples at 16 kHz. They stand two samples of the full rate early.

use crate::audio::narrow::mdct::Mdct;
use crate::numeric::simd::vectorised;
use std::f32::consts::{FRAC_PI_2, PI};
use std::sync::LazyLock;

/// At 16 kHz, the lines and the samples of the shortest frame and of the longest.
pub const SHORTEST: usize = 40;
pub const LONGEST: usize = 8 * SHORTEST;
/// Windows of any length overlap by this much, so the longest has so many zeros before it.
const OVERLAP: usize = SHORTEST;
const LEAD: usize = (LONGEST - OVERLAP) / 2;
/// The pitch filter's taps at 48 kHz, from the middle outwards.
const TAP_SETS: [[f32; 3]; 3] = [[0.306_64, 0.217_04, 0.129_64], [0.463_87, 0.268_07, 0.0], [0.799_8, 0.100_1, 0.0]];
/// The taps that stand for those here, and the samples that the longest period reaches back.
const TAPS: usize = 8;
const PAST: usize = 1024 / 3 + TAPS;
/// The pole that undoes the encoder's emphasis, at 48 kHz.
const POLE: f32 = 0.85;

/// The filter that puts back the harmonics of a voice. Its period is at 48 kHz.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pitch {
    pub period: usize,
    pub gain: f32,
    pub taps: usize,
}

struct Transform {
    mdct: Mdct,
    slope: Vec<f32>,
    /// For each line. The pole, cubed, does the rest of undoing the emphasis.
    weights: Vec<f32>,
}

fn window(sample: usize) -> f32 {
    (FRAC_PI_2 * (FRAC_PI_2 * (sample as f32 + 0.5) / OVERLAP as f32).sin().powi(2)).sin()
}

/// For each length.
static TRANSFORMS: LazyLock<[Transform; 4]> = LazyLock::new(|| {
    [1, 2, 4, 8].map(|blocks| {
        let (size, flat) = (blocks * SHORTEST, (blocks - 1) * SHORTEST / 2);
        let weight = |line: usize| {
            let (sine, cosine) = (PI * (line as f32 + 0.5) / (3 * size) as f32).sin_cos();
            (POLE + (1.0 + POLE * POLE) * cosine).hypot((1.0 - POLE * POLE) * sine) / 32768.0
        };
        let slope = [vec![0.0; flat], (0..OVERLAP).map(window).collect(), vec![1.0; flat]].concat();
        Transform { mdct: Mdct::new(size), slope, weights: (0..size).map(weight).collect() }
    })
});

/// For each set of taps and each remainder of the period, by a windowed sinc. The oldest sample's comes first.
static KERNELS: LazyLock<[[[f32; TAPS]; 3]; 3]> = LazyLock::new(|| {
    let sinc = |x: f32| if x == 0.0 { 1.0 } else { (PI * x).sin() / (PI * x) };
    let tap = |set: [f32; 3], rest: usize, place: usize| {
        let apart = |own: isize| (TAPS / 2) as f32 - place as f32 - (rest as isize + own) as f32 / 3.0;
        (-2..=2isize).map(|own| set[own.unsigned_abs()] * sinc(apart(own)) * sinc(apart(own) / (TAPS / 2) as f32)).sum()
    };
    TAP_SETS.map(|set| [0, 1, 2].map(|rest| std::array::from_fn(|place| tap(set, rest, place))))
});

pub struct Synthesis {
    /// The windows that are being added up. A frame starts at [`LEAD`].
    sums: [f32; 2 * LONGEST],
    /// The pitch filter's output: the past, and then this frame.
    filtered: [f32; PAST + LONGEST],
    /// That of the last frame, and the one that it has yet to take over from.
    pitches: [Pitch; 2],
    last: f32,
}

impl Default for Synthesis {
    fn default() -> Self {
        Self { sums: [0.0; 2 * LONGEST], filtered: [0.0; PAST + LONGEST], pitches: Default::default(), last: 0.0 }
    }
}

impl Synthesis {
    /// A frame's samples, which are as many as its `lines`.
    pub fn next(&mut self, lines: &[f32], is_transient: bool, pitch: Pitch) -> impl Iterator<Item = f32> {
        let length = lines.len();
        vectorised!(match if is_transient { SHORTEST } else { length } {
            320 => self.add::<320, 160>(lines),
            160 => self.add::<160, 80>(lines),
            80 => self.add::<80, 40>(lines),
            _ => self.add::<40, 20>(lines),
        });
        self.filtered[PAST..][..length].copy_from_slice(&self.sums[LEAD..][..length]);
        self.sums.copy_within(LEAD + length..LEAD + length + OVERLAP, LEAD);
        self.sums[LEAD + OVERLAP..].fill(0.0);

        let [last, before] = self.pitches;
        self.filter(PAST..PAST + SHORTEST, [before, last]);
        self.filter(PAST + SHORTEST..PAST + length, [last, pitch]);
        self.pitches = [pitch, if length == SHORTEST { last } else { pitch }];
        self.filtered.copy_within(length..length + PAST, 0);
        self.filtered[PAST - length..PAST].iter().map(|sample| {
            // The tiny term keeps silence from sinking into the slow, subnormal numbers.
            self.last = (sample + 1e-30) + POLE * POLE * POLE * self.last;
            self.last
        })
    }

    /// The `lines` of several transforms are interleaved.
    #[inline(always)]
    fn add<const SIZE: usize, const HALF: usize>(&mut self, lines: &[f32]) {
        let Transform { mdct, slope, weights } = &TRANSFORMS[(SIZE / SHORTEST).ilog2() as usize];
        let blocks = lines.len() / SIZE;
        for block in 0..blocks {
            let own = std::array::from_fn(|line| lines[line * blocks + block] * weights[line]);
            mdct.add::<SIZE, HALF>(&own, [slope, slope], &mut self.sums[LEAD + block * SIZE - (SIZE - OVERLAP) / 2..]);
        }
    }

    /// One pitch gives way to the other over the first of these `places`.
    fn filter(&mut self, places: std::ops::Range<usize>, [old, new]: [Pitch; 2]) {
        let (kernels, slope) = (&*KERNELS, &TRANSFORMS[0].slope);
        let echo = |samples: &[f32], place: usize, Pitch { period, gain, taps }: Pitch| {
            if gain == 0.0 {
                return 0.0;
            }
            let (kernel, earlier) = (&kernels[taps][period % 3], &samples[place - period / 3 - TAPS / 2..][..TAPS]);
            let pairs: [f32; 4] = std::array::from_fn(|i| kernel[i] * earlier[i] + kernel[i + 4] * earlier[i + 4]);
            gain * ((pairs[0] + pairs[2]) + (pairs[1] + pairs[3]))
        };
        let fading = if old == new { 0 } else { OVERLAP.min(places.len()) };
        for (place, slope) in places.clone().zip(&slope[..fading]) {
            let [old, new] = [old, new].map(|pitch| echo(&self.filtered, place, pitch));
            self.filtered[place] += old + slope * slope * (new - old);
        }
        if new.gain > 0.0 {
            places.skip(fading).for_each(|place| self.filtered[place] += echo(&self.filtered, place, new));
        }
    }
}
