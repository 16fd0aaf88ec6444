//! Ties each GC log to the process that wrote it. A GC log never names that.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use crate::cluster::detect::detection::Context;
use crate::cluster::logs::{BySource, SourceId};
use crate::cluster::who::{Home, NodeId, PlaceId, Role, Writers};
use crate::known::Known;
use crate::name;
use crate::scan::SampleLine;
use crate::time::{Millis, Stamp, is_dated};
use crate::tolerance::JVM_STARTUP;

/// What shows that a GC log is a node's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GcOwnerBasis {
    /// The GC lines stand among the node's own records.
    AmongOwnRecords,
    /// The file is named after ZooKeeper.
    FileName,
    /// The node is the only one of its role that wrote the files beside it.
    FilesBeside,
    /// The node started right after the JVM did.
    StartedTogether,
    /// Nothing does, so the node has no id.
    Nothing,
}

impl GcOwnerBasis {
    pub(crate) fn known(self) -> Known {
        if self == Self::Nothing { Known::Assumed } else { Known::Inferred }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct GcLog {
    pub source: SourceId,
    pub basis: GcOwnerBasis,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct BrokerStart {
    time: Millis,
    place: PlaceId,
    broker: NodeId,
}

/// Adds a node without an id for each JVM that fits no known one.
pub(super) fn gc_logs_by_node(
    samples: &BySource<SampleLine>,
    context: &Context,
    writers: &mut Writers,
) -> BTreeMap<NodeId, Vec<GcLog>> {
    let sources = &context.catalog.sources;
    let mut by_node: BTreeMap<NodeId, Vec<GcLog>> = BTreeMap::new();
    if !sources.iter().any(|source| source.has_gc) {
        return by_node;
    }
    let (starts, by_place) = (broker_starts(context, writers), writers_by_place(context, writers));
    let nobody = BTreeSet::new();
    let mut first_rotations = HashMap::default();
    for (id, source) in sources.iter_enumerated().filter(|(_, source)| source.has_gc) {
        let place = writers.origins[id].place;
        let search =
            Search { samples, context, writers, source: id, neighbours: by_place.get(&place).unwrap_or(&nobody) };
        let (node, basis) = match search.owner(&starts) {
            Some(found) => found,
            None if is_named_after_zookeeper(&source.path) => {
                (writers.nodes.anonymous(Role::Zookeeper, Home::Place(place)), GcOwnerBasis::FileName)
            }
            None => {
                // The rotations of one log differ only after its `.log`.
                let stem = source.path.rsplit_once(".log").map_or(&*source.path, |(stem, _)| stem);
                let first = *first_rotations.entry((stem, source.namesake)).or_insert(id);
                (writers.nodes.anonymous(Role::Unknown, Home::Source(first)), GcOwnerBasis::Nothing)
            }
        };
        by_node.entry(node).or_default().push(GcLog { source: id, basis });
    }
    by_node
}

/// They are sorted by time.
fn broker_starts(context: &Context, writers: &Writers) -> Vec<BrokerStart> {
    let starting = context.rules.kind(name::BROKER_STARTING);
    let mut starts = Vec::new();
    for signal in context.signals {
        let statement = context.statements.of(signal.who);
        if Some(statement.kind) == starting {
            let place = writers.origins[statement.source].place;
            starts.push(BrokerStart { time: signal.time, place, broker: statement.writer });
        }
    }
    starts.sort_unstable();
    starts
}

fn writers_by_place(context: &Context, writers: &Writers) -> HashMap<PlaceId, BTreeSet<NodeId>> {
    let mut by_place: HashMap<PlaceId, BTreeSet<NodeId>> = HashMap::default();
    for (source, origin) in context.catalog.sources.iter().zip(&writers.origins) {
        if source.has_levels() {
            by_place.entry(origin.place).or_default().extend(origin.writers());
        }
    }
    by_place
}

fn is_named_after_zookeeper(path: &str) -> bool {
    let file_name = path.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    file_name.contains("zookeeper") || file_name.starts_with("zk")
}

/// The search for the owner of one GC log.
struct Search<'a> {
    samples: &'a BySource<SampleLine>,
    context: &'a Context<'a>,
    writers: &'a Writers,
    source: SourceId,
    /// These nodes wrote the other logs in its place.
    neighbours: &'a BTreeSet<NodeId>,
}

impl Search<'_> {
    fn owner(&self, starts: &[BrokerStart]) -> Option<(NodeId, GcOwnerBasis)> {
        let source = &self.context.catalog.sources[self.source];
        if let Some(writer) = self.writers.origins[self.source].main_writer
            && source.has_levels()
        {
            return Some((writer, GcOwnerBasis::AmongOwnRecords));
        }
        if is_named_after_zookeeper(&source.path) {
            return Some((self.only_neighbour(Role::Zookeeper)?, GcOwnerBasis::FileName));
        }
        if let Some(broker) = self.only_neighbour(Role::Broker) {
            return Some((broker, GcOwnerBasis::FilesBeside));
        }
        if let Some(broker) = self.started_with_the_jvm(starts) {
            return Some((broker, GcOwnerBasis::StartedTogether));
        }
        if self.neighbours_of(Role::Broker).next().is_some() {
            return None;
        }
        Some((self.only_neighbour(Role::Zookeeper).or(self.only_neighbour(Role::Client))?, GcOwnerBasis::FilesBeside))
    }

    fn neighbours_of(&self, role: Role) -> impl Iterator<Item = NodeId> {
        self.neighbours.iter().copied().filter(move |&node| self.writers.nodes.role(node) == role)
    }

    /// A node without an id may be the same process as one that has one, so it is no rival.
    fn only_neighbour(&self, role: Role) -> Option<NodeId> {
        let with_ids: Vec<NodeId> = self.neighbours_of(role).filter(|&node| self.writers.nodes.has_id(node)).collect();
        match with_ids[..] {
            [] => self.neighbours_of(role).next(),
            [only] => Some(only),
            _ => None,
        }
    }

    fn started_with_the_jvm(&self, starts: &[BrokerStart]) -> Option<NodeId> {
        let (jvm_start, place) = (self.jvm_start()?, self.writers.origins[self.source].place);
        let later = &starts[starts.partition_point(|start| start.time < jvm_start)..];
        let soon = later.iter().take_while(|start| start.time <= jvm_start + JVM_STARTUP);
        let mut fitting = soon.filter(|start| start.place == place || self.neighbours.is_empty());
        let first = fitting.next()?.broker;
        if fitting.all(|start| start.broker == first) { Some(first) } else { None }
    }

    fn jvm_start(&self) -> Option<Millis> {
        for line in self.samples.of(self.source) {
            let stamp = Stamp::from(line.stamp);
            if let Some(uptime) = line.sample.as_gc().and_then(|fragment| fragment.uptime)
                && is_dated(stamp.wall)
            {
                return Some(self.context.clock.instant(self.source, stamp) - uptime);
            }
        }
        None
    }
}
