//! Tells which lines are on the same subject.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::cluster::{Cluster, Column, NodeId, Signal};
use crate::name;
use crate::rule::About;

/// Stands for a line's values for the names in a `same` or a `per`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Key {
    hash: u64,
    /// An unknown value agrees with any other, so only complete keys can be compared as they are.
    pub is_complete: bool,
}

/// Reads those values from the lines of one rule or event.
pub(super) struct Keys<'c> {
    cluster: &'c Cluster<'c>,
    parts: Vec<Part<'c>>,
}

enum Part<'c> {
    Node(About),
    Capture(Column<'c>),
}

impl<'c> Keys<'c> {
    pub(super) fn new(cluster: &'c Cluster<'c>, about: About, names: &[String]) -> Self {
        let part = |name: &String| match name.as_str() {
            name::NODE => Part::Node(about),
            name::WRITER => Part::Node(About::Writer),
            name => Part::Capture(cluster.column(name)),
        };
        Self { cluster, parts: names.iter().map(part).collect() }
    }

    fn values(&self, line: &Signal) -> impl Iterator<Item = Option<u32>> {
        let is_known = |&node: &NodeId| self.cluster.nodes.id(node).is_some();
        self.parts.iter().map(move |part| match *part {
            Part::Node(about) => self.cluster.subject(line, about).filter(is_known).map(|node| node.index() as u32),
            Part::Capture(column) => column.get(line.captures),
        })
    }

    pub(super) fn of(&self, line: &Signal) -> Key {
        self.values(line).fold(Key { hash: 0, is_complete: true }, |key, value| Key {
            hash: xxh3_64_with_seed(&value.unwrap_or(u32::MAX).to_le_bytes(), key.hash),
            is_complete: key.is_complete && value.is_some(),
        })
    }

    /// Whether no value of the one line differs from that of the other, which `others` reads.
    pub(super) fn agree(&self, line: &Signal, others: &Self, other: &Signal) -> bool {
        self.values(line).zip(others.values(other)).all(|(ours, theirs)| ours.zip(theirs).is_none_or(|(a, b)| a == b))
    }

    /// Each group in the order given, and the groups in the order of their first lines.
    pub(super) fn group(&self, lines: &[&'c Signal]) -> Vec<Vec<&'c Signal>> {
        if self.parts.is_empty() || lines.len() == 1 {
            return vec![lines.to_vec()];
        }
        let mut groups: IndexMap<Key, Vec<_>, RandomState> = IndexMap::default();
        lines.iter().for_each(|&line| groups.entry(self.of(line)).or_default().push(line));
        groups.into_values().collect()
    }

    /// The first and the last line of each group, in no order.
    pub(super) fn ends_of_each(&self, lines: &[&'c Signal]) -> impl Iterator<Item = [&'c Signal; 2]> {
        let mut ends = HashMap::default();
        lines.iter().for_each(|&line| ends.entry(self.of(line)).or_insert([line; 2])[1] = line);
        ends.into_values()
    }
}
