//! Where the logs point when they do not show an incident's cause.

use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};

use foldhash::HashSet;
use itertools::Itertools;

use super::coverage::covers;
use super::episode::{Episode, Episodes};
use super::fact::Fact;
use super::incident::{BURST, Incident};
use super::signals;
use super::state::{PartitionState, States};
use crate::cluster::{Cluster, NodeId, Presence, Role};
use crate::known::Known;
use crate::name;
use crate::time::{MINUTE, Millis, SECOND, is_dated};
use crate::tolerance::LOG_GAP;

const SHORTEST_TELLING_SILENCE: Millis = 4 * SECOND;
/// A process that wakes or starts logs the first symptom this soon after its silence.
const LOGGED_LATE: Millis = 15 * SECOND;
/// Logs that end earlier than this before a quorum is lost may only have been collected earlier.
const ENDED_WITH_THE_QUORUM: Millis = 5 * MINUTE;
/// A silence stands out if it is this many times as long as any in the time before it, which is that many times as long.
const TIMES_THE_USUAL: Millis = 3;
const TIMES_LOOKED_BACK: Millis = 5;
/// A member that is restarted once is named twice.
const FEWEST_NAMINGS: usize = 3;

pub(crate) enum Suspect {
    /// So many clients failed alike at once that none of them is to blame.
    SomethingShared { clients: usize },
    /// These members of a quorum logged nothing while the others looked for a leader.
    SilentMembers(Vec<NodeId>),
    /// These brokers were the last replicas in sync of the partitions that had no leader.
    LastInSync(BTreeSet<i32>),
    /// The coordinator named this client in its reasons for so many of a group's rebalances.
    NamedMember { client: String, times: usize, rebalances: usize },
    /// The other logs point at this node, and its own are missing for that time.
    LogsMissing(NodeId),
    /// The node at the root logged nothing as the incident began.
    Silent { node: NodeId, silence: Range<Millis>, verdict: SilenceVerdict },
}

pub(crate) enum SilenceVerdict {
    /// It started anew afterwards, so it died or was killed.
    Restarted,
    /// It had logged at least this often before, and went on afterwards.
    StoodStill { usual_gap: Millis },
    /// It logs too seldom for the silence to prove anything.
    Inconclusive,
}

pub(super) fn find<'c>(incident: &Incident, episodes: &Episodes<'c>, states: &States<'c>) -> Option<Fact<'c, Suspect>> {
    let root = &episodes[incident.root];
    let alike = incident.members.iter().map(|&member| &episodes[member]).filter(|member| member.kind == root.kind);
    let nodes = alike.filter_map(|member| member.node).filter(|&node| root.cluster().nodes.role(node) == Role::Client);
    let clients = nodes.collect::<HashSet<_>>().len();
    if clients >= BURST {
        return Some(Fact::new(Suspect::SomethingShared { clients }, Known::Inferred).shown_by([root.first_signal()]));
    }
    match root.node {
        Some(node) => by_own_logs(incident, root, node),
        None => silent_members(incident, root)
            .or_else(|| last_in_sync(root, states))
            .or_else(|| named_member(incident, root, states)),
    }
}

/// A running member of a quorum that has no leader keeps logging its attempts to elect one.
fn silent_members<'c>(incident: &Incident, root: &Episode<'c>) -> Option<Fact<'c, Suspect>> {
    let (cluster, nodes) = (root.cluster(), &root.cluster().nodes);
    let (role, length) = (nodes.role(root.first_signal().writer()), root.last - root.first);
    if !root.is_a_lost_quorum() || role == Role::Client || length < SHORTEST_TELLING_SILENCE {
        return None;
    }
    let has_dedicated = role == Role::Broker && nodes.all().any(|node| nodes.is_dedicated_controller(node));
    // A member that is cut off logs for a moment longer, and one that wakes logs before the others notice.
    let middle = root.first + length / 4..root.last - length / 4;
    let mut silent = Vec::new();
    for node in nodes.all().filter(|&node| nodes.role(node) == role && nodes.has_id(node)) {
        let is_member = nodes.is_dedicated_controller(node) == has_dedicated;
        if is_member && covers(cluster, node, incident) && is_silent_throughout(root, node, &middle) {
            silent.push(node);
        }
    }
    if silent.is_empty() {
        return None;
    }
    let sources: Vec<_> = silent.iter().flat_map(|&node| cluster.sources_of(node)).collect();
    Some(Fact::new(Suspect::SilentMembers(silent), Known::Inferred).shown_by_sources(sources))
}

fn is_silent_throughout(root: &Episode, node: NodeId, period: &Range<Millis>) -> bool {
    let cluster = root.cluster();
    let as_it_began = root.first - ENDED_WITH_THE_QUORUM..=period.start;
    let has_ended = cluster.span_of_node(node).is_some_and(|span| as_it_began.contains(&span.last));
    let silence = cluster.presence(node).and_then(|presence| presence.longest_silence(period.clone()));
    has_ended || silence.is_some_and(|silence| silence.start <= period.start && silence.end >= period.end)
}

