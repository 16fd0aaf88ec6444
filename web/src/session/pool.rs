//! Scans a bundle's files on a pool of workers.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use futures_util::future::{try_join, try_join_all};
use js_sys::Date;
use ksleuth_core::Share;
use web_sys::Blob;

use super::Progress;
use super::bundle::{Bundle, Log};
use crate::intake::Item;
use crate::js;
use crate::worker::{Launcher, Request, RuleSource, Worker};

/// More would only wait for the browser's file reads.
const MOST_WORKERS: usize = 8;

/// Each frame that shows progress takes time from the workers.
const BETWEEN_NEWS_MS: f64 = 200.0;

/// The workers beside the first that a scan of the bundle can use. They start while that one does.
pub(super) async fn helpers(bundle: &Bundle, launcher: &Launcher) -> Result<Vec<Worker>, String> {
    let bytes = bundle.logs.values().filter(|log| log.digests.is_empty()).map(|log| log.item.size()).sum();
    try_join_all((1..pool_size(bytes)).map(|_| launcher.launch_with(&bundle.rules))).await
}

/// Leaves its digests with each log. The workers have the bundle's rules.
pub(super) async fn scan(
    bundle: &mut Bundle,
    (first, helpers): (&mut Worker, Vec<Worker>),
    launcher: &Launcher,
    on_progress: &dyn Fn(Progress),
) -> Result<(), String> {
    let mut logs: Vec<_> = bundle.logs.values_mut().filter(|log| log.digests.is_empty()).collect();
    // Taken from the end, so that no worker is left with a large file when the others are done.
    logs.sort_by(|a, b| a.item.size().total_cmp(&b.item.size()));
    let (files, bytes) = (logs.len(), logs.iter().map(|log| log.item.size()).sum());
    let (done, last_news) = (Cell::new(0.0), Cell::new(0.0));
    let on_read = |more| {
        done.set(done.get() + more);
        if (Date::now() - last_news.get()).abs() >= BETWEEN_NEWS_MS {
            last_news.set(Date::now());
            on_progress(Progress::Reading { files, bytes, done: done.get() });
        }
    };
    on_read(0.0);

    let workers = 1 + helpers.len();
    let jobs: Vec<Job> =
        logs.iter().enumerate().flat_map(|(at, log)| Job::all_of(at, log, bytes / workers as f64)).collect();
    let pool =
        &Pool { launcher, rules: &bundle.rules, waiting: RefCell::new(jobs.iter().collect()), on_read: &on_read };
    let others = helpers.into_iter().map(async |mut helper| pool.work(&mut helper).await);
    try_join(pool.work(first), try_join_all(others)).await?;

    for of_one_log in jobs.chunk_by(|a, b| a.log == b.log) {
        let log = &mut logs[of_one_log[0].log];
        log.start = of_one_log[0].start.take();
        log.digests = match of_one_log.iter().filter_map(|job| job.outcome.take()).collect() {
            Ok(digests) => digests,
            // The file that stopped a worker is listed as skipped, and the rest are still analyzed.
            Err(reason) => {
                let (path, problem) = (log.item.path.clone(), Some(reason));
                vec![first.make_blob(&Request::Scan { path, problem, share: Share::default() }, &[], &|_| {}).await?]
            }
        };
    }
    Ok(())
}

fn pool_size(bytes: f64) -> usize {
    /// Scanning this takes about as long as starting a worker.
    const WORTH_A_WORKER: f64 = 4e6;
    let cores = js::window().navigator().hardware_concurrency() as usize;
    cores.clamp(1, MOST_WORKERS).min(1 + (bytes / WORTH_A_WORKER) as usize)
}

/// One worker's share of one log.
struct Job {
    /// This is the log's position among those that are scanned.
    log: usize,
    item: Item,
    share: Share,
    shares: usize,
    start: Cell<Option<Rc<[u8]>>>,
    outcome: Cell<Option<Result<Blob, String>>>,
}

impl Job {
    /// Each share unpacks the whole file, so only one that is too large for one worker is divided.
    fn all_of(position: usize, log: &Log, bytes_per_worker: f64) -> impl Iterator<Item = Self> {
        let shares = Share::all((log.item.size() / bytes_per_worker).round() as usize);
        let count = shares.len();
        shares.map(move |share| {
            let (start, outcome) = Default::default();
            Self { log: position, item: log.item.clone(), share, shares: count, start, outcome }
        })
    }
}

struct Pool<'a> {
    launcher: &'a Launcher,
    rules: &'a [RuleSource],
    waiting: RefCell<Vec<&'a Job>>,
    on_read: &'a dyn Fn(f64),
}

impl<'a> Pool<'a> {
    async fn work(&self, worker: &mut Worker) -> Result<(), String> {
        while let Some(job) = self.next() {
            job.start.set(job.item.start().await.map(Into::into));
            let outcome = self.scan(worker, job).await;
            if outcome.is_err() {
                *worker = self.launcher.launch_with(self.rules).await?;
            }
            job.outcome.set(Some(outcome));
        }
        Ok(())
    }

    fn next(&self) -> Option<&'a Job> {
        self.waiting.borrow_mut().pop()
    }

    async fn scan(&self, worker: &mut Worker, &Job { ref item, share, shares, .. }: &Job) -> Result<Blob, String> {
        // A file that is skipped is not read to its end, and a zip archive's end is read twice.
        let left = Cell::new(item.size());
        let on_read =
            |bytes: f64| (self.on_read)(bytes.min(left.replace((left.get() - bytes).max(0.0))) / shares as f64);
        let request = Request::Scan { path: item.path.clone(), problem: item.content.clone().err(), share };
        let digest = worker.make_blob(&request, item.content.clone().ok().as_slice(), &on_read).await;
        on_read(left.get());
        digest
    }
}
