//! Lists a JVM's pauses, with the timeout that they are measured against.

use super::scope::Scope;
use crate::cluster::{Cluster, Jvm, Role};
use crate::name;
use crate::report::{GcSeries, Pause};
use crate::rule::About;

pub(super) fn of(cluster: &Cluster, jvm: &Jvm) -> GcSeries {
    let pauses = jvm.stops.iter().zip(&jvm.details).filter_map(|(stop, pause)| {
        Some(Pause {
            start: cluster.clock.time(stop.start)?,
            ms: (pause.duration as f64 / 1000.0).max((stop.end - stop.start) as f64),
            full: pause.full,
            heap_after_kib: pause.heap.map(|heap| heap.after),
            heap_size_kib: pause.heap.map(|heap| heap.size),
        })
    });
    GcSeries { session_timeout_ms: session_timeout(cluster, jvm), pauses: pauses.collect() }
}

fn session_timeout(cluster: &Cluster, jvm: &Jvm) -> Option<u64> {
    let longest = jvm.stops.iter().max_by_key(|stop| stop.end - stop.start)?.start;
    let signals = &cluster.logs.signals;
    let (before, after) = signals.split_at(signals.partition_point(|line| line.time <= longest));
    let nearby = before.iter().rev().chain(after).find(|line| line.writer == jvm.node)?;
    let scope = Scope::of(cluster, nearby, About::Writer);
    let timeout = match cluster.nodes.role(jvm.node) {
        Role::Broker if scope.mode() == name::KRAFT => scope.setting(name::KRAFT_SESSION_TIMEOUT),
        Role::Broker => scope.setting(name::ZOOKEEPER_SESSION_TIMEOUT),
        // A producer has no session, so no default will do.
        Role::Client => cluster.facts.of_node(name::CONSUMER_SESSION_TIMEOUT, jvm.node, longest),
        Role::Zookeeper | Role::Unknown => None,
    };
    timeout?.parse().ok()
}
