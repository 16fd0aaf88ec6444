//! Folds a rule's signals into episodes, and decides how severe each is and whether it ended.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::{Episode, Episodes, in_order, wordings_among};
use crate::cluster::{Cluster, NodeId, Signal};
use crate::diagnose::condition::Test;
use crate::diagnose::inference::Inference;
use crate::diagnose::key::KeyReader;
use crate::diagnose::late_recovery::{self, Verdict};
use crate::diagnose::relapse::Relapses;
use crate::diagnose::relation::RelatedEvents;
use crate::diagnose::scope::Scope;
use crate::diagnose::signals;
use crate::name;
use crate::read_ahead::touch_all;
use crate::rule::{About, Kind, Rule, Template};
use crate::time::{DAY, MINUTE, Millis};
use crate::tolerance::AFTERMATH;
use crate::vocabulary::Severity;

const DEFAULT_RECOVERY_WITHIN: Millis = 365 * DAY;
const SOON_AFTER: Millis = 5 * MINUTE;

pub(in crate::diagnose) fn find<'c>(cluster: &'c Cluster<'c>, relapses: &Relapses) -> Episodes<'c> {
    let rules = cluster.rules.kinds().zip(&cluster.rules.rules);
    let enabled: Vec<_> = rules.filter(|(_, rule)| cluster.rules.is_enabled(&rule.id)).collect();
    // Collecting a list for each rule and joining those would need the memory twice.
    let episodes = Mutex::new(Episodes::new());
    enabled.into_par_iter().with_max_len(1).for_each(|(kind, rule)| {
        // Most rules have no signals, and a finder fills the columns of all the captures that its rule compares.
        if signals::of_kind(cluster, kind).next().is_none() {
            return;
        }
        let finder = Finder::new(cluster, kind, rule, relapses);
        finder.find(|episode| _ = episodes.lock().unwrap_or_else(PoisonError::into_inner).push(episode));
    });
    in_order(episodes.into_inner().unwrap_or_else(PoisonError::into_inner))
}

/// Makes an episode of each run of signals that meets the rule's requirements, and hands back the run's label with it.
pub(in crate::diagnose) fn of_runs<'c, T>(
    cluster: &'c Cluster<'c>,
    relapses: &Relapses,
    kind: Kind,
    runs: impl Iterator<Item = (T, Vec<&'c Signal>)>,
) -> Vec<(T, Episode<'c>)> {
    let Some(rule) = cluster.rules.rule(kind) else { return Vec::new() };
    let finder = Finder::new(cluster, kind, rule, relapses);
    let fitting = runs.filter(|(_, run)| finder.requirements.iter().all(|test| test.holds(run)));
    fitting.map(|(label, run)| (label, finder.episode(Some(run[0].writer()), &run))).collect()
}

/// Leaves out those whose rule is turned off.
pub(in crate::diagnose) fn of_inferences<'c>(
    cluster: &'c Cluster<'c>,
    relapses: &Relapses,
    inferences: Vec<Inference<'c>>,
) -> Vec<Episode<'c>> {
    let mut episodes = Vec::new();
    let mut finders: IndexMap<&str, Finder, RandomState> = IndexMap::default();
    for Inference { rule: id, node, signals, last, recovery, severity, details } in inferences {
        let Some(kind) = cluster.rules.kind(id).filter(|_| cluster.rules.is_enabled(id)) else { continue };
        let Some(rule) = cluster.rules.rule(kind) else { continue };
        let episode =
            finders.entry(id).or_insert_with(|| Finder::new(cluster, kind, rule, relapses)).episode(node, &signals);
        let (severity, details) = (severity.max(episode.severity), Some(Arc::new(details)));
        let recovery = recovery.or(episode.recovery);
        episodes.push(Episode {
            start: episode.first,
            last,
            recovery,
            severity,
            details,
            has_durations: false,
            ..episode
        });
    }
    episodes
}

/// Finds the episodes of one rule.
struct Finder<'a, 'c> {
    relapses: &'a Relapses,
    cluster: &'c Cluster<'c>,
    kind: Kind,
    rule: &'c Rule,
    requirements: Vec<Test<'c>>,
    escalations: Vec<Test<'c>>,
    recoveries: Vec<RelatedEvents<'c>>,
    /// For a symptom of a broker, these are the times at which each broker started.
    starts: HashMap<NodeId, Vec<Millis>>,
    /// The rule is about a start that does not get done, so the lines of two starts are never one episode.
    ends_with_a_start: bool,
}

impl<'a, 'c> Finder<'a, 'c> {
    fn new(cluster: &'c Cluster<'c>, kind: Kind, rule: &'c Rule, relapses: &'a Relapses) -> Self {
        let about = rule.about;
        let mut starts: HashMap<_, Vec<_>> = HashMap::default();
        let awaited = rule.require.iter().filter_map(|condition| condition.not_followed_by.as_ref());
        let ends_with_a_start = awaited.flat_map(|relation| relation.event.iter()).any(|id| id == name::BROKER_STARTED);
        if ends_with_a_start || (about == About::Broker && !rule.root_cause) {
            for start in signals::named(cluster, name::BROKER_STARTED) {
                starts.entry(start.writer()).or_default().push(start.time);
            }
        }
        Self {
            starts,
            ends_with_a_start,
            relapses,
            cluster,
            kind,
            rule,
            requirements: rule.require.iter().map(|condition| Test::new(cluster, condition, about)).collect(),
            escalations: rule.escalate.iter().map(|condition| Test::new(cluster, condition, about)).collect(),
            recoveries: (rule.recovered_by.iter())
                .map(|relation| RelatedEvents::new(cluster, relation, about, DEFAULT_RECOVERY_WITHIN))
                .collect(),
        }
    }

