//! Folds a rule's signals into episodes, and decides how severe each is and whether it ended.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};
use index_vec::IndexVec;
use indexmap::IndexMap;
use itertools::{Either, Itertools};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::alarm::Alarm;
use super::condition::Test;
use super::inference::{Details, Inference};
use super::key::KeyReader;
use super::late_recovery::{self, Verdict};
use super::relapse::Relapses;
use super::relation::RelatedEvents;
use super::scope::Scope;
use super::signals;
use crate::cluster::{CapturesId, Cluster, NodeId, Signal, ValueId};
use crate::name;
use crate::rule::{About, Kind, Rule, Template, Wording};
use crate::time::{DAY, MINUTE, Millis};
use crate::tolerance::AFTERMATH;
use crate::vocabulary::Severity;

const DEFAULT_RECOVERY_WITHIN: Millis = 365 * DAY;
const SOON_AFTER: Millis = 5 * MINUTE;
/// From this many signals on, it pays to remember which of their captures differ.
const MANY_SIGNALS: usize = 64;

index_vec::define_index_type! {
    /// Episodes are numbered in time order.
    pub(crate) struct EpisodeId = u32;
}

pub(crate) type Episodes<'c> = IndexVec<EpisodeId, Episode<'c>>;

/// One run of a rule's signals on one subject. The report calls it a finding.
pub(crate) struct Episode<'c> {
    pub kind: Kind,
    pub rule: &'c Rule,
    pub node: Option<NodeId>,
    /// They are in order, and there is at least one.
    pub signals: Vec<&'c Signal>,
    /// The earliest thing that its signals report began then, which can be before `first`.
    pub start: Millis,
    pub first: Millis,
    pub last: Millis,
    pub severity: Severity,
    /// This is the reason that the `[[escalate]]` which set the severity gives.
    pub because: Option<&'c Template>,
    /// This is why it matters, where no rule says so.
    pub alarm: Option<Alarm>,
    /// These captures of an earlier line name the group of its writer.
    pub group_from: Option<CapturesId>,
    /// An episode that was inferred from a pattern has these.
    pub details: Option<Arc<Details>>,
    /// It is one of a kind that goes on all day.
    pub is_standing: bool,
    pub recovery: Option<&'c Signal>,
    /// This record shows that it was over, after so long a break in the logs that it does not date the end.
    pub over_by: Option<&'c Signal>,
    pub scope: Scope<'c>,
    has_durations: bool,
    /// Only an episode with many signals fills it.
    distinct: OnceLock<Box<Distinct>>,
}

/// What differs among an episode's signals.
struct Distinct {
    /// They are in the order of their first signals.
    captures: Vec<CapturesId>,
    writers: Writers,
}

pub(super) type Writers = SmallVec<[NodeId; 4]>;

fn writers_of(signals: &[&Signal]) -> Writers {
    let mut writers: Writers = signals.iter().map(|signal| signal.writer()).dedup().collect();
    writers.sort_unstable();
    writers.dedup();
    writers
}

impl<'c> Episode<'c> {
    pub(crate) fn cluster(&self) -> &'c Cluster<'c> {
        self.scope.cluster
    }

