//! The processes that wrote the logs or are named in them.

use foldhash::HashMap;
use index_vec::IndexVec;

use super::places::PlaceId;
use crate::captures::ValueHash;
use crate::cluster::logs::SourceId;

index_vec::define_index_type! {
    pub(crate) struct NodeId = u32;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Role {
    /// KRaft controllers have this role too, as they share the brokers' ids.
    Broker,
    Zookeeper,
    Client,
    Unknown,
}

impl Role {
    pub(crate) const ALL: [Self; 4] = [Self::Broker, Self::Zookeeper, Self::Client, Self::Unknown];

    pub(crate) fn index(self) -> usize {
        self as usize
    }
}

/// Where a process without an id wrote, which is all that tells it from others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Home {
    Place(PlaceId),
    Source(SourceId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Identity {
    Worker(Box<str>),
    Anonymous(Home),
}

/// A Connect worker is a client of the brokers, and runs many more.
#[derive(Clone, Copy, PartialEq, Eq)]
enum InConnect {
    Worker,
    ClientOfWorker,
}

struct Node {
    role: Role,
    id: Option<Box<str>>,
    is_dedicated_controller: bool,
    in_connect: Option<InConnect>,
    /// One client id can be that of a consumer and of a producer.
    client_types: Vec<Box<str>>,
    /// Reports and their readers' scripts know the node by this, or else by its id.
    name: Option<Box<str>>,
}

impl Node {
    fn new(role: Role, id: Option<Box<str>>, is_dedicated_controller: bool) -> Self {
        let name = match (role, &id) {
            (Role::Broker, Some(id)) if is_dedicated_controller => Some(format!("controller-{id}").into()),
            (Role::Broker, Some(id)) => Some(format!("broker-{id}").into()),
            (Role::Zookeeper, Some(id)) => Some(format!("zookeeper-{id}").into()),
            (Role::Zookeeper, None) => Some("zookeeper".into()),
            _ => None,
        };
        Self { role, id, is_dedicated_controller, in_connect: None, client_types: Vec::new(), name }
    }
}

#[derive(Default)]
pub(crate) struct Nodes {
    nodes: IndexVec<NodeId, Node>,
    by_id: [HashMap<ValueHash, NodeId>; Role::ALL.len()],
    brokers: HashMap<i32, NodeId>,
    by_identity: HashMap<(Role, Identity), NodeId>,
    /// A finding can ask for these, and there can be as many clients as findings. It is filled by `settled`.
    known_brokers: Vec<NodeId>,
}

impl Nodes {
    pub(super) fn with_id(&mut self, role: Role, id: &str) -> NodeId {
        if role == Role::Broker
            && let Ok(id) = id.parse()
        {
            return self.broker(id);
        }
        let entry = self.by_id[role.index()].entry(ValueHash::of(id));
        *entry.or_insert_with(|| self.nodes.push(Node::new(role, Some(id.into()), false)))
    }

    /// No node with an id is added after this, so it frees what only serves that.
    pub(super) fn settled(self) -> Self {
        let known_brokers = self.all().filter(|&node| self.is_known_broker(node)).collect();
        Self { by_id: Default::default(), known_brokers, ..self }
    }

    pub(super) fn broker(&mut self, id: i32) -> NodeId {
        *self
            .brokers
            .entry(id)
            .or_insert_with(|| self.nodes.push(Node::new(Role::Broker, Some(id.to_string().into()), false)))
    }

    pub(in crate::cluster) fn anonymous(&mut self, role: Role, home: Home) -> NodeId {
        let entry = self.by_identity.entry((role, Identity::Anonymous(home)));
        *entry.or_insert_with(|| self.nodes.push(Node::new(role, None, false)))
    }

    pub(super) fn worker(&mut self, address: &str) -> NodeId {
        *self.by_identity.entry((Role::Client, Identity::Worker(address.into()))).or_insert_with(|| {
            let (name, in_connect) = (Some(format!("worker-{address}").into()), Some(InConnect::Worker));
            self.nodes.push(Node { name, in_connect, ..Node::new(Role::Client, Some(address.into()), false) })
        })
    }

    pub(super) fn anonymous_worker(&mut self, home: SourceId) -> NodeId {
        let node = self.anonymous(Role::Client, Home::Source(home));
        if !self.is_worker(node) {
            (self.nodes[node].name, self.nodes[node].in_connect) = (Some("worker".into()), Some(InConnect::Worker));
        }
        node
    }

    pub(super) fn mark_as_client_of_worker(&mut self, client: NodeId) {
        self.nodes[client].in_connect = Some(InConnect::ClientOfWorker);
    }

    pub(crate) fn is_worker(&self, node: NodeId) -> bool {
        self.nodes[node].in_connect == Some(InConnect::Worker)
    }

    pub(crate) fn is_client_of_worker(&self, node: NodeId) -> bool {
        self.nodes[node].in_connect == Some(InConnect::ClientOfWorker)
    }

    pub(super) fn mark_as_dedicated_controller(&mut self, node: NodeId) {
        assert!(self.is_known_broker(node), "only a node with a broker's id can be a controller");
        self.nodes[node] = Node::new(Role::Broker, self.nodes[node].id.take(), true);
    }

    pub(super) fn note_client_type(&mut self, node: NodeId, client_type: &str) {
        let known = &mut self.nodes[node].client_types;
        if !known.iter().any(|known| **known == *client_type) {
            known.push(client_type.into());
        }
    }

    pub(crate) fn may_be_of_type(&self, node: NodeId, client_type: &str) -> bool {
        let known = &self.nodes[node].client_types;
        known.is_empty() || known.iter().any(|known| **known == *client_type)
    }

    pub(crate) fn all(&self) -> impl ExactSizeIterator<Item = NodeId> + use<> {
        (0..self.nodes.len()).map(NodeId::new)
    }

    pub(crate) fn known_brokers(&self) -> impl Iterator<Item = NodeId> {
        self.known_brokers.iter().copied()
    }

    pub(crate) fn name(&self, node: NodeId) -> Option<&str> {
        self.nodes[node].name.as_deref().or(self.id(node))
    }

    pub(crate) fn role(&self, node: NodeId) -> Role {
        self.nodes[node].role
    }

    pub(crate) fn id(&self, node: NodeId) -> Option<&str> {
        self.nodes[node].id.as_deref()
    }

    pub(crate) fn has_id(&self, node: NodeId) -> bool {
        self.nodes[node].id.is_some()
    }

    /// The number by which lists of replicas name the node, if it is a broker.
    pub(crate) fn broker_id(&self, node: NodeId) -> Option<i32> {
        if self.role(node) == Role::Broker { self.id(node)?.parse().ok() } else { None }
    }

    pub(crate) fn broker_with_id(&self, id: i32) -> Option<NodeId> {
        self.brokers.get(&id).copied()
    }

    pub(crate) fn is_known_broker(&self, node: NodeId) -> bool {
        self.role(node) == Role::Broker && self.has_id(node)
    }

    pub(crate) fn is_dedicated_controller(&self, node: NodeId) -> bool {
        self.nodes[node].is_dedicated_controller
    }

    /// No two such nodes [may be one](Self::may_be_one).
    pub(crate) fn is_distinct(&self, node: NodeId) -> bool {
        self.has_id(node) && !self.is_worker(node)
    }

    /// Whether two different entries could be one process, as one of them has no id or runs in a worker.
    pub(crate) fn may_be_one(&self, a: NodeId, b: NodeId) -> bool {
        if [(a, b), (b, a)].iter().any(|&(worker, client)| self.is_worker(worker) && self.is_client_of_worker(client)) {
            return true;
        }
        let roles = [self.role(a), self.role(b)];
        !(self.has_id(a) && self.has_id(b)) && (roles[0] == roles[1] || roles.contains(&Role::Unknown))
    }
}
