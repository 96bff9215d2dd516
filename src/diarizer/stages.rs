//! The stages for one signal, in order. Each is a span for [`tracing`].

use super::decision::{Decision, Question};
use super::{Clustering, Diarization, Settings};
use crate::Result;
use crate::annotation::{Span, Timeline};
use crate::frontend::Recording;
use crate::frontend::activity::Activity;
use crate::frontend::features::{cepstra, frame_time, is_telephone};
use crate::frontend::speech::Speech;
use crate::frontend::voiceprint::Voiceprints;
use crate::progress::{ACTIVITY, Progress, VOICEPRINTS};
use crate::speakers::clean::Heard;
use crate::speakers::cluster::{GaussianSpeakers, Grid, LocalSpeakers, Observations, Transitions, VoiceSpeakers};
use crate::speakers::overlap::{Overlap, fast};
use crate::speakers::timbre::Timbre;
use crate::speakers::tuning::Tuning;
use crate::speakers::turns::{Labelled, Smoothing, assemble, fill};
use crate::speakers::voice::{BlockVoices, KnownVoices, recognising};
use std::ops::{Range, RangeInclusive};
use std::time::Duration;
use tracing::info_span;

/// What goes with one recording.
#[derive(Clone, Default)]
pub struct Context<'a> {
    /// The regions of speech, where they are given.
    pub speech: Option<&'a [Span]>,
    /// Turns that are judged, in place of clustering.
    pub turns: Option<&'a Timeline>,
    /// The frames that are not another channel's sound.
    pub own: Option<&'a [Range<usize>]>,
    pub clean: Option<&'a RangeInclusive<Duration>>,
    pub known: Option<&'a KnownVoices>,
    pub wants_voices: bool,
    pub progress: Progress,
}

/// Fails only if the work is cancelled.
pub fn diarize(
    recording: &Recording,
    settings: &Settings,
    counts: &RangeInclusive<usize>,
    context: &Context,
) -> Result<Diarization> {
    let (log_mel, spoken, progress) = (&recording.log_mel, context.turns.map(Timeline::speech), &context.progress);
    let regions = spoken.as_deref().or(context.speech);
    let (tuning, trained) = (Tuning::built_in(), settings.clustering == Clustering::Elbo);
    let transitions = if trained { tuning.transitions } else { Transitions::UNTRAINED };
    let smoothing = if trained && recording.windows.is_empty() { tuning.turns } else { Smoothing::UNTRAINED };

    let needs_prints = trained || context.wants_voices;
    let activity = (needs_prints || settings.fast_overlap || context.clean.is_some())
        .then(|| info_span!("activity").in_scope(|| Activity::new(log_mel, &progress.part(ACTIVITY))));
    let (for_speech, for_overlap) =
        (activity.as_ref().filter(|_| trained), activity.as_ref().filter(|_| settings.fast_overlap));
    progress.check()?;

    let (telephone, overlap, speech) = info_span!("speech").in_scope(|| {
        let heard = for_speech
            .map_or_else(|| Speech::by_level(log_mel), |activity| Speech::by_network(activity, tuning.speech));
        let heard = heard.within(regions, log_mel.len());
        let overlap = Overlap::new(&recording.windows, log_mel.len(), &heard, regions);
        let alone = overlap.as_ref().map(|overlap| overlap.alone(&heard));
        let (telephone, speech) = (is_telephone(log_mel, &heard.frames), alone.unwrap_or(heard));
        (telephone, overlap, context.own.into_iter().fold(speech, |speech, own| speech.among(own)))
    });
    if speech.frames.is_empty() {
        return Ok(Diarization::of_turns(context.turns.cloned().unwrap_or_default(), recording.duration()));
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

    let prints = activity.as_ref().filter(|_| needs_prints).map(|activity| {
        info_span!("network").in_scope(|| Voiceprints::new(log_mel, &speech, activity, &progress.part(VOICEPRINTS)))
    });
    progress.check()?;
    let heard = activity.as_ref().zip(prints.as_ref());
    let heard = heard.map(|(activity, prints)| Observations { activity, prints, timbre: None, telephone });
    let voices = heard.filter(|_| context.wants_voices).map(|heard| BlockVoices::new(heard, &grid, &speech, tuning));
    let known = context.known.zip(voices.as_ref());

    let to_turns = |blocks: &[Labelled]| {
        let one_at_a_time = |spans: Vec<Labelled>| match regions {
            Some(regions) => fill(&spans, regions, recording.duration()),
            None => assemble(spans, smoothing, recording.duration()),
        };
        match (&overlap, for_overlap) {
            (Some(overlap), _) => within(overlap.reconstruct(blocks, one_at_a_time), context.own),
            (None, Some(activity)) => {
                fast::reconstruct(&one_at_a_time(blocks.to_vec()), blocks, activity, tuning.overlap)
            }
            (None, None) => one_at_a_time(blocks.to_vec()),
        }
    };
    let question =
        Question { grid: &grid, speech: &speech, cuts: &cuts, counts, given: context.turns, to_turns: &to_turns };
    let (penalty, statistics) = (settings.cluster_penalty, info_span!("statistics"));
    let Decision { timeline, posterior, changes, confidence } = match heard.filter(|_| trained) {
        Some(heard) => {
            let model = statistics.in_scope(|| {
                let timbre = Some(&Timbre::new(cepstra, &speech, heard.activity));
                VoiceSpeakers::new(&grid, &speech, Observations { timbre, ..heard }, tuning, penalty)
            });
            question.ask(&recognising(locals.constrain(model), known))
        }
        None => {
            let model = statistics.in_scope(|| GaussianSpeakers::new(&grid, cepstra, penalty));
            question.ask(&recognising(locals.constrain(model), known))
        }
    };

    progress.check()?;
    let clean = |(activity, lengths)| {
        let heard = Heard { grid: &grid, speech: &speech, activity, energies: log_mel.energies() };
        heard.clean(&timeline, &confidence, lengths)
    };
    Ok(Diarization {
        confidence: timeline.turns().iter().map(|turn| confidence.of(&turn.span(), &grid)).collect(),
        clean: activity.as_ref().zip(context.clean).map(clean).unwrap_or_default(),
        voices: voices.map(|voices| voices.of_speakers(&timeline, &grid)).unwrap_or_default(),
        warnings: for_speech.and_then(|activity| faintness(speech.faint_share(activity))).into_iter().collect(),
        timeline,
        posterior,
        changes,
        telephone,
        ..Diarization::silence(recording.duration())
    })
}

/// The overlap model finds speech by itself, and so also what came from another channel.
fn within(timeline: Timeline, own: Option<&[Range<usize>]>) -> Timeline {
    let span = |frames: &Range<usize>| frame_time(frames.start)..frame_time(frames.end);
    own.into_iter().fold(timeline, |timeline, own| timeline.crop(&own.iter().map(span).collect::<Vec<_>>()))
}

/// The warning for a recording of which this share of the speech is faint.
fn faintness(share: f32) -> Option<String> {
    let consequence = "so turns may be missed and the count may be wrong; if you know the count, give it";
    (share >= 0.5)
        .then(|| format!("{:.0}% of the speech is too quiet or noisy to judge well, {consequence}", 100.0 * share))
}
