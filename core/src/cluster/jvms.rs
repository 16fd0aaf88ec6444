//! Ties each GC log to the process that wrote it.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use rayon::prelude::*;

use super::gc_events::{self, GcEvent};
use super::zones::LONGEST_START;
use super::{Clock, Logs, NodeId, Nodes, Role};
use crate::gc::{self, Heap, Micros};
use crate::scan::GcLine;
use crate::time::{Millis, is_dated};
use crate::{RuleSet, name};

pub(crate) struct Jvm {
    pub node: NodeId,
    /// When the application stood still, in the order of the starts.
    pub stops: Vec<Range<Millis>>,
    pub full_pauses: usize,
    /// Of the durations that the collector logged.
    pub total: Micros,
    pub longest: Micros,
    /// One for each stop in a detailed analysis, and otherwise none.
    pub details: Vec<PauseDetails>,
    pub sources: Vec<u32>,
}

pub(crate) struct PauseDetails {
    pub duration: Micros,
    pub full: bool,
    pub heap: Option<Heap>,
}

impl Jvm {
    fn new(node: NodeId, sources: Vec<u32>, pauses: &[Timed], is_detailed: bool) -> Self {
        let durations = || pauses.iter().map(|(_, pause)| pause.duration);
        let details = |&(_, gc::Pause { duration, full, heap, .. }): &Timed| PauseDetails { duration, full, heap };
        Self {
            node,
            stops: pauses.iter().map(|(start, pause)| *start..start + pause.wall()).collect(),
            full_pauses: pauses.iter().filter(|(_, pause)| pause.full).count(),
            total: durations().fold(0, Micros::saturating_add),
            longest: durations().max().unwrap_or(0),
            details: pauses.iter().filter(|_| is_detailed).map(details).collect(),
            sources,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct GcLineId {
    pub source: u32,
    position: usize,
}

impl GcLineId {
    pub(super) fn read(self, logs: &Logs) -> Option<GcLine<'_>> {
        logs.raw.gc.at(self.position)
    }
}

/// A pause with its lines, after its start on the cluster's clock.
pub(super) type Timed = (Millis, gc::Pause<GcLineId>);

/// With what was notable about the pauses of each.
pub(super) fn read(
    gc_logs: BTreeMap<NodeId, Vec<u32>>,
    logs: &Logs,
    clock: &Clock,
    is_detailed: bool,
) -> (Vec<Jvm>, Vec<(NodeId, GcEvent)>) {
    let read = |(node, sources): (NodeId, Vec<u32>)| {
        let pauses = pauses_in(&sources, logs, clock);
        let events: Vec<_> = gc_events::find(&pauses, logs).map(|event| (node, event)).collect();
        (Jvm::new(node, sources, &pauses, is_detailed), events)
    };
    let (jvms, events): (Vec<_>, Vec<_>) = gc_logs.into_par_iter().map(read).unzip();
    (jvms, events.into_iter().flatten().collect())
}

fn pauses_in(sources: &[u32], logs: &Logs, clock: &Clock) -> Vec<Timed> {
    let mut pauses: Vec<Timed> = Vec::new();
    for &source in sources {
        let lines = logs.source(source).gc_lines(&logs.raw);
        let lines = lines.map(|(position, line)| (line.stamp, line.fragment, GcLineId { source, position }));
        pauses.extend(gc::assemble(lines).into_iter().map(|pause| (clock.instant(source, pause.start), pause)));
    }
    pauses.sort_by_cached_key(|(start, _)| *start);
    // The console can hold a copy of the GC log.
    pauses.dedup_by(|(a_start, a), (b_start, b)| {
        is_dated(*a_start)
            && (*a_start, a.duration) == (*b_start, b.duration)
            && a.first_line.source != b.first_line.source
    });
    pauses
}

/// The signals must be on the cluster's clock.
pub(super) fn sources_by_owner(
    rules: &RuleSet,
    logs: &Logs,
    nodes: &mut Nodes,
    clock: &Clock,
) -> BTreeMap<NodeId, Vec<u32>> {
    let mut starts: Vec<(Millis, u32, NodeId)> = (logs.raw_of(rules.kind(name::BROKER_STARTING)))
        .map(|(stamp, gist)| (stamp.wall, logs.source(gist.source).place, gist.writer))
        .collect();
    starts.sort_unstable();
    let mut residents: HashMap<u32, Vec<NodeId>> = HashMap::default();
    for (writer, source) in logs.written().into_iter().filter(|&(_, source)| logs.source(source).levels != [0; 6]) {
        let residents = residents.entry(logs.source(source).place).or_default();
        residents.extend((residents.last() != Some(&writer)).then_some(writer));
    }

    let mut owned: BTreeMap<NodeId, Vec<u32>> = BTreeMap::new();
    let mut families: HashMap<_, u32> = HashMap::default();
    for (index, source) in (0..).zip(&logs.sources).filter(|(_, source)| source.has_gc()) {
        let residents = residents.get(&source.place).map_or(&[][..], Vec::as_slice);
        let node = owner(logs, index, residents, &starts, nodes, clock).unwrap_or_else(|role| {
            // Rotations of one log differ only after its `.log`.
            let family = *families
                .entry((source.path.rsplit_once(".log").map_or(&*source.path, |(stem, _)| stem), source.namesake))
                .or_insert(index);
            nodes.anonymous(role, if role == Role::Zookeeper { source.place } else { u32::MAX - 1 - family })
        });
        owned.entry(node).or_default().push(index);
    }
    owned
}

/// The node, or else the role that is all that can be said of it.
fn owner(
    logs: &Logs,
    index: u32,
    residents: &[NodeId],
    starts: &[(Millis, u32, NodeId)],
    nodes: &Nodes,
    clock: &Clock,
) -> Result<NodeId, Role> {
    let source = logs.source(index);
    let only = |role: Role| {
        let of_role = || residents.iter().copied().filter(move |&node| nodes.role(node) == role);
        let named: Vec<_> = of_role().filter(|&node| nodes.id(node).is_some()).collect();
        if named.len() > 1 { None } else { named.first().copied().or_else(|| of_role().next()) }
    };
    // GC lines amid a process's own records are its own.
    if let Some(writer) = source.writer.filter(|_| source.levels != [0; 6]) {
        return Ok(writer);
    }
    let file_name = source.path.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    if file_name.contains("zookeeper") || file_name.starts_with("zk") {
        return only(Role::Zookeeper).ok_or(Role::Zookeeper);
    }
    let started_with_it = || {
        let mut lines = source.gc_lines(&logs.raw).map(|(_, line)| line);
        let line = lines.find(|line| line.fragment.uptime.is_some() && is_dated(line.stamp.wall))?;
        let jvm_start = clock.instant(index, line.stamp) - line.fragment.uptime?;
        let later = &starts[starts.partition_point(|start| start.0 < jvm_start)..];
        let soon = later.iter().take_while(|start| start.0 <= jvm_start + LONGEST_START);
        let mut soon = soon.filter(|start| start.1 == source.place || residents.is_empty()).map(|start| start.2);
        let first = soon.next()?;
        soon.all(|other| other == first).then_some(first)
    };
    let has_brokers = residents.iter().any(|&node| nodes.role(node) == Role::Broker);
    let node = only(Role::Broker).or_else(started_with_it);
    node.or_else(|| only(Role::Zookeeper).or(only(Role::Client)).filter(|_| !has_brokers)).ok_or(Role::Unknown)
}
