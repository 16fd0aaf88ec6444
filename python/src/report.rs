//! A report, and the ways to show it.

use ksleuth_core::report::{self, Detail, TextStyle};
use pyo3::prelude::*;

use crate::Error;

/// Everything that an analysis found.
#[pyclass(frozen, module = "ksleuth")]
pub(crate) struct Report(pub report::Report);

#[pymethods]
impl Report {
    /// Opens a report that this or an earlier release saved.
    #[staticmethod]
    fn from_json(py: Python, json: &str) -> PyResult<Self> {
        py.detach(|| report::Report::from_json(json.as_bytes()))
            .map(Self)
            .map_err(|error| Error::new_err(error.to_string()))
    }

    /// What `ksleuth --format json` writes.
    fn to_json(&self, py: Python) -> String {
        py.detach(|| self.0.to_json())
    }

    /// The same as dictionaries and lists.
    fn to_dict<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("json")?.call_method1("loads", (self.to_json(py),))
    }

    /// The first screen, or with `all` every incident.
    #[pyo3(signature = (*, all=false))]
    fn to_text(&self, py: Python, all: bool) -> String {
        py.detach(|| self.0.to_text(detail(all), TextStyle::default()))
    }

    /// A postmortem of the first incident, or with `all` of each.
    #[pyo3(signature = (*, all=false))]
    fn to_markdown(&self, py: Python, all: bool) -> String {
        py.detach(|| self.0.to_markdown(detail(all)))
    }

    /// The same as a page. Its pictures need a detailed report.
    #[pyo3(signature = (*, all=false))]
    fn to_html(&self, py: Python, all: bool) -> String {
        py.detach(|| self.0.to_html(detail(all)))
    }

    /// A copy with aliases for names and addresses. A detailed report knows more of the names.
    fn redact(&self, py: Python) -> Self {
        py.detach(|| Self(self.0.clone().redact()))
    }

    fn __str__(&self, py: Python) -> String {
        self.to_text(py, false)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>, (String,))> {
        Ok((py.get_type::<Self>().getattr("from_json")?, (self.to_json(py),)))
    }
}

fn detail(all: bool) -> Detail {
    if all { Detail::Everything } else { Detail::Answer }
}
