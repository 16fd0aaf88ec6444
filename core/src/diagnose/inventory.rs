//! What was read: the files, the nodes in them, and their GC totals.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::blind_spots::GAP;
use crate::cluster::{Cluster, NodeId, Role};
use crate::gc::Micros;
use crate::name;
use crate::record::Level;
use crate::report::{Coverage, Gap, Gc, Overview, Skipped, Source, SourceKind};
use crate::rule::Kind;
use crate::time::is_dated;

pub(super) fn overview(cluster: &Cluster) -> Overview {
    let stated = |name| {
        let values = [Role::Broker, Role::Unknown].into_iter().flat_map(|role| cluster.facts.all_of_role(name, role));
        values.map(str::to_owned).collect::<BTreeSet<_>>().into_iter().collect()
    };
    let mut nodes: Vec<_> = writers(cluster).into_iter().map(|(_, name)| name.to_owned()).collect();
    nodes.dedup();
    let span = cluster.span();
    Overview {
        versions: stated(name::VERSION),
        modes: stated(name::MODE),
        nodes,
        first: span.and_then(|(first, _)| cluster.clock.time(first)),
        last: span.and_then(|(_, last)| cluster.clock.time(last)),
    }
}

/// The named nodes whose own logs were read, servers first.
fn writers<'c>(cluster: &'c Cluster) -> Vec<(NodeId, &'c str)> {
    let writers = cluster.nodes.all().filter(|&node| cluster.has_logs_of(node));
    let mut writers: Vec<_> = writers.filter_map(|node| Some((node, cluster.nodes.name(node)?))).collect();
    writers.sort_by_key(|&(node, name)| (cluster.nodes.role(node), name.len(), name));
    writers
}

pub(super) fn coverage(cluster: &Cluster) -> Vec<Coverage> {
    const MOST_GAPS: usize = 20;
    let of_node = |(node, name): (NodeId, &str)| {
        let (first, last) = cluster.span_of_node(node)?;
        // A client that has nothing to say logs nothing, and many can share one file.
        let own =
            Some(node).filter(|&node| cluster.nodes.role(node) != Role::Client).and_then(|node| cluster.presence(node));
        let silences = own.into_iter().flat_map(|own| own.silences(first..last));
        let mut gaps: Vec<_> = silences.filter(|gap| gap.end - gap.start >= GAP).collect();
        gaps.sort_by_key(|gap| gap.start - gap.end);
        gaps.truncate(MOST_GAPS);
        gaps.sort_by_key(|gap| gap.start);
        let time = |instant| cluster.clock.time(instant);
        let gaps = gaps.into_iter().filter_map(|gap| Some(Gap { start: time(gap.start)?, end: time(gap.end)? }));
        Some(Coverage { node: name.to_owned(), first: time(first)?, last: time(last)?, gaps: gaps.collect() })
    };
    writers(cluster).into_par_iter().filter_map(of_node).collect()
}

pub(super) fn sources(cluster: &Cluster) -> (Vec<Source>, Vec<Skipped>) {
    let logs = &cluster.logs;
    let mut content: Vec<_> = logs
        .sources
        .iter()
        .map(|source| if source.is_recognised { SourceKind::Log } else { SourceKind::Other })
        .collect();
    for signal in logs.signals.iter().filter(|signal| signal.kind == Kind::PROPERTIES) {
        if !logs.source(signal.source).is_recognised {
            content[signal.source as usize] = SourceKind::Settings;
        }
    }
    let sources = (0..).zip(&logs.sources).map(|(index, source)| {
        let span = cluster.span_of(index);
        // A file's problems are told once, with its first stream.
        let is_first = index == 0 || logs.source(index - 1).path != source.path;
        let problems = &logs.problems[logs.problems.partition_point(|problem| problem.path < source.path)..];
        let problems = problems.iter().take_while(|problem| is_first && problem.path == source.path);
        let jvm = || cluster.jvms.iter().find(|jvm| jvm.sources.contains(&index)).map(|jvm| jvm.node);
        let is_gc = source.has_gc() && source.levels == [0; 6];
        let levels = Level::NAMES.into_iter().zip(source.levels).filter(|&(_, count)| count > 0);
        Source {
            path: source.path.to_string(),
            stream: source.stream.in_words(),
            kind: if is_gc { SourceKind::Gc } else { content[index as usize] },
            node: (if is_gc { jvm() } else { source.writer })
                .and_then(|node| cluster.nodes.name(node))
                .map(str::to_owned),
            records: source.records,
            levels: levels.map(|(name, count)| (name.to_owned(), count)).collect(),
            first: span.and_then(|(first, _)| cluster.clock.time(first)),
            last: span.and_then(|(_, last)| cluster.clock.time(last)),
            zone: source
                .span
                .filter(|(_, last)| is_dated(last.wall))
                .and_then(|(_, last)| cluster.clock.basis(index, last)),
            assumptions: source.assumptions.clone(),
            problems: problems.map(|problem| problem.reason.clone()).collect(),
        }
    });
    let unread = logs
        .problems
        .iter()
        .filter(|problem| logs.sources.binary_search_by(|source| source.path.cmp(&problem.path)).is_err());
    let skipped = unread.map(|problem| Skipped { path: problem.path.to_string(), reason: problem.reason.clone() });
    (sources.collect(), skipped.collect())
}

pub(super) fn gc(cluster: &Cluster, is_detailed: bool) -> Vec<Gc> {
    let millis = |micros: Micros| micros as f64 / 1000.0;
    let mut totals: Vec<Gc> = (cluster.jvms.iter())
        .map(|jvm| Gc {
            node: cluster.nodes.name(jvm.node).map(str::to_owned),
            paths: jvm.sources.iter().map(|&source| cluster.logs.source(source).path.to_string()).collect(),
            pauses: jvm.stops.len(),
            full: jvm.full_pauses,
            total_ms: millis(jvm.total),
            max_ms: millis(jvm.longest),
            series: is_detailed.then(|| super::series::of(cluster, jvm)),
        })
        .collect();
    totals.sort_by(|a, b| a.paths.cmp(&b.paths));
    totals
}
