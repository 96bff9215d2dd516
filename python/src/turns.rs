//! Reading, scoring and labelling: what needs turns and no audio.

use crate::cli::records;
use crate::errors::{duration, in_file, raised, raised_by_command, seconds, warn};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;
use whospoke::annotation::{Protocol, Score, Transcript, TranscriptFormat};

/// Unlike a list of turns, it keeps the regions that an RTTM file leaves unscored.
#[pyclass(frozen, module = "whospoke._native")]
pub struct Timeline(pub whospoke::Timeline);

#[pymethods]
impl Timeline {
    #[new]
    fn new(turns: Vec<(f64, f64, String)>) -> PyResult<Self> {
        timeline(turns).map(Self)
    }

    fn turns(&self) -> Vec<(f64, f64, String)> {
        tracks(&self.0)
    }
}

pub fn timeline(turns: Vec<(f64, f64, String)>) -> PyResult<whospoke::Timeline> {
    let turn = |(start, end, label)| Ok((duration("a turn's start", start)?..duration("a turn's end", end)?, label));
    whospoke::Timeline::from_turns(turns.into_iter().map(turn).collect::<PyResult<Vec<_>>>()?).map_err(raised)
}

pub fn tracks(timeline: &whospoke::Timeline) -> Vec<(f64, f64, String)> {
    timeline.tracks().map(|(span, label)| (seconds(span.start), seconds(span.end), label.to_owned())).collect()
}

/// A file or a folder, by recording. With `names_matter`, a name that is not Unicode is refused.
#[pyfunction]
pub fn read(py: Python, path: PathBuf, names_matter: bool) -> PyResult<BTreeMap<String, Timeline>> {
    let mut warnings = Vec::new();
    let all = py.detach(|| {
        let all = records::turns_with(&path, |path, warning| warnings.push((path.to_owned(), warning)))?;
        all.values().filter(|_| names_matter).try_for_each(|(path, turns)| records::check_names(path, turns))?;
        Ok(all)
    });
    warnings.iter().try_for_each(|(path, warning)| warn(py, Some(path), warning))?;
    Ok(all.map_err(raised_by_command)?.into_iter().map(|(id, (_, turns))| (id, Timeline(turns))).collect())
}

/// A UEM file or a folder of them, by the `ids` that it names.
#[pyfunction]
pub fn read_regions(py: Python, path: PathBuf, ids: Vec<String>) -> PyResult<BTreeMap<String, Vec<(f64, f64)>>> {
    let recordings = ids.into_iter().map(|id| (id, Default::default())).collect();
    let all = py.detach(|| records::regions(&path, &recordings)).map_err(raised_by_command)?.into_iter();
    Ok(all
        .map(|(id, spans)| (id, spans.iter().map(|span| (seconds(span.start), seconds(span.end))).collect()))
        .collect())
}

#[derive(IntoPyObject)]
pub struct Rates {
    der: Option<f64>,
    miss: Option<f64>,
    false_alarm: Option<f64>,
    confusion: Option<f64>,
    jer: Option<f64>,
    change_precision: Option<f64>,
    change_recall: Option<f64>,
    speech: f64,
    reference_speakers: usize,
    hypothesis_speakers: usize,
}

fn rates(score: Score) -> Rates {
    Rates {
        der: score.der(),
        miss: score.miss(),
        false_alarm: score.false_alarm(),
        confusion: score.confusion(),
        jer: score.jer(),
        change_precision: score.change_precision(),
        change_recall: score.change_recall(),
        speech: score.speech,
        reference_speakers: score.reference_speakers,
        hypothesis_speakers: score.hypothesis_speakers,
    }
}

/// A reference, a hypothesis, and the regions to score.
type Pair = (Py<Timeline>, Py<Timeline>, Option<Py<Timeline>>);

/// The total, and then each pair.
#[pyfunction]
pub fn score(py: Python, pairs: Vec<Pair>, collar: f64, skip_overlap: bool) -> PyResult<Vec<Rates>> {
    let mut protocol = Protocol::default();
    (protocol.collar, protocol.skip_overlap) = (duration("collar", collar)?, skip_overlap);
    let score = |(reference, hypothesis, regions): &Pair| {
        let regions = regions.as_ref().map(|regions| regions.get().0.speech());
        protocol.score(&reference.get().0, &hypothesis.get().0, regions.as_deref())
    };
    let scores = py.detach(|| pairs.iter().map(score).collect::<whospoke::Result<Vec<_>>>()).map_err(raised)?;
    Ok([scores.iter().copied().sum()].into_iter().chain(scores).map(rates).collect())
}

/// Takes the transcript from `path` if there is one, and else from `text`.
#[pyfunction]
pub fn label(
    py: Python,
    path: Option<PathBuf>,
    text: &str,
    turns: &Timeline,
    format: Option<&str>,
) -> PyResult<String> {
    let format = format.map(|format| match &*format.to_lowercase() {
        "txt" | "text" => Ok(TranscriptFormat::Text),
        "md" | "markdown" => Ok(TranscriptFormat::Markdown),
        "srt" => Ok(TranscriptFormat::Srt),
        "vtt" => Ok(TranscriptFormat::Vtt),
        "json" => Ok(TranscriptFormat::Json),
        _ => Err(PyValueError::new_err(format!("format is {format:?}; give txt, md, srt, vtt or json"))),
    });
    let (format, mut warnings) = (format.transpose()?, Vec::new());
    let transcript = path.as_ref().map_or_else(|| Ok(Transcript::new(text)), Transcript::open).map_err(raised)?;
    let format = format.unwrap_or(transcript.format());
    let labelled = py.detach(|| transcript.label_as(format, &turns.0, |warning| warnings.push(warning)));
    warnings.iter().try_for_each(|warning| warn(py, path.as_deref(), warning))?;
    labelled.map_err(|error| in_file(path.as_deref(), error))
}
