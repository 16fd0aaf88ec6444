//! Decides which of the errors that no rule knows are failures, and makes episodes of those.

use foldhash::fast::RandomState;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::alarm::Alarm;
use super::episode::{self, Episode, Episodes};
use super::fit::Trial;
use super::relapse::Relapses;
use super::unexplained::{FEWEST_FOR_A_RATE, Trend, UnexplainedKind};
use crate::cluster::{Cluster, Role, Signal};
use crate::name;
use crate::record::Level;
use crate::time::{MINUTE, Millis, is_dated};
use crate::tolerance::{AFTERMATH, CLOCK_SKEW};
use crate::vocabulary::Severity;

/// Someone who pastes no more records than this has picked them, so their errors are the question.
const PASTE_RECORDS: u64 = 200;
/// A warning without an exception is the question only if one record in this many is such a warning.
const RECORDS_FOR_EACH_WARNING: u64 = 10;
/// Among more kinds of error than this, none stands alone.
const FEW_KINDS: usize = 10;
/// A known failure accounts for what is logged this long after its last line, or without stamps this many lines from it.
const WAKE: Millis = MINUTE;
const NEARBY_LINES: u32 = 100;
/// No `[[leads_to]]` is tried on a failure that begins later than this after an error.
const LONGEST_LEAD: Millis = 10 * MINUTE;
/// A client names its group within this many signals of all nodes before its crash, or not at all.
const MOST_LOOKED_BACK: usize = 20_000;
/// The gravest this many episodes are kept. Their kinds are still listed in full.
const MOST_EPISODES: usize = 1000;

/// Adds the unknown errors to the episodes of the rules.
pub(super) fn add<'c>(
    cluster: &'c Cluster<'c>,
    relapses: &Relapses,
    mut known: Episodes<'c>,
    kinds: &[UnexplainedKind<'c>],
) -> Episodes<'c> {
    raise_those_that_ended_something(&mut known);
    let Some(rule) = cluster.rules.kind(name::UNKNOWN_ERROR).filter(|_| cluster.rules.is_enabled(name::UNKNOWN_ERROR))
    else {
        return known;
    };
    let judge = Judge::new(cluster, &known, kinds);
    let runs = kinds
        .iter()
        .filter(|kind| judge.may_count(kind))
        .flat_map(|kind| runs(cluster, kind).map(move |run| (kind, run)));
    let mut found = Vec::new();
    for (kind, mut episode) in episode::of_runs(cluster, relapses, rule, runs) {
        // The links that are tried for the verdict go by these.
        if ending(kind, &episode).is_some() {
            episode.severity = Severity::Error;
            episode.group_from = names_its_group(cluster, episode.first_signal()).map(|signal| signal.message);
        }
        if let Some((alarm, severity)) = judge.verdict(kind, &episode) {
            (episode.alarm, episode.severity) = (Some(alarm), severity);
            found.push((kind.signature.has_class(), episode));
        }
    }
    let mut found = without_announcements(found);
    found.sort_by_key(|episode| std::cmp::Reverse(episode.severity));
    found.truncate(MOST_EPISODES);
    episode::with_more(known, found)
}

/// A rule can take a line to be harmless that was not, as nothing caught it.
fn raise_those_that_ended_something(known: &mut Episodes) {
    known.raw.par_iter_mut().filter(|episode| !episode.is_serious()).for_each(|episode| {
        if episode.value_hashes(name::ENDS).next().is_some() {
            (episode.alarm, episode.severity, episode.because) = (Some(Alarm::Ends), Severity::Error, None);
        }
    });
}

