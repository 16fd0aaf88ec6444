//! Groups linked episodes into incidents, and ranks those.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rayon::prelude::*;

use super::episode::Episode;
use super::link::{Links, ancestry};
use crate::cluster::Cluster;
use crate::name;
use crate::report::{Confidence, Severity, Status};
use crate::rule::About;
use crate::time::{MINUTE, Millis, SECOND, is_dated};

/// Symptoms on one subject that are no further apart than this are one incident, even with no link between them.
const TOGETHER: Millis = MINUTE;
/// Symptoms go on for this long after their cause is over, until retries and timeouts have run out.
const AFTERMATH: Millis = 10 * SECOND;

pub(super) struct Incident {
    pub root: usize,
    /// Positions of its episodes, in time order.
    pub members: Vec<usize>,
    pub start: Millis,
    pub end: Millis,
    pub severity: Severity,
    pub confidence: Confidence,
    pub status: Status,
}

#[derive(Clone, Copy)]
pub(super) struct Window {
    pub since: Option<Millis>,
    pub until: Option<Millis>,
}

impl Window {
    /// What has no date cannot be ruled out.
    pub(super) fn overlaps(self, start: Millis, end: Millis) -> bool {
        !is_dated(end) || (self.since.is_none_or(|since| end >= since) && self.until.is_none_or(|until| start <= until))
    }
}

/// A root with its effects, and any other trees that joined it.
struct Tree {
    root: usize,
    members: Vec<usize>,
    end: Millis,
}

pub(super) fn group(cluster: &Cluster, episodes: &[Episode], links: &Links) -> Vec<Incident> {
    let root_of = |episode: usize| ancestry(links, episode).last().unwrap_or(episode);
    let mut by_root: Vec<(usize, usize)> = (0..episodes.len()).map(|episode| (root_of(episode), episode)).collect();
    by_root.par_sort_unstable();
    let mut trees: Vec<Tree> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for tree in by_root.chunk_by(|a, b| a.0 == b.0) {
        let (root, members): (_, Vec<_>) = (tree[0].0, tree.iter().map(|&(_, member)| member).collect());
        let serious = members.iter().map(|&member| &episodes[member]).filter(|episode| episode.is_serious());
        let Some(end) = serious.map(Episode::end).max() else { continue };
        open.retain(|&tree| trees[tree].end + TOGETHER >= episodes[root].first);
        let fits = |tree: &Tree| {
            belong_together(cluster, &episodes[tree.root], &episodes[root])
                || is_one_outbreak(tree, root, &members, episodes)
        };
        match open.iter().find(|&&tree| fits(&trees[tree])) {
            Some(&tree) => {
                if is_one_outbreak(&trees[tree], root, &members, episodes) && episodes[root].node.is_some() {
                    trees[tree].root = root;
                }
                trees[tree].members.extend(members);
                trees[tree].end = trees[tree].end.max(end);
            }
            None => {
                open.push(trees.len());
                trees.push(Tree { root, members, end });
            }
        }
    }
    trees.into_par_iter().map(|tree| conclude(tree, episodes, links)).collect()
}

/// One failure seen from several nodes, or a further symptom on the subject of an earlier root.
fn belong_together(cluster: &Cluster, earlier: &Episode, later: &Episode) -> bool {
    let (groups, later_groups) = (earlier.values(name::GROUP), later.values(name::GROUP));
    let share_a_group = groups.iter().any(|group| later_groups.contains(group));
    if earlier.kind == later.kind {
        // Two brokers that each explain their own failure, or that fail at different times, are two incidents.
        let is_brokers_own = |episode: &Episode| episode.node.is_some_and(|node| cluster.nodes.is_known_broker(node));
        let are_unrelated = earlier.rule.root_cause || later.first - earlier.first > TOGETHER;
        let are_separate =
            are_unrelated && earlier.node != later.node && is_brokers_own(earlier) && is_brokers_own(later);
        return !are_separate && (share_a_group || groups.is_empty() || later_groups.is_empty());
    }
    !later.rule.root_cause && (share_a_group || (earlier.node.is_some() && earlier.node == later.node))
}

/// Two unexplained symptoms that begin in the same seconds and bring on the same failure.
fn is_one_outbreak(tree: &Tree, root: usize, members: &[usize], episodes: &[Episode]) -> bool {
    let (earlier, later) = (&episodes[tree.root], &episodes[root]);
    let has_its_kind = |&member: &usize| episodes[member].is_serious() && episodes[member].kind == earlier.kind;
    is_nameless(earlier)
        && !(earlier.rule.root_cause || later.rule.root_cause)
        && later.first - earlier.first <= AFTERMATH
        && members.iter().any(has_its_kind)
}

