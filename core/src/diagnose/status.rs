//! Decides whether an incident is over.

use itertools::Itertools;

use super::episode::{Episode, EpisodeId, Episodes};
use super::link::{Links, ancestry};
use crate::cluster::NodeId;
use crate::rule::About;
use crate::time::{Millis, NO_TIME, SECOND, is_dated};
use crate::tolerance::{AFTERMATH, LOG_GAP};
use crate::vocabulary::Status;

/// A signal that repeats is still at it if it came in this many seconds, and the logs end before as many more were due.
const REPEATS: Millis = 3;
/// Each episode is set against the others of its incident, so their number is bounded.
const MOST_WITNESSES: usize = 50;
/// It takes this much quiet at the least to say that something has stopped.
const SHORTEST_QUIET: Millis = 30 * SECOND;

pub(super) fn of(members: &[EpisodeId], episodes: &Episodes, links: &Links) -> Status {
    let mut serious = members.iter().copied().filter(|&id| episodes[id].is_serious());
    let open: Vec<(&Episode, Millis)> = (serious.clone().filter(|&id| is_open(id, episodes, links)))
        .map(|id| (&*episodes[id], quiet_after(&episodes[id], members, episodes)))
        .collect();
    if open.iter().any(|&(episode, quiet)| still_repeats(episode, quiet)) {
        Status::Ongoing
    } else if open.iter().any(|(episode, _)| is_a_state(episode)) {
        Status::Unresolved
    } else if serious.any(|id| episodes[id].shown_over_by().is_some()) {
        Status::Recovered
    } else if open.iter().all(|&(episode, quiet)| has_stopped(episode, quiet)) {
        Status::Stopped
    } else {
        Status::Unresolved
    }
}

/// An episode without a recovery of its own can end with its cause, unless the logs could have shown its own.
fn is_open(id: EpisodeId, episodes: &Episodes, links: &Links) -> bool {
    let episode = &episodes[id];
    if episode.shown_over_by().is_some() {
        return false;
    }
    if is_a_state(episode) && !is_of_unknown_node(episode) {
        return true;
    }
    let recoveries = ancestry(links, id).filter_map(|ancestor| episodes[ancestor].shown_over_by());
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

/// After so much quiet, an episode that repeats would have done so again. It goes by the usual pause, so that one
/// straggler does not make a short burst seem to go on.
fn overdue_after(episode: &Episode) -> Option<Millis> {
    let seconds = episode.signals.iter().map(|signal| signal.time / SECOND).dedup();
    let pauses: Vec<Millis> = seconds.tuple_windows().map(|(earlier, later)| later - earlier).sorted().collect();
    let usual = pauses.get(pauses.len().checked_sub(1)? * 3 / 4)?;
    if pauses.len() as Millis + 1 >= REPEATS { Some(REPEATS * usual * SECOND) } else { None }
}

/// Where the other logs go on for long, the rest of its own may be missing, or be in a file that names no writer.
fn still_repeats(episode: &Episode, quiet: Millis) -> bool {
    let logs_end = episode.cluster().span().map_or(episode.last, |span| span.last);
    let is_at_the_end = is_dated(logs_end) != is_dated(episode.last) || logs_end - episode.last <= quiet + LOG_GAP;
    is_at_the_end && overdue_after(episode).is_some_and(|overdue| quiet <= overdue)
}

fn has_stopped(episode: &Episode, quiet: Millis) -> bool {
    let gap = episode.scope.resolve(&episode.rule.gap);
    quiet > overdue_after(episode).map_or(gap, |overdue| overdue.max(SHORTEST_QUIET).min(gap))
}

/// How long the logs that showed its last moments go on. Any other log going on says nothing of it.
fn quiet_after(episode: &Episode, members: &[EpisodeId], episodes: &Episodes) -> Millis {
    if episode.last == NO_TIME {
        return 0;
    }
    let cluster = episode.cluster();
    let others = members.iter().take(MOST_WITNESSES).map(|&id| &*episodes[id]);
    let witnesses = others.filter(|other| (other.last - episode.last).abs() <= AFTERMATH);
    let writers = witnesses.chain([episode]).flat_map(last_writers);
    let spans = writers.filter_map(|writer| cluster.span_of_node(writer));
    let ends = spans.map(|span| span.last).filter(|&end| is_dated(end) == is_dated(episode.last));
    ends.max().map_or(0, |end| end - episode.last)
}

fn last_writers(episode: &Episode) -> impl Iterator<Item = NodeId> {
    let last = episode.signals.iter().rev().take(MOST_WITNESSES);
    last.take_while(|signal| episode.last - signal.time <= AFTERMATH).map(|signal| signal.writer()).dedup()
}
