//! The tasks on recordings.

use crate::batch::Request;
use crate::errors::{raised, seconds};
use crate::result::Fields;
use crate::turns::{Track, Turns, tracks};
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;
use whospoke::annotation::Transcript;
use whospoke::tasks::{Clip, Extras, Labelling, Manifest, Splitting};

#[pyfunction]
pub fn diarize(py: Python, request: Request) -> PyResult<Vec<(String, Fields)>> {
    let mut all = Vec::new();
    request.run(py, |batch, watch| {
        batch.diarize(None, None, watch, |input, found| {
            all.push((input.id.clone(), Fields::of(&found)));
            Ok(())
        })
    })?;
    Ok(all)
}

#[pyfunction]
pub fn link(py: Python, request: Request, earlier: BTreeMap<String, Fields>) -> PyResult<BTreeMap<String, Fields>> {
    let earlier = earlier.into_iter().map(|(id, own)| Ok((id, own.diarization()?))).collect::<PyResult<_>>()?;
    let linked = request.run(py, |batch, watch| batch.link(earlier, watch))?;
    Ok(linked.into_iter().map(|(id, found)| (id, Fields::of(&found))).collect())
}

#[pyfunction]
pub fn link_into(py: Python, request: Request, output: PathBuf) -> PyResult<BTreeMap<String, Vec<Track>>> {
    let linked = request.run(py, |batch, watch| batch.link_into(&output, watch))?;
    Ok(linked.into_iter().map(|(id, turns)| (id, tracks(&turns))).collect())
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Clips {
    per_turn: bool,
    clean: bool,
    min_length: f64,
    max_length: f64,
    /// Whether a manifest is Kaldi's, and not NeMo's.
    kaldi: Option<bool>,
}

/// Its path, its recording's id, its speaker, its start, its end and its duration.
type Cut = (PathBuf, String, String, f64, f64, f64);

#[pyfunction]
pub fn split(py: Python, request: Request, output: PathBuf, clips: Clips) -> PyResult<Vec<Cut>> {
    let mut splitting = Splitting::default();
    (splitting.per_turn, splitting.clean) = (clips.per_turn, clips.clean);
    (splitting.min_length, splitting.max_length) = (clips.min_length, clips.max_length);
    splitting.manifest = clips.kaldi.map(|kaldi| if kaldi { Manifest::Kaldi } else { Manifest::Nemo });
    let cut = |Clip { path, id, speaker, extent, duration, .. }| {
        (path, id, speaker, seconds(extent.start), seconds(extent.end), seconds(duration))
    };
    Ok(request.run(py, |batch, watch| batch.split(&output, &splitting, watch))?.into_iter().map(cut).collect())
}

/// A path, or else the text.
#[derive(FromPyObject)]
pub struct Words(Option<PathBuf>, String);

impl Words {
    fn read(&self) -> whospoke::Result<Labelling> {
        self.0.as_deref().map_or_else(|| Ok(Labelling::new(Transcript::new(&self.1))), Labelling::open)
    }
}

#[pyfunction]
pub fn label(
    py: Python,
    request: Request,
    words: Words,
    format: Option<&str>,
    output: Option<PathBuf>,
) -> PyResult<String> {
    let format = format.map(str::parse).transpose().map_err(raised)?;
    request.run(py, |batch, watch| batch.label(&words.read()?.saved_as(output.as_deref(), format)?, watch))
}

#[pyfunction]
pub fn report(
    py: Python,
    request: Request,
    output: PathBuf,
    reference: Option<Turns>,
    words: Option<Words>,
) -> PyResult<()> {
    request.run(py, |batch, watch| {
        let mut extras = Extras::default();
        extras.reference = reference.map(|turns| turns.read(watch)).transpose()?;
        extras.transcript = words.map(|words| words.read()).transpose()?.map(|own| (own.path, own.transcript));
        batch.report(&output, &extras, watch).map(drop)
    })
}
