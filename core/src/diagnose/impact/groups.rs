//! The consumer groups that rebalanced.

use std::collections::BTreeSet;

use super::extent::Extent;
use super::kinds::Impact;
use crate::diagnose::fact::Fact;
use crate::name;
use crate::rule::About;

pub(super) fn rebalanced<'c>(extent: &Extent<'_, 'c>) -> Vec<Fact<'c, Impact<'c>>> {
    // Some consumers do not log their group, which then only the rebalances that they caused can name.
    let is_of_a_consumer = extent.root.rule.about == About::Consumer;
    let members = extent.members.iter().filter(|episode| is_of_a_consumer || episode.is_serious());
    let mut ours: BTreeSet<&str> = members.flat_map(|episode| episode.values(name::GROUP)).collect();
    let failed_tasks = extent.serious_members().filter(|episode| episode.rule.id == name::TASK_FAILED);
    ours.extend(failed_tasks.filter_map(|task| task.group_of_sink()));
    if ours.is_empty() {
        return Vec::new();
    }
    let mut facts = Vec::new();
    for group in extent.states.groups().iter().filter(|group| ours.contains(group.name)) {
        let rounds = group.rebalances.iter().map(|rebalance| rebalance.interval());
        let rounds: Vec<_> = rounds.filter(|round| extent.window.contains(&round.start)).collect();
        if !rounds.is_empty() {
            facts.push(Impact::Rebalanced { group: group.name, rounds }.into_fact());
        }
    }
    facts
}
