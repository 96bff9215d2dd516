//! The stages in order.

use crate::change::{Detector, Point, strongest};
use crate::cluster::{GaussianSpeakers, Grid, Locals, Outcome, Run, ShiftSpeakers, SpeakerModel, Stream, decide, runs};
use crate::features::{LogMel, cepstra, is_telephone};
use crate::overlap::Overlap;
use crate::progress::{NETWORK, Progress};
use crate::selection::Cluster;
use crate::speech::Speech;
use crate::stopwatch::lap;
use crate::timeline::{Labelled, Span, assemble, fill, frame_time};
use crate::voiceprint::Voiceprints;
use crate::{Change, Clustering, Count, Diarization, Recording, Result, Settings, Timeline};
use rayon::prelude::*;
use std::ops::RangeInclusive;
use std::time::Duration;

/// A factor on the ELBO's KL terms. Voices lie closer together in the telephone band, so a smaller difference must do.
const TELEPHONE_PENALTY: f64 = 0.7;
/// The overlap model's local speakers already make up part of the evidence.
const TELEPHONE_PENALTY_WITH_OVERLAP: f64 = 0.85;

/// Diarizes recordings under settings that have been checked.
///
/// The work runs on the current [rayon] thread pool, and the result is the same for any number of threads.
#[derive(Debug, Clone, Default)]
pub struct Diarizer {
    pub(crate) settings: Settings,
}

/// What goes with one recording.
#[derive(Default)]
pub(crate) struct Context<'a> {
    /// The regions of speech, where they are given.
    pub speech: Option<&'a [Span]>,
    pub progress: Progress,
}

impl Context<'_> {
    /// The frames that rise above the noise, in the given regions if there are any.
    fn loud(&self, log_mel: &LogMel) -> Speech {
        let loud = Speech::by_level(log_mel);
        self.speech.map(|regions| Speech::within(regions, &loud, log_mel.len())).unwrap_or(loud)
    }
}

impl Diarizer {
    /// # Errors
    /// If a setting is out of range or contradicts another.
    pub fn new(settings: Settings) -> Result<Self> {
        settings.check()?;
        Ok(Self { settings })
    }

    /// Says who spoke when. A recording without speech has no turns and 0 speakers.
    pub fn diarize(&self, recording: &Recording) -> Diarization {
        self.diarize_channels(std::slice::from_ref(recording), &Context::default())
    }

    pub(crate) fn diarize_within(
        &self,
        recording: &Recording,
        counts: &RangeInclusive<usize>,
        context: &Context,
    ) -> Diarization {
        let (log_mel, settings) = (&recording.log_mel, &self.settings);
        let loud = context.loud(log_mel);
        let telephone = is_telephone(log_mel, &loud.frames);
        lap("speech");
        let prints = (settings.clustering == Clustering::Elbo)
            .then(|| Voiceprints::new(log_mel, &loud, &context.progress.part(NETWORK)));
        lap("network");
        let heard = match &prints {
            Some(prints) if context.speech.is_none() => Speech::by_network(log_mel, prints, &loud),
            _ => loud.clone(),
        };
        let overlap = Overlap::new(&recording.windows, log_mel.len(), &heard, context.speech);
        let speech = overlap.as_ref().map(|overlap| overlap.alone(&heard, &loud)).unwrap_or(heard);
        if speech.frames.is_empty() {
            return Diarization::silence();
        }
        lap("speech");
        let mut grid = Grid::new(&speech);
        let locals = Locals::new(&recording.windows, &grid, &speech);
        locals.steer(&mut grid);
        drop(loud);
        let voices = prints.map(|prints| Stream::of_voices(&grid, &speech, &prints));

        let (cepstra, test) = (cepstra(log_mel, &speech.frames, telephone), settings.cutting_test());
        lap("statistics");
        let cuts = test.peaks(&test.curve(&cepstra, &speech), &speech).into_iter().map(|cut| cut.index);
        let segments = grid.segments(cuts.chain(overlap.iter().flat_map(|overlap| overlap.cuts(&speech))));

        lap("changes");

        let penalty = settings.cluster_penalty;
        let (Outcome { labels, posterior }, scores) = match voices {
            None => cluster(&locals.beside(GaussianSpeakers::new(&grid, cepstra, penalty)), &segments, counts),
            Some(voices) => {
                let cepstra = Stream::of_cepstra(&grid, cepstra, &segments);
                let lower = if overlap.is_some() { TELEPHONE_PENALTY_WITH_OVERLAP } else { TELEPHONE_PENALTY };
                let penalty = penalty.unwrap_or(1.0) * if telephone { lower } else { 1.0 };
                cluster(&locals.beside(ShiftSpeakers::new(&grid, &cepstra, &voices, penalty)), &segments, counts)
            }
        };

        let blocks: Vec<Labelled> = grid.blocks.iter().map(|block| speech.span(block)).zip(labels).collect();
        let lay = |spans: Vec<Labelled>| match context.speech {
            Some(regions) => fill(&spans, regions, recording.duration()),
            None => assemble(spans, recording.duration()),
        };
        let timeline = overlap.map_or_else(|| lay(blocks.clone()), |overlap| overlap.timeline(&blocks, lay));
        Diarization {
            changes: scored(&timeline, &blocks, scores),
            posterior: posterior.into_iter().map(|(speakers, probability)| Count { speakers, probability }).collect(),
            timeline,
            telephone,
        }
    }

    /// With the changes thinned to the least gap, if one is set.
    pub(crate) fn spaced(&self, found: Diarization) -> Diarization {
        let gap = (self.settings.min_gap.unwrap_or(0.0) * 1000.0).ceil() as usize;
        Diarization {
            changes: strongest(found.changes, gap, |change| (change.time.as_millis() as usize, change.score)),
            ..found
        }
    }

    /// The peaks of the sliding-window test alone, without clustering.
    pub fn raw_changes(&self, recording: &Recording, detector: Detector) -> Vec<Change> {
        self.raw_curve_and_changes(recording, detector, &Context::default()).1
    }

    pub(crate) fn raw_curve_and_changes(
        &self,
        recording: &Recording,
        detector: Detector,
        context: &Context,
    ) -> (Vec<Change>, Vec<Change>) {
        let speech = context.loud(&recording.log_mel);
        let cepstra = cepstra(&recording.log_mel, &speech.frames, is_telephone(&recording.log_mel, &speech.frames));
        let test = self.settings.raw_test(detector);
        let curve = test.curve(&cepstra, &speech);
        (timed(&curve, &speech), timed(&test.peaks(&curve, &speech), &speech))
    }
}

/// The speakers, and the split test's score at each change between them.
fn cluster(model: &impl SpeakerModel, segments: &[Run], counts: &RangeInclusive<usize>) -> (Outcome, Vec<f64>) {
    lap("statistics");
    let oversplit = model.oversplit(segments);
    lap("clustering");
    let outcome = decide(model, &oversplit, counts);
    lap("count");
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

fn timed(points: &[Point], speech: &Speech) -> Vec<Change> {
    points.iter().map(|point| Change { time: frame_time(speech.frames[point.index]), score: point.score }).collect()
}
