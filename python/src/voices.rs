//! Voices across recordings: known people, and `compare`.

use crate::audio::Audio;
use crate::errors::given;
use crate::models::EmbeddingModel;
use crate::worker::Worker;
use pyo3::prelude::*;
use std::path::PathBuf;
use std::sync::Arc;
use whospoke::audio::Channel;
use whospoke::tasks::Observer;
use whospoke::{Options, Voice};

#[pyclass(frozen, module = "whospoke._native")]
pub struct KnownVoices(pub Arc<whospoke::KnownVoices>);

#[derive(FromPyObject)]
enum Samples {
    Folder(PathBuf),
    Named(Vec<(String, PathBuf)>),
}

#[pymethods]
impl KnownVoices {
    #[new]
    fn new(py: Python, samples: Samples, model: Option<Py<EmbeddingModel>>) -> PyResult<Self> {
        let mut options = Options::default();
        options.embedding_model = EmbeddingModel::shared(&model);
        let known = Worker::default().run(py, |watch| {
            options.cancel = watch.cancel.clone();
            let known = match samples {
                Samples::Folder(folder) => whospoke::KnownVoices::open_with(folder, &options)?,
                Samples::Named(samples) => whospoke::KnownVoices::from_samples_with(&samples, &options)?,
            };
            known.warnings().iter().for_each(|(path, warning)| watch.warn(warning.clone().in_file(path)));
            Ok(known)
        })?;
        Ok(Self(Arc::new(known)))
    }

    fn names(&self) -> Vec<&str> {
        self.0.names().collect()
    }
}

/// Gives the log likelihood ratio of one person to two, and the probability of one.
#[pyfunction]
pub fn compare(
    py: Python,
    a: Audio,
    b: Audio,
    channel: Option<i64>,
    model: Option<Py<EmbeddingModel>>,
) -> PyResult<(f64, f64)> {
    let mut options = Options::default();
    options.embedding_model = EmbeddingModel::shared(&model);
    options.channel = given("channel", channel)?.map_or(Channel::Mix, Channel::One);
    let both = [a.borrowed(py)?, b.borrowed(py)?];
    let comparison = Worker::default().run(py, |watch| {
        options.cancel = watch.cancel.clone();
        Voice::compare_audio(&both[0], &both[1], &options, |warning| watch.warn(warning))
    })?;
    Ok((comparison.log_ratio, comparison.probability))
}
