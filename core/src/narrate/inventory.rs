//! Writes what was read, and what was noticed apart from the failures.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::place::{node_name, path, time};
use super::sentences;
use crate::cluster::{Cluster, Jvm, Label, NodeId, Role, SourceId};
use crate::diagnose::{self, Window};
use crate::gc::Micros;
use crate::name;
use crate::record::Level;
use crate::report::{
    self, Coverage, Gap, Gc, GcSeries, Location, Overview, Pause, Skipped, Source, SourceKind, WallClock,
};
use crate::rule::Kind;

pub(super) fn overview(cluster: &Cluster, window: Window) -> Overview {
    let mut nodes: Vec<_> = named_writers(cluster).into_iter().map(|(_, name)| name.to_owned()).collect();
    nodes.dedup();
    let span = cluster.span();
    Overview {
        versions: stated_by_servers(cluster, name::VERSION),
        modes: stated_by_servers(cluster, name::MODE),
        nodes,
        window_is_empty: diagnose::is_empty(cluster, window),
        first: span.and_then(|span| time(cluster, span.first)),
        last: span.and_then(|span| time(cluster, span.last)),
    }
}

pub(super) fn labelled(Label { name, ids }: Label, overview: &Overview) -> report::Cluster {
    let mut ids = ids.into_iter();
    report::Cluster {
        name,
        id: ids.next(),
        former_ids: ids.collect(),
        nodes: overview.nodes.clone(),
        ..Default::default()
    }
}

fn stated_by_servers(cluster: &Cluster, name: &str) -> Vec<String> {
    let values = [Role::Broker, Role::Unknown].into_iter().flat_map(|role| cluster.settings.all_of_role(name, role));
    values.collect::<BTreeSet<_>>().into_iter().map(str::to_owned).collect()
}

/// The nodes that have a name and whose own logs were read, servers first.
fn named_writers<'c>(cluster: &'c Cluster) -> Vec<(NodeId, &'c str)> {
    let writers =
        cluster.nodes.all().filter(|&node| cluster.has_logs_of(node) && !cluster.nodes.is_client_of_worker(node));
    let mut writers: Vec<_> = writers.filter_map(|node| Some((node, cluster.nodes.name(node)?))).collect();
    writers.sort_by_key(|&(node, name)| (cluster.nodes.role(node), name.len(), name));
    writers
}

pub(super) fn coverage(cluster: &Cluster) -> Vec<Coverage> {
    named_writers(cluster).into_par_iter().filter_map(|(node, name)| coverage_of(cluster, node, name)).collect()
}

fn coverage_of(cluster: &Cluster, node: NodeId, name: &str) -> Option<Coverage> {
    let span = cluster.span_of_node(node)?;
    let gaps = diagnose::gaps(cluster, node).into_iter();
    let gaps = gaps.filter_map(|gap| Some(Gap { start: time(cluster, gap.start)?, end: time(cluster, gap.end)? }));
    let (first, last) = (time(cluster, span.first)?, time(cluster, span.last)?);
    let server = matches!(cluster.nodes.role(node), Role::Broker | Role::Zookeeper);
    Some(Coverage { node: name.to_owned(), server, first, last, gaps: gaps.collect(), cluster: None })
}

/// A problem is told with the first source of its file. A file that has none was skipped.
pub(super) fn sources(cluster: &Cluster) -> (Vec<Source>, Vec<Skipped>) {
    let mut sources: Vec<Source> = cluster.catalog.sources.indices().map(|id| source(cluster, id)).collect();
    for signal in cluster.signals.iter().filter(|signal| signal.kind() == Kind::PROPERTIES) {
        let source = &mut sources[signal.source().index()];
        if source.kind == SourceKind::Other {
            source.kind = SourceKind::Settings;
        }
    }
    let mut problems: Vec<_> =
        cluster.catalog.problems.iter().map(|it| (it.path.to_string(), it.reason.clone())).collect();
    if let Some(limit) = &cluster.catalog.subject_limit {
        problems.push((path(cluster, limit.source), sentences::subject_limit(limit)));
    }
    let mut skipped = Vec::new();
    for (path, reason) in problems {
        let position = sources.partition_point(|source| source.path < path);
        match sources.get_mut(position) {
            Some(source) if source.path == path => source.problems.push(reason),
            _ => skipped.push(Skipped { path, reason }),
        }
    }
    (sources, skipped)
}

