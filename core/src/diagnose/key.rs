//! Tells which signals are on the same subject.

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::captures::ValueHash;
use crate::cluster::{Cluster, Column, Signal};
use crate::name;
use crate::rule::About;

/// Stands for a signal's values for the names in a `same` or a `per`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    hash: u64,
    /// An unknown value agrees with any other, so only complete keys can be compared as they are.
    pub is_complete: bool,
}

/// Reads those values from the signals of one rule or event.
pub(super) struct KeyReader<'c> {
    cluster: &'c Cluster<'c>,
    parts: Vec<Part<'c>>,
}

enum Part<'c> {
    Node(About),
    Capture(Column<'c>),
}

impl<'c> KeyReader<'c> {
    pub(super) fn new(cluster: &'c Cluster<'c>, about: About, names: &[String]) -> Self {
        let parts = names.iter().map(|name| match name.as_str() {
            name::NODE => Part::Node(about),
            name::WRITER => Part::Node(About::Writer),
            name => Part::Capture(cluster.column(name)),
        });
        Self { cluster, parts: parts.collect() }
    }

    /// Whether a name stands for a node, and not for a capture.
    pub(super) fn is_of_a_node(name: &str) -> bool {
        matches!(name, name::NODE | name::WRITER)
    }

    /// A number for each part that the signal has a value for. A node without an id could be any, so it is no value.
    fn values(&self, signal: &Signal) -> impl Iterator<Item = Option<ValueHash>> {
        self.parts.iter().map(move |part| match *part {
            Part::Node(about) => {
                let node = self.cluster.subject(signal, about)?;
                // A worker stands in for those of its clients that a line does not name.
                let stands_in = about != About::Writer && self.cluster.nodes.is_worker(node);
                if self.cluster.nodes.has_id(node) && !stands_in { Some(ValueHash(node.raw().into())) } else { None }
            }
            Part::Capture(column) => column.get(signal.message),
        })
    }

    pub(super) fn key(&self, signal: &Signal) -> Key {
        let mut key = Key { hash: 0, is_complete: true };
        for value in self.values(signal) {
            key.hash = value.unwrap_or(ValueHash(u64::MAX)).after(key.hash);
            key.is_complete &= value.is_some();
        }
        key
    }

    /// Whether no value of one signal differs from that of another, which has its own reader.
    pub(super) fn agree(&self, signal: &Signal, other_reader: &Self, other: &Signal) -> bool {
        self.values(signal).zip(other_reader.values(other)).all(|pair| match pair {
            (Some(ours), Some(theirs)) => ours == theirs,
            _ => true,
        })
    }

    /// Whether the test holds for the signals of some key, which keep the order given.
    pub(super) fn any_group(&self, signals: &[&'c Signal], test: impl Fn(&[&'c Signal]) -> bool) -> bool {
        if self.parts.is_empty() || signals.len() == 1 {
            return test(signals);
        }
        let mut groups: HashMap<Key, SmallVec<[_; 8]>> = HashMap::default();
        for &signal in signals {
            groups.entry(self.key(signal)).or_default().push(signal);
        }
        groups.values().any(|group| test(group))
    }

    /// The first and the last signal of each group, in no order.
    pub(super) fn ends_of_each_group(&self, signals: &[&'c Signal]) -> impl Iterator<Item = (&'c Signal, &'c Signal)> {
        let mut ends = HashMap::default();
        for &signal in signals {
            let (_, last) = ends.entry(self.key(signal)).or_insert((signal, signal));
            *last = signal;
        }
        ends.into_values()
    }
}
