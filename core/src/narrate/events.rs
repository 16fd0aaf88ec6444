//! Lists what happened: the signals of findings, routine events, and the warnings that no rule knows.

use std::hash::Hash;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::place::{finding_id, node_name, path_and_line, time};
use super::selection::Selection;
use super::{trace, values};
use crate::cluster::{Cluster, NodeId, Signal, SourceId};
use crate::diagnose::{Episode, EpisodeId, Window};
use crate::name;
use crate::record::Level;
use crate::report::{Event, runs};
use crate::rule::Kind;
use crate::signature::Signature;
use crate::time::Millis;
use crate::vocabulary::Severity;

/// Events are sorted by their start, and then by the source and the line of their first record.
type Position = (Millis, SourceId, u32);

/// They come in time order. Each has one subject, so that a filter on a partition counts only that partition's records.
pub(super) fn list(cluster: &Cluster, shown: &Selection, window: Window) -> Vec<Event> {
    let episodes: Vec<_> = shown.episodes().collect();
    let mut events: Vec<_> = episodes.par_iter().flat_map_iter(|&(id, episode)| of_episode(id, episode)).collect();

    // One record can match several kinds, which would tell the same thing twice.
    let of_findings = episodes.iter().flat_map(|(_, episode)| &episode.signals);
    let mut told: HashSet<_> = of_findings.map(|signal| (signal.source(), signal.line)).collect();
    let others = (cluster.signals.iter())
        .filter(|signal| has_words(cluster, signal))
        .filter(|signal| told.insert((signal.source(), signal.line)));
    let runs = repeats(others, |signal| (signal.kind(), subject(cluster, signal), signal.captures_id()));
    // A run that reaches into the window stays whole, as it does when a saved report or the page is narrowed.
    for run in runs.into_iter().filter(|run| window.overlaps(run[0].time, run[run.len() - 1].time)) {
        let first = run[0];
        let (position, mut event) = event(cluster, &run, first.time, subject(cluster, first));
        event.rule = cluster.rules.event(first.kind()).map(|kind| kind.id.clone());
        event.text = match cluster.captures(first).get(name::SIGNATURE).and_then(Signature::parse) {
            Some(Signature { level, .. }) => {
                let error = trace::value(cluster, first, name::RECORD_ERROR).unwrap_or_default();
                format!("Unexplained {}: {error}", Level::NAMES[level as usize].to_uppercase())
            }
            None => values::title(cluster, first),
        };
        event.text.shrink_to_fit();
        events.push((position, event));
    }
    // Unlike a plain stable sort, this needs no second list of the events.
    events.sort_by_cached_key(|&(position, _)| position);
    events.into_iter().map(|(_, event)| event).collect()
}

fn has_words(cluster: &Cluster, signal: &Signal) -> bool {
    match signal.kind() {
        Kind::UNEXPLAINED => cluster.captures(signal).get(name::MERE_WORDS).is_none(),
        kind => cluster.rules.event(kind).is_some_and(|event| event.title.is_some()),
    }
}

fn subject(cluster: &Cluster, signal: &Signal) -> Option<NodeId> {
    cluster.subject(signal, cluster.rules.about(signal.kind()))
}

fn of_episode(id: EpisodeId, episode: &Episode) -> Vec<(Position, Event)> {
    let cluster = episode.cluster();
    let by_subject = repeats(episode.signals.iter().copied(), |signal| {
        [name::PARTITION, name::TOPIC, name::GROUP].map(|name| cluster.captures(signal).get(name))
    });
    let mut events = Vec::with_capacity(by_subject.len());
    for signals in by_subject {
        let part = episode.part(signals);
        let (position, mut event) = event(cluster, &part.signals, part.first, episode.node);
        (event.rule, event.finding) = (Some(episode.rule.id.clone()), Some(finding_id(id)));
        (event.severity, event.text) = (episode.severity, values::summary(&part));
        event.text.shrink_to_fit();
        events.push((position, event));
    }
    events
}

/// Groups the signals that have one key and came at once, or again and again.
fn repeats<'c, K: Hash + Eq>(
    signals: impl Iterator<Item = &'c Signal>,
    key: impl Fn(&Signal) -> K,
) -> Vec<Vec<&'c Signal>> {
    let mut alike: IndexMap<K, Vec<&Signal>, RandomState> = IndexMap::default();
    for signal in signals {
        alike.entry(key(signal)).or_default().push(signal);
    }
    alike.values().flat_map(|signals| runs(signals, |signal| (signal.time, signal.time))).map(<[_]>::to_vec).collect()
}

/// What a run of signals says of itself, whatever kind they are.
fn event(cluster: &Cluster, run: &[&Signal], start: Millis, node: Option<NodeId>) -> (Position, Event) {
    let (first, last) = (run[0], run[run.len() - 1]);
    let [topics, partitions, groups] = [name::TOPIC, name::PARTITION, name::GROUP]
        .map(|name| cluster.captures(first).get(name).map(|value| vec![value.to_owned()]).unwrap_or_default());
    let (path, line) = path_and_line(cluster, first);
    let event = Event {
        cluster: None,
        first: time(cluster, start),
        last: time(cluster, last.time),
        count: run.len(),
        severity: Severity::Info,
        node: node_name(cluster, node),
        rule: None,
        finding: None,
        text: String::new(),
        topics,
        partitions,
        groups,
        path,
        line,
    };
    ((start, first.source(), first.line), event)
}
