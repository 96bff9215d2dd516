//! The stages for one signal, in order. Each is a span for [`tracing`].

use super::{Change, Clustering, Count, Diarization, Settings};
use crate::Result;
use crate::annotation::{Span, Timeline};
use crate::frontend::Recording;
use crate::frontend::activity::Activity;
use crate::frontend::features::{cepstra, frame_time, is_telephone};
use crate::frontend::speech::Speech;
use crate::frontend::voiceprint::Voiceprints;
use crate::progress::{ACTIVITY, Progress, VOICEPRINTS};
use crate::selection::Cluster;
use crate::speakers::cluster::{
    GaussianSpeakers, Grid, LocalSpeakers, Observations, Outcome, Run, SpeakerModel, Transitions, VoiceSpeakers,
    decide, runs,
};
use crate::speakers::overlap::{Overlap, fast};
use crate::speakers::timbre::Timbre;
use crate::speakers::tuning::Tuning;
use crate::speakers::turns::{Labelled, Smoothing, assemble, fill};
use rayon::prelude::*;
use std::ops::RangeInclusive;
use std::time::Duration;
use tracing::info_span;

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
    let (tuning, trained) = (Tuning::built_in(), settings.clustering == Clustering::Elbo);
    let transitions = if trained { tuning.transitions } else { Transitions::UNTRAINED };
    let smoothing = if trained && recording.windows.is_empty() { tuning.turns } else { Smoothing::UNTRAINED };

    let activity = info_span!("activity")
        .in_scope(|| (trained || settings.fast_overlap).then(|| Activity::new(log_mel, &progress.part(ACTIVITY))));
    let (for_speech, for_overlap) =
        (activity.as_ref().filter(|_| trained), activity.as_ref().filter(|_| settings.fast_overlap));
    progress.check()?;

    let (telephone, overlap, speech) = info_span!("speech").in_scope(|| {
        let heard = for_speech
            .map_or_else(|| Speech::by_level(log_mel), |activity| Speech::by_network(activity, tuning.speech));
        let heard = heard.within(regions, log_mel.len());
        let overlap = Overlap::new(&recording.windows, log_mel.len(), &heard, regions);
        let alone = overlap.as_ref().map(|overlap| overlap.alone(&heard));
        (is_telephone(log_mel, &heard.frames), overlap, alone.unwrap_or(heard))
    });
    if speech.frames.is_empty() {
        return Ok(Diarization::silence(recording.duration()));
    }

    let (grid, locals, cepstra) = info_span!("statistics").in_scope(|| {
        let mut grid = Grid::new(&speech, transitions);
        let locals = LocalSpeakers::new(&recording.windows, &grid, &speech);
        locals.adjust_transitions(&mut grid);
        (grid, locals, cepstra(log_mel, &speech.frames, telephone))
    });

    let cuts: Vec<usize> = info_span!("changes").in_scope(|| {
        let test = settings.cutting_test();
        let cuts = test.peaks(&test.curve(&cepstra, &speech), &speech).into_iter().map(|cut| cut.index);
        cuts.chain(overlap.iter().flat_map(|overlap| overlap.cuts(&speech))).collect()
    });
    progress.check()?;

    let (penalty, statistics) = (settings.cluster_penalty, info_span!("statistics"));
    let (Outcome { labels, posterior }, scores) = match for_speech {
        Some(activity) => {
            let progress = progress.part(VOICEPRINTS);
            let prints = &info_span!("network").in_scope(|| Voiceprints::new(log_mel, &speech, activity, &progress));
            progress.check()?;
            let model = statistics.in_scope(|| {
                let timbre = Some(&Timbre::new(cepstra, &speech, activity));
                VoiceSpeakers::new(
                    &grid,
                    &speech,
                    Observations { activity, prints, timbre, telephone },
                    tuning,
                    penalty,
                )
            });
            cluster(&locals.constrain(model), &cuts, counts)
        }
        None => {
            let model = statistics.in_scope(|| GaussianSpeakers::new(&grid, cepstra, penalty));
            cluster(&locals.constrain(model), &cuts, counts)
        }
    };
    progress.check()?;

    let _stage = info_span!("turns").entered();
    let blocks: Vec<Labelled> = grid.blocks.iter().map(|block| speech.span(block)).zip(labels).collect();
    let to_turns = |spans: Vec<Labelled>| match regions {
        Some(regions) => fill(&spans, regions, recording.duration()),
        None => assemble(spans, smoothing, recording.duration()),
    };
    let timeline = match (overlap, for_overlap) {
        (Some(overlap), _) => overlap.reconstruct(&blocks, to_turns),
        (None, Some(activity)) => fast::reconstruct(&to_turns(blocks.clone()), &blocks, activity, tuning.overlap),
        (None, None) => to_turns(blocks.clone()),
    };
    Ok(Diarization {
        changes: scored(&timeline, &blocks, scores),
        posterior: posterior.into_iter().map(|(speakers, probability)| Count { speakers, probability }).collect(),
        timeline,
        telephone,
        duration: recording.duration(),
        warnings: for_speech.and_then(|activity| faintness(speech.faint_share(activity))).into_iter().collect(),
    })
}

/// The warning for a recording of which this share of the speech is faint.
fn faintness(share: f32) -> Option<String> {
    let consequence = "so turns may be missed and the count may be wrong; if you know the count, give it";
    (share >= 0.5)
        .then(|| format!("{:.0}% of the speech is too quiet or noisy to judge well, {consequence}", 100.0 * share))
}

/// The speakers, and the split test's score at each change between them.
fn cluster(model: &impl SpeakerModel, cuts: &[usize], counts: &RangeInclusive<usize>) -> (Outcome, Vec<f64>) {
    let starts = info_span!("clustering").in_scope(|| model.oversplit(cuts));
    let outcome = info_span!("count").in_scope(|| decide(model, &starts, counts));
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
