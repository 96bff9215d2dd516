//! The stages for one signal, in order. Each is a span for [`tracing`].

use super::{Change, Clustering, Count, Diarization, Settings};
use crate::Result;
use crate::annotation::{Span, Timeline};
use crate::frontend::Recording;
use crate::frontend::features::{cepstra, frame_time, is_telephone};
use crate::frontend::speech::Speech;
use crate::frontend::voiceprint::Voiceprints;
use crate::progress::{NETWORK, Progress};
use crate::selection::Cluster;
use crate::speakers::cluster::{
    GaussianSpeakers, Grid, LocalSpeakers, Outcome, Run, ShiftSpeakers, SpeakerModel, Stream, decide, runs,
};
use crate::speakers::overlap::Overlap;
use crate::speakers::turns::{Labelled, assemble, fill};
use rayon::prelude::*;
use std::ops::RangeInclusive;
use std::time::Duration;
use tracing::info_span;

/// A factor on the ELBO's KL terms. Voices lie closer together in the telephone band, so a smaller difference must do.
const TELEPHONE_PENALTY: f64 = 0.7;
/// The overlap model's local speakers already make up part of the evidence.
const TELEPHONE_PENALTY_WITH_OVERLAP: f64 = 0.85;

/// What goes with one recording.
#[derive(Default)]
pub struct Context<'a> {
    /// The regions of speech, where they are given.
    pub speech: Option<&'a [Span]>,
    pub progress: Progress,
}

/// Fails only if the work is cancelled.
pub fn diarize(
    recording: &Recording,
    settings: &Settings,
    counts: &RangeInclusive<usize>,
    context: &Context,
) -> Result<Diarization> {
    let (log_mel, regions, progress) = (&recording.log_mel, context.speech, &context.progress);
    let loud = info_span!("speech").in_scope(|| Speech::loud(log_mel, regions));
    let telephone = info_span!("speech").in_scope(|| is_telephone(log_mel, &loud.frames));

    let prints = info_span!("network").in_scope(|| {
        (settings.clustering == Clustering::Elbo)
            .then(|| Voiceprints::new(log_mel, &loud.frames, &progress.part(NETWORK)))
    });
    progress.check()?;

    let (overlap, speech) = info_span!("speech").in_scope(|| {
        let heard = match &prints {
            Some(prints) if regions.is_none() => Speech::by_network(log_mel, prints, &loud),
            _ => loud.clone(),
        };
        let overlap = Overlap::new(&recording.windows, log_mel.len(), &heard, regions);
        let speech = overlap.as_ref().map(|overlap| overlap.alone(&heard, &loud)).unwrap_or(heard);
        (overlap, speech)
    });
    drop(loud);
    if speech.frames.is_empty() {
        return Ok(Diarization::silence(recording.duration()));
    }

    let (grid, locals, voices, cepstra) = info_span!("statistics").in_scope(|| {
        let mut grid = Grid::new(&speech);
        let locals = LocalSpeakers::new(&recording.windows, &grid, &speech);
        locals.adjust_transitions(&mut grid);
        let voices = prints.map(|prints| Stream::of_voices(&grid, &speech, &prints));
        (grid, locals, voices, cepstra(log_mel, &speech.frames, telephone))
    });

    let segments = info_span!("changes").in_scope(|| {
        let test = settings.cutting_test();
        let cuts = test.peaks(&test.curve(&cepstra, &speech), &speech).into_iter().map(|cut| cut.index);
        grid.segments(cuts.chain(overlap.iter().flat_map(|overlap| overlap.cuts(&speech))))
    });
    progress.check()?;

    let penalty = settings.cluster_penalty;
    let (Outcome { labels, posterior }, scores) = match voices {
        None => {
            let model = info_span!("statistics").in_scope(|| GaussianSpeakers::new(&grid, cepstra, penalty));
            cluster(&locals.constrain(model), &segments, counts)
        }
        Some(voices) => {
            let cepstra = info_span!("statistics").in_scope(|| Stream::of_cepstra(&grid, cepstra, &segments));
            let lower = if overlap.is_some() { TELEPHONE_PENALTY_WITH_OVERLAP } else { TELEPHONE_PENALTY };
            let penalty = penalty.unwrap_or(1.0) * if telephone { lower } else { 1.0 };
            cluster(&locals.constrain(ShiftSpeakers::new(&grid, &cepstra, &voices, penalty)), &segments, counts)
        }
    };
    progress.check()?;

    let _stage = info_span!("turns").entered();
    let blocks: Vec<Labelled> = grid.blocks.iter().map(|block| speech.span(block)).zip(labels).collect();
    let to_turns = |spans: Vec<Labelled>| match regions {
        Some(regions) => fill(&spans, regions, recording.duration()),
        None => assemble(spans, recording.duration()),
    };
    let timeline = overlap.map_or_else(|| to_turns(blocks.clone()), |overlap| overlap.reconstruct(&blocks, to_turns));
    Ok(Diarization {
        changes: scored(&timeline, &blocks, scores),
        posterior: posterior.into_iter().map(|(speakers, probability)| Count { speakers, probability }).collect(),
        timeline,
        telephone,
        duration: recording.duration(),
        warnings: Vec::new(),
    })
}

/// The speakers, and the split test's score at each change between them.
fn cluster(model: &impl SpeakerModel, segments: &[Run], counts: &RangeInclusive<usize>) -> (Outcome, Vec<f64>) {
    let oversplit = info_span!("clustering").in_scope(|| model.oversplit(segments));
    let outcome = info_span!("count").in_scope(|| decide(model, &oversplit, counts));
    let _stage = info_span!("turns").entered();
    let turns: Vec<Run> = runs(&outcome.labels).map(|(_, run)| run).collect();
    let score = |pair: &[Run]| {
        model.speaker(&pair[..1]).split_gain(&model.speaker(&pair[1..]), model.criterion()).unwrap_or(0.0)
    };
    (outcome, turns.par_windows(2).map(score).collect())
}

/// Each change with the score of the nearest one between `blocks`, or with 0 if only the overlap model heard it.
fn scored(timeline: &Timeline, blocks: &[Labelled], scores: Vec<f64>) -> Vec<Change> {
    let gaps = blocks.windows(2).filter(|pair| pair[0].1 != pair[1].1);
    let gaps: Vec<Span> = gaps.map(|pair| frame_time(pair[0].0.end)..frame_time(pair[1].0.start)).collect();
    let change = |time: Duration| {
        let distance = |&index: &usize| gaps[index].start.saturating_sub(time) + time.saturating_sub(gaps[index].end);
        let next = gaps.partition_point(|gap| gap.end < time);
        let nearest = (next.saturating_sub(1)..gaps.len().min(next + 1)).min_by_key(distance);
        let score = nearest.filter(|index| distance(index) <= Duration::from_secs(1)).map(|index| scores[index]);
        Change { time, score: score.unwrap_or(0.0) }
    };
    timeline.changes().map(|turn| change(turn.start)).collect()
}
