//! The library's errors and warnings, as Python's.

use pyo3::exceptions::{PyConnectionError, PyFileExistsError, PyOSError, PyValueError};
use pyo3::prelude::*;
use std::time::Duration;
use whospoke::{Error, Vocabulary, Warning};

pyo3::import_exception!(whospoke._errors, InputError);

/// The library's parameters as keywords.
pub struct Keywords;

impl Vocabulary for Keywords {
    fn name(&self, parameter: &str) -> String {
        if parameter == "rate" { "sample_rate" } else { parameter }.into()
    }

    fn given(&self, parameter: &str, value: Option<&str>) -> String {
        let literal = |value: &str| if value.parse::<f64>().is_ok() { value.to_owned() } else { format!("{value:?}") };
        format!("`{}={}`", self.name(parameter), value.map_or("True".into(), literal))
    }
}

pub fn raised(error: Error) -> PyErr {
    let message = error.explain(&Keywords).to_string();
    let (path, cause) = match &error {
        Error::File { path, cause, .. } => (Some(path.as_os_str().to_owned()), &**cause),
        error => (None, error),
    };
    match cause {
        // With a number, Python picks the subclass, such as FileNotFoundError.
        Error::Io(fault) | Error::Write(fault) => match fault.raw_os_error() {
            Some(number) => {
                let text = cause.explain(&Keywords).to_string();
                PyOSError::new_err((number, text, path, cfg!(windows).then_some(number)))
            }
            None => PyOSError::new_err(message),
        },
        Error::Kept(_) => PyFileExistsError::new_err(message),
        Error::Fetch(_) => PyConnectionError::new_err(message),
        _ if error.is_about_arguments() => PyValueError::new_err(message),
        _ => InputError::new_err(message),
    }
}

pub fn worded(warning: &Warning) -> String {
    warning.explain(&Keywords).to_string()
}

pub fn warn(py: Python, message: String) -> PyResult<()> {
    py.import("whospoke._errors")?.call_method1("warn", (message,)).map(drop)
}

/// A negative number is a bad value like any other, and no `OverflowError`.
pub fn natural<T: TryFrom<i64>>(name: &str, number: i64) -> PyResult<T> {
    let refusal = || PyValueError::new_err(format!("{name} is {number}; give a positive number of a usual size"));
    T::try_from(number).ok().filter(|_| number > 0).ok_or_else(refusal)
}

pub fn given(name: &str, number: Option<i64>) -> PyResult<Option<usize>> {
    number.map(|number| natural(name, number)).transpose()
}

pub fn duration(name: &str, seconds: f64) -> PyResult<Duration> {
    Duration::try_from_secs_f64(seconds)
        .map_err(|_| PyValueError::new_err(format!("{name} is {seconds}; give seconds, from 0 up")))
}

/// The float that is nearest, so that 1.234 prints as that.
pub fn seconds(time: Duration) -> f64 {
    time.as_nanos() as f64 / 1e9
}
