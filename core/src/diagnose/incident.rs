//! Groups linked episodes into incidents.

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::episode::{Episode, EpisodeId, Episodes};
use super::link::{Links, ancestry};
use super::rivals::{self, Rival};
use super::status;
use crate::name;
use crate::time::{MINUTE, Millis, is_dated};
use crate::tolerance::AFTERMATH;
use crate::vocabulary::{Confidence, Severity, Status};

/// Symptoms on one subject that are no further apart than this are one incident, even with no link between them.
const TOGETHER: Millis = MINUTE;
/// This many clients do not fail alike within seconds of each other by chance.
pub(super) const BURST: usize = 10;

pub(crate) struct Incident {
    pub root: EpisodeId,
    /// They are in time order, and the root is among them.
    pub members: Vec<EpisodeId>,
    /// This is what people noticed: the first of the gravest members, and the root only if no other is as grave.
    pub gravest: EpisodeId,
    pub start: Millis,
    pub end: Millis,
    pub severity: Severity,
    pub confidence: Confidence,
    pub status: Status,
    pub rivals: Vec<Rival>,
}

impl Incident {
    pub(super) fn is_over(&self) -> bool {
        matches!(self.status, Status::Recovered | Status::Stopped)
    }

    /// The root comes first, and then again in its place among the members.
    pub(super) fn root_and_members(&self) -> impl Iterator<Item = EpisodeId> {
        std::iter::once(self.root).chain(self.members.iter().copied())
    }
}

/// The time that the user asked about.
#[derive(Clone, Copy)]
pub(crate) struct Window {
    pub since: Option<Millis>,
    pub until: Option<Millis>,
}

impl Window {
    /// What has no date cannot be ruled out.
    pub(crate) fn overlaps(self, start: Millis, end: Millis) -> bool {
        !is_dated(end) || (self.since.is_none_or(|since| end >= since) && self.until.is_none_or(|until| start <= until))
    }
}

/// A root with its effects, and any other trees that joined it.
struct Tree {
    root: EpisodeId,
    members: Vec<EpisodeId>,
    /// Its last serious episode ended then.
    end: Millis,
}

pub(super) fn group(episodes: &Episodes, links: &Links) -> Vec<Incident> {
    let mut joined: Vec<Tree> = Vec::new();
    // These are the positions of the joined trees that a later one can still be close to.
    let mut open: Vec<usize> = Vec::new();
    let trees = serious_trees(episodes, links);
    let bursts = bursts(&trees, episodes);
    let mut burst_positions: HashMap<EpisodeId, usize> = HashMap::default();
    for tree in trees {
        let burst = bursts.get(&tree.root);
        if let Some(&position) = burst.and_then(|first| burst_positions.get(first)) {
            joined[position].members.extend(tree.members);
            joined[position].end = joined[position].end.max(tree.end);
            continue;
        }
        let root = &episodes[tree.root];
        open.retain(|&position| joined[position].end + TOGETHER >= root.first);
        let fitting = open.iter().copied().find(|&position| {
            belong_together(&episodes[joined[position].root], root)
                || is_one_outbreak(&joined[position], &tree, episodes)
        });
        if let Some(&first) = burst {
            burst_positions.insert(first, fitting.unwrap_or(joined.len()));
        }
        let Some(position) = fitting else {
            open.push(joined.len());
            joined.push(tree);
            continue;
        };
        let earlier = &mut joined[position];
        if root.node.is_some() && is_one_outbreak(earlier, &tree, episodes) {
            earlier.root = tree.root;
        }
        earlier.members.extend(tree.members);
        earlier.end = earlier.end.max(tree.end);
    }
    joined.into_par_iter().map(|tree| conclude(tree, episodes, links)).collect()
}

/// For each root that is one of many alike in a short time, this has the first of them.
fn bursts(trees: &[Tree], episodes: &Episodes) -> HashMap<EpisodeId, EpisodeId> {
    let roots = trees
        .iter()
        .map(|tree| tree.root)
        .filter(|&root| !is_of_a_broker(&episodes[root]) && !episodes[root].is_unknown());
    let mut firsts = HashMap::default();
    for alike in roots.into_group_map_by(|&root| episodes[root].kind).into_values() {
        let runs = alike.chunk_by(|&a, &b| episodes[b].first - episodes[a].first <= AFTERMATH);
        for run in runs.filter(|run| run.len() >= BURST) {
            firsts.extend(run.iter().map(|&root| (root, run[0])));
        }
    }
    firsts
}

