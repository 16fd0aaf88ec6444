//! What the logs at hand cannot show of an incident.

use std::collections::BTreeSet;

use super::episode::Episode;
use super::incident::Incident;
use super::{ruled_out, values};
use crate::cluster::{Cluster, NodeId, Role};
use crate::name;
use crate::rule::{Advice, When};
use crate::time::{DAY, HOUR, MINUTE, Millis, is_dated};
use crate::words::some_of;

/// A running server logs something more often than this, so a file of that time is missing or it was not running.
pub(super) const GAP: Millis = HOUR;
const MOST_NAMES: usize = 4;

pub(super) fn sentences(incident: &Incident, episodes: &[Episode]) -> Vec<String> {
    let root = &episodes[incident.root];
    let cluster = root.scope.cluster;
    let mut sentences: Vec<_> = missing_logs(root, incident).into_iter().collect();
    if let Some(name) =
        root.node.filter(|&node| covers(cluster, node, incident)).and_then(|node| cluster.nodes.name(node))
        && !root.rule.root_cause
        && ruled_out::may_follow_a_pause(cluster, root.rule)
        && ruled_out::watched_jvm(root).is_none()
    {
        sentences.push(format!("No GC log of {name} covers that time, so a pause is not ruled out."));
    }
    sentences.extend(assumed_settings(root));
    let members = std::iter::once(root).chain(incident.members.iter().map(|&member| &episodes[member]));
    let mut said = BTreeSet::new();
    for episode in members.filter(|episode| episode.is_serious()) {
        if let Some(template) = episode.rule.not_seen.as_ref().filter(|template| said.insert(template.source())) {
            let value = |name: &str| values::of_incident(episode, incident, episodes, name);
            sentences.push(template.command(value));
        }
    }
    sentences
}

/// The settings that the root's advice quotes, though no log states them.
fn assumed_settings(root: &Episode) -> Option<String> {
    let (version, mode, library) = (root.scope.broker_version(), root.scope.mode(), root.scope.library());
    let fits =
        |advice: &&Advice| [When::Open, When::Over].into_iter().any(|when| advice.fits(version, mode, library, when));
    let quoted = root.rule.advice.iter().filter(fits).flat_map(|advice| advice.text.names());
    let is_assumed = |name: &&str| root.scope.seen(name).is_none() && root.scope.setting(name).is_some();
    let assumed = Vec::from_iter(quoted.filter(is_assumed).collect::<BTreeSet<_>>());
    (!assumed.is_empty())
        .then(|| format!("No log states {}, so the default is assumed.", some_of(&assumed, MOST_NAMES)))
}

/// Whether a node's own logs reach the time of the incident.
pub(super) fn covers(cluster: &Cluster, node: NodeId, incident: &Incident) -> bool {
    let is_elsewhere = |(first, last): (Millis, Millis)| {
        let silence = cluster.presence(node).and_then(|own| own.silences(incident.start..incident.start + 1).next());
        let in_a_gap = silence.is_some_and(|gap| gap.end - gap.start >= GAP && gap.end > incident.end + MINUTE);
        is_dated(last)
            && is_dated(incident.end)
            && (first > incident.end + MINUTE || last < incident.start - GAP || in_a_gap)
    };
    cluster.has_logs_of(node) && !cluster.span_of_node(node).is_some_and(is_elsewhere)
}

fn missing_logs(root: &Episode, incident: &Incident) -> Option<String> {
    let (cluster, nodes) = (root.scope.cluster, &root.scope.cluster.nodes);
    let is_missing = |role| !nodes.all().any(|node| nodes.role(node) == role && covers(cluster, node, incident));
    let mut missing: Vec<&str> = Vec::new();
    if is_missing(Role::Broker) {
        missing.push("any broker");
    } else {
        // A broker that nothing mentions around that time may not have existed then.
        let is_current = |node| cluster.is_mentioned(node, incident.start - DAY..incident.end + DAY);
        let current = nodes.all().filter(|&node| nodes.is_known_broker(node) && is_current(node));
        let absent = current.filter(|&node| !covers(cluster, node, incident));
        missing.extend(absent.filter_map(|node| nodes.name(node)));
        missing.sort_unstable_by_key(|name| (name.len(), *name));
    }
    let brokers = some_of(&missing, MOST_NAMES);
    let others = [
        (root.scope.seen(name::MODE) == Some(name::ZOOKEEPER) && is_missing(Role::Zookeeper)).then_some("ZooKeeper"),
        is_missing(Role::Client).then_some("any client"),
    ];
    let all: Vec<_> =
        std::iter::once(brokers.as_str()).chain(others.into_iter().flatten()).filter(|part| !part.is_empty()).collect();
    (!all.is_empty()).then(|| format!("No logs of that time from {}.", all.join(" or ")))
}
