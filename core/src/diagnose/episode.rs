//! Folds a rule's lines into episodes, and decides how severe each is and whether it ended.

use std::sync::{Mutex, OnceLock, PoisonError};

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use itertools::Either;
use rayon::prelude::*;

use super::condition::Test;
use super::key::Keys;
use super::late_recovery::is_credible;
use super::lines::lines_of;
use super::relation::Related;
use super::scope::Scope;
use crate::cluster::{Cluster, NodeId, Signal};
use crate::report::Severity;
use crate::rule::{Kind, Rule, Template};
use crate::time::{DAY, MINUTE, Millis};

/// The scan keeps a line's text for each minute, which is one for each episode only if these are that far apart.
const SHORTEST_GAP: Millis = MINUTE;
const DEFAULT_RECOVERY_WITHIN: Millis = 365 * DAY;

/// One run of a rule's lines on one subject: what the report calls a finding.
pub(super) struct Episode<'c> {
    pub kind: Kind,
    pub rule: &'c Rule,
    pub node: Option<NodeId>,
    /// In time order, and never empty.
    pub lines: Vec<&'c Signal>,
    /// When the earliest thing began that its lines report, which can be before `first`.
    pub start: Millis,
    pub first: Millis,
    pub last: Millis,
    pub severity: Severity,
    pub because: Option<&'c Template>,
    pub recovery: Option<&'c Signal>,
    pub scope: Scope<'c>,
    has_durations: bool,
    /// The different captures among its lines, if those are many, once they are asked for.
    distinct: OnceLock<Box<[u32]>>,
}

impl<'c> Episode<'c> {
    pub(super) fn end(&self) -> Millis {
        self.recovery.map_or(self.last, |recovery| recovery.time)
    }

    /// The episode as if it had only these lines, which must be some of its own.
    pub(super) fn part(&self, lines: Vec<&'c Signal>) -> Self {
        let first = if self.first < self.lines[0].time { lines[0].start() } else { lines[0].time };
        Self { first, last: lines[lines.len() - 1].time, lines, distinct: OnceLock::new(), ..*self }
    }

    pub(super) fn is_serious(&self) -> bool {
        self.severity > Severity::Info
    }

    /// The first of the longest.
    pub(super) fn longest(&self) -> Option<&'c Signal> {
        let lines = if self.has_durations { &self.lines[..] } else { &[] };
        lines.iter().rev().copied().max_by_key(|line| line.duration).filter(|line| line.duration > 0)
    }

    /// The different values of a capture, in the order of their first lines.
    pub(super) fn values(&self, name: &str) -> Vec<&'c str> {
        let cluster = self.scope.cluster;
        let mut seen = HashSet::default();
        let firsts = self.numbered(name).filter(|&(_, number)| seen.insert(number));
        firsts.filter_map(|(captures, _)| cluster.logs.captures(captures).get(name)).collect()
    }

    /// Its captures that have a value under this name, each with the number that stands for the value. Some repeat.
    pub(super) fn numbered(&self, name: &str) -> impl Iterator<Item = (u32, u32)> {
        const FEW_LINES: usize = 64;
        let all = || self.lines.iter().map(|line| line.captures);
        let distinct = || {
            let mut seen = HashSet::default();
            all().filter(|&captures| seen.insert(captures)).collect()
        };
        let captures = match self.lines.len() {
            ..FEW_LINES => Either::Left(all()),
            _ => Either::Right(self.distinct.get_or_init(distinct).iter().copied()),
        };
        let column = self.scope.cluster.column(name);
        captures.filter_map(move |captures| Some((captures, column.get(captures)?)))
    }
}

/// In time order.
pub(super) fn find<'c>(cluster: &'c Cluster<'c>) -> Vec<Episode<'c>> {
    let rules = cluster.rules.kinds().zip(&cluster.rules.rules).filter(|(_, rule)| cluster.rules.is_enabled(&rule.id));
    let rules: Vec<_> = rules.collect();
    // Collecting a list for each rule and joining those would need the memory twice.
    let episodes = Mutex::new(Vec::new());
    let add = |episode| episodes.lock().unwrap_or_else(PoisonError::into_inner).push(episode);
    rules.into_par_iter().with_max_len(1).for_each(|(kind, rule)| of_rule(cluster, kind, rule, add));
    let mut episodes: Vec<Episode> = episodes.into_inner().unwrap_or_else(PoisonError::into_inner);
    let place = |Episode { lines, kind, .. }: &Episode| (lines[0].source, lines[0].line, *kind, lines[0].order());
    episodes.par_sort_unstable_by(|a, b| a.first.cmp(&b.first).then_with(|| place(a).cmp(&place(b))));
    episodes
}

