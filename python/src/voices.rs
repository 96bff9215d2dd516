//! Voices across recordings: known people, `compare` and `link`.

use crate::audio::Audio;
use crate::diarizer::given;
use crate::errors::{in_file, warn};
use crate::result::Fields;
use crate::turns::Timeline;
use crate::worker::Worker;
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use whospoke::audio::Channel;
use whospoke::{Linker, Voice};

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
    fn new(py: Python, samples: Samples) -> PyResult<Self> {
        let known = Worker::default().run(py, |_| match samples {
            Samples::Folder(folder) => whospoke::KnownVoices::open(folder),
            Samples::Named(samples) => whospoke::KnownVoices::from_samples(&samples),
        })?;
        known.warnings().iter().try_for_each(|(path, warning)| warn(py, Some(path), warning))?;
        Ok(Self(Arc::new(known)))
    }

    fn names(&self) -> Vec<&str> {
        self.0.names().collect()
    }
}

/// Gives the log likelihood ratio of one person to two, and the probability of one.
#[pyfunction]
pub fn compare(py: Python, a: Audio, b: Audio, channel: Option<i64>) -> PyResult<(f64, f64)> {
    let channel = given("channel", channel)?.map_or(Channel::Mix, Channel::One);
    let voice = |audio: &Audio| {
        let decode = audio.decoding(py)?;
        let (voice, warnings) = Worker::default().run(py, |mut options| {
            options.channel = channel;
            let recording = decode(&options)?.remove(0);
            Ok((Voice::of(&recording), recording.warnings().to_vec()))
        })?;
        warnings.iter().try_for_each(|warning| warn(py, audio.path(), warning))?;
        voice.map_err(|error| in_file(audio.path(), error))
    };
    let comparison = voice(&a)?.compare(&voice(&b)?);
    Ok((comparison.log_ratio, comparison.probability))
}

#[pyfunction]
pub fn link(
    py: Python,
    results: BTreeMap<String, Fields>,
    known: Option<&KnownVoices>,
) -> PyResult<BTreeMap<String, Timeline>> {
    let (mut linker, known) = (Linker::default(), known.map(|known| known.0.clone()).unwrap_or_default());
    for (id, fields) in results {
        let found = fields.diarization()?;
        linker.add(id, found.timeline, found.voices);
    }
    let linked = Worker::default().run(py, |_| Ok(linker.link(&known)))?;
    Ok(linked.into_iter().map(|(id, turns)| (id, Timeline(turns))).collect())
}
