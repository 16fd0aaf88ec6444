//! Makes one report of those of several clusters.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::mem::take;

use foldhash::HashMap;
use itertools::Itertools;

use super::{Cluster, coincidence};
use crate::Moment;
use crate::report::{Confidence, Incident, Overview, Report, Source, Time, Unexplained};

/// Each report has one cluster. Of several, the one without a name stands for the logs that were tied to none. There
/// must be at least one.
pub(crate) fn merge(mut reports: Vec<Report>, around: Option<Moment>, most_kinds: usize) -> Report {
    let is_fleet = reports.len() > 1;
    reports.iter_mut().for_each(|report| tag(report, is_fleet));
    number_equal_keys(&mut reports);
    if !is_fleet {
        return reports.swap_remove(0);
    }
    renumber_findings(&mut reports);
    let incidents = rank(&mut reports, around);
    let worst_first = |report: &Report| {
        let name = report.clusters.first().map(|cluster| &cluster.name);
        incidents.iter().position(|incident| Some(&incident.cluster) == name).unwrap_or(usize::MAX)
    };
    reports.sort_by_cached_key(worst_first);

    let (overview, unexplained) = (overview(&reports), unexplained(&reports, most_kinds));
    let mut parts = Vec::new();
    for report in &mut reports {
        parts.extend(take(&mut report.clusters).into_iter().map(|cluster| Cluster {
            overview: Some(report.overview.clone()),
            unexplained: Some(report.unexplained.clone()),
            baseline: report.baseline.take(),
            ..cluster
        }));
    }
    let first = reports.remove(0);
    let mut all = reports.into_iter().fold(first, append);
    all.unplaced = parts.extract_if(.., |part| part.name.is_none()).next();
    (all.overview, all.unexplained, all.clusters, all.incidents) = (overview, unexplained, parts, incidents);
    put_in_order(&mut all);
    coincidence::mark(&mut all);
    all
}

/// In a report on one cluster, only the incidents and the findings repeat its name.
fn tag(report: &mut Report, is_fleet: bool) {
    let Some(name) = report.clusters.first().and_then(|cluster| cluster.name.clone()) else { return };
    if is_fleet {
        report.sources.iter_mut().for_each(|source| source.clusters = vec![name.clone()]);
        report.cluster_tags().for_each(|tag| *tag = Some(name.clone()));
    } else {
        report.incidents.iter_mut().for_each(|incident| incident.cluster = Some(name.clone()));
        report.findings.iter_mut().for_each(|finding| finding.cluster = Some(name.clone()));
    }
}

/// Two nodes can log the same words in one millisecond, and a shared ZooKeeper's line can begin an incident in each
/// cluster. The numbers go by cluster and time, as an incident's rank can change.
fn number_equal_keys(reports: &mut [Report]) {
    let mut counts: HashMap<String, usize> = HashMap::default();
    for report in reports {
        for incident in report.incidents.iter_mut().sorted_by_key(|incident| incident.root) {
            let count = counts.entry(incident.key.clone()).or_default();
            *count += 1;
            if *count > 1 {
                incident.key += &format!("-{count}");
            }
        }
    }
}

/// An id depends on the findings that a report in outline leaves out, so it holds only within its report.
fn renumber_findings(reports: &mut [Report]) {
    let lists = reports.iter().enumerate().map(|(part, report)| report.findings.iter().map(move |it| (part, it)));
    let in_order = lists.kmerge_by(|a, b| (instant(a.1.first), a.0) < (instant(b.1.first), b.0));
    let new_ids: HashMap<(usize, usize), usize> = in_order.map(|(part, finding)| (part, finding.id)).zip(1..).collect();
    for (part, report) in reports.iter_mut().enumerate() {
        let new_id = |old: usize| new_ids.get(&(part, old)).copied();
        for incident in &mut report.incidents {
            finding_ids(incident).for_each(|id| *id = new_id(*id).unwrap_or(0));
        }
        report.findings.iter_mut().for_each(|finding| finding.id = new_id(finding.id).unwrap_or(0));
        let of_events = report.events.iter_mut().flatten().map(|event| &mut event.finding);
        for id in of_events.chain(report.unexplained.top.iter_mut().map(|kind| &mut kind.finding)) {
            *id = id.and_then(new_id);
        }
    }
}

fn finding_ids(incident: &mut Incident) -> impl Iterator<Item = &mut usize> {
    let Incident { root, findings, links, alternatives, changes, timeline, advice, data_loss, .. } = incident;
    (findings.iter_mut().chain([root]))
        .chain(links.iter_mut().flat_map(|link| [&mut link.cause, &mut link.effect]))
        .chain(alternatives.iter_mut().map(|alternative| &mut alternative.root))
        .chain(changes.iter_mut().chain(timeline).map(|happening| &mut happening.finding))
        .chain(advice.iter_mut().map(|advice| &mut advice.finding))
        .chain(data_loss.iter_mut().flat_map(|loss| &mut loss.findings))
}

