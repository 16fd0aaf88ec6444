//! Finds the event that follows or precedes a line, on the same subject.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::key::{Key, Keys};
use super::lines::lines_of;
use super::scope::Scope;
use crate::cluster::{Cluster, Signal};
use crate::rule::{About, Kind, Relation};
use crate::time::Millis;

/// A relation, with its events indexed once they are first asked for.
pub(super) struct Related<'c> {
    cluster: &'c Cluster<'c>,
    relation: &'c Relation,
    /// Of the rule that asks.
    about: About,
    default_within: Millis,
    /// For the lines of that rule.
    pub keys: Keys<'c>,
    indexes: OnceCell<Vec<Index<'c>>>,
}

/// The lines of one of a relation's events or rules, as positions among the cluster's signals, in time order.
struct Index<'c> {
    kind: Kind,
    keys: Keys<'c>,
    /// By key, those whose values are all known.
    complete: HashMap<Key, Vec<u32>>,
    incomplete: Vec<u32>,
    all: OnceCell<Vec<u32>>,
}

impl<'c> Related<'c> {
    pub(super) fn new(cluster: &'c Cluster<'c>, relation: &'c Relation, about: About, default_within: Millis) -> Self {
        let keys = Keys::new(cluster, about, &relation.same);
        Self { cluster, relation, about, default_within, keys, indexes: OnceCell::new() }
    }

    pub(super) fn within(&self, line: &Signal) -> Millis {
        let within = self.relation.within.as_ref();
        within.map_or(self.default_within, |within| Scope::of(self.cluster, line, self.about).span(within))
    }

    pub(super) fn first_after(&self, line: &Signal) -> Option<&'c Signal> {
        let is_after = |event: &Signal| event.time > line.time || event.source != line.source || event.line > line.line;
        self.earliest(line, line.time, line.time + self.within(line), is_after)
    }

    pub(super) fn is_before(&self, line: &Signal) -> bool {
        let is_before =
            |event: &Signal| event.time < line.time || event.source != line.source || event.line <= line.line;
        self.earliest(line, line.time - self.within(line), line.time, is_before).is_some()
    }

    fn earliest(&self, line: &Signal, from: Millis, to: Millis, fits: impl Fn(&Signal) -> bool) -> Option<&'c Signal> {
        let indexes = self.indexes.get_or_init(|| {
            let kinds = self.relation.event.iter().filter_map(|id| self.cluster.rules.kind(id));
            kinds.map(|kind| Index::new(self.cluster, kind, self.relation)).collect()
        });
        let wanted = self.keys.of(line);
        let event = |&position: &u32| &self.cluster.logs.signals[position as usize];
        let first_in = |index: &Index| {
            let firsts = index.candidates(self.cluster, wanted).into_iter().filter_map(|list| {
                let later = list[list.partition_point(|position| event(position).time < from)..].iter().map(event);
                let mut in_window = later.take_while(|event| event.time <= to);
                in_window.find(|event| fits(event) && self.keys.agree(line, &index.keys, event))
            });
            firsts.min_by_key(|event| event.order())
        };
        indexes.iter().filter_map(first_in).min_by_key(|event| event.order())
    }
}

impl<'c> Index<'c> {
    fn new(cluster: &'c Cluster<'c>, kind: Kind, relation: &Relation) -> Self {
        let keys = Keys::new(cluster, cluster.rules.about(kind), &relation.same);
        let (mut complete, mut incomplete) = (HashMap::<Key, Vec<u32>>::default(), Vec::new());
        for event in lines_of(cluster, kind) {
            let key = keys.of(event);
            let list = if key.is_complete { complete.entry(key).or_default() } else { &mut incomplete };
            list.extend(position(cluster, event));
        }
        Self { kind, keys, complete, incomplete, all: OnceCell::new() }
    }

    /// The lists that can hold a line which agrees with this key.
    fn candidates(&self, cluster: &Cluster, key: Key) -> [&[u32]; 2] {
        if key.is_complete {
            return [self.complete.get(&key).map_or(&[], Vec::as_slice), &self.incomplete];
        }
        let all = || lines_of(cluster, self.kind).filter_map(|event| position(cluster, event)).collect();
        [self.all.get_or_init(all), &[]]
    }
}

fn position(cluster: &Cluster, signal: &Signal) -> Option<u32> {
    cluster.logs.signals.element_offset(signal)?.try_into().ok()
}
