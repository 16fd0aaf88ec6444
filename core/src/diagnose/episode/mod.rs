//! An episode, and what can be asked of one. `finder` makes them.

mod finder;

use std::sync::{Arc, OnceLock};

use foldhash::HashSet;
use index_vec::IndexVec;
use itertools::{Either, Itertools};
use rayon::prelude::*;
use smallvec::SmallVec;

pub(super) use self::finder::{find, of_inferences, of_runs};
use super::alarm::Alarm;
use super::inference::Details;
use super::key::KeyReader;
use super::scope::Scope;
use super::signals;
use crate::captures::ValueHash;
use crate::cluster::{Cluster, MessageId, NodeId, Signal};
use crate::name;
use crate::rule::{Kind, Rule, Template, Wording};
use crate::time::Millis;
use crate::vocabulary::Severity;

/// From this many signals on, it pays to remember which messages and writers they have.
const MANY_SIGNALS: usize = 64;

index_vec::define_index_type! {
    /// Episodes are numbered in time order.
    pub(crate) struct EpisodeId = u32;
}

/// In boxes they fill the gaps that the earlier steps left in the memory, and are quicker to sort.
pub(crate) type Episodes<'c> = IndexVec<EpisodeId, Box<Episode<'c>>>;

/// One run of a rule's signals on one subject. The report calls it a finding.
pub(crate) struct Episode<'c> {
    pub kind: Kind,
    pub rule: &'c Rule,
    pub node: Option<NodeId>,
    /// They are in order, and there is at least one.
    pub signals: Box<[&'c Signal]>,
    /// The earliest thing that its signals report began then, which can be before `first`.
    pub start: Millis,
    pub first: Millis,
    pub last: Millis,
    pub severity: Severity,
    /// This is the reason that the `[[escalate]]` which set the severity gives.
    pub because: Option<&'c Template>,
    /// This is why it matters, where no rule says so.
    pub alarm: Option<Alarm>,
    /// The message of an earlier line names the group of its writer.
    pub group_from: Option<MessageId>,
    /// An episode that was inferred from a pattern has these.
    pub details: Option<Arc<Details>>,
    /// It is one of a kind that goes on all day.
    pub is_standing: bool,
    pub recovery: Option<&'c Signal>,
    /// This record shows that it was over, after so long a break in the logs that it does not date the end.
    pub over_by: Option<&'c Signal>,
    pub scope: Scope<'c>,
    has_durations: bool,
    /// Its signals agree in the captures that its rule is `per`.
    is_on_one_subject: bool,
    /// Only an episode with many signals fills it.
    distinct: OnceLock<Box<Distinct>>,
}

/// What differs among an episode's signals.
struct Distinct {
    /// They are in the order of their first signals.
    messages: Vec<MessageId>,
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
        Self { first, last, signals: signals.into(), details: self.details.clone(), distinct: OnceLock::new(), ..*self }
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
        let cluster = self.cluster();
        let mut of_consumers = cluster.signals.iter().map(|signal| cluster.captures(signal)).filter(|captures| {
            captures.get(name::CONNECTOR) == Some(connector) && captures.get(name::CLIENT_TYPE) == Some(name::CONSUMER)
        });
        of_consumers.find_map(|captures| captures.get(name::GROUP))
    }

    /// The different values of a capture, in the order of their first signals.
    pub(crate) fn values(&self, name: &str) -> Vec<&'c str> {
        let (mut seen, mut values) = (HashSet::default(), Vec::new());
        for (message, value) in self.value_hashes(name) {
            if seen.insert(value) {
                values.extend(self.cluster().catalog.messages.captures(message).get(name));
            }
        }
        values
    }

    /// Its messages that have a value under this name, each with the hash of that value. Some repeat.
    pub(super) fn value_hashes(&self, name: &str) -> impl Iterator<Item = (MessageId, ValueHash)> {
        let message = |signal: &&Signal| signal.message;
        let messages = if self.agrees_in(name) {
            Either::Left(self.signals[..1].iter().map(message))
        } else if let Some(distinct) = self.distinct() {
            Either::Right(distinct.messages.iter().copied())
        } else {
            Either::Left(self.signals.iter().map(message))
        };
        let column = self.cluster().column(name);
        let messages = messages.chain(self.group_from.filter(|_| name == name::GROUP));
        messages.filter_map(move |message| Some((message, column.get(message)?)))
    }

    /// Whether all its signals are known to have the same value of this capture, so that the first stands for them.
    fn agrees_in(&self, name: &str) -> bool {
        self.is_on_one_subject && self.rule.per.iter().any(|own| own == name) && !KeyReader::is_of_a_node(name)
    }

    /// Whether the two have a value of this capture in common, if both have any.
    pub(super) fn shares(&self, name: &str, other: &Self) -> Option<bool> {
        let ours = Some(self.distinct_value_hashes(name)).filter(|values| !values.is_empty())?;
        let mut theirs = other.value_hashes(name).peekable();
        theirs.peek()?;
        Some(theirs.any(|(_, value)| ours.binary_search(&value).is_ok()))
    }

    /// They are sorted.
    pub(super) fn distinct_value_hashes(&self, name: &str) -> SmallVec<[ValueHash; 4]> {
        let mut values: SmallVec<_> = self.value_hashes(name).map(|(_, value)| value).dedup().collect();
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
            let messages = self.signals.iter().map(|signal| signal.message).filter(|&id| seen.insert(id));
            Box::new(Distinct { messages: messages.collect(), writers: writers_of(&self.signals) })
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

pub(super) fn with_more<'c>(mut known: Episodes<'c>, more: Vec<Episode<'c>>) -> Episodes<'c> {
    if more.is_empty() {
        return known;
    }
    known.extend(more.into_iter().map(Box::new));
    in_order(known)
}

fn in_order(mut episodes: Episodes) -> Episodes {
    episodes.raw.par_sort_unstable_by(|a, b| a.first.cmp(&b.first).then_with(|| tie_break(a).cmp(&tie_break(b))));
    episodes
}

fn tie_break<'c>(episode: &Episode<'c>) -> impl Ord + use<'c> {
    let first = episode.first_signal();
    (first.source(), first.line, episode.kind, first, episode.node, episode.detail(name::SETTING).map(<[_]>::to_vec))
}
