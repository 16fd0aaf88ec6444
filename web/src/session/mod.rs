//! What the user has given and what was made of it. A change yields a new session, so one that fails or is cancelled
//! leaves the old one as it was.

mod analysis;
mod baseline;
mod bundle;
mod pool;
mod rule_files;

use std::ops::Deref;
use std::rc::Rc;

use futures_util::future::{LocalBoxFuture, try_join};
use ksleuth_core::InputZone;
use ksleuth_core::report::Report;
use ksleuth_core::report::words::{count, some_of};

pub(crate) use self::analysis::{Analysis, Details};
pub(crate) use self::bundle::Bundle;
use crate::intake::Item;
use crate::worker::{Article, Launcher, Request, Zones};

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Session {
    pub bundle: Shared<Bundle>,
    pub library: Shared<Vec<Article>>,
    pub analysis: Option<Analysis>,
}

pub(crate) enum Change {
    /// Logs, rule files or a saved report. Listing a large folder takes a while, and is part of the change.
    Add(LocalBoxFuture<'static, Vec<Item>>),
    OpenSample(Item),
    /// Puts a log beside the files of a folder, or into a new one.
    Move {
        path: String,
        folder: Option<String>,
    },
    Remove(String),
    SetZones(Zones),
    /// The logs or the saved report of a good run, or nothing to stop comparing.
    SetBaseline(Vec<Item>),
    /// Leaves the built-in library.
    ResetRules,
}

impl Change {
    pub(crate) fn add(items: Vec<Item>) -> Self {
        Self::Add(Box::pin(async { items }))
    }
}

/// A change that is ready to take effect.
pub(crate) struct Outcome {
    pub session: Session,
    /// It is about more or other logs than before, so the user wants to see its answer.
    pub has_a_new_answer: bool,
    /// What it would close that the user gave, such as `the saved report`.
    pub closes: Option<&'static str>,
    /// What was done, where nothing else would show it.
    pub notice: Option<String>,
}

/// How far a change has come.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Progress {
    #[default]
    Starting,
    Reading {
        files: usize,
        bytes: f64,
        done: f64,
    },
    Diagnosing,
}

/// Why a change was not made.
#[derive(Clone, PartialEq)]
pub(crate) struct Failure {
    pub message: String,
    pub details: Vec<String>,
}

impl From<String> for Failure {
    fn from(message: String) -> Self {
        Self { message, details: Vec::new() }
    }
}

impl Session {
    pub(crate) async fn changed(
        self,
        change: Change,
        launcher: &Launcher,
        on_progress: &dyn Fn(Progress),
    ) -> Result<Outcome, Failure> {
        let mut bundle = Bundle::clone(&self.bundle);
        let mut outcome = Outcome { session: self.clone(), has_a_new_answer: false, closes: None, notice: None };
        let sets_zones = matches!(change, Change::SetZones(_));
        match change {
            Change::Add(items) => {
                let items = items.await;
                if items.is_empty() {
                    return Ok(outcome);
                }
                if let Some(saved) = open_saved(&items, launcher).await? {
                    let session = Self { analysis: Some(saved), ..self.cleared() };
                    return Ok(Outcome { session, has_a_new_answer: true, closes: self.users_own(), notice: None });
                }
                self.add(items, &mut bundle, &mut outcome).await?;
            }
            Change::OpenSample(item) => {
                bundle = bundle.with_only_rules();
                bundle.add_logs(vec![item]).await;
                (bundle.is_sample, outcome.has_a_new_answer) = (true, true);
            }
            Change::Move { path, folder } => bundle.move_log(&path, folder).await?,
            Change::Remove(path) => _ = bundle.logs.remove(&path),
            Change::SetZones(zones) => bundle.zones = zones,
            Change::SetBaseline(items) => (bundle.good_run, bundle.baseline) = (items, None),
            Change::ResetRules => bundle.set_rules(Vec::new()).await?,
        }
        outcome.session = self.with(bundle, launcher, on_progress).await?;
        if let Some(analysis) = outcome.session.analysis.as_ref().filter(|_| sets_zones) {
            ensure_globs_match(&outcome.session.bundle.zones, &analysis.report)?;
        }
        Ok(outcome)
    }

