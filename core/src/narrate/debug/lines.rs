//! What the lines of the debug log have in common.

use crate::cluster::{Cluster, NodeId, Role, Signal, SourceId};
use crate::known::Known;
use crate::narrate::place::{path, path_and_line};
use crate::secrets::mask_secrets;
use crate::words::printable;

pub(super) const TARGET: &str = "ksleuth";

/// The text has names from the logs in it, so it is made as safe as a report's.
pub(super) fn write(depth: usize, text: String) {
    log::debug!(target: TARGET, "{}{}", "  ".repeat(depth), printable(&mask_secrets(text)));
}

pub(super) fn known(known: Known) -> &'static str {
    match known {
        Known::Seen => "seen",
        Known::Inferred => "inferred",
        Known::Assumed => "assumed",
    }
}

pub(super) fn node<'c>(cluster: &'c Cluster, node: NodeId) -> &'c str {
    match (cluster.nodes.id(node).and(cluster.nodes.name(node)), cluster.nodes.role(node)) {
        (Some(name), _) => name,
        (None, Role::Broker) => "an unidentified broker",
        (None, Role::Zookeeper) => "an unidentified ZooKeeper server",
        (None, Role::Client) => "an unidentified client",
        (None, Role::Unknown) => "an unidentified process",
    }
}

pub(super) fn source(cluster: &Cluster, source: SourceId) -> String {
    match cluster.catalog.sources[source].stream.in_words() {
        Some(stream) => format!("{} ({stream})", path(cluster, source)),
        None => path(cluster, source),
    }
}

pub(super) fn record(cluster: &Cluster, signal: &Signal) -> String {
    let (path, line) = path_and_line(cluster, signal);
    format!("{path}:{line}")
}
