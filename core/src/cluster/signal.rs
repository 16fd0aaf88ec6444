//! One recognised record, once it is known who wrote it and when.

use std::cmp::Ordering;
use std::sync::Arc;

use foldhash::fast::RandomState;
use index_vec::IndexVec;
use indexmap::IndexSet;

use super::logs::{CapturesId, SourceId};
use super::order::TimedSignal;
use super::who::{NodeId, Nodes, Statement, StatementId};
use crate::rule::Kind;
use crate::scan::{QuoteId, RawSignal};
use crate::time::Millis;

/// There can be many millions of signals, so each shares with others what they have in common. They order by time, and within
/// one millisecond by source and line.
#[derive(Debug)]
pub(crate) struct Signal {
    /// This is on the one clock.
    pub time: Millis,
    /// This tells a source's records apart and orders them. `Cluster::file_line` gives the number to show.
    pub line: u32,
    pub quote: QuoteId,
    captures: CapturesId,
    /// An `Option` would make each signal a quarter larger.
    client: NodeId,
    shared: Arc<Shared>,
}

const NO_CLIENT: NodeId = NodeId::from_raw_unchecked(u32::MAX);

/// All of a statement but its captures and its client, which can be others in each line. So there are few of these, and
/// they stay in the processor's cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Shared {
    source: SourceId,
    kind: Kind,
    wording: u16,
    is_alarming: bool,
    is_detected: bool,
    duration_ms: u32,
    writer: NodeId,
    broker: Option<NodeId>,
}

pub(super) fn from_raw(raw: Vec<TimedSignal>, statements: IndexVec<StatementId, Statement>) -> Vec<Signal> {
    let mut distinct = IndexSet::<Shared, RandomState>::default();
    let parts: IndexVec<StatementId, _> = (statements.into_iter())
        .map(|statement| {
            let Statement { source, kind, wording, is_alarming, is_detected, duration_ms, writer, broker, .. } =
                statement;
            let shared = Shared { source, kind, wording, is_alarming, is_detected, duration_ms, writer, broker };
            (statement.captures, statement.client.unwrap_or(NO_CLIENT), distinct.insert_full(shared).0 as u32)
        })
        .collect();
    let distinct = Vec::from_iter(distinct.into_iter().map(Arc::new));
    let signals = raw.into_iter().map(|RawSignal { time, line, quote, content, .. }| {
        let (captures, client, position) = parts[content];
        Signal { time, line, quote, captures, client, shared: distinct[position as usize].clone() }
    });
    signals.collect()
}

impl Signal {
    pub(crate) fn source(&self) -> SourceId {
        self.shared.source
    }

    pub(crate) fn kind(&self) -> Kind {
        self.shared.kind
    }

    /// The position of the `[[match]]` that fitted, among those of its kind.
    pub(crate) fn wording(&self) -> usize {
        self.shared.wording.into()
    }

    /// Whether the record was logged as a warning or worse.
    pub(crate) fn is_alarming(&self) -> bool {
        self.shared.is_alarming
    }

    /// Whether a detector worked it out, in which case its measures are numbers without their units.
    pub(crate) fn is_detected(&self) -> bool {
        self.shared.is_detected
    }

    pub(crate) fn captures_id(&self) -> CapturesId {
        self.captures
    }

    /// Whose settings it states and goes by: its writer's, but in a worker those of the client that logged it.
    pub(crate) fn speaker(&self, nodes: &Nodes) -> NodeId {
        self.client().filter(|_| nodes.is_worker(self.writer())).unwrap_or(self.writer())
    }

    pub(crate) fn writer(&self) -> NodeId {
        self.shared.writer
    }

    /// The broker that the record is about.
    pub(crate) fn broker(&self) -> Option<NodeId> {
        self.shared.broker
    }

    /// The client that the record is about.
    pub(crate) fn client(&self) -> Option<NodeId> {
        Some(self.client).filter(|&client| client != NO_CLIENT)
    }

    /// How long the thing took that ended at the signal's time, or zero if the record does not say.
    pub(crate) fn duration(&self) -> Millis {
        self.shared.duration_ms.into()
    }

    pub(crate) fn start(&self) -> Millis {
        // An undated time can be too small to go back from.
        (self.time - self.duration()).max(0)
    }

    pub(crate) fn is_of_same_record(&self, other: &Self) -> bool {
        self.line == other.line && self.source() == other.source()
    }
}

/// Orders the raw signals of one millisecond in the same way as signals. One record can give a signal for each kind and each broker.
pub(super) fn tie_break(line: u32, statement: &Statement) -> impl Ord + use<> {
    (statement.source, line, statement.kind, statement.broker)
}

impl Ord for Signal {
    fn cmp(&self, other: &Self) -> Ordering {
        let tie_break = |it: &Self| (it.source(), it.line, it.kind(), it.broker());
        self.time.cmp(&other.time).then_with(|| tie_break(self).cmp(&tie_break(other)))
    }
}

impl PartialOrd for Signal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Signal {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Signal {}
