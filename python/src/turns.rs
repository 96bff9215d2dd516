//! Reading, counting and scoring: what needs turns and no audio.

use crate::errors::{duration, raised, seconds};
use crate::worker::{Watch, Worker};
use pyo3::prelude::*;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use whospoke::Timeline;
use whospoke::annotation::{Names, Protocol, Score, Span, text};
use whospoke::tasks::formats::statistics;
use whospoke::tasks::{Regions, TurnSet};

/// Its start, its end and its speaker.
pub type Track = (f64, f64, String);

pub fn timeline(turns: Vec<Track>) -> PyResult<Timeline> {
    let turn = |(start, end, label)| Ok((duration("a turn's start", start)?..duration("a turn's end", end)?, label));
    Timeline::from_turns(turns.into_iter().map(turn).collect::<PyResult<Vec<_>>>()?).map_err(raised)
}

pub fn tracks(timeline: &Timeline) -> Vec<Track> {
    timeline.tracks().map(|(span, label)| (seconds(span.start), seconds(span.end), label.to_owned())).collect()
}

/// One recording's turns, or the file that has them.
pub enum Recording {
    File(PathBuf),
    Given(Timeline),
}

pub enum Turns {
    /// Or a folder.
    File(PathBuf),
    ById(BTreeMap<String, Recording>),
}

// A derived reader would put its own error in the place of one that says which turn is wrong.
impl FromPyObject<'_, '_> for Recording {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        object.extract().map(Self::File).or_else(|_| timeline(object.extract()?).map(Self::Given))
    }
}

impl FromPyObject<'_, '_> for Turns {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        object.extract().map(Self::File).or_else(|_| object.extract().map(Self::ById))
    }
}

impl Turns {
    pub fn read(&self, watch: &Watch) -> whospoke::Result<TurnSet> {
        let recording = |(id, own): (&String, &Recording)| match own {
            Recording::File(path) => Ok((id.clone(), TurnSet::open(path, watch)?.named(id)?.clone())),
            Recording::Given(turns) => Ok((id.clone(), turns.clone())),
        };
        match self {
            Self::File(root) => TurnSet::open(root, watch),
            Self::ById(all) => all.iter().map(recording).collect(),
        }
    }

    pub fn speech(&self, watch: &Watch) -> whospoke::Result<TurnSet> {
        if let Self::File(root) = self { TurnSet::open_speech(root, watch) } else { self.read(watch) }
    }
}

/// The id that the library makes of this text.
#[pyfunction]
pub fn as_id(name: &str) -> String {
    text::field(name)
}

#[pyfunction]
pub fn read(py: Python, turns: Turns) -> PyResult<BTreeMap<String, Vec<Track>>> {
    Worker::ALONE.run(py, |watch| {
        Ok(turns.read(watch)?.recordings()?.into_iter().map(|(id, own)| (id.to_owned(), tracks(own))).collect())
    })
}

/// The JSON of each recording.
#[pyfunction]
pub fn stats(py: Python, turns: Turns, name: Vec<(String, String)>) -> PyResult<Vec<String>> {
    let work = |watch: &Watch| {
        let all = TurnSet::statistics(&[turns.read(watch)?], &Names::new(name)?, watch)?;
        watch.has_results.store(!all.is_empty(), Relaxed);
        Ok(all)
    };
    let all = Worker { has_folder: true, ..Worker::ALONE }.run(py, work)?;
    Ok(all.iter().map(|(id, figures)| statistics::json(id, figures)).collect())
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

#[derive(FromPyObject)]
pub enum Uem {
    File(PathBuf),
    ById(BTreeMap<String, Vec<Track>>),
    All(Vec<Track>),
}

/// The total, and each recording.
#[pyfunction]
pub fn score(
    py: Python,
    sides: (Turns, Turns),
    collar: f64,
    skip_overlap: bool,
    uem: Option<Uem>,
) -> PyResult<(Rates, BTreeMap<String, Rates>)> {
    let mut protocol = Protocol::default();
    (protocol.collar, protocol.skip_overlap) = (duration("collar", collar)?, skip_overlap);
    let spans = |regions| -> PyResult<Vec<Span>> { Ok(timeline(regions)?.speech()) };
    let regions = uem.map(|uem| match uem {
        Uem::File(root) => Ok(Regions::Uem(root)),
        Uem::ById(all) => {
            all.into_iter().map(|(id, own)| Ok((id, spans(own)?))).collect::<PyResult<_>>().map(Regions::ById)
        }
        Uem::All(all) => spans(all).map(Regions::All),
    });
    let regions = regions.transpose()?;
    let scores = Worker::ALONE
        .run(py, |watch| sides.0.read(watch)?.score(&sides.1.read(watch)?, protocol, regions.as_ref(), watch))?;
    Ok((rates(scores.total()), scores.recordings.into_iter().map(|(id, score)| (id, rates(score))).collect()))
}