/// Takes the incidents out. Each cluster's keep their order, and the more pressing of the next ones goes first.
fn rank(reports: &mut [Report], around: Option<Moment>) -> Vec<Incident> {
    let urgency = |&(part, position, ref incident): &(usize, usize, Incident)| {
        let distance = around
            .filter(|_| position == 0)
            .and_then(|around| Some(incident.start?.since(around).max(-incident.end?.since(around)).max(0)));
        let is_explained = incident.confidence != Confidence::Unknown;
        let weight = Reverse((incident.severity, incident.is_open(), is_explained, instant(incident.start)));
        (distance.unwrap_or(i64::MAX), weight, part)
    };
    let lists = reports.iter_mut().enumerate().map(|(part, report)| {
        take(&mut report.incidents).into_iter().enumerate().map(move |(position, incident)| (part, position, incident))
    });
    let ranked: Vec<_> = lists.kmerge_by(|a, b| urgency(a) < urgency(b)).collect();
    let numbers: HashMap<_, usize> = ranked.iter().map(|&(part, position, _)| (part, position + 1)).zip(1..).collect();
    for (part, report) in reports.iter_mut().enumerate() {
        for kind in &mut report.unexplained.top {
            kind.near_incident = kind.near_incident.and_then(|own| numbers.get(&(part, own)).copied());
        }
    }
    ranked.into_iter().map(|(.., incident)| incident).collect()
}

fn overview(reports: &[Report]) -> Overview {
    let all = || reports.iter().map(|report| &report.overview);
    Overview {
        versions: all().flat_map(|it| it.versions.clone()).sorted().dedup().collect(),
        modes: all().flat_map(|it| it.modes.clone()).sorted().dedup().collect(),
        nodes: all().flat_map(|it| it.nodes.clone()).unique().collect(),
        first: all().filter_map(|it| it.first).min_by_key(|time| time.as_millisecond()),
        last: all().filter_map(|it| it.last).max_by_key(|time| time.as_millisecond()),
        window_is_empty: all().all(|it| it.window_is_empty),
    }
}

/// The clusters take turns in the list, so that it has the first kinds of each.
fn unexplained(reports: &[Report], most_kinds: usize) -> Unexplained {
    let all = || reports.iter().map(|report| &report.unexplained);
    let in_turns = all().flat_map(|it| it.top.iter().enumerate()).sorted_by_key(|&(position, _)| position);
    Unexplained {
        warnings: all().map(|it| it.warnings).sum(),
        errors: all().map(|it| it.errors).sum(),
        kinds: all().map(|it| it.kinds).sum(),
        merged_kinds: all().map(|it| it.merged_kinds).sum(),
        top: in_turns.take(most_kinds).map(|(_, kind)| kind.clone()).collect(),
    }
}

fn append(mut all: Report, other: Report) -> Report {
    all.standing.extend(other.standing);
    all.findings.extend(other.findings);
    all.rules.extend(other.rules);
    all.settings.extend(other.settings);
    all.configuration.extend(other.configuration);
    all.gc.extend(other.gc);
    all.coverage.extend(other.coverage);
    all.sources.extend(other.sources);
    all.skipped.extend(other.skipped);
    if let (Some(all), Some(other)) = (&mut all.history, other.history) {
        all.periods.extend(other.periods);
        all.partitions.extend(other.partitions);
        all.groups.extend(other.groups);
    }
    if let (Some(all), Some(other)) = (&mut all.events, other.events) {
        all.extend(other);
    }
    if let (Some(all), Some(other)) = (&mut all.names, other.names) {
        for (kind, names) in other {
            let known = all.entry(kind).or_default();
            *known = take(known).into_iter().merge(names).dedup().collect();
        }
    }
    all
}

fn put_in_order(all: &mut Report) {
    all.findings.sort_by_key(|finding| finding.id);
    all.skipped.sort_by(|a, b| a.path.cmp(&b.path));
    all.sources = without_repeats(take(&mut all.sources));
    all.events.iter_mut().for_each(|events| events.sort_by_key(|event| instant(event.first)));
    if let Some(history) = &mut all.history {
        history.periods.sort_by_key(|period| instant(Some(period.start)));
        history.partitions.sort_by_key(|change| instant(change.time));
        history.groups.sort_by_key(|generation| instant(generation.time));
    }
}

/// A source that several clusters share is listed once, with all their names. Files of one name stay apart.
fn without_repeats(sources: Vec<Source>) -> Vec<Source> {
    let mut by_path: BTreeMap<(String, Option<String>), Vec<Source>> = BTreeMap::new();
    for source in sources {
        let namesakes = by_path.entry((source.path.clone(), source.stream.clone())).or_default();
        let is_the_same = |other: &&mut Source| {
            let clusters: BTreeSet<_> = other.clusters.iter().chain(&source.clusters).collect();
            !other.clusters.is_empty() && clusters.len() > other.clusters.len() && other.records == source.records
        };
        match namesakes.iter_mut().find(is_the_same) {
            Some(same) => {
                same.clusters.extend(source.clusters);
                same.problems.extend(source.problems);
            }
            None => namesakes.push(source),
        }
    }
    by_path.into_values().flatten().collect()
}

fn instant(time: Option<Time>) -> Option<i64> {
    time.map(Time::as_millisecond)
}
