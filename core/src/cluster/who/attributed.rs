//! The step that gives every signal its statement.

use std::collections::BTreeMap;

use foldhash::HashMap;
use index_vec::IndexVec;
use itertools::Itertools;
use rayon::prelude::*;

use super::basis::WriterBasis;
use super::controllers;
use super::hints::{Hints, HintsBySet};
use super::nodes::{NodeId, Nodes};
use super::places::{self, Location, PlaceId};
use super::sightings::SourceSightings;
use super::statement::{Statement, StatementId, Statements};
use super::writers::WriterFinder;
use crate::cluster::logs::{BySource, Catalog, Dated, LocalTimes, Messages, SourceId};
use crate::scan::{MessageId, RawSignal};
use crate::time::{Millis, PackedStamp};

/// The sources once every signal has a writer. The times are still those of each writer's own clock.
pub(in crate::cluster) struct Attributed {
    pub catalog: Catalog,
    pub writers: Writers,
    pub statements: Statements,
    pub signals: BySource<RawSignal<PackedStamp, StatementId>>,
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

pub(in crate::cluster) fn attribute(Dated { catalog, messages, signals, times }: Dated) -> Attributed {
    let mut nodes = Nodes::default();
    let hints = HintsBySet::new(&catalog, &mut nodes);
    controllers::mark_dedicated(&catalog, &hints, &mut nodes);
    let lines = Lines { messages: &messages, hints: &hints };
    let sightings: Vec<_> = (0..catalog.sources.len())
        .into_par_iter()
        .map(|source| SourceSightings::new(signals.of(source.into()).map(|signal| lines.read(signal)), &nodes))
        .collect();

    let locations = places::locate(&catalog.sources);
    let mut finder = WriterFinder::new(&locations, sightings.into());
    let mut authorships = Authorships::new(messages.len());
    let signals = signals.map_in_order(
        StatementId::new(0),
        |source, signal| {
            let (writer, basis) = finder.find(source, lines.read(signal), &mut nodes);
            authorships.count(source, signal.content, writer, basis)
        },
        RawSignal::with_content,
    );

    // A session's owner can show up after the first line about the session, so the subjects come last.
    let session_owners = finder.into_session_owners();
    let statements = authorships.all.iter().map(|&Authorship { source, message, writer, .. }| {
        let message = messages[message];
        Statement::new((source, message, writer), &hints[message.captures], &session_owners, &nodes)
    });
    let statements = Statements::new(statements, &hints);
    let writers = Writers { nodes, origins: origins(&locations, &authorships) };
    Attributed { catalog, writers, statements, signals, times }
}

struct Lines<'a> {
    messages: &'a Messages,
    hints: &'a HintsBySet,
}

impl Lines<'_> {
    fn read(&self, signal: &RawSignal<PackedStamp, MessageId>) -> (u32, Millis, &Hints) {
        (signal.line, signal.time.wall(), &self.hints[self.messages[signal.content].captures])
    }
}

/// One writer's uses of one message in one source. Each becomes a statement.
struct Authorship {
    source: SourceId,
    message: MessageId,
    writer: NodeId,
    /// This is the basis for the first of its signals.
    basis: WriterBasis,
    /// A source has no more lines than this type counts.
    signals: u32,
}

struct Authorships {
    all: IndexVec<StatementId, Authorship>,
    /// A message nearly always has one writer in a source. This finds the first one in the latest source.
    first: IndexVec<MessageId, Option<StatementId>>,
    further: HashMap<(StatementId, NodeId), StatementId>,
}

impl Authorships {
    fn new(messages: usize) -> Self {
        Self { all: IndexVec::new(), first: index_vec::index_vec![None; messages], further: HashMap::default() }
    }

    fn count(&mut self, source: SourceId, message: MessageId, writer: NodeId, basis: WriterBasis) -> StatementId {
        let new = Authorship { source, message, writer, basis, signals: 0 };
        let id = match self.first[message] {
            Some(first) if self.all[first].source == source && self.all[first].writer == writer => first,
            Some(first) if self.all[first].source == source => {
                *self.further.entry((first, writer)).or_insert_with(|| self.all.push(new))
            }
            _ => *self.first[message].insert(self.all.push(new)),
        };
        self.all[id].signals += 1;
        id
    }
}

fn origins(locations: &IndexVec<SourceId, Location>, authorships: &Authorships) -> IndexVec<SourceId, Origin> {
    let mut signals: IndexVec<SourceId, BTreeMap<_, usize>> = locations.iter().map(|_| BTreeMap::new()).collect();
    for authorship in &authorships.all {
        *signals[authorship.source].entry((authorship.writer, authorship.basis)).or_default() +=
            authorship.signals as usize;
    }
    let located = locations.iter().zip(signals);
    located
        .map(|(location, signals)| Origin { place: location.place, main_writer: main_writer(&signals), signals })
        .collect()
}

fn main_writer(signals: &BTreeMap<(NodeId, WriterBasis), usize>) -> Option<NodeId> {
    let mut totals: BTreeMap<NodeId, usize> = BTreeMap::new();
    for (&(writer, _), count) in signals {
        *totals.entry(writer).or_default() += count;
    }
    totals.into_iter().max_by_key(|&(writer, count)| (count, writer)).map(|(writer, _)| writer)
}
