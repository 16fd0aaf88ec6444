//! Tells a dedicated controller by what it starts, where it does not log its roles.

use std::collections::BTreeSet;

use super::hints::HintsBySet;
use super::nodes::{NodeId, Nodes};
use crate::cluster::logs::Catalog;
use crate::name;

pub(super) fn mark_dedicated(catalog: &Catalog, hints: &HintsBySet, nodes: &mut Nodes) {
    let parts = catalog.captures.values(name::STARTS);
    let starts: BTreeSet<(NodeId, &str)> = parts.filter_map(|(set, part)| Some((hints[set].writer?, part))).collect();
    for &(node, _) in starts.iter().filter(|&&(_, part)| part == "controller") {
        if nodes.is_known_broker(node) && starts.contains(&(node, "Server")) && !starts.contains(&(node, "broker")) {
            nodes.mark_as_dedicated_controller(node);
        }
    }
}
