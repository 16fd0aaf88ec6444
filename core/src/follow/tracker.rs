//! Remembers what has been told of each incident, and compares each new report with that.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use itertools::Itertools;

use super::notice::{Change, Notice};
use crate::report::{Finding, Incident, Report, Time};
use crate::time::{Millis, TimeRange};

/// The incidents that have been told, by their keys.
#[derive(Default)]
pub(super) struct Tracker(BTreeMap<String, Told>);

struct Told {
    /// This is the incident as it was last seen, and not as it was last told.
    incident: Incident,
    findings: Vec<Finding>,
    /// This is the time of each of its failures on each node, by which its parts are known again under other keys.
    failures: HashMap<Failure, TimeRange>,
    /// It has changed in a way that was too small to tell.
    has_untold_changes: bool,
}

type Failure = (Option<String>, String, Option<String>);

impl Tracker {
    /// What began before the `horizon` is no longer whole in the report. Such incidents keep their keys there, and of
    /// what has been told of them only the end and the status change.
    pub(super) fn compare(&mut self, report: &mut Report, horizon: Option<Millis>, is_last: bool) -> Vec<Notice> {
        let seen: Vec<Told> = report.incidents.iter().map(|incident| Told::new(incident, report)).collect();
        let mut by_failure: HashMap<&Failure, Vec<usize>> = HashMap::default();
        for (position, now) in seen.iter().enumerate() {
            now.failures.keys().for_each(|failure| by_failure.entry(failure).or_default().push(position));
        }
        let by_key: HashMap<&str, usize> = seen.iter().map(|now| &*now.incident.key).zip(0..).collect();
        let successors = |told: &Told| -> BTreeSet<usize> {
            let alike = told.failures.keys().filter_map(|failure| by_failure.get(failure)).flatten().copied();
            alike.filter(|&now| told.overlaps(&seen[now])).chain(by_key.get(&*told.incident.key).copied()).collect()
        };

        let (mut notices, mut endings, mut carried_over) = (Vec::new(), Vec::new(), BTreeSet::new());
        self.0.retain(|key, told| {
            let is_cut = horizon.is_some_and(|horizon| instant(told.incident.start) <= horizon);
            if !is_cut && by_key.contains_key(&**key) {
                return true;
            }
            let parts = successors(told);
            if is_cut && let Some(&first) = parts.first() {
                notices.extend(told.carry_on(&parts.iter().map(|&now| &seen[now]).collect_vec()));
                if carried_over.insert(first) {
                    report.incidents[first].key.clone_from(key);
                }
                carried_over.extend(parts);
                return true;
            }
            if told.incident.is_open() || !is_cut {
                let merged_into = parts.first().map(|&now| seen[now].incident.key.clone());
                endings.push(Notice { withdrawn: !is_cut, merged_into, ..told.notice(Change::Closed) });
            }
            false
        });

        let whole = seen.into_iter().enumerate().filter(|(position, _)| !carried_over.contains(position));
        for (_, now) in whole.sorted_by_key(|(_, now)| instant(now.incident.start)) {
            self.take(now, &mut notices);
        }
        for told in self.0.values().filter(|told| is_last && told.has_untold_changes) {
            notices.push(told.notice(if told.incident.is_open() { Change::Updated } else { Change::Closed }));
        }
        // What takes an incident's place is told first, so that an alert is never all clear in between.
        notices.extend(endings);
        notices
    }

    fn take(&mut self, mut now: Told, notices: &mut Vec<Notice>) {
        let before = self.0.get(&now.incident.key);
        let changes: &[Change] = match (before.map(|told| told.incident.is_open()), now.incident.is_open()) {
            (None, false) => &[Change::Opened, Change::Closed],
            (None | Some(false), true) => &[Change::Opened],
            (Some(true), false) => &[Change::Closed],
            _ if before.is_some_and(|told| told.gist() == now.gist()) => &[],
            (Some(true), true) => &[Change::Updated],
            (Some(false), false) => &[Change::Closed],
        };
        notices.extend(changes.iter().map(|&change| now.notice(change)));
        now.has_untold_changes =
            changes.is_empty() && before.is_some_and(|told| told.has_untold_changes || told.differs(&now));
        self.0.insert(now.incident.key.clone(), now);
    }

