//! Each stage of the pipeline, as a function from one type to the next. Each is a span for [`tracing`].

use super::method::{Blocks, Method};
use super::request::Request;
use super::{Change, ChangeCurve, Count};
use crate::Result;
use crate::annotation::Timeline;
use crate::frontend::features::{Scaling, frame_time};
use crate::frontend::pretrained::CALIBRATED;
use crate::frontend::speech::Speech;
use crate::frontend::{Needs, Summarise, Summary};
use crate::speakers::change::{Detector, Point};
use crate::speakers::clean::Frames;
use crate::speakers::cluster::{Grid, LocalSpeakers, Opinion, Outcome, Pieces, SpeakerModel, decide, with_evidence};
use crate::speakers::confidence::Confidence;
use crate::speakers::overlap::{Overlap, fast};
use crate::speakers::tuning::Tuning;
use crate::speakers::turns::{Labelled, Smoothing, assemble, fill};
use crate::speakers::voice::{BlockVoices, Recognition};
use rayon::prelude::*;
use std::ops::Range;
use tracing::info_span;

pub struct Detected {
    /// The speech that clustering sees. With the overlap model, that is where one person talks.
    pub alone: Speech,
    /// Standardises its cepstra.
    pub scaling: Scaling,
    overlap: Option<Overlap>,
}

pub fn speech<M: Method>(summary: &Summary, request: &Request, tuning: &Tuning) -> Detected {
    let _stage = info_span!("speech").entered();
    let (regions, length) = (request.speech.as_deref(), summary.energies.len());
    let all = M::detect(summary, tuning).within(regions, length);
    let telephone = summary.features.is_telephone(&all.frames);
    let overlap = summary.windows.clone().map(|windows| Overlap::new(windows, length, &all, regions));
    let alone = overlap.as_ref().map(|overlap| overlap.alone(&all)).unwrap_or(all);
    let alone = request.own.into_iter().fold(alone, |speech, own| speech.among(own));
    Detected { scaling: summary.features.scaling(&alone.frames, telephone), alone, overlap }
}

pub struct Segments {
    pub grid: Grid,
    /// The speech frames at which the speaker may change.
    pub cuts: Vec<usize>,
    pub local_speakers: Option<LocalSpeakers>,
}

pub fn segments<M: Method>(summary: &Summary, speech: &Detected, request: &Request, tuning: &Tuning) -> Segments {
    let _stage = info_span!("changes").entered();
    let Detected { alone, scaling, overlap } = speech;
    let mut grid = Grid::new(alone, M::transitions(tuning));
    let local_speakers = summary.windows.as_ref().map(|windows| LocalSpeakers::new(windows, &grid, alone));
    local_speakers.iter().for_each(|own| own.adjust_transitions(&mut grid));
    let test = request.settings.cutting_test();
    let peaks = test.peaks(&test.curve(&summary.features.cepstra(&alone.frames, scaling), alone), alone);
    let cuts = peaks.iter().map(|peak| peak.index).chain(overlap.iter().flat_map(|own| own.cuts(alone))).collect();
    Segments { grid, cuts, local_speakers }
}

/// The sliding test by itself.
pub fn change_curve(summary: &Summary, speech: &Detected, detector: Detector, request: &Request) -> ChangeCurve {
    let (Detected { alone, scaling, .. }, test) = (speech, request.settings.raw_test(detector));
    let curve = test.curve(&summary.features.cepstra(&alone.frames, scaling), alone);
    let timed = |point: &Point| Change { time: frame_time(alone.frames[point.index]), score: point.score };
    ChangeCurve {
        scores: curve.iter().map(timed).collect(),
        peaks: test.peaks(&curve, alone).iter().map(timed).collect(),
    }
}

/// If they are wanted.
pub fn voices(summary: &Summary, blocks: Blocks, request: &Request, tuning: &Tuning) -> Option<BlockVoices> {
    let Blocks { grid, speech, scaling } = blocks;
    request.wants_voices().then(|| BlockVoices::new(summary, (grid, speech), scaling.telephone, tuning))
}

/// A label for each block, from each start of the search. Turns that are given are the one start.
pub fn clusters(
    model: impl SpeakerModel,
    Segments { grid, cuts, .. }: &Segments,
    request: &Request,
) -> Vec<Vec<usize>> {
    let Some(given) = request.turns else { return info_span!("clustering").in_scope(|| model.overcluster(cuts)) };
    let mut labels = vec![given.speakers(); grid.blocks.len()];
    for (speaker, turns) in grid.turns_in(given).into_iter().enumerate() {
        turns.into_iter().for_each(|turn| labels[turn].fill(speaker));
    }
    vec![labels]
}