/// The brokers that the root's partitions were waiting for while they had no leader.
fn last_in_sync<'c>(root: &Episode<'c>, states: &States<'c>) -> Option<Fact<'c, Suspect>> {
    let ours: HashSet<&str> = root.values(name::PARTITION).into_iter().collect();
    let (mut brokers, mut evidence) = (BTreeSet::new(), Vec::new());
    for partition in states.partitions.iter().filter(|partition| ours.contains(partition.name)) {
        let Some(offline) = partition.intervals(root.first..=root.last, PartitionState::is_offline).next() else {
            continue;
        };
        let mut changes = partition.changes();
        if let Some((signal, state)) =
            changes.find(|(signal, state)| signal.time >= offline.start && state.is_offline())
        {
            brokers.extend(state.isr.iter().flatten());
            evidence.push(signal);
        }
    }
    if brokers.is_empty() {
        None
    } else {
        Some(Fact::new(Suspect::LastInSync(brokers), Known::Seen).shown_by(evidence))
    }
}

/// The member that set off most of the rebalances of the root's group.
fn named_member<'c>(incident: &Incident, root: &Episode<'c>, states: &States<'c>) -> Option<Fact<'c, Suspect>> {
    let name = *root.values(name::GROUP).first()?;
    let group = states.groups().iter().find(|group| group.name == name)?;
    let openings = group.rebalances.iter().map(|rebalance| rebalance.opened_by);
    let openings: Vec<_> = openings.filter(|it| (incident.start..=incident.end).contains(&it.time)).collect();
    let named = openings.iter().filter_map(|&it| Some((root.cluster().captures(it).get(name::MEMBER)?, it)));
    let (client, own) = named.into_group_map().into_iter().find(|(_, own)| 2 * own.len() > openings.len())?;
    if own.len() < FEWEST_NAMINGS {
        return None;
    }
    let suspect = Suspect::NamedMember { client: client.to_owned(), times: own.len(), rebalances: openings.len() };
    Some(Fact::new(suspect, Known::Seen).shown_by(own))
}

/// What the own logs of the node at the root say by their silence, or that they are missing.
fn by_own_logs<'c>(incident: &Incident, root: &Episode<'c>, node: NodeId) -> Option<Fact<'c, Suspect>> {
    let cluster = root.cluster();
    if !cluster.nodes.has_id(node) {
        return None;
    }
    if !covers(cluster, node, incident) {
        return Some(Fact::new(Suspect::LogsMissing(node), Known::Inferred).shown_by([root.first_signal()]));
    }
    let presence = cluster.presence(node)?;
    let silences = presence.silences(root.first - LOGGED_LATE..root.first + 1);
    let silence = silences.filter(|silence| silence.end - silence.start >= SHORTEST_TELLING_SILENCE).last()?;
    // One that began later cannot explain the incident. Other brokers may have written to the same files until then.
    let is_too_late = silence.start > incident.start + LOGGED_LATE;
    if is_too_late || silence.end - silence.start >= LOG_GAP || !is_dated(silence.start) {
        return None;
    }
    let verdict = judge_silence(root, node, presence, &silence)?;
    Some(
        Fact::new(Suspect::Silent { node, silence, verdict }, Known::Inferred)
            .shown_by_sources(cluster.sources_of(node)),
    )
}

/// Returns `None` if the silence has a harmless explanation, or says nothing.
fn judge_silence(root: &Episode, node: NodeId, presence: &Presence, silence: &Range<Millis>) -> Option<SilenceVerdict> {
    let cluster = root.cluster();
    if has_logged(cluster, node, name::NODE_DOWN, silence.start - LOGGED_LATE..=silence.end) {
        return None;
    }
    if has_logged(cluster, node, name::BROKER_STARTING, silence.end..=silence.end + LOGGED_LATE) {
        return Some(SilenceVerdict::Restarted);
    }
    // Silence proves something only of a process that had not been as quiet for a good while.
    let length = silence.end - silence.start;
    let before = silence.start - TIMES_LOOKED_BACK * length..silence.start - SECOND;
    let usual_gap = presence.longest_silence(before.clone()).map_or(0, |usual| usual.end - usual.start) + SECOND;
    if presence.start().is_some_and(|start| start <= before.start) && TIMES_THE_USUAL * usual_gap <= length {
        return Some(SilenceVerdict::StoodStill { usual_gap });
    }
    let is_reported_by_another = root.first_signal().writer() != node && silence.contains(&root.first);
    if is_reported_by_another { Some(SilenceVerdict::Inconclusive) } else { None }
}

fn has_logged(cluster: &Cluster, node: NodeId, event: &str, window: RangeInclusive<Millis>) -> bool {
    signals::named_in(cluster, event, window).any(|signal| signal.writer() == node)
}
