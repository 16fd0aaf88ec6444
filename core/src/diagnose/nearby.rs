//! Finds the episodes of a rule that are near enough to an effect, in time and by subject, to be tried as its cause.

use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::episode::{Episode, EpisodeId, Episodes};
use super::fit::Trial;
use crate::cluster::{NodeId, ValueId};
use crate::name;
use crate::rule::{Cause, Kind};
use crate::time::{Millis, TimeRange};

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
pub(super) struct Entry {
    pub episode: EpisodeId,
    pub start: Millis,
    pub end: Millis,
    /// Neither this episode nor any before it in the list ends later, which bounds a search backwards.
    latest_end: Millis,
}

impl Nearby {
    pub(super) fn new(episodes: &Episodes) -> Self {
        let mut all = Self { by_rule: HashMap::default(), by_subject: HashMap::default() };
        let groups = Vec::from_par_iter(episodes.raw.par_iter().map(|episode| episode.distinct_value_ids(name::GROUP)));
        for ((id, episode), groups) in episodes.iter_enumerated().zip(groups) {
            let entry = Entry { episode: id, start: episode.start, end: episode.end(), latest_end: episode.end() };
            all.by_rule.entry(episode.kind).or_default().push(entry);
            let groups = or_any(groups).map(Subject::Group);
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

    pub(super) fn find(&self, rule: Kind, (effect, by): (&Episode, &Cause), trial: &Trial) -> Candidates<'_> {
        let subjects = fitting_subjects(effect, by);
        let lists: Vec<&Vec<Entry>> = if subjects.is_empty() {
            self.by_rule.get(&rule).into_iter().collect()
        } else {
            subjects.into_iter().filter_map(|subject| self.by_subject.get(&(rule, subject))).collect()
        };
        let window = trial.window();
        Candidates(lists.into_iter().map(|entries| &entries[overlapping(entries, window)]).collect())
    }

    /// Those of any group, and also the nearest on either side of the window.
    pub(super) fn find_widely(&self, rule: Kind, trial: &Trial) -> impl Iterator<Item = EpisodeId> {
        let entries = self.by_rule.get(&rule).map_or(&[][..], Vec::as_slice);
        let window = overlapping(entries, trial.window());
        entries[window.start.saturating_sub(1)..entries.len().min(window.end + 1)].iter().map(|entry| entry.episode)
    }
}

/// The episodes that are worth a trial. One that is about several subjects can come several times.
pub(super) struct Candidates<'a>(SmallVec<[&'a [Entry]; 2]>);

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

/// A cause with none of these cannot fit. It is empty if any can.
fn fitting_subjects(effect: &Episode, by: &Cause) -> Vec<Subject> {
    let must_share = |subject: &str| by.same.iter().any(|name| name == subject);
    let node = effect.node.filter(|&node| effect.cluster().nodes.is_distinct(node));
    // `one_in` counts the records of all nodes.
    if node.is_some() && must_share(name::NODE) && by.one_in.is_none() {
        return vec![Subject::Node(node), Subject::Node(None)];
    }
    let groups = if must_share(name::GROUP) { effect.distinct_value_ids(name::GROUP) } else { SmallVec::new() };
    let any = (!groups.is_empty()).then_some(None);
    groups.into_iter().map(Some).chain(any).map(Subject::Group).collect()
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
