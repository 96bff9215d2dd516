//! The stages in order.

use crate::change::{Detector, Point, strongest};
use crate::cluster::{GaussianSpeakers, Grid, Outcome, Run, ShiftSpeakers, SpeakerModel, Stream, decide, runs};
use crate::features::{cepstra, is_telephone};
use crate::selection::Cluster;
use crate::speech::Speech;
use crate::timeline::{assemble, frame_time};
use crate::voiceprint::Voiceprints;
use crate::{Change, Clustering, Count, Diarization, Recording, Result, Settings};
use rayon::prelude::*;

/// Diarizes recordings under settings that have been checked.
///
/// The work runs on the current [rayon] thread pool, and the result is the same for any number of threads.
#[derive(Debug, Clone, Default)]
pub struct Diarizer {
    settings: Settings,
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
        let (log_mel, settings) = (&recording.log_mel, &self.settings);
        let loud = Speech::by_level(log_mel);
        let telephone = is_telephone(log_mel, &loud.frames);
        let prints = (settings.clustering == Clustering::Elbo).then(|| Voiceprints::new(log_mel, &loud));
        let speech = prints.as_ref().map(|prints| Speech::by_network(log_mel, prints, &loud)).unwrap_or(loud);
        if speech.frames.is_empty() {
            return Diarization::silence();
        }
        let grid = Grid::new(&speech);
        let voices = prints.map(|prints| Stream::of_voices(&grid, &speech, &prints));

        let (cepstra, test) = (cepstra(log_mel, &speech.frames, telephone), settings.cutting_test());
        let curve = test.curve(&cepstra, &speech);
        let segments = grid.segments(test.peaks(&curve, &speech).iter().map(|cut| cut.index));

        let (Outcome { labels, posterior }, scores) = match voices {
            None => self.cluster(&GaussianSpeakers::new(&grid, &cepstra, settings.cluster_penalty), &segments),
            Some(voices) => {
                let cepstra = Stream::of_cepstra(&grid, &cepstra, &segments);
                self.cluster(&ShiftSpeakers::new(&grid, &cepstra, &voices, settings.cluster_penalty), &segments)
            }
        };

        let spans = grid.blocks.iter().map(|block| speech.span(block));
        let timeline = assemble(spans.zip(labels), recording.duration());
        let changes = timeline.changes().zip(scores).map(|(turn, score)| Change { time: turn.start, score }).collect();
        let gap = (self.settings.min_gap.unwrap_or(0.0) * 1000.0).ceil() as usize;
        Diarization {
            changes: strongest(changes, gap, |change| (change.time.as_millis() as usize, change.score)),
            posterior: posterior.into_iter().map(|(speakers, probability)| Count { speakers, probability }).collect(),
            timeline,
            telephone,
            curve: timed(&curve, &speech),
        }
    }

    /// The peaks of the sliding-window test alone, without clustering.
    pub fn raw_changes(&self, recording: &Recording, detector: Detector) -> Vec<Change> {
        self.raw_curve_and_changes(recording, detector).1
    }

    pub(crate) fn raw_curve_and_changes(
        &self,
        recording: &Recording,
        detector: Detector,
    ) -> (Vec<Change>, Vec<Change>) {
        let speech = Speech::by_level(&recording.log_mel);
        let cepstra = cepstra(&recording.log_mel, &speech.frames, is_telephone(&recording.log_mel, &speech.frames));
        let test = self.settings.raw_test(detector);
        let curve = test.curve(&cepstra, &speech);
        (timed(&curve, &speech), timed(&test.peaks(&curve, &speech), &speech))
    }

    /// The speakers, and the split test's score at each change between them.
    fn cluster(&self, model: &impl SpeakerModel, segments: &[Run]) -> (Outcome, Vec<f64>) {
        let outcome = decide(model, &model.oversplit(segments), &self.settings.counts());
        let turns: Vec<Run> = runs(&outcome.labels).map(|(_, run)| run).collect();
        let score = |pair: &[Run]| {
            model.speaker(&pair[..1]).split_gain(&model.speaker(&pair[1..]), model.criterion()).unwrap_or(0.0)
        };
        (outcome, turns.par_windows(2).map(score).collect())
    }
}

fn timed(points: &[Point], speech: &Speech) -> Vec<Change> {
    points.iter().map(|point| Change { time: frame_time(speech.frames[point.index]), score: point.score }).collect()
}
