//! The keywords of `diarize`, and its inputs, as the library's batch.

use crate::audio::Audio;
use crate::errors::{given, raised};
use crate::models::{EmbeddingModel, OverlapModel};
use crate::turns::Turns;
use crate::voices::KnownVoices;
use crate::worker::{Watch, Worker};
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;
use whospoke::annotation::Names;
use whospoke::audio::Channel;
use whospoke::tasks::{Batch, TurnSet};
use whospoke::{Clustering, Diarizer, Settings};

/// What both a recording and a stream take.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Common {
    speakers: Option<i64>,
    min_speakers: Option<i64>,
    max_speakers: Option<i64>,
    cluster_penalty: Option<f64>,
    fast_overlap: bool,
    split: bool,
    channel: Option<i64>,
    name: Vec<(String, String)>,
    voices: Option<Py<KnownVoices>>,
}

impl Common {
    pub fn settings(&self) -> PyResult<Settings> {
        let mut settings = Settings::default();
        settings.speakers = given("speakers", self.speakers)?;
        settings.min_speakers = given("min_speakers", self.min_speakers)?;
        settings.max_speakers = given("max_speakers", self.max_speakers)?;
        (settings.cluster_penalty, settings.fast_overlap) = (self.cluster_penalty, self.fast_overlap);
        Ok(settings)
    }

    pub fn channel(&self) -> PyResult<Channel> {
        Ok(if self.split { Channel::Split } else { given("channel", self.channel)?.map_or(Channel::Mix, Channel::One) })
    }

    pub fn names(&self) -> PyResult<Names> {
        Names::new(self.name.iter().cloned()).map_err(raised)
    }

    pub fn voices(&self) -> Option<Arc<whospoke::KnownVoices>> {
        self.voices.as_ref().map(|known| known.get().0.clone())
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Request<'py> {
    paths: Vec<PathBuf>,
    listed: Vec<(String, PathBuf)>,
    audio: Vec<(String, Audio<'py>)>,
    multitrack: bool,
    common: Common,
    bic: bool,
    window: Option<f64>,
    change_penalty: Option<f64>,
    min_gap: Option<f64>,
    overlap_model: Option<Py<OverlapModel>>,
    embedding_model: Option<Py<EmbeddingModel>>,
    audio_stream: Option<i64>,
    speech: Option<Turns>,
    turns: Option<Turns>,
    smooth: bool,
    /// Whether a folder is searched, so that an input that fails ends nothing.
    has_folder: bool,
    embeddings: bool,
    force: bool,
    jobs: Option<i64>,
    progress: Option<Py<PyAny>>,
}

impl Request<'_> {
    /// Runs a task of its batch without the GIL.
    pub fn run<T: Send>(
        &self,
        py: Python,
        task: impl FnOnce(&Batch, &Watch) -> whospoke::Result<T> + Send,
    ) -> PyResult<T> {
        let mut settings = self.common.settings()?;
        (settings.window, settings.change_penalty, settings.min_gap) = (self.window, self.change_penalty, self.min_gap);
        settings.clustering = if self.bic { Clustering::Bic } else { Clustering::Elbo };
        let mut batch = Batch::new(&self.paths);
        batch.diarizer = Diarizer::new(settings).map_err(raised)?;
        (batch.listed, batch.multitrack, batch.force) = (self.listed.clone(), self.multitrack, self.force);
        batch.audio =
            self.audio.iter().map(|(id, audio)| Ok((id.clone(), audio.borrowed(py)?))).collect::<PyResult<_>>()?;
        let options = &mut batch.options;
        (options.channel, options.names, options.voices) =
            (self.common.channel()?, self.common.names()?, self.common.voices());
        (options.audio_stream, options.embeddings) = (given("audio_stream", self.audio_stream)?, self.embeddings);
        options.overlap = self.overlap_model.as_ref().map(|model| model.get().0.clone());
        options.embedding_model = EmbeddingModel::shared(&self.embedding_model);

        let (progress, speech, turns) =
            (self.progress.as_ref().map(|own| own.clone_ref(py)), &self.speech, &self.turns);
        let (has_folder, smooth) = (self.has_folder || self.paths.iter().any(|path| path.is_dir()), self.smooth);
        Worker { jobs: given("jobs", self.jobs)?, progress, has_folder }.run(py, move |watch| {
            batch.options.cancel = watch.cancel.clone();
            batch.speech = speech.as_ref().map(|speech| speech.speech(watch)).transpose()?;
            let turns = turns.as_ref().map(|turns| turns.read(watch)).transpose()?;
            batch.turns = if smooth { turns.map(TurnSet::smoothed) } else { turns };
            task(&batch, watch)
        })
    }
}
