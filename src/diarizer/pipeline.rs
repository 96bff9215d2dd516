//! From a recording to its turns.

use super::method::{Bic, Blocks, Elbo, Method};
use super::request::Request;
use super::stages::{self, Turns};
use super::{Clustering, Diarization, channels};
use crate::Result;
use crate::frontend::{Needs, Pass, Summarise, Summary};
use crate::speakers::change::Detector;
use crate::speakers::tuning::Tuning;
use crate::speakers::voice::{BlockVoices, Recognition};

/// The rough share of the work that the pass over the audio takes.
const PASS: f64 = 0.85;

/// Every call that diarizes a recording comes here.
pub fn diarize(audio: &(impl Summarise + ?Sized), request: &Request, tuning: &Tuning) -> Result<Diarization> {
    let (needs, of_signal): (Needs, channels::Stages) = match request.settings.clustering {
        Clustering::Elbo => (Elbo::NEEDS, of_signal::<Elbo>),
        Clustering::Bic => (Bic::NEEDS, of_signal::<Bic>),
    };
    let signals = audio.summarise(&request.options.pass(request.needs(needs), request.progress.part(PASS)))?;
    let warnings: Vec<_> = signals.iter().flat_map(|signal| signal.warnings.clone()).collect();
    let tracks: Vec<_> = signals.iter().filter_map(|signal| signal.speaker.clone()).collect();

    let mut found = channels::diarize(signals, of_signal, request, tuning)?;
    found.warnings.splice(..0, warnings);
    found.thin_changes(request.settings.min_gap.unwrap_or(0.0));
    let found = found.named(&tracks, request.options);
    request.progress.finish();
    Ok(found)
}

/// The stages for one signal, in order. It fails only if the work is cancelled.
fn of_signal<M: Method>(mut summary: Summary, request: &Request, tuning: &Tuning) -> Result<Diarization> {
    request.progress.check()?;
    let speech = stages::speech::<M>(&summary, request, tuning);
    if speech.alone.frames.is_empty() {
        return Ok(Diarization::of_turns(request.turns.cloned().unwrap_or_default(), summary.duration));
    }
    let segments = stages::segments::<M>(&summary, &speech, request, tuning);
    let curve = request.options.curve.map(|detector| stages::change_curve(&summary, &speech, detector, request));
    request.progress.check()?;

    let blocks = Blocks { speech: &speech.alone, scaling: &speech.scaling, grid: &segments.grid };
    let voices = request.wants_voices().then(|| BlockVoices::new(&summary, blocks.grid, blocks.speech, tuning));
    let clusters = stages::clusters::<M>(&mut summary, blocks, &segments.cuts, request, tuning);
    request.progress.check()?;

    let known = request.options.voices.as_deref().zip(voices.as_ref()).map(Recognition::new);
    let clusters = stages::revise(clusters, segments.local_speakers.as_ref(), known.as_ref());
    let Turns { timeline, posterior, changes } =
        stages::turns::<M>(&clusters, &summary, &speech, blocks, request, tuning);
    let (confidence, clean) = stages::confidence(&clusters, &timeline, &summary, blocks, request);
    request.progress.check()?;

    Ok(Diarization {
        voices: voices.as_ref().map(|voices| voices.of_speakers(&timeline, blocks.grid)).unwrap_or_default(),
        warnings: Vec::from_iter(M::doubt(&summary, blocks.speech)),
        telephone: speech.scaling.telephone,
        duration: summary.duration,
        timeline,
        posterior,
        changes,
        confidence,
        clean,
        curve,
        names: Default::default(),
        channels: Default::default(),
    })
}

/// The pipeline as far as the sliding test, with nothing that was trained.
pub fn test_changes(
    audio: &(impl Summarise + ?Sized),
    detector: Detector,
    request: &Request,
    tuning: &Tuning,
) -> Result<Diarization> {
    let signals =
        audio.summarise(&Pass { model: None, ..request.options.pass(Bic::NEEDS, request.progress.part(PASS)) })?;
    let mut found = Diarization::of_turns(Default::default(), Default::default());
    let is_alone = signals.len() == 1;
    for summary in signals.into_iter().map(|signal| Summary { windows: None, ..signal }) {
        let curve =
            stages::change_curve(&summary, &stages::speech::<Bic>(&summary, request, tuning), detector, request);
        found.changes.extend(&curve.peaks);
        found.warnings.extend(summary.warnings);
        (found.curve, found.duration) = (is_alone.then_some(curve), found.duration.max(summary.duration));
    }
    found.changes.sort_by_key(|change| change.time);
    request.progress.finish();
    Ok(found)
}
