//! Lists what happened: the lines of findings, routine events, and the warnings that no rule knows.

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::episode::Episode;
use super::incident::Window;
use super::{finding_id, story};
use crate::cluster::{Cluster, NodeId, Signal};
use crate::name;
use crate::report::{Event, Severity, runs};
use crate::rule::Kind;
use crate::time::Millis;

/// An event, after what it is sorted by.
type Placed = ((Millis, u32, u32), Event);

/// In time order. Each event has one subject, so that a filter on a partition counts only that partition's records.
pub(super) fn list(cluster: &Cluster, shown: &[(usize, &Episode)], window: Window) -> Vec<Event> {
    let mut events: Vec<Placed> =
        shown.par_iter().flat_map_iter(|&(index, episode)| of_episode(cluster, index, episode)).collect();

    // One line can match several kinds, which would tell the same thing twice.
    let lines = shown.iter().flat_map(|(_, episode)| &episode.lines);
    let mut told: HashSet<_> = lines.map(|line| (line.source, line.line)).collect();
    let has_words = |kind| kind == Kind::UNEXPLAINED || cluster.rules.event(kind).is_some_and(|it| it.title.is_some());
    let others = (cluster.logs.signals.iter())
        .filter(|line| has_words(line.kind) && window.overlaps(line.time, line.time))
        .filter(|line| told.insert((line.source, line.line)));
    let node = |line: &Signal| cluster.subject(line, cluster.rules.about(line.kind));
    for run in repeats(others, |line| (line.kind, node(line), line.captures)) {
        let (place, mut event) = event(cluster, &run, run[0].time, node(run[0]));
        event.rule = cluster.rules.event(run[0].kind).map(|kind| kind.id.clone());
        event.text = match cluster.captures(run[0]).get(name::TEMPLATE).and_then(|text| text.split_once(' ')) {
            Some((level, message)) => format!("Unexplained {}: {message}", level.to_uppercase()),
            None => story::event_title(cluster, run[0]),
        };
        events.push((place, event));
    }
    events.sort_by_key(|&(place, _)| place);
    events.into_iter().map(|(_, event)| event).collect()
}

fn of_episode(cluster: &Cluster, index: usize, episode: &Episode) -> Vec<Placed> {
    let subject =
        |line: &Signal| [name::PARTITION, name::TOPIC, name::GROUP].map(|name| cluster.captures(line).get(name));
    let placed = |lines: Vec<_>| {
        let part = episode.part(lines);
        let (place, mut event) = event(cluster, &part.lines, part.first, episode.node);
        (event.rule, event.finding) = (Some(episode.rule.id.clone()), Some(finding_id(index)));
        (event.severity, event.text) = (episode.severity, story::summary(&part));
        (place, event)
    };
    repeats(episode.lines.iter().copied(), subject).into_iter().map(placed).collect()
}

fn repeats<'c, K: std::hash::Hash + Eq>(
    lines: impl Iterator<Item = &'c Signal>,
    key: impl Fn(&Signal) -> K,
) -> Vec<Vec<&'c Signal>> {
    let mut alike: IndexMap<K, Vec<&Signal>, RandomState> = IndexMap::default();
    lines.for_each(|line| alike.entry(key(line)).or_default().push(line));
    alike.values().flat_map(|lines| runs(lines, |line| (line.time, line.time))).map(<[_]>::to_vec).collect()
}

/// What a run of lines says of itself, whatever kind they are.
fn event(cluster: &Cluster, run: &[&Signal], start: Millis, node: Option<NodeId>) -> Placed {
    let (first, last) = (run[0], run[run.len() - 1]);
    let named = |name| cluster.captures(first).get(name).map(str::to_owned).into_iter().collect();
    let (path, line) = cluster.logs.place(first);
    let event = Event {
        first: cluster.clock.time(start),
        last: cluster.clock.time(last.time),
        count: run.len(),
        severity: Severity::Info,
        node: node.and_then(|node| cluster.nodes.name(node)).map(str::to_owned),
        rule: None,
        finding: None,
        text: String::new(),
        topics: named(name::TOPIC),
        partitions: named(name::PARTITION),
        groups: named(name::GROUP),
        path,
        line,
    };
    ((start, first.source, first.line), event)
}
