//! `diarize`, and its keywords as the library's settings and options.

use crate::audio::Audio;
use crate::cli::naming::after_tracks;
use crate::errors::{in_file, natural, raised, warn};
use crate::result::Fields;
use crate::turns::Timeline;
use crate::voices::KnownVoices;
use crate::worker::Worker;
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;
use whospoke::audio::Channel;
use whospoke::{Clustering, Diarizer, Settings};

#[pyclass(frozen, module = "whospoke._native")]
pub struct OverlapModel(Arc<whospoke::OverlapModel>);

#[pymethods]
impl OverlapModel {
    /// Without a path, it comes from the cache or is downloaded.
    #[new]
    fn new(py: Python, path: Option<PathBuf>) -> PyResult<Self> {
        let load = || path.as_ref().map_or_else(whospoke::OverlapModel::fetch, whospoke::OverlapModel::load);
        py.detach(load).map(Arc::new).map(Self).map_err(|error| in_file(path.as_deref(), error))
    }
}

/// What both a recording and a stream take.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Bounds {
    speakers: Option<i64>,
    min_speakers: Option<i64>,
    max_speakers: Option<i64>,
    cluster_penalty: Option<f64>,
    fast_overlap: bool,
}

impl Bounds {
    pub fn settings(&self) -> PyResult<Settings> {
        let mut settings = Settings::default();
        settings.speakers = given("speakers", self.speakers)?;
        settings.min_speakers = given("min_speakers", self.min_speakers)?;
        settings.max_speakers = given("max_speakers", self.max_speakers)?;
        (settings.cluster_penalty, settings.fast_overlap) = (self.cluster_penalty, self.fast_overlap);
        Ok(settings)
    }
}

pub fn given(name: &str, number: Option<i64>) -> PyResult<Option<usize>> {
    number.map(|number| natural(name, number)).transpose()
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Keywords {
    bounds: Bounds,
    bic: bool,
    window: Option<f64>,
    change_penalty: Option<f64>,
    min_gap: Option<f64>,
    overlap_model: Option<Py<OverlapModel>>,
    split: bool,
    channel: Option<i64>,
    audio_stream: Option<i64>,
    speech: Option<Py<Timeline>>,
    turns: Option<Py<Timeline>>,
    voices: Option<Py<KnownVoices>>,
    embeddings: bool,
    /// The speakers' names, if the inputs are tracks.
    tracks: Option<Vec<String>>,
    jobs: Option<i64>,
    progress: Option<Py<PyAny>>,
}

#[pyfunction]
pub fn diarize(py: Python, inputs: Vec<Audio>, keywords: Keywords) -> PyResult<Fields> {
    let Keywords { window, change_penalty, min_gap, .. } = keywords;
    let mut settings = keywords.bounds.settings()?;
    (settings.window, settings.change_penalty, settings.min_gap) = (window, change_penalty, min_gap);
    settings.clustering = if keywords.bic { Clustering::Bic } else { Clustering::Elbo };
    let diarizer = Diarizer::new(settings).map_err(raised)?;
    let one = given("channel", keywords.channel)?.map_or(Channel::Mix, Channel::One);
    let audio_stream = given("audio_stream", keywords.audio_stream)?;
    let decodings = inputs.iter().map(|audio| audio.decoding(py)).collect::<PyResult<Vec<_>>>()?;
    let file = if let [only] = &inputs[..] { only.path() } else { None };

    let worker = Worker { jobs: given("jobs", keywords.jobs)?, progress: keywords.progress };
    let (found, warnings) = worker.run(py, |mut options| {
        options.channel = if keywords.split { Channel::Split } else { one };
        (options.audio_stream, options.embeddings) = (audio_stream, keywords.embeddings);
        options.overlap = keywords.overlap_model.as_ref().map(|model| model.get().0.clone());
        options.speech = keywords.speech.as_ref().map(|speech| speech.get().0.speech());
        options.turns = keywords.turns.as_ref().map(|turns| turns.get().0.clone());
        options.voices = keywords.voices.as_ref().map(|known| known.get().0.clone());
        if let Some(path) = file {
            return Ok((diarizer.diarize_file(path, &options)?, Vec::new()));
        }
        let (mut channels, mut owners) = (Vec::new(), Vec::new());
        for (input, decode) in decodings.into_iter().enumerate() {
            let own = decode(&options)?;
            owners.extend(own.iter().flat_map(|channel| channel.warnings()).map(|_| input));
            channels.extend(own);
        }
        Ok((diarizer.diarize_with(&channels, &options)?, owners))
    })?;
    for (index, warning) in found.warnings.iter().enumerate() {
        warn(py, inputs[warnings.get(index).copied().unwrap_or(0)].path(), warning)?;
    }
    let tracks: Option<Vec<&str>> = keywords.tracks.as_ref().map(|names| names.iter().map(String::as_str).collect());
    Ok(Fields::of(&tracks.map(|tracks| after_tracks(&found, &tracks)).unwrap_or(found)))
}
