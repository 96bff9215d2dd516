//! Microphones that hear each other. Each sound goes to the channel that it came from.
//!
//! A channel is its own source, plus a fixed share of each other source, plus noise. The shares are measured where
//! one source is loudest. A channel's own source is then on where it has more power than the others and the noise explain.

use crate::frontend::features::LogMel;
use crate::models::hmm::smooth;
use crate::numeric::statistics::{arg_max, quantile};
use rayon::prelude::*;
use std::ops::Range;

/// Levels are natural logs of power, so this is a decibel.
const DB: f32 = std::f32::consts::LN_10 / 10.0;
/// A level is that of the bands up to about 3 kHz, less the filterbank's rise for each, so that hiss counts for little.
const VOICE: Range<usize> = 2..42;
const EMPHASIS: f32 = 0.4 * DB;
/// Frames that are averaged to measure a leak: more than a room delays a sound by.
const WINDOW: usize = 30;
/// A window counts if it is this near to its channel's usual peaks, and this far over the noise.
const NEAR_PEAK: f32 = 12.0 * DB;
const AUDIBLE: f32 = 8.0 * DB;
/// Talk over another's only raises a channel, so the leak is a low quantile of the differences.
const LEAK_QUANTILE: f32 = 0.3;
/// Two channels whose leaks into each other add up to less loss than this hear one source.
const DISTINCT: f32 = 6.0 * DB;
/// Of a mix's loud windows, each of two parts has this share alone, and no more than this are nobody's.
const LEAST_PART: f32 = 0.05;
const MOST_UNEXPLAINED: f32 = 0.03;
/// A leak rings on in the room, and falls by this in each frame.
const DECAY: f32 = 0.8 * DB;
/// A frame is the channel's own from this far over what is explained, and counts for at most `MOST_NATS`.
const MARGIN: f32 = 4.0 * DB;
const MOST_NATS: f32 = 0.6;
/// The chance that the source is drawn anew as on or off, at a frame.
const JUMP: f32 = 0.004;

pub struct Bleed {
    /// For each channel, the stretches of frames that are not another channel's sound.
    pub own: Vec<Vec<Range<usize>>>,
    /// Each channel that has no source of its own, and the channel that has its sound. Both count from 0.
    pub copies: Vec<[usize; 2]>,
}

struct Levels<'a> {
    frames: &'a [f32],
    /// Less the noise.
    windows: Vec<f32>,
    noise: f32,
    peak: f32,
}

impl<'a> Levels<'a> {
    fn new(frames: &'a [f32], length: usize) -> Self {
        let mean = |frames: &[f32]| frames.iter().map(|level| level.exp() / WINDOW as f32).sum::<f32>();
        let noise = if frames.is_empty() { 0.0 } else { quantile(&mut frames.to_vec(), 0.05) };
        let above_noise = |frames: &[f32]| (mean(frames) - noise.exp()).max(noise.exp() / 10.0).ln();
        let mut windows: Vec<f32> = frames.chunks(WINDOW).map(above_noise).collect();
        let mut audible: Vec<f32> = windows.iter().copied().filter(|&level| level > noise + AUDIBLE).collect();
        let peak = if audible.is_empty() { f32::INFINITY } else { quantile(&mut audible, 0.98) };
        windows.resize(length.div_ceil(WINDOW), f32::NEG_INFINITY);
        Self { frames, windows, noise, peak }
    }
}

impl Bleed {
    pub fn level(log_mel: &LogMel, frame: usize) -> f32 {
        let bands = log_mel.frame(frame);
        VOICE.map(|band| (bands[band] - EMPHASIS * band as f32).exp()).sum::<f32>().ln()
    }