/// Splits a kind's records by their writer, and at quiet times. Of a growing kind, only the surge is news.
fn runs<'c>(cluster: &'c Cluster<'c>, kind: &UnexplainedKind<'c>) -> impl Iterator<Item = Vec<&'c Signal>> {
    let (ends, is_paste) = (cluster.column(name::ENDS), cluster.records() <= PASTE_RECORDS);
    let mut by_writer: IndexMap<_, Vec<&Signal>, RandomState> = IndexMap::default();
    for &signal in &kind.signals {
        let is_news = match kind.trend {
            Trend::Growing { since, until, .. } => (since..until).contains(&signal.time),
            trend => is_paste || !trend.is_background(),
        };
        if is_news || ends.has(signal.message) {
            by_writer.entry((signal.writer(), is_dated(signal.time))).or_default().push(signal);
        }
    }
    // A mere warning has one quote for its whole file, so it can be only one episode.
    let gap = if kind.signature.is_grave() { 5 * MINUTE } else { Millis::MAX };
    by_writer
        .into_values()
        .flat_map(move |signals| Vec::from_iter(signals.chunk_by(|a, b| b.time - a.time <= gap).map(<[_]>::to_vec)))
}

fn ending(kind: &UnexplainedKind, error: &Episode) -> Option<Alarm> {
    match error.value_hashes(name::ENDS).next() {
        Some(_) => Some(Alarm::Ends),
        None if kind.signature.level == Level::Fatal => Some(Alarm::Fatal),
        None => None,
    }
}

/// A crash seldom names its consumer group, but the same client's last lines before it do.
fn names_its_group<'c>(cluster: &'c Cluster<'c>, error: &Signal) -> Option<&'c Signal> {
    if cluster.nodes.role(error.writer()) != Role::Client {
        return None;
    }
    let groups = cluster.column(name::GROUP);
    let until_then = cluster.signals[..cluster.signals.partition_point(|signal| signal <= error)].iter().rev();
    until_then.take(MOST_LOOKED_BACK).find(|it| it.writer() == error.writer() && groups.has(it.message))
}

/// A program often says in a line that something failed, next to the record that has the exception.
fn without_announcements(found: Vec<(bool, Episode)>) -> Vec<Episode> {
    let with_class = found.iter().filter(|(has_class, _)| *has_class).take(MOST_EPISODES);
    let explained: Vec<_> = with_class.map(|(_, it)| (it.first_signal().source(), it.first, it.severity)).collect();
    let mut kept = Vec::new();
    for (has_class, episode) in found {
        let announces = explained.iter().any(|&(source, time, severity)| {
            source == episode.first_signal().source()
                && (time - episode.first).abs() <= AFTERMATH
                && (severity >= episode.severity || episode.alarm == Some(Alarm::Pasted))
        });
        if has_class || !announces {
            kept.push(episode);
        }
    }
    kept
}

/// What the rest of the logs say about an error.
struct Judge<'a, 'c> {
    /// These are the known episodes above `info`, in the order of their first signals.
    troubles: Vec<&'a Episode<'c>>,
    /// Neither the trouble at the same position nor any before it reaches further, which bounds a search backwards.
    latest_wakes: Vec<Millis>,
    is_paste: bool,
    takes_warnings: bool,
    has_few_errors: bool,
}

impl<'a, 'c> Judge<'a, 'c> {
    fn new(cluster: &Cluster, known: &'a Episodes<'c>, kinds: &[UnexplainedKind]) -> Self {
        let troubles: Vec<_> = known.iter().map(|episode| &**episode).filter(|episode| episode.is_serious()).collect();
        let grave_kinds = kinds.iter().filter(|kind| kind.signature.is_grave()).count();
        let records: usize = kinds.iter().map(|kind| kind.signals.len()).sum();
        let is_paste = troubles.is_empty() && cluster.records() <= PASTE_RECORDS;
        Self {
            takes_warnings: is_paste
                && grave_kinds == 0
                && records as u64 * RECORDS_FOR_EACH_WARNING >= cluster.records(),
            has_few_errors: troubles.is_empty() && grave_kinds <= FEW_KINDS,
            latest_wakes: (troubles.iter().map(|trouble| end_of_wake(trouble)))
                .scan(Millis::MIN, |latest, end| {
                    *latest = end.max(*latest);
                    Some(*latest)
                })
                .collect(),
            is_paste,
            troubles,
        }
    }

    fn may_count(&self, kind: &UnexplainedKind) -> bool {
        kind.trend != Trend::InBaseline && (kind.signature.is_grave() || self.takes_warnings)
    }

