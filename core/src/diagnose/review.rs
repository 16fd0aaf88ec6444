//! Reviews the last settings that each node was seen to have.

use std::collections::BTreeSet;

use crate::cluster::{Cluster, NodeId, Role};
use crate::rule::{Check, Scope, SettingTest};
use crate::time::Millis;

const LATEST: Millis = Millis::MAX;

/// A check that holds for a node.
pub(crate) struct Risk<'c> {
    pub check: &'c Check,
    pub node: NodeId,
}

impl<'c> Risk<'c> {
    /// The value of a setting for the node, or all brokers' values if the check is that they differ.
    pub(crate) fn values(&self, cluster: &'c Cluster<'c>, name: &str) -> Vec<&'c str> {
        if self.check.when.iter().any(|test| test.differs && test.setting == name) {
            return values_of_brokers(cluster, name).into_iter().collect();
        }
        let own = cluster.settings.of_node(name, self.node, LATEST);
        own.or_else(|| cluster.settings.of_role(name, Role::Broker, LATEST)).into_iter().collect()
    }
}

/// They come check by check.
pub(super) fn risks<'c>(cluster: &'c Cluster<'c>) -> Vec<Risk<'c>> {
    let mut risks = Vec::new();
    for check in cluster.rules.checks.iter().filter(|check| cluster.rules.is_enabled(&check.id)) {
        for node in cluster.nodes.all() {
            let has_a_setting =
                check.when.iter().any(|test| cluster.settings.of_node(&test.setting, node, LATEST).is_some());
            if has_a_setting && check.when.iter().all(|test| holds(cluster, test, node)) {
                risks.push(Risk { check, node });
            }
        }
    }
    risks
}

fn holds(cluster: &Cluster, test: &SettingTest, node: NodeId) -> bool {
    let has_the_value = match test.of {
        Scope::Node => test.holds(|name| cluster.settings.of_node(name, node, LATEST)),
        Scope::Cluster => test.holds(|name| cluster.settings.of_role(name, Role::Broker, LATEST)),
    };
    if !has_the_value || !test.differs {
        return has_the_value;
    }
    cluster.nodes.is_known_broker(node) && values_of_brokers(cluster, &test.setting).len() > 1
}

fn values_of_brokers<'c>(cluster: &'c Cluster, setting: &str) -> BTreeSet<&'c str> {
    cluster.nodes.known_brokers().filter_map(|broker| cluster.settings.of_node(setting, broker, LATEST)).collect()
}
