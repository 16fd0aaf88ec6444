//! Who says what a record says, and about whom. Many signals share one statement.

use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use index_vec::IndexVec;
use indexmap::IndexSet;

use super::hints::Hints;
use super::nodes::{NodeId, Nodes, Role};
use super::writers::SessionOwners;
use crate::cluster::logs::SourceId;
use crate::rule::Kind;
use crate::scan::{Message, MessageId};

index_vec::define_index_type! {
    pub(crate) struct StatementId = u32;
}

/// It leaves out the captures and the client, which can be others in each line. So there are few statements, and they
/// stay in the processor's cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Statement {
    pub source: SourceId,
    pub kind: Kind,
    pub wording: u16,
    /// The record was logged as a warning or worse.
    pub is_alarming: bool,
    /// A detector worked it out from samples, and no wording matched it.
    pub is_detected: bool,
    /// The thing that ended at the signal's time took this long.
    pub duration_ms: u32,
    pub writer: NodeId,
    /// The record is about this broker, as far as it names any.
    pub broker: Option<NodeId>,
}

impl Statement {
    pub(super) fn new<C>(
        (source, message, writer): (SourceId, Message<C>, NodeId),
        hints: &Hints,
        session_owners: &SessionOwners,
        nodes: &Nodes,
    ) -> Self {
        let owner = hints.session.and_then(|session| session_owners.get(&session).copied());
        let broker = match (&hints.brokers, owner, nodes.role(writer)) {
            (Some(named), ..) => named.first().copied(),
            (None, Some(owner), _) => Some(owner),
            (None, None, Role::Broker | Role::Unknown) => Some(writer),
            (None, None, Role::Zookeeper | Role::Client) => None,
        };
        let Message { kind, wording, is_alarming, .. } = message;
        Self { source, kind, wording, is_alarming, is_detected: false, duration_ms: hints.duration_ms, writer, broker }
    }
}

/// The client that a record is about, if any. An `Option` would make each signal a quarter larger.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AboutClient(NodeId);

const NO_CLIENT: NodeId = NodeId::from_raw_unchecked(u32::MAX);

impl AboutClient {
    pub(crate) fn new(client: Option<NodeId>) -> Self {
        Self(client.unwrap_or(NO_CLIENT))
    }

    pub(crate) fn get(self) -> Option<NodeId> {
        Some(self.0).filter(|&client| client != NO_CLIENT)
    }
}

/// All that is known of a signal's nodes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Attribution {
    pub statement: StatementId,
    pub client: AboutClient,
}

#[derive(Default)]
pub(crate) struct Statements {
    all: IndexSet<Statement, RandomState>,
    /// A source's signals of one kind mostly have one statement, so this has the last for each remainder of the kind.
    recent: [Option<StatementId>; 32],
    /// The statement of a message about several brokers has the first. These are the others.
    pub other_brokers: HashMap<MessageId, Box<[NodeId]>>,
}

impl Statements {
    #[inline]
    pub(crate) fn store(&mut self, statement: Statement) -> StatementId {
        let recent = &mut self.recent[statement.kind.index() % self.recent.len()];
        match *recent {
            Some(id) if self.all[id.index()] == statement => id,
            _ => *recent.insert(self.all.insert_full(statement).0.into()),
        }
    }

    #[inline]
    pub(crate) fn of(&self, who: Attribution) -> Statement {
        self.all[who.statement.index()]
    }

    /// They come in no order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Statement> {
        self.all.iter()
    }

    /// Gives each statement as signals hold it.
    pub(crate) fn into_shared(self) -> IndexVec<StatementId, Arc<Statement>> {
        self.all.into_iter().map(Arc::new).collect()
    }
}