    fn verdict(&self, kind: &UnexplainedKind, error: &Episode<'c>) -> Option<(Alarm, Severity)> {
        let leads = kind.trend != Trend::Steady && self.leads_to_trouble(error);
        if !leads && self.troubles_around(error).any(|trouble| is_by_the_same_process(trouble, error)) {
            return None;
        }
        if let Some(alarm) = ending(kind, error) {
            return Some((alarm, Severity::Error));
        }
        // On its own it raises nothing, so it shows only if it does become the cause.
        if leads {
            return Some((Alarm::BeforeTrouble, Severity::Info));
        }
        if self.is_paste {
            return Some((Alarm::Pasted, if kind.is_warning() { Severity::Warning } else { Severity::Error }));
        }
        // While the cluster is in trouble, every program has new errors.
        if self.troubles_around(error).next().is_some() {
            return None;
        }
        let alarm = match kind.trend {
            Trend::New { .. } if is_a_straggler(kind, error) => return None,
            Trend::New { after } => Alarm::New { after },
            Trend::Growing { peak, earlier_peak, .. } => Alarm::Growing { peak, earlier_peak },
            Trend::NotInBaseline => Alarm::NotInBaseline,
            Trend::AboveBaseline { times } => Alarm::AboveBaseline { times },
            Trend::Occasional if self.stands_alone(kind, error) => Alarm::StandsAlone,
            _ => return None,
        };
        Some((alarm, Severity::Warning))
    }

    /// ZooKeeper and the brokers log a trace for many a closed connection, so of theirs it takes the level of an error.
    fn stands_alone(&self, kind: &UnexplainedKind, error: &Episode) -> bool {
        let role = error.cluster().nodes.role(error.first_signal().writer());
        let is_of_a_server = matches!(role, Role::Broker | Role::Zookeeper);
        self.has_few_errors && kind.signature.has_class() && !(is_of_a_server && kind.is_warning())
    }

    fn leads_to_trouble(&self, error: &Episode<'c>) -> bool {
        let from = self.troubles.partition_point(|trouble| trouble.first < error.first - CLOCK_SKEW);
        let mut later = self.troubles[from..].iter().take_while(|trouble| trouble.first <= error.last + LONGEST_LEAD);
        later.any(|trouble| {
            let mut ways = trouble.rule.caused_by.iter().filter(|by| by.rule.contains(&error.rule.id));
            ways.any(|by| Trial::new(trouble, by).fit(error).is_ok())
        })
    }

    fn troubles_around(&self, error: &Episode) -> impl Iterator<Item = &Episode<'c>> {
        let undated = self.troubles.partition_point(|trouble| !is_dated(trouble.first));
        let mut near = undated..self.troubles.len();
        if is_dated(error.first) {
            near.start = self.latest_wakes.partition_point(|&end| end < error.first).max(undated);
            near.end = self.troubles.partition_point(|it| it.first - AFTERMATH <= error.first).max(near.start);
        }
        self.troubles[..undated].iter().chain(&self.troubles[near]).copied().filter(move |trouble| {
            if is_dated(error.first) && is_dated(trouble.first) {
                return error.first <= end_of_wake(trouble);
            }
            let own = error.first_signal();
            [trouble.first_signal(), trouble.last_signal()]
                .iter()
                .any(|signal| signal.source() == own.source() && signal.line.abs_diff(own.line) <= NEARBY_LINES)
        })
    }
}

fn end_of_wake(trouble: &Episode) -> Millis {
    trouble.end().max(trouble.last + WAKE)
}

fn is_a_straggler(kind: &UnexplainedKind, error: &Episode) -> bool {
    error.signals.len() < FEWEST_FOR_A_RATE && error.first_signal() != kind.signals[0]
}

fn is_by_the_same_process(trouble: &Episode, error: &Episode) -> bool {
    let (theirs, own) = (trouble.first_signal(), error.first_signal());
    theirs.source() == own.source() || theirs.writer() == own.writer() || trouble.node == error.node
}