fn of_rule<'c>(cluster: &'c Cluster<'c>, kind: Kind, rule: &'c Rule, add: impl Fn(Episode<'c>)) {
    let mut subjects: IndexMap<_, Vec<&Signal>, RandomState> = IndexMap::default();
    let per = Keys::new(cluster, rule.about, &rule.per);
    for line in lines_of(cluster, kind) {
        subjects.entry((cluster.subject(line, rule.about), per.of(line))).or_default().push(line);
    }
    let tests =
        |conditions: &'c [_]| conditions.iter().map(|condition| Test::new(cluster, condition, rule.about)).collect();
    let (requirements, escalations): (Vec<_>, Vec<_>) = (tests(&rule.require), tests(&rule.escalate));
    let recoveries: Vec<_> = rule
        .recovered_by
        .iter()
        .map(|relation| Related::new(cluster, relation, rule.about, DEFAULT_RECOVERY_WITHIN))
        .collect();

    for ((node, _), lines) in subjects {
        let scope = Scope::of(cluster, lines[0], rule.about);
        let gap = scope.span(&rule.gap).max(SHORTEST_GAP);
        let shorter_gap = rule.gap_after_recovery.as_ref().map_or(gap, |amount| scope.span(amount));
        let recovers_between = |a: &Signal, b: &Signal| {
            recoveries
                .iter()
                .any(|related| related.first_after(a).is_some_and(|event| b.time - event.time > shorter_gap))
        };
        let goes_on = |a: &&Signal, b: &&Signal| match b.time - a.time {
            quiet if quiet > gap => false,
            quiet => quiet <= shorter_gap || !recovers_between(a, b),
        };
        for lines in lines.chunk_by(goes_on) {
            if !requirements.iter().all(|test| test.holds(lines)) {
                continue;
            }
            let (mut severity, mut because) = (by_wording(cluster, kind, rule, lines), None);
            for test in &escalations {
                if let Some(to) = test.condition.to.filter(|&to| to > severity && test.holds(lines)) {
                    (severity, because) = (to, test.condition.because.as_ref());
                }
            }
            // A computed event has no line of its own time, so its start is the one to show.
            let is_computed = cluster.rules.wordings(lines[0].kind).is_empty();
            let recovered = recoveries.iter().filter_map(|related| recovery(cluster, rule, related, lines));
            add(Episode {
                kind,
                rule,
                node,
                lines: lines.to_vec(),
                start: lines.iter().map(|line| line.start()).min().unwrap_or(lines[0].time),
                first: if is_computed { lines[0].start() } else { lines[0].time },
                last: lines[lines.len() - 1].time,
                severity,
                because,
                recovery: recovered.min_by_key(|event| event.time),
                scope: Scope::of(cluster, lines[0], rule.about),
                has_durations: lines.iter().any(|line| line.duration > 0),
                distinct: OnceLock::new(),
            });
        }
    }
}

/// The rule's severity, or that of the gravest wording among the lines.
fn by_wording(cluster: &Cluster, kind: Kind, rule: &Rule, lines: &[&Signal]) -> Severity {
    let raised = rule.wordings.iter().enumerate().filter_map(|(index, wording)| {
        let is_its = |line: &&Signal| match line.kind == kind {
            true => usize::from(line.wording) == index,
            false => wording.event.iter().any(|id| cluster.rules.kind(id) == Some(line.kind)),
        };
        wording.severity.filter(|_| lines.iter().any(is_its))
    });
    raised.fold(rule.severity, Severity::max)
}

/// An episode has recovered once each of its subjects, such as each partition, has.
fn recovery<'c>(cluster: &Cluster, rule: &Rule, related: &Related<'c>, lines: &[&'c Signal]) -> Option<&'c Signal> {
    let event = |ends @ [_, last]: [&Signal; 2]| {
        related.first_after(last).filter(|event| is_credible(cluster, rule.about, related, ends, event))
    };
    let events: Option<Vec<_>> = related.keys.ends_of_each(lines).map(event).collect();
    events?.into_iter().max_by_key(|event| event.order())
}
