//! The tasks on recordings.

use crate::batch::Request;
use crate::errors::{given, raised, seconds};
use crate::result::Fields;
use crate::turns::{Track, Turns, tracks};
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;
use whospoke::annotation::{Layout, Transcript};
use whospoke::tasks::{Clip, Extras, Labelling, Manifest, Muting, Splitting};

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
    full_length: bool,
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
    (splitting.per_turn, splitting.clean, splitting.full_length) = (clips.per_turn, clips.clean, clips.full_length);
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

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Form {
    format: Option<String>,
    per_word: bool,
    max_line_width: Option<i64>,
    max_line_count: Option<i64>,
    colours: bool,
}

impl Form {
    fn read(&self) -> PyResult<(Option<whospoke::annotation::TranscriptFormat>, Layout)> {
        let mut layout = Layout::default();
        (layout.per_word, layout.colours) = (self.per_word, self.colours);
        layout.max_line_width = given("max_line_width", self.max_line_width)?;
        layout.max_line_count = given("max_line_count", self.max_line_count)?;
        Ok((self.format.as_deref().map(str::parse).transpose().map_err(raised)?, layout))
    }
}

#[pyfunction]
pub fn label(py: Python, request: Request, words: Words, form: Form, output: Option<PathBuf>) -> PyResult<Vec<u8>> {
    let (format, layout) = form.read()?;
    request.run(py, |batch, watch| {
        let mut labelling = words.read()?.saved_as(output.as_deref(), format)?;
        labelling.layout = layout;
        batch.label(&labelling, watch)
    })
}

#[pyfunction]
pub fn label_into(
    py: Python,
    request: Request,
    folder: PathBuf,
    form: Form,
    output: PathBuf,
) -> PyResult<Vec<PathBuf>> {
    let (format, layout) = form.read()?;
    request.run(py, |batch, watch| batch.label_into((&folder, &output), format, &layout, watch))
}

/// What is muted, and each doubt's start, end, speaker and confidence.
type Muted = (Vec<(f64, f64)>, Vec<(f64, f64, String, f64)>);

#[pyfunction]
pub fn mute(py: Python, request: Request, output: PathBuf, speakers: Vec<String>, bleep: bool) -> PyResult<Muted> {
    let mut muting = Muting::default();
    (muting.speakers, muting.bleep) = (speakers, bleep);
    let muted = request.run(py, |batch, watch| batch.mute(&output, &muting, watch))?;
    let doubts = muted
        .doubts
        .into_iter()
        .map(|own| (seconds(own.span.start), seconds(own.span.end), own.speaker, own.confidence));
    Ok((muted.spans.iter().map(|span| (seconds(span.start), seconds(span.end))).collect(), doubts.collect()))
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
