//! `whospoke._native`: the library's public API as plain Python data. `python/whospoke` gives it its Python manners.

#![deny(unsafe_code)]

mod audio;
#[path = "../../src/cli/main.rs"]
mod cli;
mod diarizer;
mod errors;
mod listener;
mod result;
mod turns;
mod voices;
mod worker;

// The command line looks for its modules at the root of the crate.
use cli::*;
use pyo3::prelude::*;
use std::ffi::OsString;
use std::io::Write;

/// Runs the `whospoke` command, and gives its exit status.
#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| {
        let status = cli::run(arguments);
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
        diarizer::{OverlapModel, diarize},
        listener::Listener,
        result::{rename, write},
        turns::{Timeline, label, read, read_regions, score},
        voices::{KnownVoices, compare, link},
    };
    use pyo3::prelude::*;

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        whospoke::audio::silence_caught_panics();
        module.add("VERSION", env!("CARGO_PKG_VERSION"))
    }
}
