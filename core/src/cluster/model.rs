//! The finished picture of who logged what and when, and the questions that it answers.

use std::ops::Range;
use std::sync::OnceLock;

use index_vec::IndexVec;

use super::by_kind::ByKind;
use super::columns::{Column, Columns};
use super::detect::Jvm;
use super::duplicates;
use super::logs::{Catalog, SourceId};
use super::order::Ordered;
use super::settings::{self, Settings};
use super::signal::{self, Signal};
use super::when::{Clock, Presence, SourceTime};
use super::who::{NodeId, Nodes, Origin, Writers};
use crate::captures::Captures;
use crate::read_ahead::read_ahead;
use crate::rule::{About, Kind};
use crate::time::{Millis, SECOND, TimeRange, is_dated};
use crate::{RuleSet, name};

pub(crate) struct Cluster<'r> {
    pub rules: &'r RuleSet,
    pub catalog: Catalog,
    pub nodes: Nodes,
    pub origins: IndexVec<SourceId, Origin>,
    pub clock: Clock,
    pub times: IndexVec<SourceId, SourceTime>,
    /// They are in order, and a record that several files hold is there once.
    pub signals: Vec<Signal>,
    pub settings: Settings,
    pub jvms: Vec<Jvm>,
    columns: Columns,
    by_kind: ByKind,
    /// Most clients are only named by brokers, and have none.
    traces: Traces,
}

type Traces = IndexVec<NodeId, Option<Box<NodeTraces>>>;

/// Where a node shows in the logs.
#[derive(Default)]
struct NodeTraces {
    /// It wrote to these sources, which are sorted.
    sources: Vec<SourceId>,
    presence: OnceLock<Presence>,
    /// This reaches from the first to the last signal that is by it, or about it as a broker.
    mentioned: Option<TimeRange>,
}

impl<'r> Cluster<'r> {
    pub(super) fn new(ordered: Ordered, rules: &'r RuleSet) -> Self {
        let Ordered { catalog, writers, statements, clock, times, jvms, signals } = duplicates::remove(ordered);
        let newest_version = settings::newest_possible_version(rules, &statements);
        let (columns, signals) = (Columns::new(&catalog.messages), signal::from_raw(signals, statements));
        debug_assert!(signals.is_sorted(), "searches by time rely on the order");
        let (settings, (by_kind, traces)) = rayon::join(
            || Settings::new((rules, &catalog, &writers.nodes), &signals, newest_version),
            || (ByKind::new(rules.kinds().len(), &signals), traces(&writers, &jvms, &signals)),
        );
        let Writers { nodes, origins } = writers;
        Self { rules, catalog, nodes, origins, clock, times, signals, settings, jvms, columns, by_kind, traces }
    }

    /// The parts that grow with the logs, which can be freed after the rules are gone.
    pub(crate) fn into_bulk(self) -> impl Send + use<> {
        (self.signals, self.catalog, self.nodes, self.times, self.by_kind, self.traces)
    }

    /// They come in order.
    pub(crate) fn signals_of(&self, kind: Kind, since: Millis) -> impl Iterator<Item = &Signal> {
        read_ahead(self.by_kind.find(kind, &self.signals, since), |signal| self.catalog.messages.touch(signal.message))
    }