    /// From the [level](Self::level) of each channel's frames. They start together, and may differ in length and gain.
    pub fn new(channels: &[&[f32]]) -> Self {
        let length = channels.iter().map(|frames| frames.len()).max().unwrap_or(0);
        let levels: Vec<Levels> = channels.par_iter().map(|frames| Levels::new(frames, length)).collect();
        // Each copy that is set aside gives its windows back to the others, so the leaks are measured again.
        let (mut sources, mut copies) = (Vec::from_iter(0..channels.len()), Vec::new());
        while let Some(pair) = sources.iter().rev().find_map(|&channel| mix(channel, &levels, &sources)) {
            sources.retain(|&source| source != pair[0]);
            copies.push(pair);
        }
        let leaks = loop {
            let leaks = leaks(&levels, &sources);
            let Some(pair) = closest(&levels, &sources, &leaks) else { break leaks };
            sources.retain(|&source| source != pair[0]);
            copies.push(pair);
        };
        let own = |channel: usize| match sources.contains(&channel) {
            true => own_stretches(channel, &levels, &leaks),
            false => Vec::new(),
        };
        Self { own: (0..channels.len()).into_par_iter().map(own).collect(), copies }
    }
}

/// [source, channel]: the log of the share of a source's power that a channel has, unless it is never the loudest.
fn leaks(levels: &[Levels], sources: &[usize]) -> Vec<Option<Vec<f32>>> {
    let mut loudest = vec![Vec::new(); levels.len()];
    for window in 0..levels.first().map_or(0, |first| first.windows.len()) {
        let relative: Vec<f32> = sources.iter().map(|&own| levels[own].windows[window] - levels[own].peak).collect();
        let (source, nearness) = (sources[arg_max(&relative)], relative[arg_max(&relative)]);
        if nearness > -NEAR_PEAK && levels[source].windows[window] > levels[source].noise + AUDIBLE {
            loudest[source].push(window);
        }
    }
    let of_source = |(source, windows): (&Levels, Vec<usize>)| {
        let into = |channel: &Levels| {
            let mut differences: Vec<f32> =
                windows.iter().map(|&at| channel.windows[at] - source.windows[at]).collect();
            quantile(&mut differences, LEAK_QUANTILE)
        };
        (!windows.is_empty()).then(|| levels.iter().map(into).collect())
    };
    levels.iter().zip(loudest).map(of_source).collect()
}

/// The channel and the loudest of its parts, if it is the mix of several others: whenever it is loud, one of those is
/// as near to its own peak.
fn mix(channel: usize, levels: &[Levels], sources: &[usize]) -> Option<[usize; 2]> {
    let others: Vec<usize> =
        sources.iter().copied().filter(|&other| other != channel && levels[other].peak.is_finite()).collect();
    let relative = |own: usize, window: usize| levels[own].windows[window] - levels[own].peak;
    let loud =
        (0..levels[channel].windows.len()).filter(|&window| others.len() > 1 && relative(channel, window) > -NEAR_PEAK);
    let (mut alone, mut unexplained) = (vec![0.0; others.len()], 0.0);
    for window in loud.clone() {
        let levels: Vec<f32> = others.iter().map(|&other| relative(other, window)).collect();
        let loudest = levels[arg_max(&levels)];
        unexplained += f32::from(loudest < relative(channel, window) - MARGIN);
        alone[arg_max(&levels)] += f32::from(levels.iter().filter(|&&level| level > loudest - DISTINCT).count() == 1);
    }
    let count = loud.count() as f32;
    let parts = alone.iter().filter(|&&windows| windows > LEAST_PART * count).count();
    (parts > 1 && unexplained <= MOST_UNEXPLAINED * count).then(|| [channel, others[arg_max(&alone)]])
}

/// A channel that has only another's source, and that other.
fn closest(levels: &[Levels], sources: &[usize], leaks: &[Option<Vec<f32>>]) -> Option<[usize; 2]> {
    let pairs = sources.iter().flat_map(|&a| sources.iter().map(move |&b| [a, b]));
    let loss = |[copy, kept]: [usize; 2]| {
        let (into, quiet, loud) = (leaks[kept].as_ref()?[copy], &levels[copy], &levels[kept]);
        // Of two that are as clear, the first is kept.
        let clearness = (loud.peak - loud.noise) - (quiet.peak - quiet.noise);
        let is_worse = if clearness.abs() < DB { copy > kept } else { clearness > 0.0 };
        let back = leaks[copy].as_ref().map_or(loud.peak - quiet.peak, |leaks| leaks[kept]);
        (is_worse && quiet.peak.is_finite() && -(into + back) < DISTINCT).then_some((-(into + back), [copy, kept]))
    };
    pairs.filter_map(loss).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, pair)| pair)
}

