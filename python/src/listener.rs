//! The library's `Listener`, on interleaved samples.

use crate::batch::Common;
use crate::errors::{duration, natural, raised, seconds};
use crate::worker::Worker;
use numpy::PyReadonlyArray1;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use whospoke::{Diarizer, ListenOptions, LiveTurn};

/// Its start, end, speaker, `at` and channel.
type Decided = (f64, f64, String, f64, usize);

#[pyclass(module = "whospoke._native")]
pub struct Listener(Option<whospoke::Listener>);

#[pymethods]
impl Listener {
    #[new]
    fn new(rate: i64, delay: f64, channels: i64, common: Common) -> PyResult<Self> {
        let mut options = ListenOptions::default();
        (options.delay, options.channels) = (duration("delay", delay)?, natural("channels", channels)?);
        (options.channel, options.names, options.voices) = (common.channel()?, common.names()?, common.voices());
        let (diarizer, rate) = (Diarizer::new(common.settings()?), natural("sample_rate", rate)?);
        diarizer.and_then(|diarizer| diarizer.listen(rate, &options)).map(Some).map(Self).map_err(raised)
    }

    fn push(&mut self, py: Python, samples: PyReadonlyArray1<f32>) -> PyResult<Vec<Decided>> {
        let (listener, samples) = (self.0.as_mut().ok_or_else(finished)?, samples.as_slice()?);
        Worker::ALONE.run(py, |_| listener.push(samples)).map(plain)
    }

    fn finish(&mut self, py: Python) -> PyResult<Vec<Decided>> {
        let listener = self.0.take().ok_or_else(finished)?;
        Worker::ALONE.run(py, |_| Ok(listener.finish())).map(plain)
    }
}

fn finished() -> PyErr {
    PyValueError::new_err("this listener has finished; make another for a new stream")
}

fn plain(turns: Vec<LiveTurn>) -> Vec<Decided> {
    let plain = |turn: LiveTurn| (seconds(turn.start), seconds(turn.end), turn.speaker, seconds(turn.at), turn.channel);
    turns.into_iter().map(plain).collect()
}
