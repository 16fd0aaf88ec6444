//! A report, with what it takes to make it again.

use ksleuth_core::Baseline;
use ksleuth_core::report::Report;
use web_sys::Blob;

use super::{Bundle, Shared};
use crate::worker::{Depth, Export, Launcher, Recipe, RecordList, RecordQuery, Request, RuleSource, Worker, Zones};

/// With more bytes of digests than this, the details take a second or more, so the answer is shown without them first.
const SMALL_DIGESTS: f64 = 2e6;

#[derive(Clone, PartialEq)]
pub(crate) struct Analysis {
    pub report: Shared<Report>,
    pub details: Details,
    /// Where the records of each time are. A saved report has none.
    index: Option<Blob>,
    origin: Shared<Origin>,
}

/// The state of a report's routine findings, events, history and GC series.
#[derive(Clone, PartialEq)]
pub(crate) enum Details {
    /// It has all that it will get.
    Settled,
    Due,
    Failed(String),
}

/// A download is made from this again, so that no worker has to hold a report.
enum Origin {
    Saved(Blob),
    Scanned { digests: Vec<Blob>, rules: Vec<RuleSource>, zones: Zones, baseline: Option<Box<Baseline>> },
}

impl Origin {
    fn recipe(&self, depth: Depth) -> (Recipe, &[Blob]) {
        match self {
            Self::Saved(file) => (Recipe::Saved, std::slice::from_ref(file)),
            Self::Scanned { digests, zones, baseline, .. } => {
                (Recipe::Diagnose { zones: zones.clone(), depth, baseline: baseline.clone() }, digests)
            }
        }
    }

    async fn worker(&self, launcher: &Launcher) -> Result<Worker, String> {
        match self {
            Self::Saved(_) => launcher.launch(),
            Self::Scanned { rules, .. } => launcher.launch_with(rules).await,
        }
    }
}

impl Analysis {
    pub(super) async fn open(file: Blob, worker: &mut Worker) -> Result<Self, String> {
        Self::make(Shared::new(Origin::Saved(file)), Details::Settled, worker).await
    }

    /// `worker` has the bundle's rules.
    pub(super) async fn diagnose(bundle: &Bundle, worker: &mut Worker) -> Result<Self, String> {
        let digests = bundle.digests();
        let is_small = digests.iter().map(Blob::size).sum::<f64>() <= SMALL_DIGESTS;
        let origin = Origin::Scanned {
            digests,
            rules: bundle.rules.clone(),
            zones: bundle.zones.clone(),
            baseline: bundle.baseline.clone(),
        };
        Self::make(Shared::new(origin), if is_small { Details::Settled } else { Details::Due }, worker).await
    }

    /// If there is no memory for the details, the answer still stands.
    pub(crate) async fn detailed(self, launcher: &Launcher) -> Self {
        let origin = &self.origin;
        let made = async { Self::make(origin.clone(), Details::Settled, &mut origin.worker(launcher).await?).await };
        made.await.unwrap_or_else(|reason| Self { details: Details::Failed(reason), ..self })
    }

    async fn make(origin: Shared<Origin>, details: Details, worker: &mut Worker) -> Result<Self, String> {
        let (recipe, blobs) =
            origin.recipe(if details == Details::Settled { Depth::Details } else { Depth::Incidents });
        let (report, index) = worker.report(recipe, blobs).await?;
        Ok(Self { report: Shared::new(report), details, index, origin })
    }

    /// The same with the report of one cluster. An empty name leaves it whole.
    pub(crate) fn of_cluster(&self, name: &str) -> Self {
        Self { report: self.report.of_cluster(name).map_or_else(|| self.report.clone(), Shared::new), ..self.clone() }
    }

    pub(crate) fn has_logs(&self) -> bool {
        self.index.is_some()
    }

    /// `bundle` is the one that was analyzed.
    pub(crate) async fn records(
        &self,
        query: RecordQuery,
        bundle: &Bundle,
        launcher: &Launcher,
    ) -> Result<RecordList, String> {
        let index = self.index.clone().ok_or("A saved report holds no logs.")?;
        let files = bundle.logs.iter().filter_map(|(path, log)| Some((path.clone(), log.item.content.clone().ok()?)));
        let (paths, mut blobs): (Vec<_>, Vec<_>) = files.unzip();
        blobs.push(index);
        launcher.launch()?.ask(&Request::Records { paths, query }, &blobs).await
    }

    pub(crate) async fn export(&self, export: Export, launcher: &Launcher) -> Result<Blob, String> {
        let depth = if matches!(self.details, Details::Failed(_)) { Depth::Findings } else { Depth::Details };
        let (recipe, blobs) = self.origin.recipe(depth);
        self.origin.worker(launcher).await?.make_blob(&Request::Export(recipe, export), blobs, &|_| {}).await
    }

    /// Stays the same when the details come.
    pub(crate) fn identity(&self) -> usize {
        self.origin.identity()
    }

    /// The command line's warnings about files.
    pub(crate) fn problems(&self) -> Vec<String> {
        let skipped = self.report.skipped.iter().map(|file| format!("{}: skipped: {}", file.path, file.reason));
        let partly_read = (self.report.sources.iter())
            .flat_map(|file| file.problems.iter().map(|problem| format!("{}: partly read: {problem}", file.path)));
        self.report.mixed_clusters_warning().into_iter().chain(skipped).chain(partly_read).collect()
    }
}
