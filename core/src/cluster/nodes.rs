//! The processes that wrote the logs or are named in them.

use std::num::NonZeroU32;

use foldhash::fast::RandomState;
use indexmap::IndexMap;

const CONTROLLER_PREFIX: &str = "controller-";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct NodeId(NonZeroU32);

impl NodeId {
    /// A process of which nothing is known.
    pub(crate) const NOBODY: Self = Self(NonZeroU32::MIN);

    pub(crate) fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Role {
    /// KRaft controllers too: they share the brokers' ids.
    Broker,
    Zookeeper,
    Client,
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Identity {
    Id(Box<str>),
    /// Known only by the folder or file that it wrote to.
    Anonymous(u32),
}

pub(crate) struct Nodes(IndexMap<(Role, Identity), Option<String>, RandomState>);

impl Nodes {
    pub(super) fn new() -> Self {
        let mut nodes = Self(IndexMap::default());
        nodes.anonymous(Role::Unknown, u32::MAX);
        nodes
    }

    pub(super) fn with_id(&mut self, role: Role, id: &str) -> NodeId {
        self.add(role, Identity::Id(id.into()), || {
            Some(match role {
                Role::Broker => format!("broker-{id}"),
                Role::Zookeeper => format!("zookeeper-{id}"),
                Role::Client | Role::Unknown => id.to_owned(),
            })
        })
    }

    pub(super) fn anonymous(&mut self, role: Role, home: u32) -> NodeId {
        self.add(role, Identity::Anonymous(home), || (role == Role::Zookeeper).then(|| "zookeeper".to_owned()))
    }

    pub(super) fn mark_as_dedicated_controller(&mut self, node: NodeId) {
        self.0[node.index()] = self.id(node).map(|id| format!("{CONTROLLER_PREFIX}{id}"));
    }

    fn add(&mut self, role: Role, identity: Identity, name: impl FnOnce() -> Option<String>) -> NodeId {
        let entry = self.0.entry((role, identity));
        let position = entry.index() as u32;
        entry.or_insert_with(name);
        NodeId(NonZeroU32::MIN.saturating_add(position))
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = NodeId> + use<> {
        (0..self.0.len() as u32).map(|position| NodeId(NonZeroU32::MIN.saturating_add(position)))
    }

    pub(crate) fn name(&self, node: NodeId) -> Option<&str> {
        self.0[node.index()].as_deref()
    }

    /// The name, if it tells this node from all others.
    pub(crate) fn known_name(&self, node: NodeId) -> Option<&str> {
        self.id(node).and(self.name(node))
    }

    pub(crate) fn is_known_broker(&self, node: NodeId) -> bool {
        self.role(node) == Role::Broker && self.id(node).is_some()
    }

    pub(crate) fn is_dedicated_controller(&self, node: NodeId) -> bool {
        self.role(node) == Role::Broker && self.name(node).is_some_and(|name| name.starts_with(CONTROLLER_PREFIX))
    }

    pub(crate) fn role(&self, node: NodeId) -> Role {
        self.0.get_index(node.index()).map_or(Role::Unknown, |((role, _), _)| *role)
    }

    pub(crate) fn id(&self, node: NodeId) -> Option<&str> {
        match self.0.get_index(node.index())? {
            ((_, Identity::Id(id)), _) => Some(id),
            _ => None,
        }
    }

    /// Whether two different entries could be one process, as one of them has no id.
    pub(crate) fn may_be_one(&self, a: NodeId, b: NodeId) -> bool {
        let roles = [self.role(a), self.role(b)];
        (self.id(a).is_none() || self.id(b).is_none()) && (roles[0] == roles[1] || roles.contains(&Role::Unknown))
    }
}
