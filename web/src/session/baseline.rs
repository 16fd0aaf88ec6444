//! Reads the good run that a bundle is compared with.

use ksleuth_core::Baseline;

use super::{Bundle, Progress, pool};
use crate::intake::Item;
use crate::worker::{Depth, Launcher, Recipe, Request, Worker, Zones};

/// `worker` has the bundle's rules.
pub(super) async fn read(
    bundle: &Bundle,
    worker: &mut Worker,
    launcher: &Launcher,
    on_progress: &dyn Fn(Progress),
) -> Result<Baseline, String> {
    if let [Item { path, content: Ok(file) }] = &bundle.good_run[..]
        && worker.ask::<bool>(&Request::IsSaved, std::slice::from_ref(file)).await?
    {
        let baseline = worker.ask(&Request::Baseline(Recipe::Saved), std::slice::from_ref(file)).await;
        return baseline.map_err(|reason| format!("{path}: {reason}"));
    }
    let mut good = bundle.with_only_rules();
    good.add_logs(bundle.good_run.clone()).await;
    let helpers = pool::helpers(&good, launcher).await?;
    pool::scan(&mut good, (worker, helpers), launcher, on_progress).await?;
    let recipe = Recipe::Diagnose { zones: Zones::default(), depth: Depth::Findings, baseline: None };
    let baseline: Baseline = worker.ask(&Request::Baseline(recipe), &good.digests()).await?;
    if baseline.is_empty() { Err("No log of the baseline could be read".to_owned()) } else { Ok(baseline) }
}
