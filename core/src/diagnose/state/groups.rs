//! Each consumer group's rebalances.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::Stretch;
use crate::cluster::{Cluster, Role, Signal};
use crate::diagnose::lines::tagged_lines;
use crate::name;
use crate::time::{HOUR, Millis};

/// A round ends within `max.poll.interval.ms`. One that seems to last longer had its end in a file that is missing.
const LONGEST_ROUND: Millis = HOUR;

pub(in crate::diagnose) struct Group<'c> {
    pub name: &'c str,
    /// In time order.
    pub rebalances: Vec<Rebalance<'c>>,
}

pub(in crate::diagnose) struct Rebalance<'c> {
    pub time: Stretch<'c>,
    pub reason: Option<&'c str>,
    pub settled_by: Option<&'c Signal>,
    pub generation: Option<u64>,
}

pub(super) fn replay<'c>(cluster: &'c Cluster) -> Vec<Group<'c>> {
    let mut by_group: IndexMap<&str, Vec<(&Signal, bool)>, RandomState> = IndexMap::default();
    for (line, settles) in tagged_lines(cluster, [(name::GROUP_REBALANCING, false), (name::GROUP_SETTLED, true)]) {
        if let Some(group) = cluster.captures(line).get(name::GROUP) {
            by_group.entry(group).or_default().push((line, settles));
        }
    }
    let is_coordinators = |line: &Signal| cluster.nodes.role(line.writer) == Role::Broker;
    let group = |(name, mut lines): (&'c str, Vec<(&'c Signal, bool)>)| {
        // Members hear of a round late, each at its own time, so they count only without the coordinator's log.
        if lines.iter().any(|(line, _)| is_coordinators(line)) {
            lines.retain(|(line, _)| is_coordinators(line));
        }
        Group { name, rebalances: rounds(cluster, &lines) }
    };
    by_group.into_iter().map(group).collect()
}

fn rounds<'c>(cluster: &'c Cluster, lines: &[(&'c Signal, bool)]) -> Vec<Rebalance<'c>> {
    let mut rounds: Vec<Rebalance> = Vec::new();
    for &(line, settles) in lines {
        let captures = cluster.captures(line);
        let generation = captures.get(name::GENERATION).and_then(|number| number.parse().ok()).filter(|_| settles);
        let is_open = |round: &Rebalance| round.settled_by.is_none() && line.time - round.time.start <= LONGEST_ROUND;
        match rounds.last() {
            Some(last) if is_open(last) => {}
            // Another member's word of the same outcome.
            Some(last) if settles && last.generation == generation && last.settled_by.is_some() => continue,
            _ => rounds.push(Rebalance { time: Stretch::from(line), reason: None, settled_by: None, generation: None }),
        }
        let Some(round) = rounds.last_mut() else { continue };
        round.reason = round.reason.or(captures.get(name::REASON));
        if settles {
            (round.time.end, round.settled_by, round.generation) = (Some(line.time), Some(line), generation);
        }
    }
    rounds
}
