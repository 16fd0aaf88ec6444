//! The analysis, which runs without the GIL.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use ksleuth_core::{Input, OptionError, Options, RuleSet};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use rayon::ThreadPoolBuilder;

use crate::Error;
use crate::digest::{ClusterPlan, Digest, Outline};
use crate::inputs::{Given, Inputs};
use crate::report::Report;

/// An error names at most this many of the files that could not be read.
const MOST_NAMED: usize = 5;

type Core<'r> = ksleuth_core::Analyzer<'r>;

self_cell::self_cell!(
    struct WithRules {
        owner: RuleSet,
        #[not_covariant]
        dependent: Core,
    }
);

/// Applies the built-in rules, and yours, to logs.
#[pyclass(frozen, module = "ksleuth")]
pub(crate) struct Analyzer {
    core: WithRules,
    threads: Option<NonZeroUsize>,
}

#[pymethods]
impl Analyzer {
    #[new]
    #[pyo3(signature = (*, rules=vec![], since=None, until=None, tz=None, input_tz=vec![], clusters=vec![], detailed=false, threads=None))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords in Python")]
    fn new(
        py: Python,
        rules: Vec<PathBuf>,
        since: Option<&str>,
        until: Option<&str>,
        tz: Option<&str>,
        input_tz: Vec<String>,
        clusters: Vec<String>,
        detailed: bool,
        threads: Option<NonZeroUsize>,
    ) -> PyResult<Self> {
        let mut options = Options::default();
        options.since = since.map(|text| parse("since", text)).transpose()?;
        options.until = until.map(|text| parse("until", text)).transpose()?;
        options.zone = tz.map(|text| parse("tz", text)).transpose()?;
        options.input_zones = input_tz.iter().map(|text| parse("input_tz", text)).collect::<PyResult<_>>()?;
        options.clusters = clusters.iter().map(|text| parse("clusters", text)).collect::<PyResult<_>>()?;
        options.detailed = detailed;
        let core = on_threads(py, threads, || {
            let rules = ksleuth_files::load_rules(&rules).map_err(|error| Error::new_err(format!("{error:#}")))?;
            PyResult::Ok(WithRules::new(rules, |rules| Core::new(rules, options)))
        })??;
        Ok(Self { core, threads })
    }

    /// Scans the logs and diagnoses them.
    #[pyo3(signature = (*logs))]
    fn analyze(&self, py: Python, logs: Vec<Given>) -> PyResult<Report> {
        let digest = self.read(py, logs)?;
        ensure_logs(&digest)?;
        self.run(py, |core| Report(core.finish(digest)))
    }

    /// Reads the logs, and keeps what a diagnosis needs of them.
    #[pyo3(signature = (*logs))]
    fn scan(&self, py: Python, logs: Vec<Given>) -> PyResult<Digest> {
        Ok(Digest::new(self.read(py, logs)?, self.fingerprint()))
    }

    /// The digest of a file that could not be opened, which a report then lists with this reason.
    fn skip(&self, py: Python, name: &str, reason: &str) -> PyResult<Digest> {
        Ok(Digest::new(self.run(py, |core| core.scan(vec![Input::skipped(name, reason)]))?, self.fingerprint()))
    }

    /// Diagnoses a digest, or only one cluster in it.
    #[pyo3(signature = (digest, cluster=None))]
    fn finish(&self, py: Python, digest: &Digest, cluster: Option<&ClusterPlan>) -> PyResult<Report> {
        let digest = digest.made_with(self.fingerprint())?;
        ensure_logs(digest)?;
        self.run(py, |core| match cluster {
            Some(ClusterPlan(plan)) => Report(core.finish_cluster(digest.clone(), plan)),
            None => Report(core.finish(digest.clone())),
        })
    }

    /// The little of a digest that `plan` needs.
    fn outline(&self, py: Python, digest: &Digest) -> PyResult<Outline> {
        let digest = digest.made_with(self.fingerprint())?;
        self.run(py, |core| Outline(core.outline(digest)))
    }

    /// Tells the clusters apart, and says which digests each needs.
    fn plan(&self, py: Python, outlines: Vec<Py<Outline>>) -> PyResult<Vec<ClusterPlan>> {
        let outlines: Vec<_> = outlines.iter().map(|outline| outline.get().0.clone()).collect();
        self.run(py, |core| core.plan(&outlines).into_iter().map(ClusterPlan).collect())
    }
}

impl Analyzer {
    fn fingerprint(&self) -> u64 {
        self.core.borrow_owner().fingerprint()
    }

    fn read(&self, py: Python, logs: Vec<Given>) -> PyResult<ksleuth_core::Digest> {
        let inputs = Inputs::new(logs)?;
        let digest = self.run(py, |core| core.scan(inputs.all()))?;
        inputs.raise_failure(py)?;
        Ok(digest)
    }

    fn run<T: Send>(&self, py: Python, work: impl FnOnce(&Core) -> T + Send) -> PyResult<T> {
        on_threads(py, self.threads, || self.core.with_dependent(|_, core| work(core)))
    }
}

/// Each call has threads of its own, as a shared pool would be dead in a process that Python has forked.
fn on_threads<T: Send>(py: Python, threads: Option<NonZeroUsize>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    let pool = ThreadPoolBuilder::new().num_threads(threads.map_or(0, NonZeroUsize::get)).build();
    let pool = pool.map_err(|error| Error::new_err(format!("cannot start the threads: {error}")))?;
    Ok(py.detach(|| pool.install(work)))
}

fn parse<T: FromStr<Err = OptionError>>(keyword: &str, text: &str) -> PyResult<T> {
    text.parse().map_err(|error| PyValueError::new_err(format!("{keyword}: {error}")))
}

fn ensure_logs(digest: &ksleuth_core::Digest) -> PyResult<()> {
    if !digest.paths().is_empty() {
        return Ok(());
    }
    let problems = digest.problems().take(MOST_NAMED).map(|(path, reason)| format!("\n{path}: {reason}"));
    Err(Error::new_err(format!("no log could be read{}", problems.collect::<String>())))
}
