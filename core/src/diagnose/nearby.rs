//! Finds the episodes of a rule that are near enough to an effect, in time and by subject, to be tried as its cause.

use std::ops::Range;

use foldhash::HashMap;
use itertools::Itertools;

use super::episode::{Episode, EpisodeId, Episodes};
use super::fit::Trial;
use crate::cluster::{NodeId, ValueId};
use crate::name;
use crate::rule::{Cause, Kind};
use crate::time::Millis;

/// Each list is in the order of the episodes' starts.
pub(super) struct Nearby {
    by_rule: HashMap<Kind, Vec<Entry>>,
    /// Thousands of groups or clients can fail in one minute, which is too many to try each against all others.
    by_subject: HashMap<(Kind, Subject), Vec<Entry>>,
}

/// `None` stands for an episode that could be about any of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Subject {
    Group(Option<ValueId>),
    Node(Option<NodeId>),
}

#[derive(Clone, Copy)]
struct Entry {
    episode: EpisodeId,
    start: Millis,
    /// Neither this episode nor any before it in the list ends later, which bounds a search backwards.
    latest_end: Millis,
}

impl Nearby {
    pub(super) fn new(episodes: &Episodes) -> Self {
        let mut all = Self { by_rule: HashMap::default(), by_subject: HashMap::default() };
        for (id, episode) in episodes.iter_enumerated() {
            let entry = Entry { episode: id, start: episode.start, latest_end: episode.end() };
            all.by_rule.entry(episode.kind).or_default().push(entry);
            let groups = or_any(groups(episode)).map(Subject::Group);
            for subject in groups.chain(or_any(distinct_nodes(episode)).map(Subject::Node)) {
                all.by_subject.entry((episode.kind, subject)).or_default().push(entry);
            }
        }
        for entries in all.by_rule.values_mut().chain(all.by_subject.values_mut()) {
            entries.sort_by_key(|entry| entry.start);
            for later in 1..entries.len() {
                entries[later].latest_end = entries[later].latest_end.max(entries[later - 1].latest_end);
            }
        }
        all
    }

    pub(super) fn has_any(&self, rule: Kind) -> bool {
        self.by_rule.contains_key(&rule)
    }

    pub(super) fn find(&self, rule: Kind, (effect, by): (&Episode, &Cause), trial: &Trial) -> Vec<EpisodeId> {
        let subjects = fitting_subjects(effect, by);
        let lists: Vec<&Vec<Entry>> = if subjects.is_empty() {
            self.by_rule.get(&rule).into_iter().collect()
        } else {
            subjects.into_iter().filter_map(|subject| self.by_subject.get(&(rule, subject))).collect()
        };
        let entries = lists.into_iter().flat_map(|entries| &entries[in_window(entries, trial)]);
        entries.map(|entry| entry.episode).collect()
    }

    /// Those of any group, and also the nearest on either side of the window.
    pub(super) fn find_widely(&self, rule: Kind, trial: &Trial) -> impl Iterator<Item = EpisodeId> {
        let entries = self.by_rule.get(&rule).map_or(&[][..], Vec::as_slice);
        let window = in_window(entries, trial);
        entries[window.start.saturating_sub(1)..entries.len().min(window.end + 1)].iter().map(|entry| entry.episode)
    }
}

/// A cause with none of these cannot fit. It is empty if any can.
fn fitting_subjects(effect: &Episode, by: &Cause) -> Vec<Subject> {
    let must_share = |subject: &str| by.same.iter().any(|name| name == subject);
    let node = effect.node.filter(|&node| effect.cluster().nodes.is_distinct(node));
    // `one_in` counts the records of all nodes.
    if node.is_some() && must_share(name::NODE) && by.one_in.is_none() {
        return vec![Subject::Node(node), Subject::Node(None)];
    }
    let groups = if must_share(name::GROUP) { groups(effect) } else { Vec::new() };
    let any = (!groups.is_empty()).then_some(None);
    groups.into_iter().map(Some).chain(any).map(Subject::Group).collect()
}

fn or_any<T>(subjects: Vec<T>) -> impl Iterator<Item = Option<T>> {
    let any = subjects.is_empty().then_some(None);
    subjects.into_iter().map(Some).chain(any)
}

/// It is empty if one of its nodes could also be another.
fn distinct_nodes(episode: &Episode) -> Vec<NodeId> {
    let are_distinct = episode.nodes().all(|node| episode.cluster().nodes.is_distinct(node));
    if are_distinct { episode.nodes().collect() } else { Vec::new() }
}

fn groups(episode: &Episode) -> Vec<ValueId> {
    episode.value_ids(name::GROUP).map(|(_, value)| value).dedup().unique().collect()
}

fn in_window(entries: &[Entry], trial: &Trial) -> Range<usize> {
    let end = entries.partition_point(|entry| entry.start <= trial.latest_start());
    entries[..end].partition_point(|entry| entry.latest_end < trial.earliest_end())..end
}