    pub(crate) fn first_signal(&self) -> &'c Signal {
        self.signals[0]
    }

    pub(crate) fn last_signal(&self) -> &'c Signal {
        self.signals[self.signals.len() - 1]
    }

    pub(crate) fn end(&self) -> Millis {
        self.recovery.map_or(self.last, |recovery| recovery.time.max(self.last))
    }

    /// The record that shows that it was over, whether or not that dates its end.
    pub(crate) fn shown_over_by(&self) -> Option<&'c Signal> {
        self.recovery.or(self.over_by)
    }

    /// The values that its pattern gives for this name, which come before any capture.
    pub(crate) fn detail(&self, name: &str) -> Option<&[String]> {
        self.details.as_ref()?.get(name)
    }

    /// Its own node, and the others that it is about.
    pub(super) fn nodes(&self) -> impl Iterator<Item = NodeId> {
        self.node.into_iter().chain(self.details.iter().flat_map(|details| details.other_nodes.iter().copied()))
    }

    pub(crate) fn is_serious(&self) -> bool {
        self.severity > Severity::Info
    }

    /// The episodes of one failure agree in this. Those that no rule knows differ in their signatures.
    pub(super) fn failure(&self) -> (Kind, Option<&'c str>) {
        (self.kind, self.cluster().captures(self.first_signal()).get(name::SIGNATURE))
    }

    pub(crate) fn is_unknown(&self) -> bool {
        self.rule.id == name::UNKNOWN_ERROR
    }

    pub(super) fn is_a_lost_quorum(&self) -> bool {
        let rules = self.cluster().rules;
        let losses = rules.kind(name::QUORUM_LOST).map_or(&[][..], |kind| rules.wordings(kind));
        losses.iter().any(|wording| wording.event.contains(&self.rule.id))
    }

    pub(super) fn spans(&self, time: Millis) -> bool {
        (self.first..=self.last).contains(&time)
    }

    /// The episode as if it had only these signals, which must be some of its own.
    pub(crate) fn part(&self, signals: Vec<&'c Signal>) -> Self {
        assert!(!signals.is_empty(), "a part of an episode has a signal");
        let (first, last) = (self.start_of_part(signals[0]), signals[signals.len() - 1].time);
        Self { first, last, signals, details: self.details.clone(), distinct: OnceLock::new(), ..*self }
    }

    pub(crate) fn start_of_part(&self, first: &Signal) -> Millis {
        if self.first_signal().is_detected() { first.start() } else { first.time }
    }

    /// The first of the signals that report the longest duration, if any reports one.
    pub(crate) fn longest(&self) -> Option<&'c Signal> {
        if !self.has_durations {
            return None;
        }
        self.signals.iter().rev().copied().filter(|signal| signal.duration() > 0).max_by_key(|signal| signal.duration())
    }

    /// The first of these tags that a wording of one of its signals has.
    pub(super) fn first_tag_of(&self, tags: &'c [String]) -> Option<&'c str> {
        let mut tags = tags.iter().map(String::as_str);
        tags.find(|&tag| {
            let mut wordings = wordings_among(self.cluster(), self.kind, &self.signals, |it| it.has_tag(tag));
            wordings.next().is_some()
        })
    }

    /// Whether all its signals only pass on what their writer suspects.
    pub(super) fn is_guessed(&self) -> bool {
        let has_wording = |is_guess| {
            let is_wanted = |wording: &Wording| wording.has_tag(name::GUESS) == is_guess;
            wordings_among(self.cluster(), self.kind, &self.signals, is_wanted).next().is_some()
        };
        has_wording(true) && !has_wording(false)
    }

    /// A sink task does not name its consumer group as it fails, but its consumer's lines name both.
    pub(crate) fn group_of_sink(&self) -> Option<&'c str> {
        let connector = *self.values(name::CONNECTOR).first()?;
        let mut of_consumers = self.cluster().catalog.captures.iter().filter(|captures| {
            captures.get(name::CONNECTOR) == Some(connector) && captures.get(name::CLIENT_TYPE) == Some(name::CONSUMER)
        });
        of_consumers.find_map(|captures| captures.get(name::GROUP))
    }

    /// The different values of a capture, in the order of their first signals.
    pub(crate) fn values(&self, name: &str) -> Vec<&'c str> {
        let (mut seen, mut values) = (HashSet::default(), Vec::new());
        for (captures, value) in self.value_ids(name) {
            if seen.insert(value) {
                values.extend(self.cluster().catalog.captures.get(captures).get(name));
            }
        }
        values
    }

    /// Its sets of captures that have a value under this name, each with the id of that value. Some repeat.
    pub(super) fn value_ids(&self, name: &str) -> impl Iterator<Item = (CapturesId, ValueId)> {
        let sets = match self.distinct() {
            Some(distinct) => Either::Left(distinct.captures.iter().copied()),
            None => Either::Right(self.signals.iter().map(|signal| signal.captures_id())),
        };
        let column = self.cluster().column(name);
        let sets = sets.chain(self.group_from.filter(|_| name == name::GROUP));
        sets.filter_map(move |captures| Some((captures, column.get(captures)?)))
    }

    /// Whether the two have a value of this capture in common, if both have any.
    pub(super) fn shares(&self, name: &str, other: &Self) -> Option<bool> {
        let ours = Some(self.distinct_value_ids(name)).filter(|values| !values.is_empty())?;
        let mut theirs = other.value_ids(name).peekable();
        theirs.peek()?;
        Some(theirs.any(|(_, value)| ours.binary_search(&value).is_ok()))
    }

    /// They are sorted.
    pub(super) fn distinct_value_ids(&self, name: &str) -> SmallVec<[ValueId; 4]> {
        let mut values: SmallVec<_> = self.value_ids(name).map(|(_, value)| value).dedup().collect();
        values.sort_unstable();
        values.dedup();
        values
    }

    /// The nodes that wrote its signals, sorted.
    pub(super) fn writers(&self) -> Writers {
        self.distinct().map_or_else(|| writers_of(&self.signals), |distinct| distinct.writers.clone())
    }

    fn distinct(&self) -> Option<&Distinct> {
        let find = || {
            let mut seen = HashSet::default();
            let captures = self.signals.iter().map(|signal| signal.captures_id()).filter(|&id| seen.insert(id));
            Box::new(Distinct { captures: captures.collect(), writers: writers_of(&self.signals) })
        };
        (self.signals.len() >= MANY_SIGNALS).then(|| &**self.distinct.get_or_init(find))
    }
}

