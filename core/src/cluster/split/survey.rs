//! What each source says of the cluster that it belongs to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashSet;
use index_vec::IndexVec;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::captures::Captures;
use crate::cluster::logs::{Source, SourceId};
use crate::cluster::who::{self, Location, Role};
use crate::input::StreamName;
use crate::rule::Kind;
use crate::scan::{ListRanges, Lists, Message};
use crate::time::{Millis, TimeRange, is_dated};
use crate::{Digest, RuleSet, name};

pub(super) struct Survey<'d> {
    pub sources: IndexVec<SourceId, Traits<'d>>,
    pub locations: IndexVec<SourceId, Location>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(bound(deserialize = "'de: 'd"))]
pub(super) struct Traits<'d> {
    pub path: Arc<str>,
    pub stream: StreamName,
    /// This tells it from another file of the same path.
    namesake: Option<usize>,
    /// These are positions in the digest.
    #[serde(skip)]
    pub chunks: Vec<usize>,
    /// This goes by its own clock.
    pub span: Option<TimeRange>,
    /// A server says that it is in these clusters, each last at this time.
    pub own_ids: BTreeMap<&'d str, Millis>,
    /// A client found these clusters, each last at this time.
    pub seen_ids: BTreeMap<&'d str, Millis>,
    /// Pairs a client with the id of a cluster that it found.
    pub clients: BTreeSet<(&'d str, &'d str)>,
    /// A server was refused for its cluster id, or refused another for that.
    pub has_mismatch: bool,
    /// A broker is reached under these. A client starts from them, or failed to reach them.
    pub addresses: BTreeSet<&'d str>,
    /// These are the ZooKeeper sessions that it mentions.
    pub sessions: BTreeSet<&'d str>,
    has_role: [bool; Role::ALL.len()],
}

struct Kinds {
    own_id: Option<Kind>,
    seen_id: Option<Kind>,
    mismatch: Option<Kind>,
}

impl Kinds {
    fn new(rules: &RuleSet) -> Self {
        let [own_id, seen_id, mismatch] =
            [name::SERVER_CLUSTER_ID, name::CLIENT_CLUSTER_ID, name::CLUSTER_ID_MISMATCH].map(|id| rules.kind(id));
        Self { own_id, seen_id, mismatch }
    }

    fn id_in<'d>(&self, message: Message<Captures<'d>>) -> Option<&'d str> {
        message.captures.get(self.capture_of_id(message.kind)?)
    }

    fn capture_of_id(&self, kind: Kind) -> Option<&'static str> {
        match kind {
            Kind::PROPERTIES => Some(name::CLUSTER_ID_SETTING),
            kind if [self.own_id, self.seen_id].contains(&Some(kind)) => Some(name::CLUSTER_ID),
            _ => None,
        }
    }
}

/// Looks only at the different messages, which is much quicker than a survey.
pub(super) fn all_ids<'d>(digest: &'d Digest, rules: &RuleSet) -> BTreeSet<&'d str> {
    let kinds = Kinds::new(rules);
    let mut ids = BTreeSet::new();
    for messages in digest.tables.iter().map(|tables| &tables.messages) {
        let with_ids = messages.of_forms(|form| kinds.capture_of_id(form.kind).is_some());
        ids.extend(with_ids.filter_map(|id| kinds.id_in(messages.get(id))));
    }
    ids
}

impl<'d> Survey<'d> {
    /// The sources must be sorted by path and stream.
    pub(super) fn new(sources: Vec<Traits<'d>>) -> Self {
        let outlines = sources.iter().map(|it| Source::outline(it.path.clone(), it.namesake, it.stream.clone()));
        Self { locations: who::locate(&outlines.collect()), sources: sources.into() }
    }
}

