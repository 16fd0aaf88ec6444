//! Who wrote each line of a source. The analysis knows that only for the lines that it kept.

use std::ops::RangeInclusive;

use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use crate::cluster::{Cluster, NodeId, SourceId};

/// So many kept lines in a row by one node show that it wrote the lines between them too, as in logs that were joined
/// one after the other. Where nodes take turns faster, a line's neighbours say nothing of it.
const UNBROKEN: usize = 32;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Writers {
    /// It wrote the lines that are in none of the stretches.
    pub usual: Option<NodeId>,
    /// These are sorted, and count the lines of the stream.
    stretches: Vec<(RangeInclusive<u32>, NodeId)>,
}

impl Writers {
    /// The writer of the record on these lines.
    pub(super) fn of(&self, first_line: u32, last_line: u32) -> Option<NodeId> {
        match self.stretches.get(self.stretches.partition_point(|(lines, _)| *lines.end() < first_line)) {
            Some((lines, writer)) if *lines.start() <= last_line => Some(*writer),
            _ => self.usual,
        }
    }

    /// Makes room for so many nodes of other clusters before its own.
    pub(super) fn renumber(&mut self, before: usize) {
        self.usual.iter_mut().chain(self.stretches.iter_mut().map(|(_, writer)| writer)).for_each(|id| *id += before);
    }

    /// One can come several times.
    pub(super) fn all(&self) -> impl Iterator<Item = Option<NodeId>> {
        self.stretches.iter().map(|&(_, writer)| Some(writer)).chain([self.usual])
    }
}

pub(super) fn of_all_sources(cluster: &Cluster) -> IndexVec<SourceId, Writers> {
    let mut all: IndexVec<SourceId, Writers> =
        cluster.origins.indices().map(|id| Writers { usual: usual(cluster, id), stretches: Vec::new() }).collect();
    for jvm in &cluster.jvms {
        for source in jvm.sources().filter(|&source| !cluster.catalog.sources[source].has_levels()) {
            all[source].usual = Some(jvm.node);
        }
    }
    let is_shared: IndexVec<SourceId, bool> = cluster.origins.iter().map(|it| it.writers().nth(1).is_some()).collect();
    let kept = cluster.signals.iter().filter(|signal| is_shared[signal.source()] && !signal.is_detected());
    let mut kept: Vec<_> = kept.map(|signal| (signal.source(), signal.line, signal.writer())).collect();
    kept.sort_unstable();
    kept.dedup_by_key(|&mut (source, line, _)| (source, line));
    for row in kept.chunk_by(|a, b| (a.0, a.2) == (b.0, b.2)) {
        let ((source, first, writer), (_, last, _)) = (row[0], row[row.len() - 1]);
        let writers = &mut all[source];
        if writers.usual == Some(writer) || cluster.nodes.name(writer).is_none() {
            continue;
        }
        if row.len() >= UNBROKEN {
            writers.stretches.push((first..=last, writer));
        } else {
            writers.stretches.extend(row.iter().map(|&(_, line, _)| (line..=line, writer)));
        }
    }
    all
}

/// A source's main writer, unless another of its role writes there too.
fn usual(cluster: &Cluster, source: SourceId) -> Option<NodeId> {
    let (origin, nodes) = (&cluster.origins[source], &cluster.nodes);
    let main = origin.main_writer?;
    let has_rival = origin.writers().any(|it| it != main && nodes.role(it) == nodes.role(main) && nodes.has_id(it));
    if has_rival { None } else { Some(main) }
}
