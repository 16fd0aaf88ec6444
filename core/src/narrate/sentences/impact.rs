//! The sentences on what an incident did.

use std::collections::BTreeMap;

use crate::cluster::{Cluster, NodeId};
use crate::diagnose::{Impact, Interval, PartitionImpact, Truncation};
use crate::time::{Millis, SECOND};
use crate::vocabulary::State;
use crate::words::{count, number, some_of, span_in_words};

const MOST_TRUNCATED_NAMES: usize = 3;
const MOST_PARTITION_NAMES: usize = 2;

pub(in crate::narrate) fn impact(cluster: &Cluster, impact: &Impact) -> String {
    match *impact {
        Impact::NoController(ref intervals) => no_controller(intervals),
        Impact::Truncated { ref partitions, may_be_acknowledged } => truncated(partitions, may_be_acknowledged),
        Impact::Leaderless(ref impact) => partitions(impact, "had no working leader", "had no working leader"),
        Impact::UnderReplicated(ref impact) => partitions(impact, "was under-replicated", "were under-replicated"),
        Impact::NodeAbsent { node, state, ref intervals } => absent(broker(cluster, node), state, intervals),
        Impact::FollowerStuck { node, watched, .. } => {
            let (name, watched) = (broker(cluster, node), span_in_words(watched));
            format!("{name} looks stuck, not slow: it had not caught up {watched} later.")
        }
        Impact::FollowerSlow { node, ref absences, longest_absence } => {
            let returns = absences.len();
            let (name, longest) = (broker(cluster, node), span_in_words(longest_absence));
            format!("{name} was slow, not stuck: it caught up {returns} times, within {longest} each.")
        }
        Impact::LeadershipsLost { node, ref partitions, regained, waited } => {
            leaderships(broker(cluster, node), partitions.len(), regained, waited)
        }
        Impact::ControllerMoved { from, to, .. } => {
            format!("The controller moved from {} to {}.", broker(cluster, from), broker(cluster, to))
        }
        Impact::Rebalanced { group, ref rounds } => rebalanced(group, rounds),
    }
}

fn broker<'c>(cluster: &'c Cluster, node: NodeId) -> &'c str {
    cluster.nodes.name(node).unwrap_or("a broker")
}

fn no_controller(intervals: &[Interval]) -> String {
    let missing = "No controller could be elected or reached";
    let times = if intervals.len() > 1 { format!(" {} times,", intervals.len()) } else { String::new() };
    match Interval::total(intervals) {
        Some(total) => format!("{missing}{times} for at least {}.", span_in_words(total)),
        None => format!("{missing}, with no end in these logs."),
    }
}

fn truncated(partitions: &BTreeMap<&str, Truncation>, may_be_acknowledged: bool) -> String {
    let total = count(partitions.values().map(|truncation| truncation.offsets).fold(0, u64::saturating_add), "offset");
    let partitions = some_of(&Vec::from_iter(partitions.keys()), MOST_TRUNCATED_NAMES);
    let which = if may_be_acknowledged { "may have been acknowledged" } else { "had not been replicated" };
    format!("{total} of {partitions} got truncated, which {which}.")
}

fn partitions(impact: &PartitionImpact, one_did: &str, several_did: &str) -> String {
    let mut names: Vec<&str> = impact.partitions.iter().map(|&(name, _)| name).collect();
    // People know their own topics better than the internal ones.
    names.sort_unstable_by_key(|name| (name.starts_with("__"), name.len(), *name));
    let they_did = match names.as_slice() {
        [only] => format!("{only} {one_did}"),
        _ => format!("{} ({}) {several_did}", count(names.len(), "partition"), some_of(&names, MOST_PARTITION_NAMES)),
    };
    let (ended, open): (Vec<_>, Vec<_>) =
        impact.partitions.iter().partition(|(_, intervals)| intervals.iter().all(|interval| interval.end.is_some()));
    let lengths: Vec<Millis> = ended.iter().flat_map(|(_, intervals)| intervals).filter_map(Interval::length).collect();
    let Some(longest) = lengths.iter().copied().max().map(span_in_words) else {
        return format!("{they_did}, with no end in these logs.");
    };
    match open.len() {
        0 if impact.are_lower_bounds => format!("{they_did} for at least {longest}."),
        0 if lengths.len() == 1 => format!("{they_did} for {longest}."),
        0 => format!("{they_did} for up to {longest}."),
        open => format!("{they_did}: {} with no end in these logs, the rest for up to {longest}.", number(open)),
    }
}

fn absent(name: &str, state: State, intervals: &[Interval]) -> String {
    let state = if state == State::Fenced { "out of the cluster" } else { "down" };
    let times = if intervals.len() > 1 { format!(" {} times,", intervals.len()) } else { String::new() };
    match Interval::total(intervals) {
        Some(total) => format!("{name} was {state}{times} for {}.", span_in_words(total)),
        None => format!("{name} was {state}{times} and is not seen to return."),
    }
}

fn leaderships(name: &str, lost: usize, regained: usize, waited: Millis) -> String {
    let lost_them = format!("{name} lost the lead of {}", count(lost, "partition"));
    if regained == lost {
        return format!("{lost_them}, and got it back.");
    }
    let back = if regained == 0 { "none".to_owned() } else { regained.to_string() };
    format!("{lost_them} and had {back} back {} later, which leaves the leaders skewed.", span_in_words(waited))
}

fn rebalanced(group: &str, rounds: &[Interval]) -> String {
    let times = if rounds.len() == 1 { "once".to_owned() } else { count(rounds.len(), "time") };
    match rounds.iter().filter_map(Interval::length).sum() {
        ..SECOND => format!("Group {group} rebalanced {times}."),
        spent => format!("Group {group} rebalanced {times}, which took {}.", span_in_words(spent)),
    }
}
