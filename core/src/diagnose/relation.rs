//! Finds the event that follows or precedes a signal, on the same subject.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::key::{Key, KeyReader};
use super::scope::Scope;
use super::signals;
use crate::cluster::{Cluster, Signal};
use crate::rule::{About, Kind, Relation};
use crate::time::Millis;

/// Searches the events of one relation, which it indexes when they are first asked for.
pub(super) struct RelatedEvents<'c> {
    cluster: &'c Cluster<'c>,
    relation: &'c Relation,
    /// The rule that has the relation is about this.
    about: About,
    default_within: Millis,
    /// This reads the keys of that rule's signals.
    pub keys: KeyReader<'c>,
    indexes: OnceLock<Vec<Index<'c>>>,
}

/// The signals of one of a relation's events or rules. Each list is in order.
struct Index<'c> {
    kind: Kind,
    keys: KeyReader<'c>,
    /// These are the signals whose values are all known.
    by_key: HashMap<Key, Vec<&'c Signal>>,
    incomplete: Vec<&'c Signal>,
    all: OnceLock<Vec<&'c Signal>>,
}

impl<'c> RelatedEvents<'c> {
    pub(super) fn new(cluster: &'c Cluster<'c>, relation: &'c Relation, about: About, default_within: Millis) -> Self {
        let keys = KeyReader::new(cluster, about, &relation.same);
        Self { cluster, relation, about, default_within, keys, indexes: OnceLock::new() }
    }

    /// Within one millisecond, only the lines of one source show what came first. An event of another source counts.
    pub(super) fn first_after(&self, signal: &Signal) -> Option<&'c Signal> {
        self.first_after_that(signal, |_| true)
    }

    pub(super) fn first_after_that(&self, signal: &Signal, counts: impl Fn(&Signal) -> bool) -> Option<&'c Signal> {
        self.earliest(signal, signal.time..=signal.time + self.within(signal), |event| {
            (event.time > signal.time || event.source() != signal.source() || event.line > signal.line) && counts(event)
        })
    }

    pub(super) fn any_before(&self, signal: &Signal) -> bool {
        let earliest = self.earliest(signal, signal.time - self.within(signal)..=signal.time, |event| {
            event.time < signal.time || event.source() != signal.source() || event.line <= signal.line
        });
        earliest.is_some()
    }

    fn within(&self, signal: &Signal) -> Millis {
        match &self.relation.within {
            Some(within) => Scope::of(self.cluster, signal, self.about).resolve(within),
            None => self.default_within,
        }
    }

    fn earliest(
        &self,
        signal: &Signal,
        window: RangeInclusive<Millis>,
        fits: impl Fn(&Signal) -> bool,
    ) -> Option<&'c Signal> {
        let key = self.keys.key(signal);
        let mut earliest: Option<&Signal> = None;
        for index in self.indexes() {
            for list in index.lists_that_may_agree(self.cluster, key) {
                let later = &list[list.partition_point(|event| event.time < *window.start())..];
                let mut in_window = later.iter().copied().take_while(|event| event.time <= *window.end());
                let first = in_window.find(|event| fits(event) && self.keys.agree(signal, &index.keys, event));
                earliest = earliest.into_iter().chain(first).min();
            }
        }
        earliest
    }

    fn indexes(&self) -> &[Index<'c>] {
        self.indexes.get_or_init(|| {
            let kinds = self.relation.event.iter().filter_map(|id| self.cluster.rules.kind(id));
            kinds.map(|kind| Index::new(self.cluster, kind, self.relation)).collect()
        })
    }
}

impl<'c> Index<'c> {
    fn new(cluster: &'c Cluster<'c>, kind: Kind, relation: &Relation) -> Self {
        let keys = KeyReader::new(cluster, cluster.rules.about(kind), &relation.same);
        let (mut by_key, mut incomplete) = (HashMap::<Key, Vec<_>>::default(), Vec::new());
        for event in signals::of_kind(cluster, kind) {
            let key = keys.key(event);
            let list = if key.is_complete { by_key.entry(key).or_default() } else { &mut incomplete };
            list.push(event);
        }
        Self { kind, keys, by_key, incomplete, all: OnceLock::new() }
    }

    fn lists_that_may_agree(&self, cluster: &'c Cluster<'c>, key: Key) -> [&[&'c Signal]; 2] {
        if key.is_complete {
            [self.by_key.get(&key).map_or(&[], Vec::as_slice), &self.incomplete]
        } else {
            [self.all.get_or_init(|| signals::of_kind(cluster, self.kind).collect()), &[]]
        }
    }
}
