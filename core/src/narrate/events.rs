//! Lists what happened: the signals of findings, routine events, and the warnings that no rule knows.

use std::hash::BuildHasher;
use std::ops::RangeInclusive;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use foldhash::quality::FixedState;
use indexmap::IndexMap;
use itertools::Itertools;
use rayon::prelude::*;
use smallvec::SmallVec;

use super::place::{finding_id, node_name, path_and_line, time};
use super::selection::Selection;
use super::{trace, values};
use crate::cluster::{Cluster, NodeId, Signal, SourceId};
use crate::diagnose::{Episode, EpisodeId, Window};
use crate::name;
use crate::record::Level;
use crate::report::{Event, Incident, runs};
use crate::rule::Kind;
use crate::signature::{Signature, is_variable};
use crate::time::Millis;
use crate::vocabulary::Severity;

/// So many events are written at a time, before those that are not wanted are dropped.
const BATCH: usize = 2048;

/// The signals that become one event. It takes a tenth of that one's memory.
struct Run<'a, 'c> {
    start: Millis,
    signals: SmallVec<[&'c Signal; 2]>,
    finding: Option<(EpisodeId, &'a Episode<'c>)>,
}

impl Run<'_, '_> {
    fn position(&self) -> (Millis, SourceId, u32) {
        (self.start, self.signals[0].source(), self.signals[0].line)
    }
}

/// Keeps the events that the incidents' pictures show, and those from which redaction can learn a name.
pub(super) struct Thinning {
    /// They are in order and do not overlap.
    pictured: Vec<RangeInclusive<Millis>>,
    seen: HashSet<u64>,
}

impl Thinning {
    pub(super) fn around(incidents: &[Incident]) -> Self {
        let times = incidents.iter().filter_map(Incident::pictured_time).sorted_by_key(|time| *time.start());
        let joined = times.coalesce(|earlier, later| match later.start() <= earlier.end() {
            true => Ok(*earlier.start()..=*earlier.end().max(later.end())),
            false => Err((earlier, later)),
        });
        Self { pictured: joined.collect(), seen: HashSet::default() }
    }

    fn keeps(&mut self, event: &Event) -> bool {
        let words = (&event.text, &event.node, &event.topics, &event.partitions, &event.groups);
        let is_pictured = event.span().is_some_and(|(start, _)| {
            let next = self.pictured.get(self.pictured.partition_point(|time| *time.end() < start));
            next.is_some_and(|time| time.contains(&start))
        });
        self.seen.insert(FixedState::default().hash_one(words)) || is_pictured
    }
}

/// They come in time order. Each has one subject, so that a filter on a partition counts only that partition's records.
pub(super) fn list<'c>(
    cluster: &'c Cluster<'c>,
    shown: &Selection<'c>,
    window: Window,
    mut thinning: Option<Thinning>,
) -> Vec<Event> {
    let mut all: Vec<Run> = shown.episodes().flat_map(|(id, episode)| runs_of_finding(id, episode)).collect();
    add_other_runs(cluster, window, &mut all);
    all.par_sort_by_cached_key(Run::position);
    // They are taken from the end, so that their room is freed as the events grow.
    all.reverse();
    let mut events = Vec::new();
    while !all.is_empty() {
        let batch = all.split_off(all.len().saturating_sub(BATCH));
        all.shrink_to_fit();
        let written: Vec<_> = batch.par_iter().rev().map(|run| event(cluster, run)).collect();
        events.extend(written.into_iter().filter(|event| thinning.as_mut().is_none_or(|it| it.keeps(event))));
    }
    events
}

fn runs_of_finding<'a, 'c>(id: EpisodeId, episode: &'a Episode<'c>) -> Vec<Run<'a, 'c>> {
    let mut by_subject: IndexMap<_, Vec<&Signal>, RandomState> = IndexMap::default();
    for &signal in &episode.signals {
        let captures = episode.cluster().captures(signal);
        by_subject
            .entry([name::PARTITION, name::TOPIC, name::GROUP].map(|name| captures.get(name)))
            .or_default()
            .push(signal);
    }
    let all = by_subject.values().flat_map(|signals| repeats(signals));
    all.map(|run| Run { start: episode.start_of_part(run[0]), signals: run.into(), finding: Some((id, episode)) })
        .collect()
}

