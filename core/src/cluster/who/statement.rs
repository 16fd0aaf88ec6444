//! What a record says, who says it, and about whom. The repeats of a record in one source share one statement.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use index_vec::IndexVec;
use indexmap::IndexSet;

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

    pub(crate) fn common(self) -> Common {
        let Self { source, kind, wording, is_alarming, is_detected, duration_ms, writer, broker, .. } = self;
        Common { source, kind, wording, is_alarming, is_detected, duration_ms, writer, broker }
    }
}

/// All of a statement but its captures and its client, which can be others in each line. So there are few of these, and
/// they stay in the processor's cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Common {
    pub source: SourceId,
    pub kind: Kind,
    pub wording: u16,
    pub is_alarming: bool,
    pub is_detected: bool,
    pub duration_ms: u32,
    pub writer: NodeId,
    pub broker: Option<NodeId>,
}

/// The rest of a statement.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Particulars {
    pub captures: CapturesId,
    /// An `Option` would make each signal a quarter larger.
    client: NodeId,
}

const NO_CLIENT: NodeId = NodeId::from_raw_unchecked(u32::MAX);

impl Particulars {
    pub(crate) fn client(self) -> Option<NodeId> {
        Some(self.client).filter(|&client| client != NO_CLIENT)
    }
}

#[derive(Default)]
pub(crate) struct Statements {
    /// Each has a position in `common`.
    all: IndexVec<StatementId, (Particulars, u32)>,
    common: IndexSet<Common, RandomState>,
    /// A record about several brokers has a statement for each. This leads from the first to the others.
    pub about_other_brokers: HashMap<StatementId, Range<StatementId>>,
}

impl Statements {
    pub(super) fn new(all: impl Iterator<Item = Statement>, hints: &HintsBySet) -> Self {
        let (mut statements, mut about_several) = (Self::default(), Vec::new());
        for statement in all {
            let id = statements.push(statement);
            if let Some([_, others @ ..]) = hints[statement.captures].brokers.as_deref()
                && !others.is_empty()
            {
                about_several.push((id, others));
            }
        }
        for (id, others) in about_several {
            let start = statements.all.next_idx();
            for &broker in others {
                statements.push(Statement { broker: Some(broker), ..statements.get(id) });
            }
            statements.about_other_brokers.insert(id, start..statements.all.next_idx());
        }
        statements
    }

    pub(crate) fn push(&mut self, statement: Statement) -> StatementId {
        let particulars = Particulars { captures: statement.captures, client: statement.client.unwrap_or(NO_CLIENT) };
        self.all.push((particulars, self.common.insert_full(statement.common()).0 as u32))
    }

    #[inline]
    pub(crate) fn get(&self, id: StatementId) -> Statement {
        let (particulars, common) = self.all[id];
        let Common { source, kind, wording, is_alarming, is_detected, duration_ms, writer, broker } =
            self.common[common as usize];
        let (captures, client) = (particulars.captures, particulars.client());
        Statement { source, kind, wording, is_alarming, is_detected, captures, duration_ms, writer, broker, client }
    }

    pub(crate) fn len(&self) -> usize {
        self.all.len()
    }

    /// Gives the parts of a statement as a signal holds them.
    pub(crate) fn into_parts(self) -> impl Fn(StatementId) -> (Particulars, Arc<Common>) {
        let common = Vec::from_iter(self.common.into_iter().map(Arc::new));
        move |id| {
            let (particulars, position) = self.all[id];
            (particulars, common[position as usize].clone())
        }
    }
}
