//! Looks up settings and versions as they applied to one node at one time.

use crate::cluster::{Cluster, NodeId, Role, Signal};
use crate::name;
use crate::rule::{About, Amount, Version};
use crate::time::Millis;

#[derive(Clone, Copy)]
pub(super) struct Scope<'c> {
    pub cluster: &'c Cluster<'c>,
    node: NodeId,
    writer: NodeId,
    time: Millis,
}

impl<'c> Scope<'c> {
    pub(super) fn of(cluster: &'c Cluster<'c>, signal: &Signal, about: About) -> Self {
        let node = cluster.subject(signal, about).unwrap_or(signal.writer);
        Self { cluster, node, writer: signal.writer, time: signal.time }
    }

    fn own(&self, name: &str) -> Option<&'c str> {
        [self.node, self.writer].into_iter().find_map(|node| self.cluster.facts.of_node(name, node, self.time))
    }

    fn of_role(&self, name: &str, role: Role) -> Option<&'c str> {
        self.cluster.facts.of_role(name, role, self.time)
    }

    /// The node's own value, else that of its peers, else anyone's.
    pub(super) fn seen(&self, name: &str) -> Option<&'c str> {
        let roles = [self.cluster.nodes.role(self.node), Role::Broker, Role::Client, Role::Unknown];
        self.own(name).or_else(|| roles.into_iter().find_map(|role| self.of_role(name, role)))
    }

    pub(super) fn setting(&self, name: &str) -> Option<&'c str> {
        let setting = self.cluster.rules.settings.get(name)?;
        self.seen(name).or_else(|| setting.default_for(self.own_version(), self.library()))
    }

    /// Zero if it refers to a setting that has neither a value nor a default.
    pub(super) fn span(&self, amount: &Amount) -> Millis {
        amount.resolve(|name| self.setting(name)).unwrap_or(0)
    }

    /// A client's own, or else that of the broker most likely to answer: not the one in trouble, and best the one
    /// that was there to log it, or the one that logged last.
    pub(super) fn bootstrap(&self, in_trouble: Option<NodeId>) -> Option<&'c str> {
        let (cluster, nodes) = (self.cluster, &self.cluster.nodes);
        let address = |node| cluster.facts.of_node(name::BOOTSTRAP, node, self.time);
        let likeliest = || {
            let troubled = in_trouble.and_then(address);
            let brokers = nodes.all().filter(|&node| nodes.is_known_broker(node));
            let known = brokers.filter_map(|node| Some((node, address(node)?)));
            let best = known.max_by_key(|&(node, own)| {
                let last = cluster.span_of_node(node).map(|(_, last)| last);
                (!nodes.is_dedicated_controller(node), Some(own) != troubled, node == self.writer, last)
            });
            best.map(|(_, address)| address)
        };
        let own = address(self.node).filter(|_| nodes.role(self.node) == Role::Client);
        own.or_else(likeliest).or_else(|| self.seen(name::BOOTSTRAP))
    }

    pub(super) fn library(&self) -> &'c str {
        let library = self.own(name::LIBRARY).or_else(|| self.of_role(name::LIBRARY, Role::Client));
        library.unwrap_or(name::DEFAULT_LIBRARY)
    }

    fn own_version(&self) -> Version {
        self.own(name::VERSION).and_then(Version::parse).unwrap_or_else(|| self.broker_version())
    }

    /// Without a banner, the newest that the logs allow.
    pub(super) fn broker_version(&self) -> Version {
        let own = self.own(name::VERSION).filter(|_| self.cluster.nodes.role(self.writer) == Role::Broker);
        own.or_else(|| self.of_role(name::VERSION, Role::Broker)).and_then(Version::parse).unwrap_or_else(|| {
            let uses_zookeeper = self.seen(name::MODE) == Some(name::ZOOKEEPER);
            let newest = if uses_zookeeper { Version::LAST_WITH_ZOOKEEPER } else { Version::NEWEST };
            newest.min(self.cluster.facts.newest_possible_version())
        })
    }

    pub(super) fn mode(&self) -> &'c str {
        let likely =
            || if self.broker_version() <= Version::LAST_WITH_ZOOKEEPER { name::ZOOKEEPER } else { name::KRAFT };
        self.seen(name::MODE).unwrap_or_else(likely)
    }
}