/// Those of a rule's wordings that are wanted and that some of the signals belong to it by.
fn wordings_among<'c>(
    cluster: &'c Cluster<'c>,
    rule: Kind,
    signals: &[&Signal],
    is_wanted: impl Fn(&Wording) -> bool,
) -> impl Iterator<Item = &'c Wording> {
    let wanted = cluster.rules.wordings(rule).iter().enumerate().filter(move |(_, wording)| is_wanted(wording));
    wanted
        .filter(move |&(position, _)| {
            signals.iter().any(|signal| signals::is_by_wording(cluster, signal, rule, position))
        })
        .map(|(_, wording)| wording)
}

pub(super) fn find<'c>(cluster: &'c Cluster<'c>, relapses: &Relapses) -> Episodes<'c> {
    let rules = cluster.rules.kinds().zip(&cluster.rules.rules);
    let enabled: Vec<_> = rules.filter(|(_, rule)| cluster.rules.is_enabled(&rule.id)).collect();
    // Collecting a list for each rule and joining those would need the memory twice.
    let episodes = Mutex::new(Vec::new());
    enabled.into_par_iter().with_max_len(1).for_each(|(kind, rule)| {
        // Most rules have no signals, and a finder fills the columns of all the captures that its rule compares.
        if signals::of_kind(cluster, kind).next().is_none() {
            return;
        }
        let finder = Finder::new(cluster, kind, rule, relapses);
        finder.find(|episode| episodes.lock().unwrap_or_else(PoisonError::into_inner).push(episode));
    });
    in_order(episodes.into_inner().unwrap_or_else(PoisonError::into_inner))
}

/// Makes an episode of each run of signals that meets the rule's requirements, and hands back the run's label with it.
pub(super) fn of_runs<'c, T>(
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
pub(super) fn of_inferences<'c>(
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

pub(super) fn in_order(mut episodes: Vec<Episode>) -> Episodes {
    episodes.par_sort_unstable_by(|a, b| a.first.cmp(&b.first).then_with(|| tie_break(a).cmp(&tie_break(b))));
    episodes.into()
}

fn tie_break<'c>(episode: &Episode<'c>) -> impl Ord + use<'c> {
    let first = episode.first_signal();
    (first.source(), first.line, episode.kind, first, episode.node, episode.detail(name::SETTING).map(<[_]>::to_vec))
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

    fn find(&self, mut add: impl FnMut(Episode<'c>)) {
        let (cluster, rule) = (self.cluster, self.rule);
        let per = KeyReader::new(cluster, rule.about, &rule.per);
        let mut by_subject: IndexMap<_, Vec<&Signal>, RandomState> = IndexMap::default();
        for signal in signals::of_kind(cluster, self.kind) {
            by_subject.entry((cluster.subject(signal, rule.about), per.key(signal))).or_default().push(signal);
        }
        for ((node, _), signals) in by_subject {
            let scope = Scope::of(cluster, signals[0], rule.about);
            let gap = scope.resolve(&rule.gap).max(Rule::SHORTEST_GAP);
            let gap_after_recovery = rule.gap_after_recovery.as_ref().map_or(gap, |amount| scope.resolve(amount));
            for run in signals.chunk_by(|earlier, later| {
                self.goes_on(earlier, later, gap, gap_after_recovery) && !self.is_across_a_start(earlier, later)
            }) {
                if self.requirements.iter().all(|test| test.holds(run)) {
                    add(self.episode(node, run));
                }
            }
        }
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
            signals: signals.to_vec(),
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
