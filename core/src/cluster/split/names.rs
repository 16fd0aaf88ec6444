//! Finds what to call each cluster. People know a cluster by its folder or its hosts, and few by its id.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::assign::{Assignment, GroupId};
use super::survey::{Survey, Traits};
use crate::ClusterName;
use crate::cluster::who::Role;

/// The machines of `prod` are called `prod-kafka-1` and the like.
const ROLES: [&str; 4] = ["broker", "controller", "kafka", "server"];
const SEPARATORS: [char; 3] = ['/', '\\', ':'];

/// The part of the logs that belong to no cluster has an empty label, as has a lone cluster that logs no id.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Label {
    pub name: Option<String>,
    /// A cluster that was wiped has several. The latest comes first.
    pub ids: Vec<String>,
}

impl Label {
    /// The label of all the logs, if it takes no survey to know that they are of one cluster.
    pub(super) fn of_the_only_cluster(ids: BTreeSet<&str>, given: &[ClusterName]) -> Option<Self> {
        if ids.len() > 1 || !given.is_empty() {
            return None;
        }
        Some(Self { name: ids.first().map(|&id| id.to_owned()), ids: ids.into_iter().map(str::to_owned).collect() })
    }
}

/// They are sorted by name. If some sources have no cluster, the last is theirs.
pub(super) fn label(survey: &Survey, assignment: &Assignment) -> Vec<(Option<GroupId>, Label)> {
    let members = |group| assignment.sources_of(Some(group)).map(|source| &survey.sources[source]);
    let groups: Vec<GroupId> = assignment.groups.indices().filter(|&group| members(group).next().is_some()).collect();
    let paths: Vec<Vec<String>> = groups.iter().map(|&group| leading_paths(members(group).collect())).collect();
    let has_unplaced = assignment.sources_of(None).next().is_some();
    let mut labels: Vec<(Option<GroupId>, Label)> = Vec::new();
    for (position, &group) in groups.iter().enumerate() {
        let last_seen = |id| members(group).filter_map(|it| it.own_ids.get(id).or(it.seen_ids.get(id))).max();
        let ids = assignment.groups[group].ids.iter().sorted_by_key(|&id| Reverse(last_seen(id)));
        let ids: Vec<String> = ids.map(|&id| id.to_owned()).collect();
        let is_free = |name: &String| {
            let given = assignment.groups.iter().map(|other| &other.given_name);
            !given.chain(labels.iter().map(|(_, other)| &other.name)).any(|other| other.as_ref() == Some(name))
        };
        let by_path = by_path(&paths, position).filter(|name| groups.len() > 1 && is_free(name));
        let name = assignment.groups[group].given_name.clone().or(by_path).or_else(|| ids.first().cloned());
        labels.push((Some(group), Label { name, ids }));
    }
    labels.sort_by(|(_, a), (_, b)| a.name.cmp(&b.name));
    if has_unplaced {
        labels.push((None, Label::default()));
    }
    labels
}

/// The brokers' paths, or else those of all its sources.
fn leading_paths(members: Vec<&Traits>) -> Vec<String> {
    let has_brokers = members.iter().any(|traits| traits.role() == Role::Broker);
    let leading = members.into_iter().filter(|traits| !has_brokers || traits.role() == Role::Broker);
    leading.map(|traits| traits.path_and_machine()).collect()
}

/// The outermost folder that holds this cluster and no other, or else the words with which only its paths begin.
fn by_path(paths: &[Vec<String>], own: usize) -> Option<String> {
    let shared = common_start(paths.iter().flatten());
    let from = shared.rfind(SEPARATORS).map_or(0, |at| at + 1);
    let start = common_start(paths[own].iter());
    let others = || paths.iter().enumerate().filter(|&(other, _)| other != own).flat_map(|(_, paths)| paths);
    let folders = start.match_indices(SEPARATORS).map(|(at, _)| at);
    let mut ends = folders.chain(start.rfind(['-', '_', '.'])).filter(|&end| end > from);
    let end = ends.find(|&end| !others().any(|path| path.starts_with(&start[..=end])))?;
    let name = start[from..end].trim_end_matches('!');
    let shorter = ROLES.iter().filter_map(|role| name.strip_suffix(role)?.strip_suffix(['-', '_']));
    let mut shorter =
        shorter.filter(|it| !it.is_empty() && !others().any(|path| path.starts_with(&start[..=from + it.len()])));
    Some(shorter.next().unwrap_or(name).replace("!/", "/"))
}

fn common_start<'a>(mut paths: impl Iterator<Item = &'a String>) -> &'a str {
    let first = paths.next().map_or("", String::as_str);
    let lengths = paths.map(|path| first.bytes().zip(path.bytes()).take_while(|(a, b)| a == b).count());
    &first[..first.floor_char_boundary(lengths.min().unwrap_or(first.len()))]
}
