//! How much later each recorder was started than the first, from the sounds that their microphones share.

use super::Reader;
use super::packets::Packets;
use crate::numeric::simd::vectorised;
use crate::numeric::statistics::{arg_max, quantile};
use std::time::Duration;

/// In frames of 10 ms: how much is heard, the longest delay, and the least. Sound takes less to cross a room.
const HEARD: usize = 30_000;
const LONGEST: usize = 600;
const LEAST: usize = 4;
/// Levels are floored at this share of the usual peak.
const FLOOR: f32 = 3e-5;
/// A delay must fit this many times better than the usual one, and than any other.
const OVER_USUAL: f32 = 7.0;
const OVER_NEXT: f32 = 1.6;

/// How the level rises and falls at the start of a track. It ends at any error, which the real reading will meet too.
pub fn onsets(mut reader: Reader<dyn Packets + '_>) -> Vec<f32> {
    let (rate, mut powers, mut power, mut phase, mut last) = (reader.rate(), Vec::new(), 0.0, 0, 0.0);
    while let (true, Ok(Some(signals))) = (powers.len() < HEARD, reader.read()) {
        for &sample in &signals[0] {
            power += (sample - 0.9 * std::mem::replace(&mut last, sample)).powi(2);
            phase += 100;
            if phase >= rate {
                powers.push(std::mem::take(&mut power));
                phase -= rate;
            }
        }
    }
    let floor = if powers.is_empty() { 0.0 } else { FLOOR * quantile(&mut powers.clone(), 0.98) } + 1e-20;
    powers.windows(3).map(|own| ((own[2] + floor) / (own[0] + floor)).ln().clamp(-2.0, 2.0)).collect()
}

/// The frames by which `own` starts after `other`, if the two clearly share sounds.
fn lag(other: &[f32], own: &[f32]) -> Option<isize> {
    let product = |a: &[f32], b: &[f32], lag: usize| {
        let (a, b, mut lanes) =
            (a.get(lag..).unwrap_or_default().as_chunks::<16>().0, b.as_chunks::<16>().0, [0.0; 16]);
        vectorised!(for (a, b) in a.iter().zip(b) {
            lanes = std::array::from_fn(|lane| lanes[lane] + a[lane] * b[lane]);
        });
        lanes.iter().sum::<f32>()
    };
    let (earlier, later) =
        ((1..=LONGEST).rev().map(|lag| product(own, other, lag)), (0..=LONGEST).map(|lag| product(other, own, lag)));
    let fits: Vec<f32> = earlier.chain(later).collect();
    let (best, usual) = (arg_max(&fits), (fits.iter().map(|fit| fit * fit).sum::<f32>() / fits.len() as f32).sqrt());
    let next = (0..fits.len()).filter(|lag| lag.abs_diff(best) > 2 * LEAST).map(|lag| fits[lag]).fold(0.0, f32::max);
    let lag = if best.abs_diff(LONGEST) < LEAST { 0 } else { best as isize - LONGEST as isize };
    (fits[best] > (OVER_USUAL * usual).max(OVER_NEXT * next)).then_some(lag)
}

/// For each track, from its [`onsets`]. Tracks that share no sound with others are taken to start first.
pub fn delays(tracks: &[Vec<f32>]) -> Vec<Duration> {
    let mut starts: Vec<Option<isize>> = vec![None; tracks.len()];
    while let Some(first) = starts.iter().position(Option::is_none) {
        let (mut group, mut next) = (vec![(first, 0)], 0);
        starts[first] = Some(0);
        while let Some(&(known, start)) = group.get(next) {
            for (own, place) in starts.iter_mut().enumerate().filter(|(_, place)| place.is_none()) {
                *place = lag(&tracks[known], &tracks[own]).map(|lag| start + lag);
                group.extend(place.map(|start| (own, start)));
            }
            next += 1;
        }
        let earliest = group.iter().map(|own| own.1).min().unwrap_or(0);
        group.into_iter().for_each(|(own, start)| starts[own] = Some(start - earliest));
    }
    starts.into_iter().map(|start| Duration::from_millis(10 * start.unwrap_or(0) as u64)).collect()
}