/// About one node, which the logs do not identify.
fn is_nameless(episode: &Episode) -> bool {
    episode.node.is_none() && episode.rule.about != About::Cluster
}

fn conclude(Tree { root, mut members, end }: Tree, episodes: &[Episode], links: &Links) -> Incident {
    members.sort_unstable();
    let serious: Vec<usize> = members.iter().copied().filter(|&member| episodes[member].is_serious()).collect();
    let is_traced = |&member: &usize| {
        ancestry(links, member)
            .all(|step| links[step].map_or(episodes[step].kind == episodes[root].kind, |link| link.is_seen))
    };
    let confidence = match episodes[root].rule.root_cause {
        false => Confidence::Unknown,
        true if serious.iter().all(is_traced) => Confidence::Confirmed,
        true => Confidence::Likely,
    };
    let status = status(&serious, episodes, links);
    let serious: Vec<&Episode> = serious.into_iter().map(|member| &episodes[member]).collect();
    Incident {
        root,
        start: serious.iter().map(|episode| episode.first).fold(episodes[root].first, Millis::min),
        end: end.max(episodes[root].last),
        severity: serious.iter().map(|episode| episode.severity).max().unwrap_or_default(),
        confidence,
        status,
        members,
    }
}

fn status(serious: &[usize], episodes: &[Episode], links: &Links) -> Status {
    // Another node's logs going on says nothing of this one.
    let quiet = |episode: &Episode| {
        let span = episode.lines.last().and_then(|line| episode.scope.cluster.span_of_node(line.writer));
        span.filter(|&(_, end)| is_dated(end) == is_dated(episode.last)).map_or(0, |(_, end)| end - episode.last)
    };
    // A line that repeats is still at it if the logs end before three more were due.
    let still_repeats = |episode: &Episode| {
        let seconds = episode.lines.chunk_by(|a, b| a.time / SECOND == b.time / SECOND).count() as Millis;
        seconds >= 3 && quiet(episode) <= 3 * (episode.last - episode.first) / (seconds - 1)
    };
    let ended_with_its_cause = |member: usize| {
        let recoveries = ancestry(links, member).filter_map(|above| episodes[above].recovery);
        recoveries.map(|event| event.time).max().is_some_and(|time| episodes[member].last <= time + AFTERMATH)
    };
    // Nothing can show the recovery of a node that has no name.
    let has_an_end = |episode: &Episode| !episode.rule.recovered_by.is_empty();
    let open = serious.iter().map(|&member| (&episodes[member], ended_with_its_cause(member)));
    let open: Vec<&Episode> = open
        .filter(|&(episode, has_ended)| {
            episode.recovery.is_none() && !(has_ended && (!has_an_end(episode) || is_nameless(episode)))
        })
        .map(|(episode, _)| episode)
        .collect();
    if open.iter().any(|episode| still_repeats(episode)) {
        Status::Ongoing
    } else if open.iter().any(|episode| has_an_end(episode)) {
        Status::Unresolved
    } else if serious.iter().any(|&member| episodes[member].recovery.is_some()) {
        Status::Recovered
    } else if open.iter().all(|episode| quiet(episode) > episode.scope.span(&episode.rule.gap)) {
        Status::Stopped
    } else {
        Status::Unresolved
    }
}

/// By effect: how grave, whether it is still going, how far it spread, and then how recent.
pub(super) fn rank(incidents: &mut [Incident], episodes: &[Episode], around: Option<Millis>) {
    incidents.sort_by_cached_key(|incident| {
        let serious = incident.members.iter().map(|&member| &episodes[member]).filter(|episode| episode.is_serious());
        let spread =
            serious.chain([&episodes[incident.root]]).map(|episode| episode.kind).collect::<BTreeSet<_>>().len();
        let is_explained = incident.confidence != Confidence::Unknown;
        Reverse((incident.severity, incident.status == Status::Ongoing, spread, is_explained, incident.start))
    });
    if let Some(around) = around {
        let distance = |incident: &Incident| (incident.start - around).max(around - incident.end).max(0);
        if let Some(nearest) = (0..incidents.len()).min_by_key(|&position| distance(&incidents[position])) {
            incidents[..=nearest].rotate_right(1);
        }
    }
}
