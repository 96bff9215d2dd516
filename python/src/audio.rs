//! A recording, in the forms that `whospoke/_audio.py` reduces all others to.

use crate::errors::natural;
use ndarray::ArrayView2;
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use whospoke::audio::Source;
use whospoke::{Options, Recording};

/// An array has a row for each channel, and comes with its rate.
#[derive(FromPyObject)]
pub enum Audio<'py> {
    Single(PyReadonlyArray2<'py, f32>, i64),
    Double(PyReadonlyArray2<'py, f64>, i64),
    Short(PyReadonlyArray2<'py, i16>, i64),
    Bytes(PyBackedBytes),
    File(PathBuf),
}

pub type Decode<'a> = Box<dyn FnOnce(&Options) -> whospoke::Result<Vec<Recording>> + Send + 'a>;

impl Audio<'_> {
    pub fn path(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// The decoding, for a thread that does not hold the GIL.
    pub fn decoding(&self, py: Python) -> PyResult<Decode<'_>> {
        match self {
            Self::Single(samples, rate) => of_array(samples.as_array(), 1.0, *rate),
            Self::Double(samples, rate) => of_array(samples.as_array(), 1.0, *rate),
            Self::Short(samples, rate) => of_array(samples.as_array(), 32768.0, *rate),
            Self::Bytes(bytes) => {
                let bytes = Cursor::new(bytes.clone_ref(py));
                Ok(Box::new(|options| options.decode(Source::from_reader(bytes)?)))
            }
            Self::File(path) => Ok(Box::new(move |options| options.decode(Source::open(path)?))),
        }
    }
}

fn of_array<T: Copy + Into<f64> + Sync>(samples: ArrayView2<T>, full_scale: f64, rate: i64) -> PyResult<Decode> {
    let rate = natural("sample_rate", rate)?;
    Ok(Box::new(move |options| options.decode_array(samples, full_scale, rate)))
}
