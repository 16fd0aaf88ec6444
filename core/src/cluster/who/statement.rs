//! What a record says, who says it, and about whom. The repeats of a record in one source share one statement.

use std::ops::Range;

use foldhash::HashMap;
use index_vec::IndexVec;

use super::hints::{Hints, HintsBySet};
use super::nodes::{NodeId, Nodes, Role};
use super::writers::SessionOwners;
use crate::cluster::logs::{CapturesId, SourceId};
use crate::rule::Kind;
use crate::scan::Message;

index_vec::define_index_type! {
    pub(crate) struct StatementId = u32;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Statement {
    pub source: SourceId,
    pub kind: Kind,
    pub wording: u16,
    /// The record was logged as a warning or worse.
    pub is_alarming: bool,
    /// A detector worked it out from samples, and no wording matched it.
    pub is_detected: bool,
    pub captures: CapturesId,
    /// The thing that ended at the signal's time took this long.
    pub duration_ms: u32,
    pub writer: NodeId,
    /// The record is about this broker and this client, as far as it names any.
    pub broker: Option<NodeId>,
    pub client: Option<NodeId>,
}

impl Statement {
    pub(super) fn new(
        (source, message, writer): (SourceId, Message<CapturesId>, NodeId),
        hints: &Hints,
        session_owners: &SessionOwners,
        nodes: &Nodes,
    ) -> Self {
        let role = nodes.role(writer);
        let owner = hints.session.and_then(|session| session_owners.get(&session).copied());
        let broker = match (&hints.brokers, owner, role) {
            (Some(named), ..) => named.first().copied(),
            (None, Some(owner), _) => Some(owner),
            (None, None, Role::Broker | Role::Unknown) => Some(writer),
            (None, None, Role::Zookeeper | Role::Client) => None,
        };
        let client = if role == Role::Client { hints.client.or(Some(writer)) } else { hints.client };
        let Message { kind, wording, is_alarming, captures } = message;
        let duration_ms = hints.duration_ms;
        Self { source, kind, wording, is_alarming, is_detected: false, captures, duration_ms, writer, broker, client }
    }
}

#[derive(Default)]
pub(crate) struct Statements {
    pub all: IndexVec<StatementId, Statement>,
    /// A record about several brokers has a statement for each. This leads from the first to the others.
    pub about_other_brokers: HashMap<StatementId, Range<StatementId>>,
}

impl Statements {
    pub(super) fn new(mut all: IndexVec<StatementId, Statement>, hints: &HintsBySet) -> Self {
        let mut about_other_brokers = HashMap::default();
        for id in all.indices() {
            let (statement, start) = (all[id], all.next_idx());
            for &broker in hints[statement.captures].brokers.iter().flatten().skip(1) {
                all.push(Statement { broker: Some(broker), ..statement });
            }
            if start < all.next_idx() {
                about_other_brokers.insert(id, start..all.next_idx());
            }
        }
        Self { all, about_other_brokers }
    }
}
