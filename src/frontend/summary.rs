//! What later stages need of a signal, gathered as its frames pass. It takes less than half the memory of the frames.

use super::activity::{self, Activity};
use super::embedding::{self, Embeddings};
use super::features::{Features, LogMel};
use super::segmentation::Window;
use super::speech::Bleed;
use crate::Warning;
use crate::annotation::Span;
use crate::numeric::packed::PAGE;
use crate::numeric::tasks::Tasks;
use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;
use tracing::info_span;

/// The frames in one task: enough that their context costs little, and few enough to take little memory.
pub const STRETCH: usize = 12 * PAGE;
/// The frames before and after a stretch that either network needs.
const CONTEXT: [usize; 2] = [activity::CONTEXT[0], embedding::CONTEXT];
const _: () = assert!(CONTEXT[0] >= embedding::CONTEXT && CONTEXT[1] >= activity::CONTEXT[1]);

/// Which parts of a [`Summary`] are filled.
#[derive(Clone, Copy, Default)]
pub struct Needs {
    pub spectrogram: bool,
    pub features: bool,
    /// The features must find the speech and the speakers [alone](Features::new).
    pub untrained: bool,
    pub activity: bool,
    /// Embeddings, for which the activity is found too, and whether they are wanted even in silence.
    pub embeddings: bool,
    pub everywhere: bool,
    pub bleed: bool,
}

impl Needs {
    pub const NOTHING: Self = Self {
        spectrogram: false,
        features: false,
        untrained: false,
        activity: false,
        embeddings: false,
        everywhere: false,
        bleed: false,
    };

    /// For one of so many `signals`. The overlap model may find speech anywhere.
    pub(super) fn of(self, signals: usize, has_model: bool) -> Self {
        Self { bleed: self.features && signals > 1, everywhere: self.everywhere || has_model, ..self }
    }
}

/// A clone shares the large parts, and the last holder of each frees it.
#[derive(Clone, Default)]
pub struct Summary {
    pub spectrogram: LogMel,
    /// The log of each frame's total power.
    pub energies: Arc<Vec<f32>>,
    pub features: Arc<Features>,
    pub activity: Arc<Activity>,
    pub embeddings: Arc<Embeddings>,
    /// Each frame's [level](Bleed::level).
    pub bleed: Arc<Vec<f32>>,
    /// None without the overlap model.
    pub windows: Option<Arc<Vec<Window>>>,
    pub duration: Duration,
    pub warnings: Vec<Warning>,
    /// Where the file has no samples.
    pub gaps: Vec<Span>,
    /// Its track, and its number among that track's signals.
    pub place: [usize; 2],
    /// Of a track: whose microphone it is, and what messages call it.
    pub speaker: Option<String>,
    pub title: Option<String>,
}

/// A stretch of frames with its context, which two tasks share.
struct Piece {
    log_mel: LogMel,
    /// Its frames in the recording, and the stretch among them.
    around: Range<usize>,
    own: Range<usize>,
}

/// No result depends on how the frames arrive, or on when a task ends.
#[derive(Default)]
pub struct Summariser {
    needs: Needs,
    /// The frames of the next piece, and the first of its stretch.
    recent: LogMel,
    start: usize,
    described: Tasks<(Features, Activity, Vec<f32>)>,
    /// Embeddings need the activity, so they wait for it and have later tasks.
    waiting: VecDeque<Arc<Piece>>,
    voiced: Tasks<Embeddings>,
    spectrogram: LogMel,
    energies: Vec<f32>,
    features: Features,
    pub activity: Activity,
    embeddings: Embeddings,
    bleed: Vec<f32>,
}

impl Summariser {
    pub fn new(needs: Needs) -> Self {
        Self { needs: Needs { activity: needs.activity || needs.embeddings, ..needs }, ..Self::default() }
    }

    pub fn push(&mut self, frames: &LogMel) {
        if self.needs.spectrogram {
            self.spectrogram.append(frames);
        }
        self.energies.extend_from_slice(frames.energies());
        self.recent.append(frames);
        self.advance(false);
    }

