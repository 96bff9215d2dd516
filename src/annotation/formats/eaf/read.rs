//! The turns in a document that ELAN saved.

use crate::annotation::formats::tiers;
use crate::annotation::span::{LATEST, Track};
use crate::{Error, Result};
use serde::Deserialize;
use std::collections::HashMap;
use std::time::Duration;

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "SCREAMING_SNAKE_CASE")]
struct Document {
    header: Header,
    time_order: TimeOrder,
    tier: Vec<Tier>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Header {
    #[serde(rename = "@TIME_UNITS")]
    units: Option<String>,
    #[serde(rename = "MEDIA_DESCRIPTOR")]
    media: Vec<Media>,
}

#[derive(Deserialize)]
struct Media {
    /// The time in the recording at which the document starts.
    #[serde(rename = "@TIME_ORIGIN", default)]
    origin: i64,
}

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "SCREAMING_SNAKE_CASE")]
struct TimeOrder {
    time_slot: Vec<Slot>,
}

#[derive(Deserialize)]
struct Slot {
    #[serde(rename = "@TIME_SLOT_ID")]
    id: String,
    #[serde(rename = "@TIME_VALUE")]
    time: Option<u32>,
}

#[derive(Deserialize)]
struct Tier {
    #[serde(rename = "@TIER_ID")]
    id: String,
    #[serde(rename = "@PARTICIPANT", default)]
    participant: String,
    #[serde(rename = "@PARENT_REF")]
    parent: Option<String>,
    #[serde(rename = "ANNOTATION", default)]
    annotations: Vec<Annotation>,
}

#[derive(Deserialize)]
struct Annotation {
    #[serde(rename = "ALIGNABLE_ANNOTATION")]
    timed: Option<Timed>,
}

#[derive(Deserialize)]
struct Timed {
    #[serde(rename = "@TIME_SLOT_REF1")]
    start: String,
    #[serde(rename = "@TIME_SLOT_REF2")]
    end: String,
    #[serde(rename = "ANNOTATION_VALUE", default)]
    value: String,
}

const REMEDY: &str = "save it from ELAN again";

/// In the document as a whole.
fn faulty(cause: impl std::fmt::Display) -> Error {
    Error::line(1, cause, REMEDY)
}

/// A dependent tier only says more about its parent's annotations, so it adds no turns.
pub fn parse(text: &str) -> Result<Vec<Track>> {
    if !super::is_in(text.trim_start()) {
        return Err(faulty("this is no document of ELAN"));
    }
    let mut reader = quick_xml::de::Deserializer::from_str(text);
    let Document { header, time_order, tier: all } = Document::deserialize(&mut reader).map_err(|error| {
        let place = reader.get_ref().get_ref().buffer_position() as usize;
        let line = 1 + text.bytes().take(place).filter(|&byte| byte == b'\n').count();
        Error::line(line, format!("it is not valid EAF: {error}"), REMEDY)
    })?;
    if let Some(units) = header.units.filter(|units| units != "milliseconds") {
        return Err(faulty(format!("it counts {units:.20}, not milliseconds")));
    }
    let (slots, origin) = (&time_order.time_slot, header.media.first().map_or(0, |media| media.origin));
    let places: HashMap<&str, usize> = slots.iter().map(|slot| &*slot.id).zip(0..).collect();
    let (in_order, mut intervals) = (filled(slots.iter().map(|slot| slot.time.map(f64::from)).collect()), Vec::new());
    for tier in all.iter().filter(|tier| tier.parent.is_none()) {
        let timed: Vec<&Timed> = tier.annotations.iter().flat_map(|own| &own.timed).collect();
        let place =
            |id: &String| places.get(&**id).copied().ok_or_else(|| faulty(format!("it has no time slot {id:.20}")));
        let edges: Vec<usize> =
            timed.iter().flat_map(|own| [&own.start, &own.end]).map(place).collect::<Result<_>>()?;
        let times = times_of(&edges, slots, &in_order).ok_or_else(|| faulty("none of its time slots has a time"))?;
        let time = |at: usize| {
            Duration::from_millis((times[at].round() as i64).saturating_add(origin).max(0) as u64).min(LATEST)
        };
        let is_personal =
            !tier.participant.trim().is_empty() && (tier.participant == tier.id || !tiers::is_remark(&tier.id));
        let name = if is_personal { &tier.participant } else { &tier.id };
        for (index, own) in timed.iter().enumerate() {
            // An annotation without text is a turn that has not been transcribed.
            let is_plain = own.value.trim().is_empty() && (is_personal || !tiers::is_remark(name));
            let (start, value) = (time(2 * index), if is_plain { name } else { &own.value });
            intervals.push(((start..time(2 * index + 1).max(start), name.clone()), value.clone()));
        }
    }
    Ok(tiers::turns(intervals))
}

/// A slot without a time that two annotations share lies evenly between its tier's others, as ELAN draws it. Any other
/// lies between its neighbours in the order of all slots.
fn times_of(edges: &[usize], slots: &[Slot], in_order: &[Option<f64>]) -> Option<Vec<f64>> {
    let runs: Vec<&[usize]> = edges.chunk_by(|a, b| a == b).collect();
    let known = |run: &&[usize]| if run.len() > 1 { slots[run[0]].time.map(f64::from) } else { in_order[run[0]] };
    let times = filled(runs.iter().map(known).collect());
    runs.iter().zip(times).flat_map(|(run, time)| std::iter::repeat_n(time, run.len())).collect()
}

/// With the missing ones spread evenly between their neighbours.
fn filled(mut times: Vec<Option<f64>>) -> Vec<Option<f64>> {
    let known: Vec<(usize, f64)> = times.iter().enumerate().filter_map(|(at, time)| Some((at, (*time)?))).collect();
    for (at, time) in times.iter_mut().enumerate().filter(|(_, time)| time.is_none()) {
        let (before, after) = known.split_at(known.partition_point(|own| own.0 < at));
        *time = match (before.last(), after.first()) {
            (Some(a), Some(b)) => Some(a.1 + (b.1 - a.1) * (at - a.0) as f64 / (b.0 - a.0) as f64),
            (a, b) => a.or(b).map(|own| own.1),
        };
    }
    times
}
