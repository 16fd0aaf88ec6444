//! The logs, rules and zones of an analysis.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use futures_util::future::join_all;
use ksleuth_core::Baseline;
use web_sys::Blob;

use super::Failure;
use crate::intake::Item;
use crate::worker::{RuleSource, Zones};

#[derive(Clone, Default)]
pub(crate) struct Bundle {
    /// By path.
    pub logs: BTreeMap<String, Log>,
    pub rules: Vec<RuleSource>,
    pub zones: Zones,
    /// The logs, or the saved report, of a good run.
    pub good_run: Vec<Item>,
    /// What was made of those.
    pub baseline: Option<Box<Baseline>>,
    /// The logs are a built-in sample, which gives way to the user's own.
    pub is_sample: bool,
    /// How many folders such as `added (2)` there are.
    added_folders: usize,
}

#[derive(Clone)]
pub(crate) struct Log {
    pub item: Item,
    /// There is one for each share of it. They are kept so that a new zone or one more file needs no second scan.
    pub digests: Vec<Blob>,
    /// Its first bytes when it was scanned, by which it is known once it has grown.
    pub start: Option<Rc<[u8]>>,
}

impl Log {
    async fn goes_on_as(&self, item: &Item) -> bool {
        let Some(start) = self.start.as_ref().filter(|_| item.size() >= self.item.size()) else {
            return self.item.is_same_file(item);
        };
        item.start().await.is_some_and(|new| new.starts_with(start))
    }
}

impl Bundle {
    pub(super) fn with_only_rules(&self) -> Self {
        Self { rules: self.rules.clone(), ..Self::default() }
    }

    /// A file of the same path is replaced.
    pub(super) async fn add_rules(&mut self, added: Vec<RuleSource>) -> Result<(), Failure> {
        let all = self.rules.iter().cloned().chain(added).map(|rule| (rule.path.clone(), rule));
        self.set_rules(BTreeMap::from_iter(all).into_values().collect()).await
    }

    /// A digest holds what its rules matched, so other rules need another scan.
    pub(super) async fn set_rules(&mut self, rules: Vec<RuleSource>) -> Result<(), Failure> {
        if rules == self.rules {
            return Ok(());
        }
        ensure_readable(self.logs.values()).await?;
        self.rules = rules;
        self.logs.values_mut().for_each(|log| log.digests.clear());
        self.baseline = None;
        Ok(())
    }

    /// Every broker has a `server.log`. Files whose names are taken go into a folder of their own, and all that came
    /// with them do too, since files in one folder are taken to be one node's.
    pub(super) async fn add_logs(&mut self, mut waiting: Vec<Item>) {
        while !waiting.is_empty() {
            let mut names = BTreeSet::new();
            let batch: Vec<_>;
            (batch, waiting) = waiting.into_iter().partition(|item| names.insert(item.path.clone()));
            let folder = self.folder_for(&batch).await;
            for item in batch {
                let path = format!("{folder}{}", item.path);
                if !self.logs.get(&path).is_some_and(|log| log.item.is_same_file(&item)) {
                    self.insert(Item { path, ..item });
                }
            }
        }
    }

    async fn folder_for(&mut self, batch: &[Item]) -> String {
        let mut free = Vec::new();
        for folder in (0..=self.added_folders).map(added_folder) {
            let namesake = |item: &Item| self.logs.get(&format!("{folder}{}", item.path));
            let known = join_all(batch.iter().filter_map(|item| Some(namesake(item)?.goes_on_as(item)))).await;
            // In a folder that is dropped again most files go on as they began, though some have been rotated.
            if 2 * known.iter().filter(|&&goes_on| goes_on).count() > known.len() {
                return folder;
            }
            free.push(known.is_empty().then_some(folder));
        }
        // Files that are dropped one by one most likely belong with those that came just before.
        let is_loose = batch.iter().all(|item| item.folder().is_empty());
        let fitting = if is_loose { free.pop().flatten() } else { free.into_iter().flatten().next() };
        fitting.unwrap_or_else(|| self.new_folder())
    }

    fn new_folder(&mut self) -> String {
        self.added_folders += 1;
        added_folder(self.added_folders)
    }

    fn insert(&mut self, item: Item) {
        self.logs.insert(item.path.clone(), Log { item, digests: Vec::new(), start: None });
    }

    /// Without a folder it gets a new one.
    pub(super) async fn move_log(&mut self, path: &str, folder: Option<String>) -> Result<(), Failure> {
        let Some(log) = self.logs.remove(path) else { return Ok(()) };
        ensure_readable([&log]).await?;
        let path = format!("{}{}", folder.unwrap_or_else(|| self.new_folder()), log.item.name());
        if self.logs.contains_key(&path) {
            return Err(format!("There is already a file {path}").into());
        }
        self.insert(Item { path, ..log.item });
        Ok(())
    }

    pub(super) fn digests(&self) -> Vec<Blob> {
        self.logs.values().flat_map(|log| log.digests.clone()).collect()
    }

    /// The file that is at `path`, or the archive that holds it.
    pub(crate) fn holder(&self, path: &str) -> Option<&Item> {
        let archives = path.match_indices("!/").map(|(end, _)| &path[..end]);
        std::iter::once(path).chain(archives).find_map(|path| self.logs.get(path)).map(|log| &log.item)
    }
}

/// The first is no folder at all.
fn added_folder(position: usize) -> String {
    if position == 0 { String::new() } else { format!("added ({})/", position + 1) }
}

/// A second scan would lose the files that have changed on disk since the first.
async fn ensure_readable(logs: impl IntoIterator<Item = &Log>) -> Result<(), Failure> {
    let scanned = logs.into_iter().filter(|log| log.start.is_some());
    let changed = scanned.map(async |log| log.item.start().await.is_none().then(|| log.item.path.clone()));
    let details: Vec<_> = join_all(changed).await.into_iter().flatten().collect();
    let message = "Nothing was changed, as that means reading files again that have changed on disk. \
                   Drop the logs again first, or copies of them.";
    if details.is_empty() { Ok(()) } else { Err(Failure { message: message.to_owned(), details }) }
}
