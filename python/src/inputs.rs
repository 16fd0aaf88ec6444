//! The paths, bytes and streams that Python hands in.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::PathBuf;
use std::sync::OnceLock;

use ksleuth_core::Input;
use ksleuth_files::{Entry, LiveFile};
use pyo3::exceptions::{PyException, PyOSError, PyTypeError};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::Error;

/// Each read from a stream takes the GIL, so it asks for this much.
const READ_SIZE: usize = 1 << 20;
/// A report gives this name to bytes that came without one.
const UNNAMED: &str = "bytes";

pub(crate) enum Given {
    Path(PathBuf),
    Bytes(String, PyBackedBytes),
    Stream(String, Py<PyAny>),
}

impl FromPyObject<'_, '_> for Given {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        if let Ok(bytes) = given.extract() {
            Ok(Self::Bytes(UNNAMED.to_owned(), bytes))
        } else if let Ok((name, bytes)) = given.extract() {
            Ok(Self::Bytes(name, bytes))
        } else if let Ok((name, stream)) = given.extract::<(String, Bound<PyAny>)>()
            && stream.hasattr("read")?
        {
            Ok(Self::Stream(name, stream.unbind()))
        } else if let Ok(path) = given.extract() {
            Ok(Self::Path(path))
        } else {
            let wanted = "a log is a path, bytes, or a name paired with bytes or a binary file";
            Err(PyTypeError::new_err(format!("{wanted}, not {}", given.get_type().name()?)))
        }
    }
}

pub(crate) struct Inputs {
    given: Vec<Given>,
    /// This is the first exception that a stream raised, after that one's name.
    failure: OnceLock<(String, PyErr)>,
}

impl Inputs {
    /// A path that leads nowhere is a mistake of the caller's, unlike a bad file in a folder.
    pub(crate) fn new(given: Vec<Given>) -> PyResult<Self> {
        let inputs = Self { given, failure: OnceLock::new() };
        for path in inputs.paths() {
            if let Err(error) = path.metadata() {
                return Err(PyOSError::new_err((
                    error.raw_os_error(),
                    error.kind().to_string(),
                    path.as_os_str().to_owned(),
                )));
            }
        }
        Ok(inputs)
    }

    pub(crate) fn all(&self) -> Vec<Input<'_>> {
        let others = self.given.iter().filter_map(|given| match given {
            Given::Path(_) => None,
            Given::Bytes(name, bytes) => Some(Input::from_bytes(name, bytes)),
            Given::Stream(name, object) => {
                let stream = Stream { name, object, failure: &self.failure };
                Some(Input::new(name, || Ok(BufReader::with_capacity(READ_SIZE, stream))))
            }
        });
        ksleuth_files::find(self.paths()).into_iter().map(file).chain(others).collect()
    }

    /// Whoever gave a stream may want to try it again, so its failure is more than a note.
    pub(crate) fn raise_failure(self, py: Python) -> PyResult<()> {
        let Some((name, cause)) = self.failure.into_inner() else { return Ok(()) };
        if !cause.is_instance_of::<PyException>(py) {
            return Err(cause);
        }
        let error = Error::new_err(format!("{name}: {cause}"));
        error.set_cause(py, Some(cause));
        Err(error)
    }

    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.given.iter().filter_map(|given| if let Given::Path(path) = given { Some(path) } else { None })
    }
}

fn file<'a>(Entry { path, size }: Entry) -> Input<'a> {
    let name = path.to_string_lossy().into_owned();
    match size {
        // A pipe has no size, and cannot seek.
        Ok(0) => Input::new(&name, || File::open(path)),
        Ok(size) => Input::seekable(&name, move || Ok(LiveFile::new(File::open(path)?, size))),
        Err(reason) => Input::skipped(&name, &reason),
    }
}

struct Stream<'a> {
    name: &'a str,
    object: &'a Py<PyAny>,
    failure: &'a OnceLock<(String, PyErr)>,
}

impl Stream<'_> {
    fn fill(&self, py: Python, buffer: &mut [u8]) -> PyResult<usize> {
        let read = self.object.call_method1(py, "read", (buffer.len(),))?;
        let bytes: PyBackedBytes =
            read.extract(py).map_err(|_| PyTypeError::new_err("it is not opened in binary mode"))?;
        let room =
            buffer.get_mut(..bytes.len()).ok_or_else(|| PyOSError::new_err("it gave more than it was asked for"))?;
        room.copy_from_slice(&bytes);
        Ok(bytes.len())
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        Python::attach(|py| self.fill(py, buffer)).map_err(|error| {
            self.failure.get_or_init(|| (self.name.to_owned(), error));
            io::Error::other("its stream failed")
        })
    }
}
