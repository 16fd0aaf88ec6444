//! Looks up settings and versions as they applied to one node at one time.

use itertools::Itertools;

use crate::cluster::{Cluster, MessageId, NodeId, Role, Signal, SourceId};
use crate::known::Known;
use crate::name;
use crate::rule::{About, Advice, Amount, Platform, Rule, Target, Version, Way, When};
use crate::time::{DAY, Millis};
use crate::vocabulary::Step;

/// A source with more kinds of writer than this is shared by many clients, and says nothing of which may be the same.
const MOST_WRITERS_OF_ONE_PROCESS: usize = 16;

#[derive(Clone, Copy)]
pub(crate) struct Scope<'c> {
    pub cluster: &'c Cluster<'c>,
    node: NodeId,
    writer: NodeId,
    source: SourceId,
    message: MessageId,
    time: Millis,
}

impl<'c> Scope<'c> {
    pub(super) fn of(cluster: &'c Cluster<'c>, signal: &Signal, about: About) -> Self {
        let writer = signal.speaker(&cluster.nodes);
        let node = cluster.subject(signal, about).unwrap_or(writer);
        Self { cluster, node, writer, source: signal.source(), message: signal.message, time: signal.time }
    }

    fn own(&self, name: &str) -> Option<&'c str> {
        [self.node, self.writer].into_iter().find_map(|node| self.cluster.settings.of_node(name, node, self.time))
    }

    fn of_role(&self, name: &str, role: Role) -> Option<&'c str> {
        self.cluster.settings.of_role(name, role, self.time)
    }

    /// Servers mostly share their settings. Clients do not, so a client is never given another's.
    fn of_others(&self, name: &str) -> Option<&'c str> {
        let role = self.cluster.nodes.role(self.node);
        let peer = if role == Role::Client { self.of_same_client(name) } else { self.of_role(name, role) };
        peer.or_else(|| self.of_identified_client(name))
            .or_else(|| [Role::Broker, Role::Unknown].into_iter().find_map(|role| self.of_role(name, role)))
    }

    /// A server's line that names no client can still name its transactional id or its group.
    fn of_identified_client(&self, name: &str) -> Option<&'c str> {
        if self.is_of_a_client() {
            return None;
        }
        let (settings, captures) = (&self.cluster.settings, self.cluster.catalog.messages.captures(self.message));
        let mut clues =
            [(name::TRANSACTIONAL_ID, name::TRANSACTIONAL_ID_SETTING), (name::GROUP, name::GROUP_SETTING)].into_iter();
        let client = clues.find_map(|(capture, setting)| settings.holder(setting, captures.get(capture)?))?;
        settings.of_node(name, client, self.time)
    }

    /// Some of a client's lines name it and others do not, which makes it two nodes in one source.
    fn of_same_client(&self, name: &str) -> Option<&'c str> {
        let (nodes, origin) = (&self.cluster.nodes, &self.cluster.origins[self.source]);
        if origin.signals.len() > MOST_WRITERS_OF_ONE_PROCESS {
            return None;
        }
        let same =
            origin.writers().filter(|&other| nodes.role(other) == Role::Client && nodes.may_be_one(self.node, other));
        same.filter_map(|other| self.cluster.settings.of_node(name, other, self.time)).all_equal_value().ok()
    }

    /// The value of a node that is known to be a KRaft controller, and best that of the one which wrote the signal.
    fn of_controller(&self, name: &str) -> Option<&'c str> {
        let mut nodes = std::iter::once(self.writer).chain(self.cluster.nodes.known_brokers());
        nodes.find_map(|node| match self.is_controller(node) {
            Some(true) => self.cluster.settings.of_node(name, node, self.time),
            _ => None,
        })
    }

    fn is_controller(&self, node: NodeId) -> Option<bool> {
        Some(self.cluster.settings.of_node(name::PROCESS_ROLES, node, self.time)?.contains(name::CONTROLLER))
    }

    /// A value that some log states, and best the node's own.
    pub(crate) fn logged(&self, name: &str) -> Option<&'c str> {
        self.own(name).or_else(|| self.of_others(name))
    }

    /// A declared setting is seen if it is the node's own, inferred if it is another's, and assumed if it is the default.
    pub(crate) fn known_setting(&self, name: &str) -> Option<(&'c str, Known)> {
        let setting = self.cluster.rules.settings.get(name)?;
        if setting.read_by_controller
            && let Some(controllers) = self.of_controller(name)
        {
            return Some((controllers, Known::Seen));
        }
        if setting.read_by_writer && self.cluster.nodes.role(self.writer) == Role::Client {
            let client = Self { node: self.writer, ..*self };
            if let Some(own) = client.own(name).or_else(|| client.of_same_client(name)) {
                return Some((own, Known::Seen));
            }
        } else if !(setting.read_by_controller && self.is_controller(self.node) == Some(false)) {
            // A node that is only a broker logs a controller's setting too, but its value has no effect.
            if let Some(own) = self.own(name) {
                return Some((own, Known::Seen));
            }
            if let Some(anothers) = self.of_others(name) {
                return Some((anothers, Known::Inferred));
            }
        }
        Some((setting.default_for(self.own_version(), self.library())?, Known::Assumed))
    }

    /// Whether it is about one broker, and the value of this setting is that of another.
    pub(crate) fn is_of_another_broker(&self, name: &str) -> bool {
        self.cluster.nodes.is_known_broker(self.node)
            && self.known_setting(name).is_some_and(|(_, known)| known == Known::Inferred)
            && self.of_role(name, Role::Broker).is_some()
    }

    pub(crate) fn setting(&self, name: &str) -> Option<&'c str> {
        self.known_setting(name).map(|(value, _)| value)
    }

    /// The amount is zero if it refers to a setting that has neither a value nor a default.
    pub(crate) fn resolve(&self, amount: &Amount) -> i64 {
        amount.resolve(|name| self.setting(name)).unwrap_or(0)
    }

    /// A client's own address, or else that of the broker which is most likely to answer.
    pub(crate) fn bootstrap(&self, in_trouble: Option<NodeId>) -> Option<&'c str> {
        if self.cluster.nodes.role(self.node) == Role::Client
            && let Some(own) = self.address(self.node)
        {
            return Some(own);
        }
        self.likeliest_address(in_trouble).or_else(|| self.logged(name::BOOTSTRAP))
    }

    fn is_of_a_client(&self) -> bool {
        [self.node, self.writer].into_iter().any(|node| self.cluster.nodes.role(node) == Role::Client)
    }

    /// The best is a broker of that day that is not the one in trouble, and was there to log it or else logged last.
    fn likeliest_address(&self, in_trouble: Option<NodeId>) -> Option<&'c str> {
        let nodes = &self.cluster.nodes;
        let troubled = in_trouble.and_then(|node| self.address(node));
        let addresses = nodes.known_brokers().filter_map(|node| Some((node, self.address(node)?)));
        let (_, best) = addresses.max_by_key(|&(node, address)| {
            let span = self.cluster.span_of_node(node);
            let existed = span.is_none_or(|span| (span.first - DAY..=span.last + DAY).contains(&self.time));
            let is_well = Some(address) != troubled;
            (!nodes.is_dedicated_controller(node), existed, is_well, node == self.writer, span.map(|span| span.last))
        })?;
        Some(best)
    }

    pub(crate) fn address(&self, node: NodeId) -> Option<&'c str> {
        self.cluster.settings.of_node(name::BOOTSTRAP, node, self.time)
    }

    /// Those of a rule's pieces of advice that fit this version, mode, client library and platform.
    pub(super) fn fitting_advice(&self, rule: &'c Rule, status: When) -> impl Iterator<Item = &'c Advice> + use<'c> {
        let (version, mode, library) = (self.broker_version(), self.mode(), self.library());
        let platform = self.platform().or_else(|| self.platform_of_cluster());
        let platform: Vec<_> = platform.into_iter().flat_map(Platform::ids).collect();
        let fitting = rule.advice.iter().filter(move |advice| advice.fits(version, mode, library, status));
        fitting.filter(move |advice| advice.fits_platform(&platform))
    }

    /// The ways in which a step is taken on the platforms that the logs show, in the order of the rule files.
    pub(crate) fn ways(&self, advice: &Advice) -> Vec<&'c Way> {
        let (own, of_cluster) = (self.platform(), self.platform_of_cluster());
        let mut ways = Vec::new();
        for adaptation in &self.cluster.rules.adaptations {
            let platform = match adaptation.of {
                Target::Broker if self.cluster.nodes.role(self.node) != Role::Broker => None,
                Target::Node | Target::Broker => own,
                Target::Cluster => of_cluster,
            };
            ways.extend(platform.and_then(|platform| adaptation.way(advice, platform)));
        }
        ways
    }

    /// Brokers share their platform. Any other node has only that which its own lines show.
    pub(crate) fn platform(&self) -> Option<&'c Platform> {
        if self.cluster.nodes.role(self.node) == Role::Broker {
            return self.platform_of_cluster();
        }
        let mut platforms = self.cluster.rules.platforms.iter();
        platforms.find(|platform| self.cluster.settings.node_had(name::PLATFORM, self.node, &platform.id))
    }

    /// A client can talk to several clusters, so what its lines show counts only for its own findings.
    fn platform_of_cluster(&self) -> Option<&'c Platform> {
        let settings = &self.cluster.settings;
        let of_same_client = if self.is_of_a_client() { self.of_same_client(name::CLUSTER_PLATFORM) } else { None };
        self.cluster.rules.platforms.iter().find(|Platform { id, .. }| {
            settings.role_had(name::PLATFORM, Role::Broker, id)
                || settings.role_had(name::CLUSTER_PLATFORM, Role::Broker, id)
                || settings.node_had(name::CLUSTER_PLATFORM, self.writer, id)
                || of_same_client == Some(id.as_str())
        })
    }

    /// A value that only the node's own lines can give, such as the name of its pod.
    pub(crate) fn of_node(&self, name: &str) -> Option<&'c str> {
        self.cluster.settings.of_node(name, self.node, self.time)
    }

    /// A value that the brokers share. A finding about any other node has none.
    pub(crate) fn of_brokers(&self, name: &str) -> Option<&'c str> {
        if self.cluster.nodes.role(self.node) == Role::Broker { self.of_role(name, Role::Broker) } else { None }
    }

    pub(crate) fn first_check(&self, rule: &'c Rule) -> Option<&'c Advice> {
        self.fitting_advice(rule, When::Open).find(|advice| advice.step == Step::Check && advice.needs.is_empty())
    }

    fn library(&self) -> &'c str {
        let library = self.own(name::LIBRARY).or_else(|| match self.is_of_a_client() {
            true => self.of_same_client(name::LIBRARY),
            false => self.of_role(name::LIBRARY, Role::Client),
        });
        library.unwrap_or(name::DEFAULT_LIBRARY)
    }

    fn own_version(&self) -> Version {
        self.own(name::VERSION).and_then(Version::parse).unwrap_or_else(|| self.broker_version())
    }

    /// Without a banner, this is the newest version that the logs allow.
    fn broker_version(&self) -> Version {
        let own = if self.cluster.nodes.role(self.writer) == Role::Broker { self.own(name::VERSION) } else { None };
        if let Some(logged) = own.or_else(|| self.of_role(name::VERSION, Role::Broker)).and_then(Version::parse) {
            return logged;
        }
        let uses_zookeeper = self.logged(name::MODE) == Some(name::ZOOKEEPER);
        let newest = if uses_zookeeper { Version::LAST_WITH_ZOOKEEPER } else { Version::NEWEST };
        newest.min(self.cluster.settings.newest_possible_version).min(Version::newest_at(self.time))
    }

    pub(super) fn mode(&self) -> &'c str {
        match self.logged(name::MODE) {
            Some(logged) => logged,
            None if self.broker_version() <= Version::LAST_WITH_ZOOKEEPER => name::ZOOKEEPER,
            None => name::KRAFT,
        }
    }
}
