//! From a recording to its turns.

use super::method::{Bic, Blocks, Elbo, Method};
use super::request::Request;
use super::stages::{self, Detected, Segments, Turns};
use super::{Clustering, Diarization, channels, grounds};
use crate::Result;
use crate::frontend::{Pass, Summarise, Summary};
use crate::speakers::change::Detector;
use crate::speakers::cluster::{Opinion, SpeakerModel};
use crate::speakers::tuning::Tuning;
use crate::speakers::voice::{BlockVoices, Recognition};
use std::sync::Arc;

/// Every call that diarizes a recording comes here.
pub fn diarize(audio: &(impl Summarise + ?Sized), request: &Request, tuning: &Tuning) -> Result<Diarization> {
    match request.settings.clustering {
        Clustering::Elbo => diarize_by::<Elbo>(audio, request, tuning),
        Clustering::Bic => diarize_by::<Bic>(audio, request, tuning),
    }
}

fn diarize_by<M: Method>(audio: &(impl Summarise + ?Sized), request: &Request, tuning: &Tuning) -> Result<Diarization> {
    let signals = audio.summarise(&request.options.pass(request.needs(M::NEEDS), request.first_pass()))?;
    let warnings: Vec<_> =
        signals.iter().flat_map(|signal| signal.warnings.clone()).chain(request.options.doubt()).collect();
    let tracks: Vec<_> = signals.iter().filter_map(|signal| signal.speaker.clone()).collect();

    let gaps = if tracks.is_empty() { signals.first().map(|signal| signal.gaps.clone()) } else { None };

    let of_signal = |summary: Summary, request: &Request| {
        let tuning = &if request.own.is_some() { tuning.on_a_channel() } else { *tuning };
        let nobody = Diarization::of_turns(request.turns.cloned().unwrap_or_default(), summary.duration);
        propose::<M>(summary, audio, request, tuning)?.map_or(Ok(nobody), |own| conclude(&own, request, tuning))
    };
    let mut found = channels::diarize(signals, &of_signal, request)?;
    found.gaps = gaps.unwrap_or_default();
    found.warnings.splice(..0, warnings);
    found.thin_changes(request.settings.min_gap.unwrap_or(0.0));
    let found = found.named(&tracks, request.options);
    request.progress.finish();
    Ok(found)
}

/// One signal as too many clusters, with all that is needed to judge them.
pub struct Clusters<M: Method> {
    summary: Summary,
    speech: Detected,
    segments: Segments,
    observed: M::Observed,
    /// A label for each block, from each start of the search or from the turns that were given.
    starts: Vec<Vec<usize>>,
    opinion: Option<Opinion>,
    voices: Option<BlockVoices>,
}

/// The stages as far as the clusters, unless nobody speaks.
pub fn propose<M: Method>(
    mut summary: Summary,
    audio: &(impl Summarise + ?Sized),
    request: &Request,
    tuning: &Tuning,
) -> Result<Option<Clusters<M>>> {
    request.progress.check()?;
    let speech = stages::speech::<M>(&summary, request, tuning);
    if speech.alone.frames.is_empty() {
        return Ok(None);
    }
    if let Some(features) = Arc::get_mut(&mut summary.features) {
        features.keep(speech.scaling.telephone);
    }
    let segments = stages::segments::<M>(&summary, &speech, request, tuning);
    request.progress.check()?;

    let blocks = Blocks { speech: &speech.alone, scaling: &speech.scaling, grid: &segments.grid };
    let mut voices = stages::voices(&summary, blocks, request, tuning);
    let observed = tracing::info_span!("statistics").in_scope(|| M::observe(&mut summary, blocks, tuning));
    let model = M::model((blocks.grid, &observed), None, request.settings.cluster_penalty, tuning);
    let starts = stages::clusters(model, &segments, request);
    request.progress.check()?;

    let opinion = stages::second_opinion(&starts, (audio, &summary), blocks, &mut voices, request)?;
    Ok(Some(Clusters { summary, speech, segments, observed, starts, opinion, voices }))
}

/// The stages from there to the result.
pub fn conclude<M: Method>(clusters: &Clusters<M>, request: &Request, tuning: &Tuning) -> Result<Diarization> {
    let Clusters { summary, speech, segments, voices, .. } = clusters;
    let blocks = Blocks { speech: &speech.alone, scaling: &speech.scaling, grid: &segments.grid };
    let (model, starts) = clusters.revised(request, tuning);
    let Turns { timeline, posterior, start } =
        stages::turns::<M>(&model, &starts, (summary, speech), blocks, request, tuning);
    let (confidence, clean) = stages::confidence(&model, &timeline, summary, blocks, request);
    let (changes, curve) = grounds::changes(&model, &timeline, blocks, request.options.explain);
    let pairs = request.options.explain.then(|| grounds::pairs(&model, &timeline, blocks.grid, &starts[start]));
    request.progress.check()?;

    Ok(Diarization {
        voices: voices.as_ref().map(|voices| voices.of_speakers(&timeline, blocks.grid)).unwrap_or_default(),
        warnings: Vec::from_iter(M::doubt(summary, blocks.speech)),
        telephone: speech.scaling.telephone,
        duration: summary.duration,
        pairs: pairs.unwrap_or_default(),
        timeline,
        posterior,
        changes,
        confidence,
        clean,
        curve,
        gaps: Vec::new(),
        names: Default::default(),
        channels: Default::default(),
    })
}

impl<M: Method> Clusters<M> {
    /// The model that judges the last merges, and the starts that it judges.
    fn revised<'a>(
        &'a self,
        request: &'a Request,
        tuning: &'a Tuning,
    ) -> (impl SpeakerModel + use<'a, M>, Vec<Vec<usize>>) {
        let (opinion, penalty) = (self.opinion.as_ref(), request.settings.cluster_penalty);
        let model = M::model((&self.segments.grid, &self.observed), opinion, penalty, tuning);
        let known = request.options.voices.as_deref().zip(self.voices.as_ref());
        let known = known.map(|(known, voices)| Recognition { known, voices });
        let starts = stages::split(&self.starts, opinion, self.speech.scaling.telephone, request, tuning);
        (stages::revise(model, self.segments.local_speakers.as_ref(), known), starts)
    }

    /// Only the turns and the posterior, for the tuner.
    #[cfg(any(test, feature = "tune"))]
    pub fn turns(&self, request: &Request, tuning: &Tuning) -> Diarization {
        let (Self { summary, speech, segments, .. }, (model, starts)) = (self, self.revised(request, tuning));
        let blocks = Blocks { speech: &speech.alone, scaling: &speech.scaling, grid: &segments.grid };
        let Turns { timeline, posterior, .. } =
            stages::turns::<M>(&model, &starts, (summary, speech), blocks, request, tuning);
        Diarization { posterior, ..Diarization::of_turns(timeline, summary.duration) }
    }
}

/// The pipeline as far as the sliding test, with nothing that was trained.
pub fn test_changes(
    audio: &(impl Summarise + ?Sized),
    detector: Detector,
    request: &Request,
    tuning: &Tuning,
) -> Result<Diarization> {
    let signals = audio.summarise(&Pass { model: None, ..request.options.pass(Bic::NEEDS, request.first_pass()) })?;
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