    async fn add(&self, items: Vec<Item>, bundle: &mut Bundle, outcome: &mut Outcome) -> Result<(), Failure> {
        let (rules, logs) = rule_files::sort_out(items).await?;
        if !logs.is_empty() && (bundle.is_sample || self.is_a_saved_report()) {
            (*bundle, outcome.closes) = (bundle.with_only_rules(), self.users_own());
        }
        let before = bundle.logs.len();
        bundle.add_logs(logs).await;
        outcome.has_a_new_answer = bundle.logs.len() > before;
        if !rules.is_empty() {
            let paths: Vec<_> = rules.iter().map(|rule| &rule.path).collect();
            let is_idle = bundle.logs.is_empty();
            let effect = if is_idle { "They apply to the logs that you add." } else { "The logs were read with them." };
            outcome.notice =
                Some(format!("Added {}: {}. {effect}", count(paths.len(), "rule file"), some_of(&paths, 3)));
            bundle.add_rules(rules).await?;
        }
        Ok(())
    }

    async fn with(
        mut self,
        mut bundle: Bundle,
        launcher: &Launcher,
        on_progress: &dyn Fn(Progress),
    ) -> Result<Self, Failure> {
        let (mut worker, helpers) =
            try_join(launcher.launch_with(&bundle.rules), pool::helpers(&bundle, launcher)).await?;
        if self.library.is_empty() || bundle.rules != self.bundle.rules {
            self.library = Shared::new(worker.ask(&Request::Library, &[]).await?);
        }
        if !bundle.logs.is_empty() {
            if bundle.baseline.is_none() && !bundle.good_run.is_empty() {
                bundle.baseline = Some(Box::new(baseline::read(&bundle, &mut worker, launcher, on_progress).await?));
            }
            pool::scan(&mut bundle, (&mut worker, helpers), launcher, on_progress).await?;
            on_progress(Progress::Diagnosing);
            let analysis = Analysis::diagnose(&bundle, &mut worker).await?;
            if analysis.report.sources.is_empty() {
                return Err(Failure { message: "No log could be read".to_owned(), details: analysis.problems() });
            }
            self.analysis = Some(analysis);
        } else if !self.is_a_saved_report() {
            return Ok(Self { bundle: Shared::new(bundle.with_only_rules()), analysis: None, ..self });
        }
        Ok(Self { bundle: Shared::new(bundle), ..self })
    }

    fn is_a_saved_report(&self) -> bool {
        self.analysis.is_some() && self.bundle.logs.is_empty()
    }

    fn users_own(&self) -> Option<&'static str> {
        match self.analysis {
            Some(_) if self.is_a_saved_report() => Some("the saved report"),
            Some(_) if !self.bundle.is_sample => Some("the analysis of your logs"),
            _ => None,
        }
    }

    /// Without logs, but with the user's rules.
    pub(crate) fn cleared(&self) -> Self {
        Self { bundle: Shared::new(self.bundle.with_only_rules()), library: self.library.clone(), analysis: None }
    }
}

fn ensure_globs_match(zones: &Zones, report: &Report) -> Result<(), String> {
    for zone in zones.written.iter().filter_map(|zone| zone.parse::<InputZone>().ok()) {
        if let Some(glob) = zone.unmatched_glob(report.sources.iter().map(|source| source.path.as_str())) {
            return Err(format!("`{glob}` matches no file that was read, so the zones are as they were"));
        }
    }
    Ok(())
}

async fn open_saved(items: &[Item], launcher: &Launcher) -> Result<Option<Analysis>, String> {
    let [Item { path, content: Ok(file) }] = items else { return Ok(None) };
    let mut worker = launcher.launch()?;
    if !worker.ask::<bool>(&Request::IsSaved, std::slice::from_ref(file)).await? {
        return Ok(None);
    }
    Analysis::open(file.clone(), &mut worker).await.map(Some).map_err(|reason| format!("{path}: {reason}"))
}

/// A value that is too large to compare or copy whenever a component is drawn.
#[derive(Default)]
pub(crate) struct Shared<T>(Rc<T>);

impl<T> Shared<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Rc::new(value))
    }

    fn identity(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