/// The trees that have an episode above `info`, in the order of their roots.
fn serious_trees(episodes: &Episodes, links: &Links) -> Vec<Tree> {
    let mut by_root: Vec<_> = episodes.indices().map(|id| (ancestry(links, id).last().unwrap_or(id), id)).collect();
    by_root.par_sort_unstable();
    let mut trees = Vec::new();
    for tree in by_root.chunk_by(|a, b| a.0 == b.0) {
        let members = tree.iter().map(|&(_, member)| member);
        let serious = members.clone().map(|member| &*episodes[member]).filter(|episode| episode.is_serious());
        if let Some(end) = serious.map(Episode::end).max() {
            trees.push(Tree { root: tree[0].0, members: members.collect(), end });
        }
    }
    trees
}

/// Whether two roots are one failure seen from several nodes, or the later is a further symptom on the same subject.
fn belong_together(earlier: &Episode, later: &Episode) -> bool {
    // Two brokers that each explain their own failure, or that fail at different times, are two incidents.
    let are_two_brokers = earlier.node != later.node && is_of_a_broker(earlier) && is_of_a_broker(later);
    let are_alike = earlier.kind == later.kind && !earlier.is_unknown();
    if are_alike && are_two_brokers && (earlier.rule.root_cause || later.first - earlier.first > TOGETHER) {
        return false;
    }
    // An unknown error is an episode only if no known failure accounts for it.
    if earlier.kind != later.kind && (later.rule.root_cause || later.is_unknown()) {
        return false;
    }
    let fits = if earlier.kind != later.kind {
        (earlier.node.is_some() && earlier.node == later.node) || earlier.shares(name::GROUP, later) == Some(true)
    } else if earlier.is_unknown() {
        let is_one_log = earlier.node == later.node || earlier.first_signal().source() == later.first_signal().source();
        is_one_log || earlier.failure() == later.failure()
    } else {
        earlier.shares(name::GROUP, later) != Some(false)
    };
    // One worker runs many connectors, and each fails for reasons of its own.
    fits && earlier.shares(name::CONNECTOR, later) != Some(false)
}

fn is_of_a_broker(episode: &Episode) -> bool {
    episode.node.is_some_and(|node| episode.cluster().nodes.is_known_broker(node))
}

/// Whether the roots are two unexplained symptoms that begin in the same seconds and bring on the same failure.
fn is_one_outbreak(earlier: &Tree, later: &Tree, episodes: &Episodes) -> bool {
    let (first, second) = (&episodes[earlier.root], &episodes[later.root]);
    status::is_of_unknown_node(first)
        && !(first.rule.root_cause || second.rule.root_cause)
        && second.first - first.first <= AFTERMATH
        && later.members.iter().any(|&member| episodes[member].is_serious() && episodes[member].kind == first.kind)
}

fn conclude(Tree { root, mut members, end }: Tree, episodes: &Episodes, links: &Links) -> Incident {
    members.sort_unstable();
    debug_assert!(members.binary_search(&root).is_ok());
    let serious: Vec<EpisodeId> = members.iter().copied().filter(|&member| episodes[member].is_serious()).collect();
    let rivals = rivals::find(root, &members, episodes, links);
    let is_in_doubt = !rivals.is_empty() || (episodes[root].details.is_some() && !episodes[root].rule.change);
    let confidence = if !episodes[root].rule.root_cause {
        Confidence::Unknown
    } else if !is_in_doubt
        && !episodes[root].is_guessed()
        && serious.iter().all(|&member| is_traced_to(root, member, episodes, links))
    {
        Confidence::Confirmed
    } else {
        Confidence::Likely
    };
    let gravest = serious.iter().copied().rev().max_by_key(|&member| (episodes[member].severity, member != root));
    Incident {
        root,
        gravest: gravest.unwrap_or(root),
        start: serious.iter().map(|&member| episodes[member].first).fold(episodes[root].first, Millis::min),
        end: end.max(episodes[root].last),
        severity: serious.iter().map(|&member| episodes[member].severity).max().unwrap_or_default(),
        confidence,
        status: status::of(&members, episodes, links),
        members,
        rivals,
    }
}

/// Whether only seen links lead from a member up to the root, or to another episode of the root's rule.
fn is_traced_to(root: EpisodeId, member: EpisodeId, episodes: &Episodes, links: &Links) -> bool {
    ancestry(links, member).all(|ancestor| match &links[ancestor] {
        Some(link) => link.is_seen(),
        None => episodes[ancestor].kind == episodes[root].kind,
    })
}
