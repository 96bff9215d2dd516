//! Channels that are diarized apart, each with its own speakers, and then put in one timeline.

use super::{Change, Context, Count, Diarization, Settings, stages};
use crate::Result;
use crate::annotation::Timeline;
use crate::frontend::Recording;
use crate::selection::best;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// The `allowed` counts hold for the total, except that each channel with speech keeps a speaker.
pub fn diarize(
    channels: &[Recording],
    settings: &Settings,
    allowed: &RangeInclusive<usize>,
    context: &Context,
) -> Result<Diarization> {
    if let [only] = channels {
        return stages::diarize(only, settings, allowed, context);
    }
    let context = Context { progress: context.progress.part(1.0 / channels.len() as f64), ..*context };
    let mut parts: Vec<Diarization> = channels
        .iter()
        .map(|channel| stages::diarize(channel, settings, &(1..=*allowed.end()), &context))
        .collect::<Result<_>>()?;

    let mut totals = total_posterior(&parts);
    totals.retain(|total| allowed.contains(&total.speakers));
    let mode = best(&totals.iter().map(|total| Some(total.probability)).collect::<Vec<_>>())
        .map(|index| totals[index].speakers);
    let found = parts.iter().map(|part| part.timeline.speakers()).sum::<usize>();
    let counts = shared_out(&parts, mode.unwrap_or(found.clamp(*allowed.start(), *allowed.end())));
    for ((part, channel), count) in parts.iter_mut().zip(channels).zip(counts) {
        if count != part.timeline.speakers() {
            *part = stages::diarize(channel, settings, &(count..=count), &context)?;
        }
    }

    let timeline = Timeline::together(parts.iter().map(|part| &part.timeline));
    let sum: f64 = totals.iter().map(|total| total.probability).sum();
    let posterior = if mode == Some(timeline.speakers()) {
        totals.into_iter().map(|total| Count { probability: total.probability / sum, ..total }).collect()
    } else {
        vec![Count { speakers: timeline.speakers(), probability: 1.0 }]
    };
    // A change from one channel to another needs no test.
    let scores: BTreeMap<_, _> =
        parts.iter().flat_map(|part| &part.changes).map(|change| (change.time, change.score)).collect();
    let changes = timeline
        .changes()
        .map(|turn| Change { time: turn.start, score: scores.get(&turn.start).copied().unwrap_or(0.0) })
        .collect();
    let telephone = parts.iter().any(|part| part.telephone);
    let duration = parts.iter().map(|part| part.duration).max().unwrap_or_default();
    let warnings = parts.into_iter().flat_map(|part| part.warnings).collect();
    Ok(Diarization { timeline, posterior, changes, telephone, duration, warnings })
}

/// The distribution of the sum of the channels' counts.
fn total_posterior(parts: &[Diarization]) -> Vec<Count> {
    let add = |totals: BTreeMap<usize, f64>, part: &Diarization| {
        let mut sums = BTreeMap::new();
        for (total, chance) in totals {
            part.posterior
                .iter()
                .for_each(|count| *sums.entry(total + count.speakers).or_default() += chance * count.probability);
        }
        sums
    };
    parts
        .iter()
        .fold(BTreeMap::from([(0, 1.0)]), add)
        .into_iter()
        .map(|(speakers, probability)| Count { speakers, probability })
        .collect()
}

/// A count for each channel, moved one at a time towards `total` where that is likeliest.
fn shared_out(parts: &[Diarization], total: usize) -> Vec<usize> {
    let mut counts: Vec<usize> = parts.iter().map(|part| part.timeline.speakers()).collect();
    loop {
        let step = total.cmp(&counts.iter().sum()) as isize;
        let gain = |(part, &count): (&Diarization, &usize)| {
            let next = count.checked_add_signed(step).filter(|&next| next > 0 && count > 0 && step != 0)?;
            // Past the posterior's reach, the channels take turns.
            let log_chance = |count: usize| {
                part.posterior
                    .iter()
                    .find(|other| other.speakers == count)
                    .map_or(-20.0, |other| other.probability.ln())
            };
            Some(log_chance(next) - 1e-3 * (step * count as isize) as f64)
        };
        let Some(channel) = best(&parts.iter().zip(&counts).map(gain).collect::<Vec<_>>()) else { return counts };
        counts[channel] = counts[channel].saturating_add_signed(step);
    }
}
