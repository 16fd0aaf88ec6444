//! What an analysis leaves so that any part of the logs can be read again. It has about 100 bytes for each chunk.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use super::writers::{self, Writers};
use crate::Moment;
use crate::cluster::{Cluster, NodeId, PlaceId, Role, ShownZone, SourceChunk, SourceClock, SourceId};
use crate::input::StreamName;
use crate::report::words::Folder;
use crate::report::{Skipped, Time};
use crate::time::{Millis, SECOND, TimeRange, is_dated};

/// Stands for the time of every record in a file without dates, which puts those last.
pub(super) const UNDATED: Millis = Millis::MAX;

index_vec::define_index_type! {
    /// A source's place among those that have records in the same millisecond.
    pub(super) struct Rank = u32;
}

/// Where the records of each time are, who wrote them, and by which clock. It can be serialized to pass between workers
/// of the same build.
///
/// Its instants are milliseconds since 1970. Where the logs' zone is unknown, they compare only with each other.
#[derive(Clone, Serialize, Deserialize)]
pub struct Index {
    pub(super) sources: IndexVec<Rank, Source>,
    pub(super) nodes: BTreeMap<NodeId, Node>,
    pub(super) zone: ShownZone,
    pub(super) span: Option<TimeRange>,
    pub(super) problems: Vec<Skipped>,
    /// Where the logs are of several clusters, this has the zone and the span of each.
    pub(super) clusters: BTreeMap<String, (ShownZone, Option<TimeRange>)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Source {
    pub path: Arc<str>,
    pub stream: StreamName,
    /// Where the logs are of several clusters, these are its own. Its lines are shown as those of the first.
    pub clusters: Vec<String>,
    pub place: PlaceId,
    pub writers: Writers,
    pub clock: SourceClock,
    pub chunks: Vec<Chunk>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Chunk {
    pub scanned: SourceChunk,
    /// No record of it lies outside this.
    pub times: TimeRange,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Node {
    pub name: Option<String>,
    /// It may be any server of its place.
    pub is_unidentified: bool,
}

impl Index {
    pub(crate) fn new(cluster: &Cluster) -> Self {
        let mut ranked: Vec<_> = writers::of_all_sources(cluster).into_iter_enumerated().collect();
        // Of a record's copies the first is shown. It should name its node, and be in the file that a finding quotes.
        ranked.sort_by_cached_key(|(id, writers)| {
            let name = writers.usual.and_then(|node| cluster.nodes.name(node));
            (name.is_none(), name.map(str::len), name, Reverse(*id))
        });
        let sources: IndexVec<Rank, _> = ranked.into_iter().map(|(id, writers)| source(cluster, id, writers)).collect();
        let writers: BTreeSet<NodeId> = sources.iter().flat_map(|source| source.writers.all().flatten()).collect();
        let problems = cluster.catalog.problems.iter();
        Self {
            nodes: writers.into_iter().map(|id| (id, node(cluster, id))).collect(),
            sources,
            clusters: BTreeMap::new(),
            zone: cluster.clock.zone.clone(),
            span: cluster.span().filter(|span| is_dated(span.first)),
            problems: problems.map(|it| Skipped { path: it.path.to_string(), reason: it.reason.clone() }).collect(),
        }
    }

    /// The instant of a moment. One that names no zone is in that of the report.
    pub fn instant(&self, moment: Moment) -> i64 {
        self.zone.moment(moment)
    }

    /// An instant as the report would show it.
    pub fn time(&self, instant: i64) -> Option<Time> {
        if instant == UNDATED { None } else { self.zone.shown(instant).map(Time) }
    }

    /// The instants of the first and the last record, if any has a date.
    pub fn span(&self) -> Option<(i64, i64)> {
        self.span.map(|span| (span.first, span.last))
    }

    /// The names of the nodes that wrote records. Each is there once, and `broker-2` comes before `broker-10`.
    pub fn nodes(&self) -> Vec<&str> {
        let mut names: Vec<&str> = self.nodes.values().filter_map(|node| node.name.as_deref()).collect();
        names.sort_by_key(|&name| (name.trim_end_matches(|c: char| c.is_ascii_digit()), name.len(), name));
        names.dedup();
        names
    }

    /// The paths of the files that were read, wholly or in part.
    pub fn paths(&self) -> BTreeSet<&str> {
        self.sources.iter().map(|source| &*source.path).collect()
    }

    /// The paths of the files that have records but no dates, and so are in no period.
    pub fn undated_paths(&self) -> BTreeSet<&str> {
        let undated = self.sources.iter().filter(|source| source.chunks.iter().any(|it| it.times.first == UNDATED));
        undated.map(|source| &*source.path).collect()
    }

    /// What kept inputs, or parts of them, from being read.
    pub fn problems(&self) -> &[Skipped] {
        &self.problems
    }

    pub(super) fn folder(&self) -> Folder<'_> {
        Folder::of_paths(self.sources.iter().map(|source| &*source.path))
    }

    pub(super) fn name(&self, node: Option<NodeId>) -> Option<&str> {
        self.nodes.get(&node?)?.name.as_deref()
    }
}

fn source(cluster: &Cluster, id: SourceId, writers: Writers) -> Source {
    let (source, time) = (&cluster.catalog.sources[id], &cluster.times[id]);
    let start = time.span.map(|span| span.first).filter(|&first| is_dated(first)).unwrap_or(UNDATED);
    let (mut chunks, mut latest) = (Vec::new(), start);
    for (&scanned, &times) in source.chunks.iter().zip(&time.chunks) {
        let mut times = times.unwrap_or(TimeRange { first: latest, last: latest });
        // A chunk's times are whole seconds, but what stands above a file's first stamp takes the exact time of that.
        if (times.first..=times.last).contains(&start) && start - times.first < SECOND {
            times.first = start;
        }
        latest = times.last;
        if scanned.records > 0 {
            chunks.push(Chunk { scanned, times });
        }
    }
    let (path, stream) = (source.path.clone(), source.stream.clone());
    Source {
        path,
        stream,
        clusters: Vec::new(),
        place: cluster.origins[id].place,
        writers,
        clock: time.clock.clone(),
        chunks,
    }
}

fn node(cluster: &Cluster, id: NodeId) -> Node {
    let nodes = &cluster.nodes;
    let is_unidentified = !nodes.has_id(id) && nodes.role(id) != Role::Client;
    Node { name: nodes.name(id).map(str::to_owned), is_unidentified }
}
