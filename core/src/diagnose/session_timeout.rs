//! The timeout that a JVM's pauses are measured against.

use super::scope::Scope;
use crate::cluster::{Cluster, Jvm, Role};
use crate::name;
use crate::rule::About;

/// The session timeout of the JVM's node, in milliseconds, at the time of its longest pause.
pub(crate) fn session_timeout(cluster: &Cluster, jvm: &Jvm) -> Option<u64> {
    let time = jvm.stops.iter().max_by_key(|stop| stop.end - stop.start)?.start;
    let (before, after) = cluster.signals.split_at(cluster.signals.partition_point(|signal| signal.time <= time));
    let nearby = before.iter().rev().chain(after).find(|signal| signal.writer() == jvm.node)?;
    let scope = Scope::of(cluster, nearby, About::Writer);
    let timeout = match cluster.nodes.role(jvm.node) {
        Role::Broker if scope.mode() == name::KRAFT => scope.setting(name::KRAFT_SESSION_TIMEOUT),
        Role::Broker => scope.setting(name::ZOOKEEPER_SESSION_TIMEOUT),
        // A producer has no session, so no default will do.
        Role::Client => cluster.settings.of_node(name::CONSUMER_SESSION_TIMEOUT, jvm.node, time),
        Role::Zookeeper | Role::Unknown => None,
    };
    timeout?.parse().ok()
}