fn source(cluster: &Cluster, id: SourceId) -> Source {
    let (source, own_time) = (&cluster.catalog.sources[id], &cluster.times[id]);
    let (kind, (node, guess)) = if source.has_gc && !source.has_levels() {
        (SourceKind::Gc, gc_owner(cluster, id))
    } else if source.is_recognised {
        (SourceKind::Log, main_writer(cluster, id))
    } else {
        (SourceKind::Other, main_writer(cluster, id))
    };
    let node = node_name(cluster, node);
    let levels = Level::NAMES.into_iter().zip(source.levels).filter(|&(_, records)| records > 0);
    Source {
        path: source.path.to_string(),
        stream: source.stream.in_words(),
        kind,
        node_guess: node.as_ref().and(guess).map(str::to_owned),
        node,
        records: source.records,
        levels: levels.map(|(name, records)| (name.to_owned(), records)).collect(),
        first: own_time.span.and_then(|span| time(cluster, span.first)),
        last: own_time.span.and_then(|span| time(cluster, span.last)),
        zone: own_time.zone.and_then(sentences::zone),
        unstated_zone: own_time.zone.and_then(sentences::unstated_zone),
        assumptions: own_time.assumptions.iter().map(|&assumption| sentences::date_assumption(assumption)).collect(),
        problems: Vec::new(),
        clusters: Vec::new(),
    }
}

/// With the reason, if only something outside the source shows it.
fn main_writer(cluster: &Cluster, id: SourceId) -> (Option<NodeId>, Option<&'static str>) {
    let origin = &cluster.origins[id];
    let surest = origin.signals.keys().find(|&&(writer, _)| Some(writer) == origin.main_writer);
    let guess = surest.map(|&(_, basis)| basis).filter(|basis| basis.is_outside_the_source());
    (origin.main_writer, guess.map(sentences::writer_basis))
}

/// With the reason, as a GC log never names its process.
fn gc_owner(cluster: &Cluster, id: SourceId) -> (Option<NodeId>, Option<&'static str>) {
    for jvm in &cluster.jvms {
        if let Some(log) = jvm.gc_logs.iter().find(|log| log.source == id) {
            return (Some(jvm.node), Some(sentences::gc_owner_basis(log.basis)));
        }
    }
    (None, None)
}

pub(super) fn gc(cluster: &Cluster, is_detailed: bool) -> Vec<Gc> {
    let mut totals: Vec<Gc> = (cluster.jvms.iter())
        .map(|jvm| Gc {
            cluster: None,
            node: node_name(cluster, Some(jvm.node)),
            paths: jvm.sources().map(|source| path(cluster, source)).collect(),
            pauses: jvm.stops.len(),
            full: jvm.full_pauses,
            total_ms: millis(jvm.total),
            max_ms: millis(jvm.longest),
            wall: wall_clock(cluster, jvm),
            series: if is_detailed { Some(gc_series(cluster, jvm)) } else { None },
        })
        .collect();
    totals.sort_by(|a, b| a.paths.cmp(&b.paths));
    totals
}

fn wall_clock(cluster: &Cluster, jvm: &Jvm) -> Option<WallClock> {
    let longest = jvm.longest_stop.as_ref()?;
    let line = cluster.catalog.sources[longest.source].file_line(longest.line).into();
    Some(WallClock {
        total_ms: millis(jvm.total_stopped),
        max_ms: millis(longest.length),
        longest_at: Location { path: path(cluster, longest.source), line },
    })
}

fn gc_series(cluster: &Cluster, jvm: &Jvm) -> GcSeries {
    let pauses = jvm.stops.iter().zip(&jvm.details).filter_map(|(stop, pause)| {
        Some(Pause {
            start: time(cluster, stop.start)?,
            ms: millis(pause.length),
            full: pause.full,
            heap_after_kib: pause.heap.map(|heap| heap.after),
            heap_size_kib: pause.heap.map(|heap| heap.size),
            file: jvm.sources().position(|source| source == pause.source),
            line: Some(cluster.catalog.sources[pause.source].file_line(pause.line).into()),
        })
    });
    GcSeries { session_timeout_ms: diagnose::session_timeout(cluster, jvm), pauses: pauses.collect() }
}

fn millis(micros: Micros) -> f64 {
    micros as f64 / 1000.0
}
