//! Finds the episodes of a rule that are near enough to an effect, in time and by subject, to be tried as its cause.

use std::hash::Hash;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;
use smallvec::{SmallVec, smallvec};

use super::episode::{Episode, EpisodeId, Episodes};
use super::fit::Trial;
use crate::captures::ValueHash;
use crate::cluster::NodeId;
use crate::name;
use crate::rule::{Cause, Kind};
use crate::time::{Millis, TimeRange};

pub(super) struct Nearby<'a, 'c> {
    episodes: &'a Episodes<'c>,
    by_rule: HashMap<Kind, OfRule>,
}

/// Most rules are never tried as a cause, so each list is made when it is first asked for. They are in the order of the
/// episodes' starts.
#[derive(Default)]
struct OfRule {
    ids: Vec<EpisodeId>,
    all: OnceLock<Vec<Entry>>,
    /// Thousands of groups or clients can fail in one minute, which is too many to try each against all others.
    by_group: OnceLock<BySubject<ValueHash>>,
    by_node: OnceLock<BySubject<NodeId>>,
}

/// `None` stands for an episode that could be about any of them.
type BySubject<T> = HashMap<Option<T>, Vec<Entry>>;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub episode: EpisodeId,
    pub start: Millis,
    pub end: Millis,
    /// Neither this episode nor any before it in the list ends later, which bounds a search backwards.
    latest_end: Millis,
}

impl<'a, 'c> Nearby<'a, 'c> {
    pub(super) fn new(episodes: &'a Episodes<'c>) -> Self {
        let mut by_rule: HashMap<Kind, OfRule> = HashMap::default();
        for (id, episode) in episodes.iter_enumerated() {
            by_rule.entry(episode.kind).or_default().ids.push(id);
        }
        Self { episodes, by_rule }
    }

    pub(super) fn has_any(&self, rule: Kind) -> bool {
        self.by_rule.contains_key(&rule)
    }

    pub(super) fn find(&self, rule: Kind, (effect, by): (&Episode, &Cause), trial: &Trial) -> Candidates<'_> {
        let mut candidates =
            Candidates(self.by_rule.get(&rule).map(|own| self.lists(own, effect, by)).unwrap_or_default());
        candidates.narrow_to(trial.window());
        candidates
    }

    /// A cause that is in none of these cannot fit.
    fn lists<'r>(&self, rule: &'r OfRule, effect: &Episode, by: &Cause) -> Lists<'r> {
        let must_share = |subject: &str| by.same.iter().any(|name| name == subject);
        // `one_in` counts the records of all nodes.
        if must_share(name::NODE)
            && by.one_in.is_none()
            && let Some(node) = effect.node.filter(|&node| effect.cluster().nodes.is_distinct(node))
        {
            return lists_of(rule.by_node.get_or_init(|| self.by_subject(rule, distinct_nodes)), &[node]);
        }
        let groups = if must_share(name::GROUP) { distinct_groups(effect) } else { SmallVec::new() };
        if groups.is_empty() {
            return smallvec![self.all(rule)];
        }
        lists_of(rule.by_group.get_or_init(|| self.by_subject(rule, distinct_groups)), &groups)
    }

    fn all<'r>(&self, rule: &'r OfRule) -> &'r [Entry] {
        rule.all.get_or_init(|| {
            let mut entries = Vec::from_iter(rule.ids.iter().map(|&id| Entry::new(id, &self.episodes[id])));
            put_in_order(&mut entries);
            entries
        })
    }

    fn by_subject<T: Eq + Hash>(&self, rule: &OfRule, subjects: fn(&Episode) -> SmallVec<[T; 4]>) -> BySubject<T> {
        let mut lists = BySubject::default();
        for &id in &rule.ids {
            for subject in or_any(subjects(&self.episodes[id])) {
                lists.entry(subject).or_default().push(Entry::new(id, &self.episodes[id]));
            }
        }
        lists.values_mut().for_each(|entries| put_in_order(entries));
        lists
    }

    /// Those of any group, and also the nearest on either side of the window.
    pub(super) fn find_widely(&self, rule: Kind, trial: &Trial) -> impl Iterator<Item = EpisodeId> {
        let entries = self.by_rule.get(&rule).map_or(&[][..], |rule| self.all(rule));
        let window = overlapping(entries, trial.window());
        entries[window.start.saturating_sub(1)..entries.len().min(window.end + 1)].iter().map(|entry| entry.episode)
    }
}

/// The episodes that are worth a trial. One that is about several subjects can come several times.
pub(super) struct Candidates<'a>(Lists<'a>);

type Lists<'a> = SmallVec<[&'a [Entry]; 2]>;

impl Candidates<'_> {
    pub(super) fn all(&self) -> impl Iterator<Item = &Entry> {
        self.0.iter().copied().flatten()
    }

    /// Those that start last before this time and first after it.
    pub(super) fn around(&self, time: Millis) -> impl Iterator<Item = &Entry> {
        self.0.iter().flat_map(move |entries| {
            let later = entries.partition_point(|entry| entry.start <= time);
            &entries[later.saturating_sub(1)..entries.len().min(later + 1)]
        })
    }

    pub(super) fn narrow_to(&mut self, window: TimeRange) {
        self.0.iter_mut().for_each(|entries| *entries = &entries[overlapping(entries, window)]);
    }
}

impl Entry {
    fn new(id: EpisodeId, episode: &Episode) -> Self {
        Self { episode: id, start: episode.start, end: episode.end(), latest_end: episode.end() }
    }
}

fn put_in_order(entries: &mut [Entry]) {
    entries.sort_by_key(|entry| entry.start);
    for later in 1..entries.len() {
        entries[later].latest_end = entries[later].latest_end.max(entries[later - 1].latest_end);
    }
}

fn lists_of<'a, T: Copy + Eq + Hash>(lists: &'a BySubject<T>, subjects: &[T]) -> Lists<'a> {
    let keys = subjects.iter().copied().map(Some).chain([None]);
    keys.filter_map(|subject| Some(&lists.get(&subject)?[..])).collect()
}

fn distinct_groups(episode: &Episode) -> SmallVec<[ValueHash; 4]> {
    episode.distinct_value_hashes(name::GROUP)
}

fn or_any<T>(subjects: SmallVec<[T; 4]>) -> impl Iterator<Item = Option<T>> {
    let any = subjects.is_empty().then_some(None);
    subjects.into_iter().map(Some).chain(any)
}

/// It is empty if one of its nodes could also be another.
fn distinct_nodes(episode: &Episode) -> SmallVec<[NodeId; 4]> {
    let are_distinct = episode.nodes().all(|node| episode.cluster().nodes.is_distinct(node));
    if are_distinct { episode.nodes().collect() } else { SmallVec::new() }
}

fn overlapping(entries: &[Entry], window: TimeRange) -> Range<usize> {
    let end = entries.partition_point(|entry| entry.start <= window.last);
    entries[..end].partition_point(|entry| entry.latest_end < window.first)..end
}
