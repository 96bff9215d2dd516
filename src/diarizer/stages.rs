//! The stages for one signal, in order. Each is a span for [`tracing`].

use super::decision::{Decision, Question};
use super::{Clustering, Diarization, Settings};
use crate::Result;
use crate::annotation::{Span, Timeline};
use crate::frontend::features::frame_time;
use crate::frontend::speech::Speech;
use crate::frontend::{Needs, Summary};
use crate::progress::Progress;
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

/// What the stages read. `has_model` says that the overlap model listens, which may find speech anywhere.
pub fn needs(settings: &Settings, context: &Context, has_model: bool) -> Needs {
    let untrained = settings.clustering != Clustering::Elbo;
    Needs {
        spectrogram: false,
        features: true,
        untrained,
        activity: settings.fast_overlap || context.clean.is_some(),
        prints: !untrained || context.wants_voices,
        everywhere: untrained || has_model || context.speech.is_some() || context.turns.is_some(),
        bleed: true,
    }
}

/// Fails only if the work is cancelled. Each large part of `summary` is dropped after its last use.
pub fn diarize(
    summary: Summary,
    settings: &Settings,
    counts: &RangeInclusive<usize>,
    context: &Context,
) -> Result<Diarization> {
    let (spoken, progress) = (context.turns.map(Timeline::speech), &context.progress);
    let (regions, length) = (spoken.as_deref().or(context.speech), summary.energies.len());
    let (tuning, trained) = (Tuning::built_in(), settings.clustering == Clustering::Elbo);
    let transitions = if trained { tuning.transitions } else { Transitions::UNTRAINED };
    let smoothing = if trained && summary.windows.is_none() { tuning.turns } else { Smoothing::UNTRAINED };
    progress.check()?;

    let stage = info_span!("speech").entered();
    let heard = if trained { Speech::by_network(&summary.activity, tuning.speech) } else { Speech::by_level(&summary) };
    let Summary { energies, features, activity, prints, windows, duration, .. } = summary;
    let (heard, activity) = (heard.within(regions, length), &*activity);
    let overlap = windows.as_ref().map(|windows| Overlap::new(windows, length, &heard, regions));
    let (telephone, alone) = (features.is_telephone(&heard.frames), overlap.as_ref().map(|own| own.alone(&heard)));
    let speech = context.own.into_iter().fold(alone.unwrap_or(heard), |speech, own| speech.among(own));
    drop(stage);
    if speech.frames.is_empty() {
        return Ok(Diarization::of_turns(context.turns.cloned().unwrap_or_default(), duration));
    }

    let statistics = info_span!("statistics");
    let (grid, locals, cepstra) = statistics.in_scope(|| {
        let mut grid = Grid::new(&speech, transitions);
        let locals = LocalSpeakers::new(windows.as_ref().map_or(&[], |windows| windows), &grid, &speech);
        locals.adjust_transitions(&mut grid);
        (grid, locals, features.cepstra(&speech.frames, telephone))
    });
    let cepstra = |indices| cepstra.rows(indices);

    let cuts: Vec<usize> = info_span!("changes").in_scope(|| {
        let test = settings.cutting_test();
        let cuts = test.peaks(&test.curve(&cepstra, &speech), &speech).into_iter().map(|cut| cut.index);
        cuts.chain(overlap.iter().flat_map(|overlap| overlap.cuts(&speech))).collect()
    });
    progress.check()?;

    let (stage, penalty) = (statistics.entered(), settings.cluster_penalty);
    let timbre = trained.then(|| Timbre::new(&cepstra, &speech, activity));
    let gaussians = (!trained).then(|| GaussianSpeakers::new(&grid, &cepstra, penalty));
    drop(features);
    let heard = Observations { activity, prints: &prints, timbre: timbre.as_ref() };
    let voices = context.wants_voices.then(|| BlockVoices::new(heard, &grid, &speech, tuning));
    let blocks = trained.then(|| heard.of_blocks(&grid, &speech, tuning.blocks));
    drop((prints, timbre));
    let points = blocks.map(|blocks| VoiceSpeakers::new(&grid, blocks, telephone, tuning, penalty));
    drop(stage);
    progress.check()?;

    let to_turns = |blocks: &[Labelled]| {
        let one_at_a_time = |spans: Vec<Labelled>| match regions {
            Some(regions) => fill(&spans, regions, duration),
            None => assemble(spans, smoothing, duration),
        };
        match &overlap {
            Some(overlap) => within(overlap.reconstruct(blocks, one_at_a_time), context.own),
            None if settings.fast_overlap => {
                fast::reconstruct(&one_at_a_time(blocks.to_vec()), blocks, activity, tuning.overlap)
            }
            None => one_at_a_time(blocks.to_vec()),
        }
    };
    let question =
        Question { grid: &grid, speech: &speech, cuts: &cuts, counts, given: context.turns, to_turns: &to_turns };
    let known = context.known.zip(voices.as_ref());
    let Decision { timeline, posterior, changes, confidence } = points
        .map(|model| question.ask(&recognising(locals.constrain(model), known)))
        .or_else(|| gaussians.map(|model| question.ask(&recognising(locals.constrain(model), known))))
        .expect("each criterion has a model");

    progress.check()?;
    let heard = Heard { grid: &grid, speech: &speech, activity, energies: &energies };
    Ok(Diarization {
        confidence: timeline.turns().iter().map(|turn| confidence.of(&turn.span(), &grid)).collect(),
        clean: context.clean.map(|lengths| heard.clean(&timeline, &confidence, lengths)).unwrap_or_default(),
        voices: voices.map(|voices| voices.of_speakers(&timeline, &grid)).unwrap_or_default(),
        warnings: trained.then(|| faintness(speech.faint_share(activity))).flatten().into_iter().collect(),
        timeline,
        posterior,
        changes,
        telephone,
        ..Diarization::silence(duration)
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