/// Reads the audio again, if there is an embedding model to hear it. That model then gives the `voices` too.
pub fn second_opinion(
    starts: &[Vec<usize>],
    (audio, summary): (&(impl Summarise + ?Sized), &Summary),
    Blocks { grid, speech, .. }: Blocks,
    voices: &mut Option<BlockVoices>,
    request: &Request,
) -> Result<Option<Opinion>> {
    let Some(model) = request.options.embedder() else { return Ok(None) };
    let pieces = Pieces::new(starts, (grid, speech), &summary.activity);
    let pass = request.options.pass(Needs::NOTHING, request.second_pass());
    let embeddings = audio.embed(&pass, summary.place, &pieces.spans(grid, speech), &model)?;
    let opinion = Opinion::new(pieces, &embeddings);
    *voices = voices.take().map(|voices| voices.by(model.name(), opinion.clone()));
    Ok(Some(if model.name() == CALIBRATED { opinion } else { opinion.on_the_usual_scale(&starts[0]) }))
}

/// The starts, with the clusters split whose pieces disagree.
pub fn split(
    starts: &[Vec<usize>],
    opinion: Option<&Opinion>,
    telephone: bool,
    request: &Request,
    tuning: &Tuning,
) -> Vec<Vec<usize>> {
    let Some(opinion) = opinion.filter(|_| request.turns.is_none()) else { return starts.to_vec() };
    let spread = tuning.opinion_spread.on(telephone);
    starts.par_iter().map(|labels| opinion.split(labels, spread, tuning.opinion)).collect()
}

/// With what the overlap model and the known voices say of pairs of clusters.
pub fn revise(
    model: impl SpeakerModel,
    local_speakers: Option<&LocalSpeakers>,
    known: Option<Recognition>,
) -> impl SpeakerModel {
    with_evidence(with_evidence(model, local_speakers), known)
}

pub struct Turns {
    pub timeline: Timeline,
    pub posterior: Vec<Count>,
    /// The one that they came from.
    pub start: usize,
}

/// Makes the last merges, which gives the count, and resegments.
pub fn turns<M: Method>(
    model: &impl SpeakerModel,
    starts: &[Vec<usize>],
    (summary, speech): (&Summary, &Detected),
    blocks: Blocks,
    request: &Request,
    tuning: &Tuning,
) -> Turns {
    if let Some(given) = request.turns {
        let posterior = vec![Count { speakers: given.speakers(), probability: 1.0 }];
        return Turns { timeline: given.clone(), posterior, start: 0 };
    }
    let outcome = info_span!("count").in_scope(|| decide(model, starts, &request.counts));
    let (_stage, posterior) = (info_span!("turns").entered(), outcome.posterior(request.options.explain));
    let Outcome { labels, start, .. } = outcome;
    let labelled: Vec<Labelled> =
        blocks.grid.blocks.iter().map(|block| blocks.speech.span(block)).zip(labels).collect();
    Turns {
        timeline: timeline::<M>(&labelled, summary, speech, request, tuning),
        posterior: posterior.into_iter().map(|(speakers, probability)| Count { speakers, probability }).collect(),
        start,
    }
}

fn timeline<M: Method>(
    blocks: &[Labelled],
    summary: &Summary,
    speech: &Detected,
    request: &Request,
    tuning: &Tuning,
) -> Timeline {
    let one_at_a_time = |spans: Vec<Labelled>, smoothing| match &request.speech {
        Some(regions) => fill(&spans, regions, summary.duration),
        None => assemble(spans, smoothing, summary.duration),
    };
    let Some(overlap) = &speech.overlap else {
        let firsts = one_at_a_time(blocks.to_vec(), M::smoothing(tuning));
        return match request.settings.fast_overlap {
            true => fast::reconstruct(&firsts, blocks, &summary.activity, tuning.overlap),
            false => firsts,
        };
    };
    let timeline = overlap.reconstruct(blocks, |spans| one_at_a_time(spans, Smoothing::UNTRAINED));
    // The overlap model finds speech by itself, and so also what came from another channel.
    let span = |frames: &Range<usize>| frame_time(frames.start)..frame_time(frames.end);
    request.own.into_iter().fold(timeline, |timeline, own| timeline.crop(&own.iter().map(span).collect::<Vec<_>>()))
}

/// Of each turn, and the clean stretches if they are wanted.
pub fn confidence(
    model: &impl SpeakerModel,
    timeline: &Timeline,
    summary: &Summary,
    Blocks { grid, speech, .. }: Blocks,
    request: &Request,
) -> (Vec<f64>, Timeline) {
    let confidence = info_span!("confidence").in_scope(|| Confidence::new(model, timeline, grid));
    let frames = Frames { grid, speech, activity: &summary.activity, energies: &summary.energies };
    let clean = request.options.clean.as_ref().map(|lengths| frames.clean(timeline, &confidence, lengths));
    (timeline.turns().iter().map(|turn| confidence.of(&turn.span(), grid)).collect(), clean.unwrap_or_default())
}
