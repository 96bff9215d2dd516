//! Channels that are diarized apart, each with its own speakers, and then put in one timeline.

use super::diarization::pooled;
use super::request::Request;
use super::{Change, Count, Diarization};
use crate::annotation::{Span, Timeline};
use crate::frontend::Summary;
use crate::frontend::features::frames_in;
use crate::frontend::speech::Bleed;
use crate::selection::best;
use crate::{Result, Warning};
use std::collections::BTreeMap;
use std::ops::{Range, RangeInclusive};

/// Diarizes one signal.
pub type Stages<'a> = &'a dyn Fn(Summary, &Request) -> Result<Diarization>;

/// The counts hold for the total, except that each channel with speech keeps a speaker.
pub fn diarize(mut channels: Vec<Summary>, stages: Stages, request: &Request) -> Result<Diarization> {
    if channels.len() == 1 {
        return stages(channels.remove(0), request);
    }
    let bleed = Bleed::new(&channels.iter().map(|channel| &channel.bleed[..]).collect::<Vec<_>>());
    let (given, allowed) = (request.turns.map(|turns| by_channel(turns, &bleed)), &request.counts);
    // Speech that is given holds for every channel.
    let shares_speech = request.options.speech.is_some();
    let part = |channel: usize, counts: RangeInclusive<usize>| {
        let own = Some(&bleed.own[channel][..]).filter(|_| !shares_speech);
        let request = Request { own, counts, ..request.clone() }.judging(given.as_ref().map(|given| &given[channel]));
        stages(channels[channel].clone(), &request)
    };
    let mut parts: Vec<Diarization> =
        (0..channels.len()).map(|channel| part(channel, 1..=*allowed.end())).collect::<Result<_>>()?;

    let mut totals = total_posterior(&parts);
    totals.retain(|total| allowed.contains(&total.speakers));
    let mode = best(&totals.iter().map(|total| Some(total.probability)).collect::<Vec<_>>())
        .map(|index| totals[index].speakers);
    let found = parts.iter().map(|part| part.timeline.speakers()).sum::<usize>();
    let counts = shared_out(&parts, mode.unwrap_or(found.clamp(*allowed.start(), *allowed.end())));
    for (channel, count) in counts.into_iter().enumerate() {
        if count != parts[channel].timeline.speakers() && given.is_none() {
            parts[channel] = part(channel, count..=count)?;
        }
    }

    let mut found = together(if given.is_some() { parts } else { numbered(&parts) });
    if mode == Some(found.timeline.speakers()) {
        let sum: f64 = totals.iter().map(|total| total.probability).sum();
        found.posterior = totals.into_iter().map(|all| Count { probability: all.probability / sum, ..all }).collect();
    }
    let title = |index: usize| channels[index].title.clone().unwrap_or_else(|| format!("channel {}", index + 1));
    let copy = |&[copy, kept]: &[usize; 2]| Warning::Copy { copy: title(copy), original: title(kept) };
    found.warnings.extend(bleed.copies.iter().filter(|_| !shares_speech).map(copy));
    Ok(found)
}

/// Each speaker's turns go to the channel that is the source of most of their time.
fn by_channel(turns: &Timeline, bleed: &Bleed) -> Vec<Timeline> {
    let shared = |spans: &[Span], own: &[Range<usize>]| {
        let of_turn = |turn: Range<usize>| {
            let later = own[own.partition_point(|own| own.end <= turn.start)..].iter();
            later
                .take_while(|own| own.start < turn.end)
                .map(|own| own.end.min(turn.end) - own.start.max(turn.start))
                .sum::<usize>()
        };
        Some(spans.iter().map(frames_in).map(of_turn).sum::<usize>() as f64)
    };
    let channel = |spans: &[Span]| best(&bleed.own.iter().map(|own| shared(spans, own)).collect::<Vec<_>>());
    let channels: BTreeMap<&str, _> = turns.by_label().into_iter().map(|(who, own)| (who, channel(&own))).collect();
    let of_channel = |channel: usize| {
        let own = turns.tracks().filter(|(_, label)| channels[label] == Some(channel));
        Timeline::labelled(own.map(|(span, label)| (span, label.to_owned())))
    };
    (0..bleed.own.len()).map(of_channel).collect()
}

/// With the speakers of all parts numbered by first appearance.
fn numbered(parts: &[Diarization]) -> Vec<Diarization> {
    let (all, numbers) = Timeline::together(parts.iter().map(|part| &part.timeline));
    let renamed = |(index, part): (usize, &Diarization)| {
        let mut new = (0..).map(|speaker| all.labels()[numbers[&(index, speaker)]].clone());
        part.rename(|_| new.next().unwrap_or_default())
    };
    parts.iter().enumerate().map(renamed).collect()
}

/// Of parts that share no label.
fn together(parts: Vec<Diarization>) -> Diarization {
    let joined = |timeline: fn(&Diarization) -> &Timeline| {
        let mut tracks: Vec<_> = parts.iter().flat_map(|part| timeline(part).tracks()).collect();
        tracks.sort_by_key(|(span, _)| (span.start, span.end));
        Timeline::labelled(tracks.into_iter().map(|(span, label)| (span, label.to_owned())))
    };
    let duration = parts.iter().map(|part| part.duration).max().unwrap_or_default();
    let mut all = Diarization::of_turns(joined(|part| &part.timeline), duration);
    all.clean = joined(|part| &part.clean);
    all.confidence = pooled(parts.iter().flat_map(Diarization::rated), &all.timeline);
    // A change from one channel to another needs no test.
    let scores: BTreeMap<_, _> =
        parts.iter().flat_map(|part| &part.changes).map(|change| (change.time, change.score)).collect();
    let change = |time| Change { time, score: scores.get(&time).copied().unwrap_or(0.0) };
    all.changes = all.timeline.changes().map(|turn| change(turn.start)).collect();
    for (channel, part) in (1..).zip(parts) {
        all.channels.extend(part.timeline.labels().iter().map(|label| (label.clone(), channel)));
        all.voices.extend(part.voices);
        all.warnings.extend(part.warnings);
        all.pairs.extend(part.pairs);
        all.telephone |= part.telephone;
    }
    all.pairs.sort_by(|a, b| b.log_ratio.total_cmp(&a.log_ratio));
    all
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
