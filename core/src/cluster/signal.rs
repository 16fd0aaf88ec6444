//! One recognised record, once it is known who wrote it and when.

use std::cmp::Ordering;
use std::sync::Arc;

use super::logs::SourceId;
use super::who::{AboutClient, Attribution, NodeId, Nodes, Statement, Statements};
use crate::rule::Kind;
use crate::scan::{MessageId, QuoteId, RawSignal};
use crate::time::Millis;

/// There can be many millions of signals, so they share what they have in common. They order by time, and within one
/// millisecond by source and line.
#[derive(Debug)]
pub(crate) struct Signal {
    /// This is on the one clock.
    pub time: Millis,
    /// This tells a source's records apart and orders them. `Cluster::file_line` gives the number to show.
    pub line: u32,
    pub quote: QuoteId,
    pub message: MessageId,
    client: AboutClient,
    statement: Arc<Statement>,
}

/// It converts the list in place, as that is much of the memory.
pub(super) fn from_raw(raw: Vec<RawSignal<Millis, Attribution>>, statements: Statements) -> Vec<Signal> {
    let statements = statements.into_shared();
    let signal = |RawSignal { time, line, quote, message, who: Attribution { statement, client }, .. }| Signal {
        time,
        line,
        quote,
        message,
        client,
        statement: statements[statement].clone(),
    };
    raw.into_iter().map(signal).collect()
}

impl Signal {
    pub(crate) fn source(&self) -> SourceId {
        self.statement.source
    }

    pub(crate) fn kind(&self) -> Kind {
        self.statement.kind
    }

    /// The position of the `[[match]]` that fitted, among those of its kind.
    pub(crate) fn wording(&self) -> usize {
        self.statement.wording.into()
    }

    /// Whether the record was logged as a warning or worse.
    pub(crate) fn is_alarming(&self) -> bool {
        self.statement.is_alarming
    }

    /// Whether a detector worked it out, in which case its measures are numbers without their units.
    pub(crate) fn is_detected(&self) -> bool {
        self.statement.is_detected
    }

    /// Whose settings it states and goes by: its writer's, but in a worker those of the client that logged it.
    pub(crate) fn speaker(&self, nodes: &Nodes) -> NodeId {
        self.client().filter(|_| nodes.is_worker(self.writer())).unwrap_or(self.writer())
    }

    pub(crate) fn writer(&self) -> NodeId {
        self.statement.writer
    }

    /// The broker that the record is about.
    pub(crate) fn broker(&self) -> Option<NodeId> {
        self.statement.broker
    }

    /// The client that the record is about.
    pub(crate) fn client(&self) -> Option<NodeId> {
        self.client.get()
    }

    /// How long the thing took that ended at the signal's time, or zero if the record does not say.
    pub(crate) fn duration(&self) -> Millis {
        self.statement.duration_ms.into()
    }

    pub(crate) fn start(&self) -> Millis {
        // An undated time can be too small to go back from.
        (self.time - self.duration()).max(0)
    }

    pub(crate) fn is_of_same_record(&self, other: &Self) -> bool {
        self.line == other.line && self.source() == other.source()
    }
}

/// Orders the signals of one millisecond. One record can give a signal for each kind and each broker.
pub(super) fn tie_break(line: u32, statement: Statement) -> impl Ord {
    (statement.source, line, statement.kind, statement.broker)
}

impl Ord for Signal {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.time.cmp(&other.time))
            .then_with(|| tie_break(self.line, *self.statement).cmp(&tie_break(other.line, *other.statement)))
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
