//! `ksleuth._native`, which the Python package exports. Its types and their documentation are in `_native.pyi`.

mod analyzer;
mod digest;
mod inputs;
mod report;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;

pyo3::create_exception!(ksleuth, Error, PyException, "Logs, rules or a digest could not be used.");

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::Error;
    #[pymodule_export]
    use super::analyzer::Analyzer;
    #[pymodule_export]
    use super::digest::{ClusterPlan, Digest, Outline, merge};
    #[pymodule_export]
    use super::report::Report;

    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "Python has this name for it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