/// Adds the records that are in no run yet.
fn add_other_runs<'c>(cluster: &'c Cluster<'c>, window: Window, all: &mut Vec<Run<'_, 'c>>) {
    // One record can match several kinds, which would tell the same thing twice.
    let of_findings = all.iter().flat_map(|run| &run.signals);
    let mut told: HashSet<_> = of_findings.map(|signal| (signal.source(), signal.line)).collect();
    let mut others: Vec<&Signal> = (cluster.signals.iter())
        .filter(|signal| has_words(cluster, signal) && told.insert((signal.source(), signal.line)))
        .collect();
    let key = |signal: &&Signal| (cluster.captures(signal).hash(), signal.kind(), subject(cluster, signal));
    drop(told);
    others.par_sort_by_cached_key(key);
    let are_alike = |a: &&Signal, b: &&Signal| {
        (a.message == b.message && subject(cluster, a) == subject(cluster, b)) || key(a) == key(b)
    };
    for run in others.chunk_by(are_alike).flat_map(repeats) {
        // A run that reaches into the window stays whole, as it does when a saved report or the page is narrowed.
        if window.overlaps(run[0].time, run[run.len() - 1].time) {
            all.push(Run { start: run[0].time, signals: run.into(), finding: None });
        }
    }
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

/// Splits alike signals into those that came at once, or again and again.
fn repeats<'a, 'c>(signals: &'a [&'c Signal]) -> Vec<&'a [&'c Signal]> {
    runs(signals, |signal| (signal.time, signal.time))
}

fn event(cluster: &Cluster, run: &Run) -> Event {
    let (first, last) = (run.signals[0], run.signals[run.signals.len() - 1]);
    let [topics, partitions, groups] = [name::TOPIC, name::PARTITION, name::GROUP]
        .map(|name| cluster.captures(first).get(name).map(|value| vec![value.to_owned()]).unwrap_or_default());
    let (path, line) = path_and_line(cluster, first);
    let (severity, node, rule, mut text) = match run.finding {
        Some((_, episode)) => {
            let text = values::summary(&episode.part(run.signals.to_vec()));
            (episode.severity, episode.node, Some(episode.rule.id.clone()), text)
        }
        None => {
            let rule = cluster.rules.event(first.kind()).map(|kind| kind.id.clone());
            let text = unexplained_text(cluster, first).unwrap_or_else(|| values::title(cluster, first));
            (Severity::Info, subject(cluster, first), rule, text)
        }
    };
    text.shrink_to_fit();
    Event {
        cluster: None,
        first: time(cluster, run.start),
        last: time(cluster, last.time),
        count: run.signals.len(),
        severity,
        node: node_name(cluster, node),
        rule,
        finding: run.finding.map(|(id, _)| finding_id(id)),
        text,
        topics,
        partitions,
        groups,
        path,
        line,
    }
}

/// A repeat keeps no text of its own, and its ids and numbers can differ from those of the record that stands for it.
fn unexplained_text(cluster: &Cluster, signal: &Signal) -> Option<String> {
    let signature = Signature::parse(cluster.captures(signal).get(name::SIGNATURE)?)?;
    let error = trace::value(cluster, signal, name::RECORD_ERROR).unwrap_or_default();
    let may_differ = cluster.catalog.quotes.file_line(signal.quote) != cluster.file_line(signal)
        && (signature.is_merged() || error.split(' ').any(is_variable));
    let level = Level::NAMES[signature.level as usize].to_uppercase();
    Some(format!("Unexplained {level}{}: {error}", if may_differ { " like an earlier one" } else { "" }))
}
