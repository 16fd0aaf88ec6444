//! The step that gives every signal its statement.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use index_vec::IndexVec;
use itertools::Itertools;
use rayon::prelude::*;

use super::basis::WriterBasis;
use super::hints::{Hints, HintsId, HintsTable};
use super::nodes::{NodeId, Nodes, Role};
use super::places::{self, PlaceId};
use super::sightings::SourceSightings;
use super::statement::{AboutClient, Attribution, Statement, Statements};
use super::writers::{SessionOwners, WriterFinder};
use crate::cluster::logs::{BySource, Catalog, Dated, LocalTimes, SourceId};
use crate::scan::RawSignal;
use crate::time::PackedStamp;

/// The sources once every signal has a writer. The times are still those of each writer's own clock.
pub(in crate::cluster) struct Attributed {
    pub catalog: Catalog,
    pub writers: Writers,
    pub statements: Statements,
    pub signals: BySource<RawSignal<PackedStamp, Attribution>>,
    pub times: LocalTimes,
}

pub(crate) struct Writers {
    pub nodes: Nodes,
    pub origins: IndexVec<SourceId, Origin>,
}

/// Where a source was written, and by whom.
pub(crate) struct Origin {
    pub place: PlaceId,
    /// This node wrote most of its signals. A source without signals has none.
    pub main_writer: Option<NodeId>,
    /// This counts its signals by their writer and by what showed that.
    pub signals: BTreeMap<(NodeId, WriterBasis), usize>,
}

impl Origin {
    /// They come in the order of their ids.
    pub(crate) fn writers(&self) -> impl Iterator<Item = NodeId> {
        self.signals.keys().map(|&(writer, _)| writer).dedup()
    }
}

/// What is known of a signal's nodes while they are worked out. Each field is zero until its turn.
#[derive(Clone, Copy)]
struct Hinted {
    hints: HintsId,
    writer: NodeId,
}

type HintedSignal = RawSignal<PackedStamp, Hinted>;
type AllHints = IndexVec<HintsId, Hints>;

pub(in crate::cluster) fn attribute(Dated { catalog, signals, times }: Dated) -> Attributed {
    let mut signals = signals.widen(|raw| raw.by(Hinted { hints: HintsId::new(0), writer: NodeId::new(0) }));
    let (mut nodes, mut table) = (Nodes::default(), HintsTable::new(&catalog.messages));
    for source in catalog.sources.indices() {
        signals.update(source, |signal| signal.who.hints = table.read(signal.message, &mut nodes));
    }
    let hints = table.finish(&mut nodes);
    let (origins, session_owners) = find_writers(&mut signals, &catalog, &hints, &mut nodes);

    // A session's owner can show up after the first line about the session, so the subjects come last.
    let mut statements = Statements::default();
    let signals = signals.map(|source, signal| {
        let (message, hints, writer) =
            (catalog.messages.get(signal.message), &hints[signal.who.hints], signal.who.writer);
        if let Some([_, others @ ..]) = hints.brokers.as_deref()
            && !others.is_empty()
        {
            statements.other_brokers.entry(signal.message).or_insert_with(|| others.into());
        }
        let statement = statements.store(Statement::new((source, message, writer), hints, &session_owners, &nodes));
        let client = AboutClient::new(hints.client.or((nodes.role(writer) == Role::Client).then_some(writer)));
        signal.by(Attribution { statement, client })
    });
    Attributed { catalog, writers: Writers { nodes: nodes.settled(), origins }, statements, signals, times }
}

fn find_writers(
    signals: &mut BySource<HintedSignal>,
    catalog: &Catalog,
    hints: &AllHints,
    nodes: &mut Nodes,
) -> (IndexVec<SourceId, Origin>, SessionOwners) {
    let line = |signal: &HintedSignal| (signal.line, signal.time.wall(), &hints[signal.who.hints]);
    let locations = places::locate(&catalog.sources);
    let mut servers: HashMap<PlaceId, BTreeSet<NodeId>> = HashMap::default();
    for (source, location) in locations.iter_enumerated() {
        let named = signals.of(source).filter_map(|signal| hints[signal.who.hints].writer);
        let of_servers = named.filter(|&node| nodes.role(node) != Role::Client);
        servers.entry(location.place).or_default().extend(of_servers.dedup().take(2));
    }
    let sightings = Vec::from_par_iter(locations.raw.par_iter().enumerate().map(|(source, location)| {
        SourceSightings::new(signals.of(source.into()).map(line), servers[&location.place].len() > 1, nodes)
    }));

    let (mut finder, mut origins) = (WriterFinder::new(&locations, sightings.into()), IndexVec::new());
    for (source, location) in locations.iter_enumerated() {
        let mut counts = BTreeMap::new();
        signals.update(source, |signal| {
            let (writer, basis) = finder.find(source, line(signal), nodes);
            *counts.entry((writer, basis)).or_default() += 1;
            signal.who.writer = writer;
        });
        origins.push(Origin { place: location.place, main_writer: main_writer(&counts), signals: counts });
    }
    (origins, finder.into_session_owners())
}

fn main_writer(signals: &BTreeMap<(NodeId, WriterBasis), usize>) -> Option<NodeId> {
    let mut totals: BTreeMap<NodeId, usize> = BTreeMap::new();
    for (&(writer, _), count) in signals {
        *totals.entry(writer).or_default() += count;
    }
    totals.into_iter().max_by_key(|&(writer, count)| (count, writer)).map(|(writer, _)| writer)
}