    /// Starts the tasks that have their frames, and takes in those that are done, which at the end is all.
    pub fn advance(&mut self, has_ended: bool) {
        let needs = self.needs;
        while let Some(piece) = self.next_piece(has_ended).map(Arc::new) {
            self.waiting.extend(needs.embeddings.then(|| piece.clone()));
            self.described.push(move || describe(&piece.log_mel, piece.own.clone(), needs));
        }
        while let Some((features, activity, bleed)) = self.described.next(has_ended) {
            self.features.append(&features);
            self.activity.append(&activity);
            self.bleed.extend(bleed);
        }
        while let Some(piece) = self.waiting.pop_front_if(|piece| piece.around.end <= self.activity.length) {
            let activity = self.activity.part(piece.around.clone());
            let work = move || Embeddings::new(&piece.log_mel, &activity, piece.own.clone(), needs.everywhere);
            self.voiced.push(|| info_span!("network").in_scope(work));
        }
        while let Some(embeddings) = self.voiced.next(has_ended) {
            self.embeddings.extend(&embeddings);
        }
    }

    /// Once there are the frames. Only those that the next piece needs too are copied.
    fn next_piece(&mut self, has_ended: bool) -> Option<Piece> {
        let (start, length) = (self.start, self.energies.len());
        (start + if has_ended { 1 } else { STRETCH + CONTEXT[1] } <= length).then(|| {
            self.start = length.min(start + STRETCH);
            let around = start.saturating_sub(CONTEXT[0])..length.min(self.start + CONTEXT[1]);
            let next = self.recent.rest(self.start.saturating_sub(CONTEXT[0]) - around.start);
            let mut log_mel = std::mem::replace(&mut self.recent, next);
            log_mel.truncate(around.len());
            Piece { log_mel, own: start - around.start..self.start - around.start, around }
        })
    }

    pub fn finish(mut self) -> Summary {
        self.advance(true);
        Summary {
            spectrogram: self.spectrogram,
            energies: self.energies.into(),
            features: self.features.into(),
            activity: self.activity.into(),
            embeddings: self.embeddings.into(),
            bleed: self.bleed.into(),
            ..Summary::default()
        }
    }
}

fn describe(log_mel: &LogMel, own: Range<usize>, needs: Needs) -> (Features, Activity, Vec<f32>) {
    let features = || info_span!("statistics").in_scope(|| Features::new(log_mel, own.clone(), needs.untrained));
    let activity = || info_span!("activity").in_scope(|| Activity::new(log_mel, own.clone()));
    let bleed = || own.clone().map(|frame| Bleed::level(log_mel, frame)).collect();
    (
        needs.features.then(features).unwrap_or_default(),
        needs.activity.then(activity).unwrap_or_default(),
        needs.bleed.then(bleed).unwrap_or_default(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::sample;

    #[test]
    fn stretches_in_any_portions_give_what_one_run_over_the_recording_does() {
        let mut log_mel = LogMel::default();
        (0..3).for_each(|_| log_mel.append(&sample().log_mel));
        let all = 0..log_mel.len();
        let activity = Activity::new(&log_mel, all.clone());
        let embeddings = Embeddings::new(&log_mel, &activity, all.clone(), true);
        for portion in [77, 9999] {
            let mut summariser = Summariser::new(Needs { embeddings: true, everywhere: true, ..Needs::default() });
            for first in all.clone().step_by(portion) {
                summariser.push(&log_mel.part(first..all.end.min(first + portion)));
            }
            let found = summariser.finish();
            assert!(all.len() > 2 * STRETCH && found.activity.moments == activity.moments);
            assert!(
                all.clone().all(|frame| found.embeddings.sum(frame..frame + 1) == embeddings.sum(frame..frame + 1))
            );
        }
    }

    #[test]
    fn skipping_silence_changes_no_embedding_of_speech() {
        let samples = [crate::testing::sample_signal(), vec![0.0; 80_000]].concat().repeat(2);
        let log_mel = crate::Recording::from_samples(&samples, 16_000).unwrap().log_mel;
        let (all, activity) = (0..log_mel.len(), Activity::new(&log_mel, 0..log_mel.len()));
        let [skipping, whole] = [false, true].map(|always| Embeddings::new(&log_mel, &activity, all.clone(), always));
        let is_skipped = |frame: &usize| skipping.sum(*frame..frame + 1) != whole.sum(*frame..frame + 1);
        let skipped: Vec<usize> = all.filter(is_skipped).collect();
        assert!(skipped.len() > 800 && skipped.iter().all(|&frame| activity.at(frame).speech < -2.0));
    }
}
