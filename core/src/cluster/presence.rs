//! When each node was writing to its logs, and when it was silent.

use std::ops::Range;

use foldhash::HashMap;

use super::{Clock, Jvm, Logs, NodeId, Nodes};
use crate::scan::Run;
use crate::time::{Millis, SECOND};

/// The files of each node that wrote any.
pub(super) fn sources_by_node(logs: &Logs, jvms: &[Jvm]) -> HashMap<NodeId, Vec<u32>> {
    let collected = jvms.iter().flat_map(|jvm| jvm.sources.iter().map(|&source| (jvm.node, source)));
    let mut pairs: Vec<_> = logs.written().into_iter().chain(collected).collect();
    pairs.sort_unstable();
    pairs.dedup();
    let of_node = |pairs: &[(NodeId, u32)]| (pairs[0].0, pairs.iter().map(|&(_, source)| source).collect());
    pairs.chunk_by(|a, b| a.0 == b.0).map(of_node).collect()
}

/// For each node, the first and last time that a line was by it or about it as a broker. Needs the signals in time order.
pub(super) fn mentions(logs: &Logs, nodes: &Nodes) -> Vec<Option<(Millis, Millis)>> {
    let mut mentions = vec![None; nodes.all().count()];
    for signal in &logs.signals {
        for node in [signal.writer, signal.broker.unwrap_or(signal.writer)] {
            mentions[node.index()].get_or_insert((signal.time, signal.time)).1 = signal.time;
        }
    }
    mentions
}

/// The stretches in which some files have records, in seconds since 1970. Sorted and apart.
pub(crate) struct Presence(Vec<Range<u32>>);

fn millis(second: u32) -> Millis {
    Millis::from(second) * SECOND
}

/// That of one source: the distances from each start or end to the next, serialized, as most take one byte.
pub(super) struct PackedPresence(Box<[u8]>);

impl PackedPresence {
    pub(super) fn new<'a>(source: u32, runs: impl Iterator<Item = &'a Run>, clock: &Clock) -> Self {
        let second = |instant: Millis| (instant / SECOND).clamp(0, u32::MAX.into()) as u32;
        let Presence(stretches) = Presence::new(runs.map(|run| {
            let start = clock.instant(source, run.start());
            second(start)..second(start + run.length())
        }));
        let mut end = 0;
        let steps =
            stretches.into_iter().map(|run| (run.start - std::mem::replace(&mut end, run.end), run.end - run.start));
        Self(postcard::to_stdvec(&steps.collect::<Vec<_>>()).unwrap_or_default().into())
    }

    fn stretches(&self) -> impl Iterator<Item = Range<u32>> {
        let steps: Vec<(u32, u32)> = postcard::from_bytes(&self.0).unwrap_or_default();
        steps.into_iter().scan(0, |end, (silence, length)| {
            *end += silence + length;
            Some(*end - length..*end)
        })
    }
}

impl Presence {
    pub(super) fn of_any<'a>(parts: impl Iterator<Item = &'a PackedPresence>) -> Self {
        Self::new(parts.flat_map(PackedPresence::stretches))
    }

    fn new(runs: impl Iterator<Item = Range<u32>>) -> Self {
        let mut runs: Vec<_> = runs.collect();
        runs.sort_by_key(|run| run.start);
        runs.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            earlier.end = if touches { earlier.end.max(later.end) } else { earlier.end };
            touches
        });
        runs.shrink_to_fit();
        Self(runs)
    }

    /// In time order, those that overlap `window`. What lies before the first record or after the last is no
    /// silence: the files of that time may be missing.
    pub(crate) fn silences(&self, window: Range<Millis>) -> impl Iterator<Item = Range<Millis>> {
        let first = self.0.partition_point(|run| millis(run.start) <= window.start).saturating_sub(1);
        let between = self.0[first..].windows(2).map(|pair| millis(pair[0].end)..millis(pair[1].start));
        between.take_while(move |silence| silence.start < window.end)
    }

    pub(crate) fn longest_silence(&self, window: Range<Millis>) -> Option<Range<Millis>> {
        self.silences(window).max_by_key(|silence| silence.end - silence.start)
    }

    pub(crate) fn start(&self) -> Option<Millis> {
        self.0.first().map(|run| millis(run.start))
    }
}
