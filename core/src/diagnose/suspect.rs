//! Where the logs point when they do not show an incident's cause.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashSet;
use itertools::Itertools;

use super::blind_spots::{GAP, covers};
use super::episode::Episode;
use super::incident::Incident;
use super::lines::lines_named;
use super::state::{Standing, States};
use crate::cluster::Role;
use crate::name;
use crate::time::{Millis, SECOND, span_in_words};
use crate::words::some_of;

const SHORTEST_TELLING_SILENCE: Millis = 4 * SECOND;
/// A process that wakes or starts logs the first symptom this soon after its silence.
const LOGGED_LATE: Millis = 15 * SECOND;
const MOST_NAMES: usize = 4;

pub(super) fn sentence(states: &States, incident: &Incident, root: &Episode) -> Option<String> {
    match root.node {
        Some(_) => by_silence(incident, root),
        None => silent_members(incident, root).or_else(|| last_in_sync(states, root)),
    }
}

/// A running member of a quorum that has no leader keeps logging its attempts to elect one.
fn silent_members(incident: &Incident, root: &Episode) -> Option<String> {
    let (cluster, nodes) = (root.scope.cluster, &root.scope.cluster.nodes);
    let wordings = cluster.rules.wordings(cluster.rules.kind(name::QUORUM_LOST)?);
    let length = root.last - root.first;
    if length < SHORTEST_TELLING_SILENCE || !wordings.iter().any(|wording| wording.event.contains(&root.rule.id)) {
        return None;
    }
    let role = nodes.role(root.lines[0].writer);
    let has_dedicated = role == Role::Broker && nodes.all().any(|node| nodes.is_dedicated_controller(node));
    let is_member = |node| nodes.role(node) == role && nodes.is_dedicated_controller(node) == has_dedicated;
    // A member that is cut off logs for a moment longer, and one that wakes logs before the others notice.
    let middle = root.first + length / 4..root.last - length / 4;
    let is_silent = |node| {
        let has_ended = cluster.span_of_node(node).is_some_and(|(_, last)| last <= middle.start);
        let silence = cluster.presence(node).and_then(|own| own.longest_silence(middle.clone()));
        has_ended || silence.is_some_and(|silence| silence.start <= middle.start && silence.end >= middle.end)
    };
    let silent = nodes.all().filter(|&node| is_member(node) && covers(cluster, node, incident) && is_silent(node));
    let names: Vec<_> = silent.filter_map(|node| nodes.known_name(node)).sorted().collect();
    let they = if names.len() == 1 { "It" } else { "They" };
    (role != Role::Client && !names.is_empty()).then(|| {
        format!("{}. {they} logged nothing while the others looked for a leader.", some_of(&names, MOST_NAMES))
    })
}

/// The brokers that the root's partitions were waiting for while they had no leader.
fn last_in_sync(states: &States, root: &Episode) -> Option<String> {
    let ours: HashSet<&str> = root.values(name::PARTITION).into_iter().collect();
    let partitions = states.partitions.iter().filter(|partition| ours.contains(partition.name));
    let awaited = partitions.filter_map(|partition| {
        let offline = partition.stretches(root.first..=root.last, Standing::is_offline).next()?;
        partition.changes().find(|(line, standing)| line.time >= offline.start && standing.is_offline())?.1.isr.as_ref()
    });
    let ids: BTreeSet<i32> = awaited.flatten().copied().collect();
    let names: Vec<_> = ids.iter().map(|id| format!("broker-{id}")).collect();
    let they = if names.len() == 1 { "It was the last replica" } else { "They were the last replicas" };
    (!names.is_empty())
        .then(|| format!("{}. {they} in sync of the partitions that had no leader.", some_of(&names, MOST_NAMES)))
}

/// What the own logs of the node at the root say by their silence, or that they are missing.
fn by_silence(incident: &Incident, root: &Episode) -> Option<String> {
    let (cluster, node) = (root.scope.cluster, root.node?);
    let name = cluster.nodes.known_name(node)?;
    if !covers(cluster, node, incident) {
        return Some(format!("{name}. The other logs point at it, but its own are missing for that time."));
    }
    let own = cluster.presence(node)?;
    let silences = own.silences(root.first - LOGGED_LATE..root.first + 1);
    let silence = silences.filter(|silence| silence.end - silence.start >= SHORTEST_TELLING_SILENCE).last()?;
    // One that began later cannot explain the incident. Other brokers may have written to the same files until then.
    if silence.start > incident.start + LOGGED_LATE {
        return None;
    }
    let length = silence.end - silence.start;
    let from = cluster.clock.time(silence.start).filter(|_| length < GAP)?;
    let silent = format!("{name}. It logged nothing for {} from {}", span_in_words(length), from.time_of_day());

    let logged = |id, window: Range<Millis>| {
        lines_named(cluster, id).any(|line| line.writer == node && window.contains(&line.time))
    };
    if logged(name::NODE_DOWN, silence.start - LOGGED_LATE..silence.end) {
        return None;
    }
    if logged(name::BROKER_STARTING, silence.end..silence.end + LOGGED_LATE) {
        return Some(format!("{silent} and then started anew, so it died or was killed in that time."));
    }
    // Silence proves something only of a process that had not been as quiet for a good while.
    let before = silence.start - 5 * length..silence.start - SECOND;
    let usual = own.longest_silence(before.clone()).map_or(SECOND, |usual| usual.end - usual.start + SECOND);
    if own.start().is_some_and(|start| start <= before.start) && 3 * usual <= length {
        let usual = span_in_words(usual);
        return Some(format!(
            "{silent}, after a line at least every {usual}, and then went on: it or its host stood still."
        ));
    }
    let is_reported_by_another = root.lines[0].writer != node && silence.contains(&root.first);
    is_reported_by_another.then(|| {
        format!("{silent}, not even an error. That fits a frozen process or host, but it logs too seldom to prove it.")
    })
}
