//! The library's errors and warnings, as Python's.

use crate::cli::failure::Failure;
use pyo3::exceptions::{PyConnectionError, PyOSError, PyValueError};
use pyo3::prelude::*;
use std::path::Path;
use std::time::Duration;
use whospoke::Error;

pyo3::import_exception!(whospoke._errors, InputError);

/// The Rust names in the remedies, and the keywords that stand for them.
const KEYWORDS: [(&str, &str); 2] =
    [("`Channel::One(1)`", "`channel=1`"), ("use `OverlapModel::load`", "give `overlap_model`")];

pub fn raised(error: Error) -> PyErr {
    match error {
        Error::File { path, cause, .. } => in_file(Some(&path), *cause),
        error => in_file(None, error),
    }
}

/// For an error from a function that does not know the file.
pub fn in_file(path: Option<&Path>, cause: Error) -> PyErr {
    let message = path.map_or(cause.to_string(), |path| format!("{}: {cause}", path.display()));
    let message = KEYWORDS.iter().fold(message, |message, (rust, python)| message.replace(rust, python));
    match cause {
        // With a number, Python picks the subclass, such as FileNotFoundError.
        Error::Io(cause) => match cause.raw_os_error() {
            Some(number) => {
                let text = format!("cannot be read ({}); check the path and its permissions", cause.kind());
                let path = path.map(|path| path.as_os_str().to_owned());
                PyOSError::new_err((number, text, path, cfg!(windows).then_some(number)))
            }
            None => PyOSError::new_err(message),
        },
        Error::Fetch(_) => PyConnectionError::new_err(message),
        Error::Setting { name: "rate", .. } => PyValueError::new_err(format!("sample_{message}")),
        Error::Setting { .. } => PyValueError::new_err(message),
        Error::Invalid(_) if path.is_none() => PyValueError::new_err(message),
        _ => InputError::new_err(message),
    }
}

pub fn raised_by_command(failure: Failure) -> PyErr {
    match failure {
        Failure::Usage(message) | Failure::File(message) => InputError::new_err(message),
        Failure::Reported | Failure::ClosedPipe => InputError::new_err("it cannot be read"),
    }
}

pub fn warn(py: Python, path: Option<&Path>, warning: &str) -> PyResult<()> {
    let message = path.map_or(warning.to_owned(), |path| format!("{}: {warning}", path.display()));
    py.import("whospoke._errors")?.call_method1("warn", (message,)).map(drop)
}

/// A negative number is a bad value like any other, and no `OverflowError`.
pub fn natural<T: TryFrom<i64>>(name: &str, number: i64) -> PyResult<T> {
    let refusal = || PyValueError::new_err(format!("{name} is {number}; give a positive number of a usual size"));
    T::try_from(number).ok().filter(|_| number > 0).ok_or_else(refusal)
}

pub fn duration(name: &str, seconds: f64) -> PyResult<Duration> {
    Duration::try_from_secs_f64(seconds)
        .map_err(|_| PyValueError::new_err(format!("{name} is {seconds}; give seconds, from 0 up")))
}

/// The float that is nearest, so that 1.234 prints as that.
pub fn seconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e9
}
