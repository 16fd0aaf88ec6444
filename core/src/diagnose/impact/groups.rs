//! The consumer groups that rebalanced.

use std::collections::BTreeSet;

use super::extent::Extent;
use super::kinds::Impact;
use crate::diagnose::fact::Fact;
use crate::name;

pub(super) fn rebalanced<'c>(extent: &Extent<'_, 'c>) -> Vec<Fact<'c, Impact<'c>>> {
    let ours: BTreeSet<&str> = extent.serious_members().flat_map(|episode| episode.values(name::GROUP)).collect();
    let mut facts = Vec::new();
    for group in extent.states.groups.iter().filter(|group| ours.contains(group.name)) {
        let rounds = group.rebalances.iter().map(|rebalance| rebalance.interval);
        let rounds: Vec<_> = rounds.filter(|round| extent.window.contains(&round.start)).collect();
        if !rounds.is_empty() {
            facts.push(Impact::Rebalanced { group: group.name, rounds }.into_fact());
        }
    }
    facts
}
