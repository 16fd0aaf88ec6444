//! Says whether a node's logs could have shown something at all.

use std::ops::Range;

use super::episode::Episode;
use super::incident::{Incident, Window};
use crate::cluster::{Cluster, Jvm, NodeId, Role};
use crate::name;
use crate::time::{MINUTE, Millis, is_dated};
use crate::tolerance::LOG_GAP;

/// A log that begins this soon after an incident's end still tells something of it.
const JUST_AFTER: Millis = MINUTE;
const MOST_GAPS: usize = 20;

/// Whether a node's own logs reach the time of the incident. Logs or incidents without dates are taken to.
pub(super) fn covers(cluster: &Cluster, node: NodeId, incident: &Incident) -> bool {
    let Some(presence) = cluster.presence(node) else { return false };
    let Some(span) = cluster.span_of_node(node) else { return true };
    if !is_dated(span.last) || !is_dated(incident.end) {
        return true;
    }
    let too_late = incident.end + JUST_AFTER;
    let is_in_a_gap =
        presence.silence_at(incident.start).is_some_and(|silence| is_gap(&silence) && silence.end > too_late);
    span.first <= too_late && span.last >= incident.start - LOG_GAP && !is_in_a_gap
}

/// Whether the logs have dated records, and none of those is in the window.
pub(crate) fn is_empty(cluster: &Cluster, window: Window) -> bool {
    let asked = window.since.unwrap_or(Millis::MIN)..=window.until.unwrap_or(Millis::MAX);
    cluster.times.iter().any(|time| time.presence.start().is_some())
        && !cluster.times.iter().any(|time| time.presence.has_records_in(&asked))
}

fn is_gap(silence: &Range<Millis>) -> bool {
    silence.end - silence.start >= LOG_GAP
}

/// A server's longest gaps, in time order. A client has none, as it logs nothing while it has nothing to say.
pub(crate) fn gaps(cluster: &Cluster, node: NodeId) -> Vec<Range<Millis>> {
    if cluster.nodes.role(node) == Role::Client {
        return Vec::new();
    }
    let Some(span) = cluster.span_of_node(node) else { return Vec::new() };
    let mut gaps: Vec<_> = cluster.coarse_presence(node, LOG_GAP).silences(span.first..span.last).collect();
    gaps.sort_by_key(|gap| std::cmp::Reverse(gap.end - gap.start));
    gaps.truncate(MOST_GAPS);
    gaps.sort_by_key(|gap| gap.start);
    gaps
}

/// Whether the episode is a symptom whose rule names a GC pause among its causes.
pub(super) fn may_follow_a_pause(episode: &Episode) -> bool {
    let rules = episode.cluster().rules;
    let causes = episode.rule.caused_by.iter().flat_map(|by| by.rule.iter()).filter_map(|id| rules.kind(id));
    let mut events = causes.flat_map(|kind| rules.wordings(kind)).flat_map(|wording| wording.event.iter());
    !episode.rule.root_cause && events.any(|id| id == name::GC_PAUSE)
}

/// The JVM of the episode's node, if one of its GC logs has records both before and after the episode began.
pub(super) fn watched_jvm<'c>(episode: &Episode<'c>) -> Option<&'c Jvm> {
    let cluster = episode.cluster();
    let jvm = cluster.jvms.iter().find(|jvm| Some(jvm.node) == episode.node)?;
    let mut spans = jvm.sources().filter_map(|source| cluster.times[source].span);
    if spans.any(|span| span.first <= episode.start && episode.first <= span.last) { Some(jvm) } else { None }
}

/// Whether a GC log that could not be tied to any node has records of the episode's time.
pub(super) fn has_unowned_gc_log(episode: &Episode) -> bool {
    let cluster = episode.cluster();
    let unowned = cluster.jvms.iter().filter(|jvm| cluster.nodes.name(jvm.node).is_none());
    let mut spans = unowned.flat_map(Jvm::sources).filter_map(|source| cluster.times[source].span);
    spans.any(|span| span.first <= episode.start && episode.first <= span.last)
}
