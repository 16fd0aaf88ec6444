//! Decides whether an incident is over.

use super::episode::{Episode, EpisodeId, Episodes};
use super::link::{Links, ancestry};
use crate::rule::About;
use crate::time::{Millis, SECOND, is_dated};
use crate::tolerance::AFTERMATH;
use crate::vocabulary::Status;

/// A signal that repeats is still at it if it came in this many seconds, and the logs end before as many more were due.
const REPEATS: Millis = 3;

/// `serious` are the incident's episodes above `info`.
pub(super) fn of(serious: &[EpisodeId], episodes: &Episodes, links: &Links) -> Status {
    let open: Vec<&Episode> =
        serious.iter().filter(|&&id| is_open(id, episodes, links)).map(|&id| &episodes[id]).collect();
    if open.iter().any(|episode| still_repeats(episode)) {
        Status::Ongoing
    } else if open.iter().any(|episode| is_a_state(episode)) {
        Status::Unresolved
    } else if serious.iter().any(|&id| episodes[id].recovery.is_some()) {
        Status::Recovered
    } else if open.iter().all(|episode| quiet_after(episode) > episode.scope.resolve(&episode.rule.gap)) {
        Status::Stopped
    } else {
        Status::Unresolved
    }
}

/// An episode without a recovery of its own can end with its cause, unless the logs could have shown its own.
fn is_open(id: EpisodeId, episodes: &Episodes, links: &Links) -> bool {
    let episode = &episodes[id];
    if episode.recovery.is_some() {
        return false;
    }
    if is_a_state(episode) && !is_of_unknown_node(episode) {
        return true;
    }
    let recoveries = ancestry(links, id).filter_map(|ancestor| episodes[ancestor].recovery);
    recoveries.map(|recovery| recovery.time).max().is_none_or(|time| episode.last > time + AFTERMATH)
}

/// A rule that says how it ends describes a state, which lasts until then.
fn is_a_state(episode: &Episode) -> bool {
    !episode.rule.recovered_by.is_empty()
}

/// Whether it is about one node, which the logs do not identify.
pub(super) fn is_of_unknown_node(episode: &Episode) -> bool {
    episode.node.is_none() && episode.rule.about != About::Cluster
}

fn still_repeats(episode: &Episode) -> bool {
    let seconds = episode.signals.chunk_by(|a, b| a.time / SECOND == b.time / SECOND).count() as Millis;
    seconds >= REPEATS && quiet_after(episode) <= REPEATS * (episode.last - episode.first) / (seconds - 1)
}

/// How long the log that has its last signal goes on. Another node's logs going on says nothing of this one.
fn quiet_after(episode: &Episode) -> Millis {
    match episode.cluster().span_of_node(episode.last_signal().writer()) {
        Some(span) if is_dated(span.last) == is_dated(episode.last) => span.last - episode.last,
        _ => 0,
    }
}
