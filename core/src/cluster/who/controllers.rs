//! Tells a dedicated controller by what it starts, where it does not log its roles.

use std::collections::BTreeSet;

use super::nodes::{NodeId, Nodes};

/// Takes each node with each part of a server that it starts.
pub(super) fn mark_dedicated(starts: &BTreeSet<(NodeId, &str)>, nodes: &mut Nodes) {
    for &(node, _) in starts.iter().filter(|&&(_, part)| part == "controller") {
        if nodes.is_known_broker(node) && starts.contains(&(node, "Server")) && !starts.contains(&(node, "broker")) {
            nodes.mark_as_dedicated_controller(node);
        }
    }
}
