//! One recognised record, once it is known who wrote it and when.

use std::cmp::Ordering;
use std::sync::Arc;

use super::logs::{CapturesId, SourceId};
use super::who::{Common, NodeId, Nodes, Particulars, StatementId, Statements};
use crate::rule::Kind;
use crate::scan::{QuoteId, RawSignal};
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
    particulars: Particulars,
    common: Arc<Common>,
}

/// Freeing a batch can copy all that is left, so there are only a few.
const MOST_BATCHES: usize = 8;
const SMALLEST_BATCH: usize = 1 << 16;

/// It reads the raw signals from the end and frees them in batches, as the two lists are much of the memory.
pub(super) fn from_raw(mut raw: Vec<RawSignal<Millis, StatementId>>, statements: Statements) -> Vec<Signal> {
    let (parts_of, mut signals) = (statements.into_parts(), Vec::with_capacity(raw.len()));
    let batch = SMALLEST_BATCH.max(raw.len() / MOST_BATCHES);
    while !raw.is_empty() {
        let last = raw.drain(raw.len().saturating_sub(batch)..).rev();
        signals.extend(last.map(|RawSignal { time, line, quote, content, .. }| {
            let (particulars, common) = parts_of(content);
            Signal { time, line, quote, particulars, common }
        }));
        raw.shrink_to_fit();
    }
    signals.reverse();
    signals
}

impl Signal {
    pub(crate) fn source(&self) -> SourceId {
        self.common.source
    }

    pub(crate) fn kind(&self) -> Kind {
        self.common.kind
    }

    /// The position of the `[[match]]` that fitted, among those of its kind.
    pub(crate) fn wording(&self) -> usize {
        self.common.wording.into()
    }

    /// Whether the record was logged as a warning or worse.
    pub(crate) fn is_alarming(&self) -> bool {
        self.common.is_alarming
    }

    /// Whether a detector worked it out, in which case its measures are numbers without their units.
    pub(crate) fn is_detected(&self) -> bool {
        self.common.is_detected
    }

    pub(crate) fn captures_id(&self) -> CapturesId {
        self.particulars.captures
    }

    /// Whose settings it states and goes by: its writer's, but in a worker those of the client that logged it.
    pub(crate) fn speaker(&self, nodes: &Nodes) -> NodeId {
        self.client().filter(|_| nodes.is_worker(self.writer())).unwrap_or(self.writer())
    }

    pub(crate) fn writer(&self) -> NodeId {
        self.common.writer
    }

    /// The broker that the record is about.
    pub(crate) fn broker(&self) -> Option<NodeId> {
        self.common.broker
    }

    /// The client that the record is about.
    pub(crate) fn client(&self) -> Option<NodeId> {
        self.particulars.client()
    }

    /// How long the thing took that ended at the signal's time, or zero if the record does not say.
    pub(crate) fn duration(&self) -> Millis {
        self.common.duration_ms.into()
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
pub(super) fn tie_break(line: u32, common: Common) -> impl Ord {
    (common.source, line, common.kind, common.broker)
}

impl Ord for Signal {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.time.cmp(&other.time))
            .then_with(|| tie_break(self.line, *self.common).cmp(&tie_break(other.line, *other.common)))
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
