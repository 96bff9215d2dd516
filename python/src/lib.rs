//! `whospoke._native`: the library's public API as plain Python data. `python/whospoke` gives it its Python manners.

#![deny(unsafe_code)]

mod audio;
mod batch;
mod errors;
mod listener;
mod models;
mod result;
mod tasks;
mod turns;
mod voices;
mod worker;

use pyo3::prelude::*;
use std::ffi::OsString;
use std::io::Write;

/// Runs the `whospoke` command, and gives its exit status.
#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| {
        let status = whospoke::cli::run(arguments);
        // Python's exit does not flush Rust's buffer. The commands have reported any failure to write.
        let _ = std::io::stdout().flush();
        status
    })
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::{
        command,
        listener::Listener,
        models::{EmbeddingModel, OverlapModel},
        result::{rename, without_gaps, write},
        tasks::{diarize, label, label_into, link, link_into, mute, report, split},
        turns::{as_id, read, score, stats},
        voices::{KnownVoices, compare},
    };
    use pyo3::prelude::*;

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        whospoke::audio::silence_caught_panics();
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }
}