    /// The first line of each finding of the open incidents, those of their roots first.
    pub(super) fn first_lines(&self) -> impl Iterator<Item = (&str, u64)> {
        let open = self.0.values().filter(|told| told.incident.is_open());
        let findings = open.flat_map(|told| told.findings.iter().map(|it| (it.id != told.incident.root, it)));
        let lines = findings.sorted_by_key(|&(is_an_effect, _)| is_an_effect).filter_map(|(_, it)| it.evidence.first());
        lines.map(|line| (&*line.path, line.line))
    }
}

impl Told {
    fn new(incident: &Incident, report: &Report) -> Self {
        let mut failures: HashMap<Failure, TimeRange> = HashMap::default();
        for finding in incident.findings.iter().filter_map(|&id| report.finding(id)) {
            let failure = (finding.cluster.clone(), finding.failure().to_owned(), finding.node.clone());
            widen(&mut failures, failure, TimeRange { first: instant(finding.first), last: instant(finding.last) });
        }
        let rivals = incident.alternatives.iter().map(|alternative| alternative.root);
        let ids = incident.findings.iter().copied().chain(rivals).chain(incident.changes.iter().map(|it| it.finding));
        let findings = ids.sorted().dedup().filter_map(|id| report.finding(id)).cloned().collect();
        Self { incident: incident.clone(), findings, failures, has_untold_changes: false }
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.failures.iter().any(|(failure, own)| {
            other.failures.get(failure).is_some_and(|other| own.first <= other.last && other.first <= own.last)
        })
    }

    /// Takes the end and the status from what the window still has of it.
    fn carry_on(&mut self, parts: &[&Self]) -> Option<Notice> {
        let was_open = self.incident.is_open();
        let latest = parts.iter().map(|part| &part.incident).max_by_key(|it| (it.is_open(), instant(it.end)))?;
        let has_gone_on = instant(latest.end) > instant(self.incident.end);
        // Without its beginning, or with its recovery gone, an incident can seem to be in another state than it is.
        if has_gone_on || (was_open && !latest.is_open()) {
            self.incident.status = latest.status;
            self.incident.end = if has_gone_on { latest.end } else { self.incident.end };
            self.has_untold_changes = true;
        }
        for (failure, &range) in parts.iter().flat_map(|part| &part.failures) {
            widen(&mut self.failures, failure.clone(), range);
        }
        if was_open == self.incident.is_open() {
            return None;
        }
        self.has_untold_changes = false;
        Some(self.notice(if was_open { Change::Closed } else { Change::Opened }))
    }

    /// What is worth a notice when it changes. Counts and times change with every line, and a closed incident has been
    /// dealt with.
    fn gist(&self) -> impl PartialEq {
        let Incident { severity, status, confidence, root, .. } = self.incident;
        let root = self.findings.iter().find(|finding| finding.id == root).map(|root| (root.failure(), &root.node));
        let kinds: BTreeSet<_> = self.failures.keys().map(|(_, failure, _)| failure).collect();
        (severity, status, confidence, root, self.incident.is_open().then_some(kinds))
    }

    fn differs(&self, other: &Self) -> bool {
        let details = |told: &Self| {
            let Incident { start, end, impact, findings, .. } = &told.incident;
            (*start, *end, told.incident.is_open().then(|| (impact.clone(), findings.len())))
        };
        details(self) != details(other)
    }

    fn notice(&self, change: Change) -> Notice {
        let (incident, findings) = (self.incident.clone(), self.findings.clone());
        Notice { change, incident, findings, withdrawn: false, merged_into: None }
    }
}

fn widen(failures: &mut HashMap<Failure, TimeRange>, failure: Failure, by: TimeRange) {
    let range = failures.entry(failure).or_insert(by);
    *range = TimeRange { first: range.first.min(by.first), last: range.last.max(by.last) };
}

fn instant(time: Option<Time>) -> Millis {
    time.map_or(0, Time::as_millisecond)
}
