//! Each stage of the pipeline, as a function from one type to the next. Each is a span for [`tracing`].

use super::method::{Blocks, Method};
use super::request::Request;
use super::{Change, ChangeCurve, Count};
use crate::annotation::{Span, Timeline};
use crate::frontend::Summary;
use crate::frontend::features::{Scaling, frame_time};
use crate::frontend::speech::Speech;
use crate::selection::Cluster;
use crate::speakers::change::{Detector, Point};
use crate::speakers::clean::Frames;
use crate::speakers::cluster::{Grid, LocalSpeakers, Outcome, Run, SpeakerModel, decide, runs, with_evidence};
use crate::speakers::confidence::Confidence;
use crate::speakers::overlap::{Overlap, fast};
use crate::speakers::tuning::Tuning;
use crate::speakers::turns::{Labelled, Smoothing, assemble, fill};
use crate::speakers::voice::Recognition;
use rayon::prelude::*;
use std::ops::Range;
use std::time::Duration;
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

/// The sliding test as it is reported. No later stage uses it.
pub fn change_curve(summary: &Summary, speech: &Detected, detector: Detector, request: &Request) -> ChangeCurve {
    let (Detected { alone, scaling, .. }, test) = (speech, request.settings.raw_test(detector));
    let curve = test.curve(&summary.features.cepstra(&alone.frames, scaling), alone);
    let timed = |point: &Point| Change { time: frame_time(alone.frames[point.index]), score: point.score };
    ChangeCurve {
        scores: curve.iter().map(timed).collect(),
        peaks: test.peaks(&curve, alone).iter().map(timed).collect(),
    }
}

/// Too many clusters, and the model that will judge their last merges.
pub struct Clusters<S> {
    model: S,
    /// A label for each block, from each start of the search. There are none where the turns are given.
    starts: Vec<Vec<usize>>,
}

pub fn clusters<'a, M: Method>(
    summary: &mut Summary,
    blocks: Blocks<'a>,
    cuts: &[usize],
    request: &Request,
    tuning: &Tuning,
) -> Clusters<impl SpeakerModel + use<'a, M>> {
    let model =
        info_span!("statistics").in_scope(|| M::model(summary, blocks, request.settings.cluster_penalty, tuning));
    let search = || info_span!("clustering").in_scope(|| model.overcluster(cuts));
    Clusters { starts: request.turns.is_none().then(search).unwrap_or_default(), model }
}

/// The one place where other models have their say on the clusters.
pub fn revise(
    Clusters { model, starts }: Clusters<impl SpeakerModel>,
    local_speakers: Option<&LocalSpeakers>,
    known: Option<&Recognition>,
) -> Clusters<impl SpeakerModel> {
    Clusters { model: with_evidence(with_evidence(model, local_speakers), known), starts }
}

pub struct Turns {
    pub timeline: Timeline,
    pub posterior: Vec<Count>,
    pub changes: Vec<Change>,
}

/// Makes the last merges, which gives the count, and resegments.
pub fn turns<M: Method>(
    Clusters { model, starts }: &Clusters<impl SpeakerModel>,
    summary: &Summary,
    speech: &Detected,
    blocks: Blocks,
    request: &Request,
    tuning: &Tuning,
) -> Turns {
    if let Some(given) = request.turns {
        let posterior = vec![Count { speakers: given.speakers(), probability: 1.0 }];
        return Turns { timeline: given.clone(), posterior, changes: scored(given, &[], Vec::new()) };
    }
    let Outcome { labels, posterior } = info_span!("count").in_scope(|| decide(model, starts, &request.counts));
    let _stage = info_span!("turns").entered();
    let runs: Vec<Run> = runs(&labels).map(|(_, run)| run).collect();
    let gain = |pair: &[Run]| model.speaker(&pair[..1]).split_gain(&model.speaker(&pair[1..]), model.criterion());
    let labelled: Vec<Labelled> =
        blocks.grid.blocks.iter().map(|block| blocks.speech.span(block)).zip(labels).collect();
    let timeline = timeline::<M>(&labelled, summary, speech, request, tuning);
    Turns {
        changes: scored(&timeline, &labelled, runs.par_windows(2).map(|pair| gain(pair).unwrap_or(0.0)).collect()),
        posterior: posterior.into_iter().map(|(speakers, probability)| Count { speakers, probability }).collect(),
        timeline,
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
    clusters: &Clusters<impl SpeakerModel>,
    timeline: &Timeline,
    summary: &Summary,
    Blocks { grid, speech, .. }: Blocks,
    request: &Request,
) -> (Vec<f64>, Timeline) {
    let confidence = info_span!("confidence").in_scope(|| Confidence::new(&clusters.model, timeline, grid));
    let frames = Frames { grid, speech, activity: &summary.activity, energies: &summary.energies };
    let clean = request.options.clean.as_ref().map(|lengths| frames.clean(timeline, &confidence, lengths));
    (timeline.turns().iter().map(|turn| confidence.of(&turn.span(), grid)).collect(), clean.unwrap_or_default())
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
