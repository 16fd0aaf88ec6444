//! Reviews the last settings that each node and each topic was seen to have.

use std::collections::{BTreeMap, BTreeSet};

use super::state::{Assignment, Entity};
use crate::cluster::{Cluster, NodeId, Role, Signal, StatedValue};
use crate::name;
use crate::rule::{Check, Scope, SettingTest};
use crate::time::Millis;

const LATEST: Millis = Millis::MAX;

/// A check that holds for a node or a topic.
pub(crate) struct Risk<'c> {
    pub check: &'c Check,
    pub holder: Holder<'c>,
}

pub(crate) enum Holder<'c> {
    Node(NodeId),
    Topic(&'c str, TopicSettings<'c>),
}

/// Each of a topic's own values, with the record that states it.
type TopicSettings<'c> = BTreeMap<&'c str, (&'c str, &'c Signal)>;

impl<'c> Risk<'c> {
    /// The value of a setting for its holder, or all brokers' values if the check is that they differ.
    pub(crate) fn values(&self, cluster: &'c Cluster<'c>, name: &str) -> Vec<&'c str> {
        if self.check.when.iter().any(|test| test.differs && test.setting == name) {
            return values_of_brokers(cluster, name).into_iter().collect();
        }
        let own = self.stated(cluster, name, Scope::Node).map(|(value, _)| value);
        own.or_else(|| cluster.settings.of_role(name, Role::Broker, LATEST)).into_iter().collect()
    }

    /// Each setting that the check read, with the value that it went by and the record that states it.
    pub(crate) fn reviewed(&self, cluster: &'c Cluster<'c>) -> impl Iterator<Item = (&'c str, (&'c str, &'c Signal))> {
        self.check.settings().filter_map(|(name, scope)| Some((name, self.stated(cluster, name, scope)?)))
    }

    fn stated(&self, cluster: &'c Cluster<'c>, name: &str, scope: Scope) -> Option<(&'c str, &'c Signal)> {
        let stated = match (&self.holder, scope) {
            (Holder::Topic(_, settings), _) => return settings.get(name).copied(),
            (&Holder::Node(node), Scope::Node) => stated_in_effect(cluster, name, node)?,
            (Holder::Node(_), Scope::Cluster) => cluster.settings.stated_by_role(name, Role::Broker, LATEST)?,
        };
        Some((stated.value, &cluster.signals[stated.signal]))
    }
}

/// They come check by check.
pub(super) fn risks<'c>(cluster: &'c Cluster<'c>, assignments: &[Assignment<'c>]) -> Vec<Risk<'c>> {
    let (mut risks, topics) = (Vec::new(), settings_of_topics(assignments));
    for check in cluster.rules.checks.iter().filter(|check| cluster.rules.is_enabled(&check.id)) {
        let with_a_setting: BTreeSet<_> =
            check.when.iter().flat_map(|test| cluster.settings.nodes_with(&test.setting)).collect();
        for node in with_a_setting {
            if check.when.iter().all(|test| holds(cluster, test, node)) {
                risks.push(Risk { check, holder: Holder::Node(node) });
            }
        }
        for (topic, settings) in topics.iter().filter(|(_, settings)| holds_for_topic(check, settings)) {
            risks.push(Risk { check, holder: Holder::Topic(topic, settings.clone()) });
        }
    }
    risks
}

fn settings_of_topics<'c>(assignments: &[Assignment<'c>]) -> BTreeMap<&'c str, TopicSettings<'c>> {
    let mut topics: BTreeMap<_, TopicSettings> = BTreeMap::new();
    for &Assignment { entity, setting, new, signal, .. } in assignments {
        if let Entity::Dynamic { kind: name::TOPIC, name: topic, principal: None } = entity {
            let settings = topics.entry(topic).or_default();
            match new {
                Some(value) => settings.insert(setting, (value, signal)),
                None => settings.remove(setting),
            };
        }
    }
    topics
}

fn holds_for_topic(check: &Check, settings: &TopicSettings) -> bool {
    let value_of = |name: &str| settings.get(name).map(|&(value, _)| value);
    check.when.iter().all(|test| test.of == Scope::Node && !test.differs && test.holds(value_of))
}

fn holds(cluster: &Cluster, test: &SettingTest, node: NodeId) -> bool {
    let has_the_value = match test.of {
        Scope::Node => test.holds(|name| value_in_effect(cluster, name, node)),
        Scope::Cluster => test.holds(|name| cluster.settings.of_role(name, Role::Broker, LATEST)),
    };
    if !has_the_value || !test.differs {
        return has_the_value;
    }
    is_compared(cluster, &test.setting, node) && values_of_brokers(cluster, &test.setting).len() > 1
}

fn values_of_brokers<'c>(cluster: &'c Cluster, setting: &str) -> BTreeSet<&'c str> {
    let compared = cluster.nodes.known_brokers().filter(|&node| is_compared(cluster, setting, node));
    compared.filter_map(|node| value_in_effect(cluster, setting, node)).collect()
}

/// Every KRaft node logs every setting, also those that its role never reads.
fn is_compared(cluster: &Cluster, setting: &str, node: NodeId) -> bool {
    let is_read = if cluster.rules.settings.get(setting).is_some_and(|setting| setting.read_by_controller) {
        roles(cluster, node) != Some(Roles::Broker)
    } else {
        roles(cluster, node) != Some(Roles::Controller)
    };
    is_read && cluster.nodes.is_known_broker(node)
}

fn value_in_effect<'c>(cluster: &'c Cluster, setting: &str, node: NodeId) -> Option<&'c str> {
    Some(stated_in_effect(cluster, setting, node)?.value)
}

/// A dump does not tell a default from a value that was set to the same, so a default counts as unset.
fn stated_in_effect<'c>(cluster: &'c Cluster, setting: &str, node: NodeId) -> Option<StatedValue<'c>> {
    let value_of = |node| cluster.settings.stated_by_node(setting, node, LATEST);
    let own = value_of(node)?;
    let Some(declared) = cluster.rules.settings.get(setting).filter(|declared| declared.falls_back_to_controller)
    else {
        return Some(own);
    };
    match roles(cluster, node) {
        // Its value is reviewed on the brokers that get it.
        Some(Roles::Controller) => None,
        Some(Roles::Broker) if declared.is_a_default(own.value) => {
            let is_controller = |&node: &NodeId| roles(cluster, node).is_some_and(|roles| roles != Roles::Broker);
            cluster.nodes.all().filter(is_controller).find_map(value_of).or(Some(own))
        }
        _ => Some(own),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Roles {
    Broker,
    Controller,
    Both,
}

/// A node in ZooKeeper mode has none.
fn roles(cluster: &Cluster, node: NodeId) -> Option<Roles> {
    let roles = cluster.settings.of_node(name::PROCESS_ROLES, node, LATEST)?;
    match (roles.contains(name::BROKER), roles.contains(name::CONTROLLER)) {
        (true, false) => Some(Roles::Broker),
        (false, true) => Some(Roles::Controller),
        (true, true) => Some(Roles::Both),
        (false, false) => None,
    }
}
