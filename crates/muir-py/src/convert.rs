//! Errors and settings, between Rust and Python.

use std::fmt;
use std::path::PathBuf;

use muir::settings::{Table, Toml};
use muir::{Destination, Error};
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyRange, PyTuple};

/// An exception on its way through the library. The command prints it with its traceback.
#[derive(Debug)]
struct Raised(PyErr);

impl fmt::Display for Raised {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let lines = Python::attach(|py| -> PyResult<Vec<String>> {
            py.import("traceback")?
                .call_method1("format_exception", (self.0.clone_ref(py).into_value(py),))?
                .extract()
        });
        formatter
            .write_str(lines.map_or_else(|_| self.0.to_string(), |lines| lines.concat()).trim_end())
    }
}

impl std::error::Error for Raised {}

/// Ctrl-C inside a user's code is an interruption like any other.
pub fn carry(exception: PyErr) -> Error {
    if Python::attach(|py| exception.is_instance_of::<PyKeyboardInterrupt>(py)) {
        return Error::Interrupted;
    }
    Error::External(Box::new(Raised(exception)))
}

/// The exception that was carried, or else one for the kind of error.
pub fn raise(error: Error) -> PyErr {
    match error {
        Error::External(cause) => match cause.downcast::<Raised>() {
            Ok(raised) => raised.0,
            Err(other) => PyRuntimeError::new_err(other.to_string()),
        },
        Error::Interrupted => PyKeyboardInterrupt::new_err(()),
        Error::Write { .. } => PyOSError::new_err(error.to_string()),
        _ if error.is_bad_input() => PyValueError::new_err(error.to_string()),
        _ => PyRuntimeError::new_err(error.to_string()),
    }
}

pub fn to_json(value: &impl serde::Serialize) -> muir::Result<String> {
    serde_json::to_string(value).map_err(|cause| Error::Failed(cause.to_string()))
}

fn to_toml(value: &Bound<PyAny>) -> PyResult<Toml> {
    Ok(if let Ok(truth) = value.cast::<PyBool>() {
        truth.is_true().into()
    } else if value.is_instance_of::<PyInt>() {
        Toml::Integer(value.extract()?)
    } else if value.is_instance_of::<PyFloat>() {
        Toml::Float(value.extract()?)
    } else if let Ok(text) = value.extract::<PathBuf>() {
        text.to_string_lossy().into_owned().into()
    } else if let Ok(keys) = value.cast::<PyDict>() {
        Table::from_iter(overrides(keys)?).into()
    } else if value.is_instance_of::<PyList>()
        || value.is_instance_of::<PyTuple>()
        || value.is_instance_of::<PyRange>()
    {
        Toml::Array(value.try_iter()?.map(|item| to_toml(&item?)).collect::<PyResult<_>>()?)
    } else if value.hasattr("tolist")? {
        to_toml(&value.call_method0("tolist")?)?
    } else {
        return Err(PyTypeError::new_err(format!(
            "a setting is a number, text, a path, a list or a dict, not {}; give an environment other arguments with functools.partial",
            value.repr()?
        )));
    })
}

/// Settings by their dotted keys.
pub fn overrides(settings: &Bound<PyDict>) -> PyResult<Vec<(String, Toml)>> {
    settings.iter().map(|(key, value)| Ok((key.extract()?, to_toml(&value)?))).collect()
}

pub fn destination((out, overwrite): (Option<PathBuf>, bool)) -> Destination {
    match out {
        None => Destination::Inside("runs".into()),
        Some(path) if overwrite => Destination::Overwrite(path),
        Some(path) => Destination::At(path),
    }
}
