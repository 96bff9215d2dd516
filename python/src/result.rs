//! A result as plain data, so that it pickles, and back for what only the library can do with it.

use crate::errors::{duration, raised, seconds, worded};
use crate::turns::timeline;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use std::collections::BTreeMap;
use whospoke::annotation::{Format, Names};
use whospoke::{Change, Count, Diarization, Voice};

#[derive(FromPyObject, IntoPyObject)]
#[pyo3(from_item_all)]
pub struct Fields {
    /// Each has its start, its end and its speaker. They are in order.
    turns: Vec<(f64, f64, String)>,
    /// For each turn, or for none.
    confidence: Vec<f64>,
    channels: BTreeMap<String, usize>,
    posterior: BTreeMap<usize, f64>,
    changes: Vec<f64>,
    duration: f64,
    gaps: Vec<(f64, f64)>,
    telephone: bool,
    names: BTreeMap<String, f64>,
    /// As JSON, which holds the version of the embeddings.
    voices: BTreeMap<String, String>,
    /// They are worded, and do not go back.
    warnings: Vec<String>,
}

impl Fields {
    pub fn of(found: &Diarization) -> Self {
        let stored = |voice| serde_json::to_string(voice).expect("a voice is numbers and a string");
        Self {
            turns: crate::turns::tracks(&found.timeline),
            confidence: found.confidence.clone(),
            channels: found.channels.clone(),
            posterior: found.posterior.iter().map(|count| (count.speakers, count.probability)).collect(),
            changes: found.changes.iter().map(|change| seconds(change.time)).collect(),
            duration: seconds(found.duration),
            gaps: found.gaps.iter().map(|gap| (seconds(gap.start), seconds(gap.end))).collect(),
            telephone: found.telephone,
            names: found.names.clone(),
            voices: found.voices.iter().map(|(label, voice)| (label.clone(), stored(voice))).collect(),
            warnings: found.warnings.iter().map(worded).collect(),
        }
    }

    pub fn diarization(self) -> PyResult<Diarization> {
        let mut found = Diarization::of_turns(timeline(self.turns)?, duration("duration", self.duration)?);
        let count = |(speakers, probability)| {
            let mut count = Count::default();
            (count.speakers, count.probability) = (speakers, probability);
            count
        };
        let change = |time| {
            let mut change = Change::default();
            change.time = duration("a change", time)?;
            Ok(change)
        };
        let voice = |(label, stored): (String, String)| match serde_json::from_str::<Voice>(&stored) {
            Ok(voice) => Ok((label, voice)),
            Err(error) => Err(PyValueError::new_err(error.to_string())),
        };
        found.posterior = self.posterior.into_iter().map(count).collect();
        found.changes = self.changes.into_iter().map(change).collect::<PyResult<_>>()?;
        found.voices = self.voices.into_iter().map(voice).collect::<PyResult<_>>()?;
        (found.confidence, found.channels, found.names) = (self.confidence, self.channels, self.names);
        let gap = |(start, end)| Ok(duration("a gap", start)?..duration("a gap", end)?);
        found.gaps = self.gaps.into_iter().map(gap).collect::<PyResult<_>>()?;
        found.telephone = self.telephone;
        Ok(found)
    }
}

#[pyfunction]
pub fn write(fields: Fields, format: &str, id: &str) -> PyResult<String> {
    let format: Format = format.parse().map_err(raised)?;
    Ok(fields.diarization()?.to_text(format, id))
}

#[pyfunction]
pub fn rename(fields: Fields, names: BTreeMap<String, String>) -> PyResult<Fields> {
    let (warnings, names) = (fields.warnings.clone(), Names::new(names).map_err(raised)?);
    Ok(Fields { warnings, ..Fields::of(&fields.diarization()?.rename(|label| names.of(label))) })
}

/// The turns on the clock of a program that counts samples.
#[pyfunction]
pub fn without_gaps(fields: Fields) -> PyResult<Vec<crate::turns::Track>> {
    fields.diarization().map(|found| crate::turns::tracks(&found.timeline.without_gaps(&found.gaps)))
}