    fn find(&self, add: impl Fn(Box<Episode<'c>>) + Sync) {
        let (cluster, rule) = (self.cluster, self.rule);
        let per = KeyReader::new(cluster, rule.about, &rule.per);
        let mut by_subject: HashMap<_, Vec<&Signal>> = HashMap::default();
        for signal in signals::of_kind(cluster, self.kind) {
            by_subject.entry((cluster.subject(signal, rule.about), per.key(signal))).or_default().push(signal);
        }
        Vec::from_iter(by_subject).into_par_iter().for_each(|((node, _), signals)| {
            touch_all(signals.iter().map(|signal| cluster.catalog.messages.touch(signal.message)));
            let scope = Scope::of(cluster, signals[0], rule.about);
            let gap = scope.resolve(&rule.gap).max(Rule::SHORTEST_GAP);
            let gap_after_recovery = rule.gap_after_recovery.as_ref().map_or(gap, |amount| scope.resolve(amount));
            for run in signals.chunk_by(|earlier, later| {
                self.goes_on(earlier, later, gap, gap_after_recovery) && !self.is_across_a_start(earlier, later)
            }) {
                if self.requirements.iter().all(|test| test.holds(run)) {
                    add(Box::new(Episode { is_on_one_subject: true, ..self.episode(node, run) }));
                }
            }
        });
    }

    /// Whether two neighbouring signals on one subject are of one episode.
    fn goes_on(&self, earlier: &Signal, later: &Signal, gap: Millis, gap_after_recovery: Millis) -> bool {
        let quiet = later.time - earlier.time;
        if quiet > gap || quiet <= gap_after_recovery {
            return quiet <= gap;
        }
        let mut recoveries = self.recoveries.iter().filter_map(|events| events.first_after(earlier));
        recoveries.all(|recovery| later.time - recovery.time <= gap_after_recovery)
    }

    /// What was logged of a broker before it started has nothing to do with what goes wrong once it has run quietly.
    fn is_across_a_start(&self, earlier: &Signal, later: &Signal) -> bool {
        let Some(starts) = earlier.broker().and_then(|broker| self.starts.get(&broker)) else { return false };
        let next = starts.get(starts.partition_point(|&start| start < earlier.time));
        next.is_some_and(|start| later.time - start > if self.ends_with_a_start { 0 } else { AFTERMATH })
    }

    fn episode(&self, node: Option<NodeId>, signals: &[&'c Signal]) -> Episode<'c> {
        let (first, last) = (signals[0], signals[signals.len() - 1]);
        let (severity, because) = self.severity(signals);
        let ending = self.recoveries.iter().filter_map(|events| self.recovery(events, signals)).min();
        Episode {
            kind: self.kind,
            rule: self.rule,
            node,
            signals: signals.into(),
            start: signals.iter().map(|signal| signal.start()).min().unwrap_or(first.time),
            // A detected event has no line of its own time, so its start is the one to show.
            first: if first.is_detected() { first.start() } else { first.time },
            last: last.time,
            severity,
            because,
            alarm: None,
            group_from: None,
            details: None,
            is_standing: false,
            recovery: ending.filter(|&(verdict, _)| verdict == Verdict::Recovery).map(|(_, signal)| signal),
            over_by: ending.filter(|&(verdict, _)| verdict == Verdict::OverByThen).map(|(_, signal)| signal),
            scope: Scope::of(self.cluster, first, self.rule.about),
            has_durations: signals.iter().any(|signal| signal.duration() > 0),
            is_on_one_subject: false,
            distinct: OnceLock::new(),
        }
    }

    /// This is the gravest of the rule's, its wordings' and its escalations' severities.
    fn severity(&self, signals: &[&'c Signal]) -> (Severity, Option<&'c Template>) {
        let raising = wordings_among(self.cluster, self.kind, signals, |wording| wording.severity.is_some());
        let mut severity = raising.filter_map(|wording| wording.severity).fold(self.rule.severity, Severity::max);
        let mut because = None;
        for test in &self.escalations {
            if let Some(to) = test.condition.to
                && to > severity
                && test.holds(signals)
            {
                (severity, because) = (to, test.condition.because.as_ref());
            }
        }
        (severity, because)
    }

    fn is_a_start(&self, signal: &Signal) -> bool {
        self.cluster.rules.kind(name::BROKER_STARTED) == Some(signal.kind())
    }

    /// An episode has recovered once each of its subjects, such as each partition, has.
    fn recovery(&self, events: &RelatedEvents<'c>, signals: &[&'c Signal]) -> Option<(Verdict, &'c Signal)> {
        let mut latest = None;
        for (first, last) in events.keys.ends_of_each_group(signals) {
            let event = events.first_after_that(last, |event| !self.relapses.undid(event))?;
            let verdict = late_recovery::judge(self.cluster, self.rule.about, events, (first, last), event)?;
            // Another failure kept it down after a start that did not last.
            let first_try =
                events.first_after(last).filter(|&tried| tried.kind() == event.kind() && self.is_a_start(tried));
            let was_delayed = first_try.is_some_and(|tried| event.time - tried.time > SOON_AFTER);
            latest = latest.max(Some((if was_delayed { Verdict::OverByThen } else { verdict }, event)));
        }
        latest
    }
}