/// The `lists` are the digest's. They come apart from it, so that they can change while the traits are in use.
pub(super) fn sources<'d>(digest: &'d Digest, lists: &Lists, rules: &RuleSet) -> Vec<Traits<'d>> {
    let mut by_source: BTreeMap<_, Vec<usize>> = BTreeMap::new();
    let mut files_by_path: BTreeMap<&str, BTreeSet<_>> = BTreeMap::new();
    for (position, chunk) in digest.chunks.iter().enumerate() {
        by_source.entry((&chunk.path, chunk.file, &chunk.stream)).or_default().push(position);
        files_by_path.entry(&chunk.path).or_default().insert(chunk.file);
    }
    let (kinds, ranges) = (Kinds::new(rules), digest.ranges());
    (Vec::from_iter(by_source).into_par_iter())
        .map(|((path, file, stream), chunks)| {
            let namesake = if files_by_path[&**path].len() > 1 { Some(file.index()) } else { None };
            let mut traits = Traits { path: path.clone(), stream: stream.clone(), namesake, ..Traits::default() };
            traits.read((digest, lists), chunks, &ranges, &kinds);
            traits
        })
        .collect()
}

impl<'d> Traits<'d> {
    /// ZooKeeper and clients often write into a broker's file, so the broker's role wins.
    pub(super) fn role(&self) -> Role {
        Role::ALL.into_iter().find(|role| self.has_role[role.index()]).unwrap_or(Role::Unknown)
    }

    pub(super) fn path_and_machine(&self) -> String {
        let Self { path, stream: StreamName { machine, .. }, .. } = self;
        if machine.is_empty() { path.to_string() } else { format!("{path}/{machine}") }
    }

    pub(super) fn overlaps(&self, other: &Self) -> bool {
        self.span.zip(other.span).is_some_and(|(own, other)| own.first <= other.last && other.first <= own.last)
    }

    fn read(
        &mut self,
        (digest, lists): (&'d Digest, &Lists),
        chunks: Vec<usize>,
        ranges: &[ListRanges],
        kinds: &Kinds,
    ) {
        let mut known = HashSet::default();
        for &position in &chunks {
            let chunk = &digest.chunks[position];
            for wall in chunk.stamps.ends().map(|stamp| stamp.wall).filter(|&wall| is_dated(wall)) {
                let span = self.span.get_or_insert(TimeRange { first: wall, last: wall });
                *span = TimeRange { first: span.first.min(wall), last: span.last.max(wall) };
            }
            for signal in &lists.signals[ranges[position].signals.clone()] {
                let message = digest.tables[chunk.tables].messages.get(signal.message);
                if let Some(id) = kinds.id_in(message) {
                    self.note_id(id, signal.time.wall(), message, kinds);
                }
                if known.insert((chunk.tables, signal.message)) {
                    self.has_mismatch |= Some(message.kind) == kinds.mismatch;
                    self.note_captures(message.captures);
                }
            }
        }
        self.chunks = chunks;
    }

    fn note_id(&mut self, id: &'d str, time: Millis, message: Message<Captures<'d>>, kinds: &Kinds) {
        let is_seen = Some(message.kind) == kinds.seen_id;
        let latest = if is_seen { &mut self.seen_ids } else { &mut self.own_ids }.entry(id).or_insert(time);
        *latest = time.max(*latest);
        if is_seen && let Some(client) = message.captures.get(name::CLIENT) {
            self.clients.insert((client, id));
        }
    }

    fn note_captures(&mut self, captures: Captures<'d>) {
        for (capture, value) in captures.having(|capture| capture != name::REASON) {
            let role = match (capture, value) {
                (name::WRITER, _) | (name::ROLE, "broker" | name::CONTROLLER) => Role::Broker,
                (name::ROLE, name::ZOOKEEPER) => Role::Zookeeper,
                (name::ROLE, name::CLIENT) | (name::LIBRARY | name::IN_WORKER, _) => Role::Client,
                _ => Role::Unknown,
            };
            self.has_role[role.index()] = true;
            if capture == name::SESSION && value != "0x0" {
                self.sessions.insert(value);
            }
        }
        let is_a_client = captures.get(name::ROLE) == Some(name::CLIENT);
        let lists =
            if is_a_client { [name::BOOTSTRAP_SERVERS, name::ADDRESS] } else { [name::ADVERTISED_LISTENERS, ""] };
        for list in lists.into_iter().chain([name::BOOTSTRAP]).filter_map(|capture| captures.get(capture)) {
            self.addresses.extend(list.split(',').filter_map(|address| address.trim().rsplit('/').next()));
        }
    }
}