    pub(crate) fn captures(&self, signal: &Signal) -> Captures<'_> {
        self.catalog.messages.captures(signal.message)
    }

    pub(crate) fn column(&self, name: &str) -> Column<'_> {
        self.columns.get(&self.catalog.messages, name)
    }

    /// The node that a signal is about, for a rule or an event that is `about` this.
    pub(crate) fn subject(&self, signal: &Signal, about: About) -> Option<NodeId> {
        match about {
            About::Writer => Some(signal.writer()),
            About::Broker => signal.broker(),
            About::Client => signal.client(),
            About::Consumer => signal.client().filter(|&client| self.nodes.may_be_of_type(client, name::CONSUMER)),
            About::Producer => signal.client().filter(|&client| self.nodes.may_be_of_type(client, name::PRODUCER)),
            About::Cluster => None,
        }
    }

    /// The number of a signal's line in its file.
    pub(crate) fn file_line(&self, signal: &Signal) -> u32 {
        self.catalog.sources[signal.source()].file_line(signal.line)
    }

    pub(crate) fn records(&self) -> u64 {
        self.catalog.sources.iter().map(|source| source.records).sum()
    }

    /// The first and last time in all sources.
    pub(crate) fn span(&self) -> Option<TimeRange> {
        joint_span(self.times.iter())
    }

    /// The first and last time in the sources that a node wrote to.
    pub(crate) fn span_of_node(&self, node: NodeId) -> Option<TimeRange> {
        joint_span(self.traces[node].as_ref()?.sources.iter().map(|&source| &self.times[source]))
    }

    pub(crate) fn is_mentioned(&self, node: NodeId, window: Range<Millis>) -> bool {
        let mentioned = self.traces[node].as_ref().and_then(|traces| traces.mentioned);
        mentioned.is_some_and(|range| range.first < window.end && range.last >= window.start)
    }

    /// The sources that a node wrote to.
    pub(crate) fn sources_of(&self, node: NodeId) -> impl Iterator<Item = SourceId> {
        self.traces[node].iter().flat_map(|traces| &traces.sources).copied()
    }

    pub(crate) fn has_logs_of(&self, node: NodeId) -> bool {
        self.sources_of(node).next().is_some()
    }

    /// When the sources that a node wrote to have records, if there are any.
    pub(crate) fn presence(&self, node: NodeId) -> Option<&Presence> {
        let NodeTraces { sources, presence, .. } = self.traces[node].as_deref()?;
        match sources[..] {
            [] => None,
            [only] => Some(&self.times[only].presence),
            _ => Some(presence.get_or_init(|| self.coarse_presence(node, SECOND))),
        }
    }

    /// The same without the silences that are shorter than this.
    pub(crate) fn coarse_presence(&self, node: NodeId, shortest_silence: Millis) -> Presence {
        Presence::union(self.sources_of(node).map(|source| &self.times[source].presence), shortest_silence)
    }
}

fn traces(writers: &Writers, jvms: &[Jvm], signals: &[Signal]) -> Traces {
    let mut traces: Traces = writers.nodes.all().map(|_| None).collect();
    for (source, origin) in writers.origins.iter_enumerated() {
        for writer in origin.writers() {
            traces[writer].get_or_insert_default().sources.push(source);
        }
    }
    for jvm in jvms {
        let sources = &mut traces[jvm.node].get_or_insert_default().sources;
        sources.extend(jvm.sources());
        sources.sort_unstable();
        sources.dedup();
    }
    for signal in signals {
        let speaker = signal.speaker(&writers.nodes);
        if speaker != signal.writer()
            && let sources = &mut traces[speaker].get_or_insert_default().sources
            && let Err(position) = sources.binary_search(&signal.source())
        {
            sources.insert(position, signal.source());
        }
        for node in [signal.writer(), signal.broker().unwrap_or(signal.writer())] {
            let mentioned = &mut traces[node].get_or_insert_default().mentioned;
            mentioned.get_or_insert(TimeRange { first: signal.time, last: signal.time }).last = signal.time;
        }
    }
    traces
}

/// Leaves out the sources without dates if any has them.
fn joint_span<'a>(times: impl Iterator<Item = &'a SourceTime> + Clone) -> Option<TimeRange> {
    let spans = times.filter_map(|time| time.span);
    let last = spans.clone().map(|span| span.last).max()?;
    let first = spans.map(|span| span.first).filter(|&first| is_dated(first) == is_dated(last)).min();
    Some(TimeRange { first: first.unwrap_or(last), last })
}