fn own_stretches(channel: usize, levels: &[Levels], leaks: &[Option<Vec<f32>>]) -> Vec<Range<usize>> {
    let Levels { frames, noise, .. } = levels[channel];
    let mut leaked = vec![0.0; frames.len()];
    for (source, leaks) in leaks.iter().enumerate().filter(|&(source, _)| source != channel) {
        let (Some(leaks), mut ringing) = (leaks, f32::NEG_INFINITY) else { continue };
        // A channel has noises of its own too, so while both sources speak as usual the line lies half-way between them.
        let isolation = levels[channel].peak - levels[source].peak - leaks[channel];
        let leak = leaks[channel] + if isolation.is_finite() { (isolation / 2.0 - MARGIN).max(0.0) } else { 0.0 };
        for (power, &level) in leaked.iter_mut().zip(levels[source].frames) {
            ringing = level.max(ringing - DECAY);
            *power += (ringing + leak).exp();
        }
    }
    let ratio = |(&level, leaked): (&f32, f32)| {
        let excess = (level - (leaked + noise.exp()).ln() - MARGIN) / MARGIN;
        // Where only noise is left to explain, quiet says nothing of who speaks.
        let least = -leaked / (leaked + noise.exp());
        [0.0, MOST_NATS * excess.clamp(least, 1.0)]
    };
    let mut table: Vec<[f32; 2]> = frames.iter().zip(leaked).map(ratio).collect();
    smooth(table.as_flattened_mut(), &[0.5; 2], &vec![JUMP; frames.len()]);
    let is_on = |&[off, on]: &[f32; 2]| on >= off;
    let runs = table.chunk_by(|a, b| is_on(a) == is_on(b)).scan(0, |end, run| {
        *end += run.len();
        Some(is_on(&run[0]).then(|| *end - run.len()..*end))
    });
    runs.flatten().collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::noise;

    /// Ten seconds at this gain, with each of the `sounds` this many decibels down, and noise at −60 dB.
    fn channel(gain: f32, sounds: &[(u64, Range<usize>, f32)]) -> Vec<f32> {
        let mut powers = vec![1e-6; 1000];
        for (seed, frames, down) in sounds {
            let levels = noise(*seed, 1000, 3.0 * DB);
            frames.clone().for_each(|frame| powers[frame] += (levels[frame] - down * DB).exp());
        }
        powers.into_iter().map(|power| power.ln() + gain * DB).collect()
    }

    fn is_own(bleed: &Bleed, frame: usize) -> Vec<bool> {
        bleed.own.iter().map(|own| own.iter().any(|stretch| stretch.contains(&frame))).collect()
    }

    #[test]
    fn a_sound_goes_to_its_source_even_where_another_channel_has_it_louder() {
        let (ann, bo) = (|down| (1, 100..500, down), |down| (2, 400..900, down));
        let bleed = Bleed::new(&[&channel(0.0, &[ann(0.0), bo(12.0)]), &channel(20.0, &[ann(12.0), bo(0.0)])]);
        assert_eq!([200, 450, 700].map(|frame| is_own(&bleed, frame)), [[true, false], [true, true], [false, true]]);
        assert!(bleed.copies.is_empty());
    }

    #[test]
    fn copies_and_unused_microphones_have_no_sound_of_their_own() {
        let ann = |gain, down| channel(gain, &[(1, 100..500, down)]);
        let mut bleed = Bleed::new(&[&ann(10.0, 20.0), &ann(0.0, 0.0), &ann(-6.0, 0.0), &channel(0.0, &[]), &[]]);
        bleed.copies.sort();
        assert_eq!(bleed.copies.iter().map(|pair| pair[0]).collect::<Vec<_>>(), [0, 2]);
        assert_eq!(is_own(&bleed, 300)[..3], [false, true, false]);
    }
}
