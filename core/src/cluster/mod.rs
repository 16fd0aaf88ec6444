//! Works out who wrote each signal and when. Knows nothing of causes or of output.
//!
//! Each step needs all files, and the ones before it: nodes, then clocks, then duplicates, then settings.

mod by_kind;
mod clock;
mod columns;
mod dates;
mod daylight;
mod duplicates;
mod facts;
mod files;
mod gc_events;
mod jvms;
mod logs;
mod mixed_stamps;
mod nodes;
mod offsets;
mod order;
mod places;
mod presence;
mod shared_events;
mod sightings;
mod signal;
mod source;
mod subjects;
mod writers;
mod zones;

use std::ops::Range;
use std::sync::OnceLock;

use foldhash::HashMap;
use rayon::prelude::*;

use self::by_kind::ByKind;
pub(crate) use self::clock::Clock;
pub(crate) use self::columns::Column;
use self::columns::Columns;
pub(crate) use self::facts::Facts;
pub(crate) use self::jvms::Jvm;
pub(crate) use self::logs::Logs;
pub(crate) use self::nodes::{NodeId, Nodes, Role};
use self::presence::PackedPresence;
pub(crate) use self::presence::Presence;
pub(crate) use self::signal::Signal;
use self::source::Source;
use crate::captures::Captures;
use crate::rule::{About, Kind};
use crate::scan::{Kept, RawSignal};
use crate::time::{Millis, Stamp, is_dated};
use crate::{Digest, Options, RuleSet};

pub(crate) struct Cluster<'r> {
    pub rules: &'r RuleSet,
    pub logs: Logs,
    pub nodes: Nodes,
    pub clock: Clock,
    pub facts: Facts,
    pub jvms: Vec<Jvm>,
    columns: Columns,
    by_kind: ByKind,
    by_node: HashMap<NodeId, OwnLogs>,
    /// For each source.
    presences: Vec<PackedPresence>,
    mentions: Vec<Option<(Millis, Millis)>>,
}

struct OwnLogs {
    sources: Vec<u32>,
    presence: OnceLock<Presence>,
}

impl<'r> Cluster<'r> {
    pub(crate) fn new(rules: &'r RuleSet, digest: Digest, options: &Options) -> Self {
        let mut logs = Logs::new(digest);
        subjects::limit(&mut logs, options.limits.subjects);
        let mut nodes = writers::identify(&mut logs);
        let clock = Clock::new(rules, &mut logs, &nodes, options);
        let presences = put_on_the_clock(&mut logs, &clock);

        let gc_logs = jvms::sources_by_owner(rules, &logs, &mut nodes, &clock);
        let mut signals = std::mem::take(&mut logs.raw.signals);
        let read_pauses = || jvms::read(gc_logs, &logs, &clock, options.detailed);
        let ((jvms, gc_events), ()) = rayon::join(read_pauses, || order::sort(&mut signals, &logs.gists));
        let computed = gc_events.into_iter().filter_map(|(node, event)| event.signal(node, rules, &nodes, &mut logs));
        order::insert(&mut signals, computed.collect(), &logs.gists);
        logs.raw = Kept { signals, ..Kept::default() };

        let by_node = presence::sources_by_node(&logs, &jvms).into_iter();
        let by_node = by_node.map(|(node, sources)| (node, OwnLogs { sources, presence: OnceLock::new() })).collect();
        duplicates::remove(&mut logs, &nodes);
        logs.settle_signals();
        let index = || (ByKind::new(rules.kinds().len(), &logs.signals), presence::mentions(&logs, &nodes));
        let read = || (Facts::new(rules, &logs, &nodes), Columns::new(&logs));
        let ((facts, columns), (by_kind, mentions)) = rayon::join(read, index);
        Self { rules, logs, nodes, clock, facts, jvms, columns, by_kind, by_node, presences, mentions }
    }

    pub(crate) fn column(&self, name: &str) -> Column<'_> {
        self.columns.get(&self.logs, name)
    }

    /// In time order.
    pub(crate) fn signals_of(&self, kind: Kind) -> impl Iterator<Item = &Signal> {
        self.by_kind.find(kind, &self.logs.signals)
    }

    pub(crate) fn captures(&self, signal: &Signal) -> Captures<'_> {
        self.logs.captures(signal.captures)
    }

    /// The first and last time in a source.
    pub(crate) fn span_of(&self, source: u32) -> Option<(Millis, Millis)> {
        let (first, last) = self.logs.source(source).span?;
        Some((self.clock.instant(source, first), self.clock.instant(source, last)))
    }

    /// The first and last time in all sources.
    pub(crate) fn span(&self) -> Option<(Millis, Millis)> {
        self.span_of_all(0..self.logs.sources.len() as u32)
    }

    /// The first and last time in the files that a node wrote to.
    pub(crate) fn span_of_node(&self, node: NodeId) -> Option<(Millis, Millis)> {
        self.span_of_all(self.by_node.get(&node)?.sources.iter().copied())
    }

    /// Leaves out the sources without dates if any has them.
    fn span_of_all(&self, sources: impl Iterator<Item = u32> + Clone) -> Option<(Millis, Millis)> {
        let spans = sources.filter_map(|source| self.span_of(source));
        let last = spans.clone().map(|(_, last)| last).max()?;
        let first = spans.map(|(first, _)| first).filter(|&first| is_dated(first) == is_dated(last)).min();
        Some((first.unwrap_or(last), last))
    }

    pub(crate) fn is_mentioned(&self, node: NodeId, window: Range<Millis>) -> bool {
        self.mentions[node.index()].is_some_and(|(first, last)| first < window.end && last >= window.start)
    }

    pub(crate) fn has_logs_of(&self, node: NodeId) -> bool {
        self.by_node.contains_key(&node)
    }

    pub(crate) fn presence(&self, node: NodeId) -> Option<&Presence> {
        let own = self.by_node.get(&node)?;
        let parts = own.sources.iter().map(|&source| &self.presences[source as usize]);
        Some(own.presence.get_or_init(|| Presence::of_any(parts)))
    }

    /// The node that a line is about, for a rule or event that is `about` this.
    pub(crate) fn subject(&self, signal: &Signal, about: About) -> Option<NodeId> {
        match about {
            About::Writer => Some(signal.writer),
            About::Broker => signal.broker,
            About::Client => signal.client,
            About::Cluster => None,
        }
    }
}

/// Gives each signal the cluster's time, and turns each source's runs into its presence.
fn put_on_the_clock(logs: &mut Logs, clock: &Clock) -> Vec<PackedPresence> {
    let raw = Kept { runs: std::mem::take(&mut logs.raw.runs), ..Kept::default() };
    let presence = |(index, source): (usize, &Source)| PackedPresence::new(index as u32, source.runs(&raw), clock);
    let restamp = |signal: &mut RawSignal| {
        let source = logs.gists[signal.gist as usize].source;
        signal.stamp = Stamp::utc(clock.instant(source, signal.stamp.into())).into();
    };
    let presences = || logs.sources.par_iter().enumerate().map(presence).collect();
    rayon::join(presences, || logs.raw.signals.par_iter_mut().for_each(restamp)).0
}
