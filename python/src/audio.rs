//! A recording, in the forms that `whospoke/_audio.py` reduces all others to.

use crate::errors::{natural, raised};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::path::PathBuf;

/// An array has a row for each channel, and comes with its rate.
#[derive(FromPyObject)]
pub enum Audio<'py> {
    Single(PyReadonlyArray2<'py, f32>, i64),
    Double(PyReadonlyArray2<'py, f64>, i64),
    Short(PyReadonlyArray2<'py, i16>, i64),
    Bytes(PyBackedBytes),
    File(PathBuf),
    Tracks(Vec<(String, Audio<'py>)>),
}

impl Audio<'_> {
    /// It can be read without the GIL.
    pub fn borrowed(&self, py: Python) -> PyResult<whospoke::Audio<'_>> {
        let hertz = |rate: &i64| natural("sample_rate", *rate);
        let audio = match self {
            Self::Single(samples, rate) => whospoke::Audio::from_array(samples.as_array(), 1.0, hertz(rate)?),
            Self::Double(samples, rate) => whospoke::Audio::from_array(samples.as_array(), 1.0, hertz(rate)?),
            Self::Short(samples, rate) => whospoke::Audio::from_array(samples.as_array(), 32768.0, hertz(rate)?),
            Self::Bytes(bytes) => whospoke::Audio::from_bytes(bytes.clone_ref(py)),
            Self::File(path) => py.detach(|| whospoke::Audio::open(path)),
            Self::Tracks(tracks) => {
                let tracks = tracks.iter().map(|(speaker, audio)| Ok((speaker.clone(), audio.borrowed(py)?)));
                whospoke::Audio::from_tracks(tracks.collect::<PyResult<Vec<_>>>()?)
            }
        };
        audio.map_err(raised)
    }
}
