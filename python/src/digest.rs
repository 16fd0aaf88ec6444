//! What passes between processes: digests, their outlines, and plans. All of them can be pickled.

use pyo3::prelude::*;
use pyo3::types::PyType;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Error;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// What a scan kept of some logs.
#[pyclass(frozen, module = "ksleuth")]
pub(crate) struct Digest {
    inner: ksleuth_core::Digest,
    /// This is the fingerprint of the rules that it was scanned with.
    rules: u64,
}

impl Digest {
    pub(crate) fn new(inner: ksleuth_core::Digest, rules: u64) -> Self {
        Self { inner, rules }
    }

    pub(crate) fn made_with(&self, rules: u64) -> PyResult<&ksleuth_core::Digest> {
        if self.rules == rules {
            return Ok(&self.inner);
        }
        let paths = self.inner.paths();
        Err(Error::new_err(format!("the digest of {} was made with other rules", paths.first().unwrap_or(&"no log"))))
    }
}

#[pymethods]
impl Digest {
    /// The files that were read, wholly or in part.
    #[getter]
    fn paths(&self) -> Vec<&str> {
        self.inner.paths().into_iter().collect()
    }

    /// Each file that could not be read, or not to its end, with the reason.
    #[getter]
    fn problems(&self) -> Vec<(&str, &str)> {
        self.inner.problems().collect()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Recipe<'py>> {
        pickle(&py.get_type::<Self>(), &(&self.inner, self.rules))
    }

    #[staticmethod]
    fn _unpickle(py: Python, version: &str, bytes: &[u8]) -> PyResult<Self> {
        unpickle(py, version, bytes).map(|(inner, rules)| Self { inner, rules })
    }
}

/// Makes one digest of those of different logs.
#[pyfunction]
pub(crate) fn merge(py: Python, digests: &Bound<PyAny>) -> PyResult<Digest> {
    let mut all: Option<Digest> = None;
    for digest in digests.try_iter()? {
        let digest: Py<Digest> = digest?.extract()?;
        let all = all.get_or_insert_with(|| Digest::new(Default::default(), digest.get().rules));
        let other = digest.get().made_with(all.rules)?;
        py.detach(|| all.inner.merge(other.clone()));
    }
    all.ok_or_else(|| Error::new_err("there is no digest to merge"))
}

/// What a digest says of the clusters that its logs are of.
#[pyclass(frozen, module = "ksleuth")]
pub(crate) struct Outline(pub ksleuth_core::Outline);

#[pymethods]
impl Outline {
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Recipe<'py>> {
        pickle(&py.get_type::<Self>(), &self.0)
    }

    #[staticmethod]
    fn _unpickle(py: Python, version: &str, bytes: &[u8]) -> PyResult<Self> {
        unpickle(py, version, bytes).map(Self)
    }
}

/// Which logs make up one cluster.
#[pyclass(frozen, module = "ksleuth")]
pub(crate) struct ClusterPlan(pub ksleuth_core::ClusterPlan);

#[pymethods]
impl ClusterPlan {
    /// The logs that could be tied to no cluster have none, nor has a lone cluster that logs no id.
    #[getter]
    fn name(&self) -> Option<&str> {
        self.0.name()
    }

    /// The positions, among the outlines, of the digests that have some of its logs.
    #[getter]
    fn digests(&self) -> Vec<usize> {
        self.0.digests().collect()
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Recipe<'py>> {
        pickle(&py.get_type::<Self>(), &self.0)
    }

    #[staticmethod]
    fn _unpickle(py: Python, version: &str, bytes: &[u8]) -> PyResult<Self> {
        unpickle(py, version, bytes).map(Self)
    }
}

/// A function, and the arguments with which it makes the object again.
type Recipe<'py> = (Bound<'py, PyAny>, (&'static str, Vec<u8>));

fn pickle<'py>(class: &Bound<'py, PyType>, value: &(impl Serialize + Sync)) -> PyResult<Recipe<'py>> {
    let bytes = class.py().detach(|| postcard::to_stdvec(value)).map_err(|error| Error::new_err(error.to_string()))?;
    Ok((class.getattr("_unpickle")?, (VERSION, bytes)))
}

fn unpickle<T: DeserializeOwned + Send>(py: Python, version: &str, bytes: &[u8]) -> PyResult<T> {
    if version != VERSION {
        return Err(Error::new_err(format!("it was pickled by ksleuth {version}, and this is {VERSION}")));
    }
    py.detach(|| postcard::from_bytes(bytes)).map_err(|error| Error::new_err(format!("the pickle is damaged: {error}")))
}
