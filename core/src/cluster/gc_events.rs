//! The arithmetic on GC pauses that a pattern cannot do. It emits events; rules decide what they mean.

use super::jvms::{GcLineId, Timed};
use super::logs::push;
use super::signal::Gist;
use super::{Logs, NodeId, Nodes, Role};
use crate::captures::CapturesBuilder;
use crate::gc::{self, Heap, Pause};
use crate::scan::{GcLine, RawSignal};
use crate::time::{MINUTE, Millis, SECOND, Stamp, span_in_words};
use crate::{RuleSet, name};

const LONG_PAUSE: Millis = SECOND;
/// A collector that works keeps at least one CPU busy. A machine that is merely loaded still gives it this share.
const STARVED_BELOW: Millis = 4;
const OVERLOAD_PAUSES: usize = 5;
const OVERLOAD_STRETCH: Millis = 10 * SECOND;
const FUTILE_FULL_GCS: usize = 3;

pub(super) struct GcEvent {
    id: &'static str,
    line: GcLineId,
    start: Millis,
    end: Millis,
    captures: CapturesBuilder,
}

/// In the pauses of one JVM, which are in time order.
pub(super) fn find(pauses: &[Timed], logs: &Logs) -> impl Iterator<Item = GcEvent> {
    long_pauses(pauses, logs).chain(overloads(pauses, logs))
}

impl GcEvent {
    /// Stores its gist and its quote.
    pub(super) fn signal(self, node: NodeId, rules: &RuleSet, nodes: &Nodes, logs: &mut Logs) -> Option<RawSignal> {
        let (source, kind) = (self.line.source, rules.kind(self.id)?);
        let GcLine { line, text, .. } = self.line.read(logs)?;
        let (file_line, text) = (logs.source(source).file_line(line), text?.to_owned());
        let node_if = |roles: &[Role]| roles.contains(&nodes.role(node)).then_some(node);
        let gist = Gist {
            source,
            kind,
            wording: 0,
            is_alarming: false,
            captures: logs.store_captures(self.captures.captures().0.into()),
            duration: u32::try_from(self.end - self.start).unwrap_or(u32::MAX),
            writer: node,
            broker: node_if(&[Role::Broker, Role::Unknown]),
            client: node_if(&[Role::Client, Role::Unknown]),
        };
        let (gist, quote) = (push(&mut logs.gists, gist), logs.store_quote(file_line, &text));
        Some(RawSignal { stamp: Stamp::utc(self.end).into(), line, hash: 0, gist, quote })
    }
}

fn text_of(logs: &Logs, line: GcLineId) -> Option<&str> {
    line.read(logs)?.text
}

fn long_pauses(pauses: &[Timed], logs: &Logs) -> impl Iterator<Item = GcEvent> {
    pauses
        .iter()
        .filter(|(_, pause)| pause.wall() >= LONG_PAUSE)
        .flat_map(move |&(start, ref pause)| {
            let first_text = text_of(logs, pause.first_line);
            let cpu = pause.times.map(|times| Millis::from(times.user) + Millis::from(times.sys));
            let mut captures = heap_captures(pause.heap);
            captures.offer("kind", if pause.full { "Full GC" } else { "GC" });
            captures.offer("cause", first_text.and_then(gc::cause).unwrap_or_default());
            captures.offer("cpu", &cpu.map(span_in_words).unwrap_or_default());

            let event = |id, line| GcEvent { id, line, start, end: start + pause.wall(), captures: captures.clone() };
            let quoted = first_text.map(|_| pause.first_line).or(pause.times_line);
            let starved = pause.times_line.filter(|_| cpu.is_some_and(|cpu| cpu * STARVED_BELOW < pause.wall()));
            [quoted.map(|line| event(name::GC_PAUSE, line)), starved.map(|line| event(name::GC_STARVED, line))]
        })
        .flatten()
}

fn overloads(pauses: &[Timed], logs: &Logs) -> impl Iterator<Item = GcEvent> {
    let end = |(start, pause): &Timed| start + pause.wall();
    let paused = |pauses: &[Timed]| pauses.iter().map(|(_, pause)| pause.wall()).sum::<Millis>();
    let stretch = move |pauses: &[Timed]| pauses.iter().map(end).max().unwrap_or(0) - pauses[0].0;

    let back_to_back = pauses.chunk_by(move |a, b| b.0 - end(a) <= a.1.wall().max(b.1.wall())).filter(move |run| {
        // One long stop among short ones is a long pause, not an overload.
        let longest = run.iter().map(|(_, pause)| pause.wall()).max().unwrap_or(0);
        run.len() >= OVERLOAD_PAUSES
            && stretch(run) >= OVERLOAD_STRETCH
            && 2 * paused(run) > stretch(run).max(4 * longest)
    });
    let is_futile =
        |pause: &Pause<_>| pause.heap.is_some_and(|heap| u64::from(heap.after) * 10 > u64::from(heap.size) * 9);
    let full: Vec<Timed> = pauses.iter().filter(|(_, pause)| pause.full).cloned().collect();
    let futile = full.chunk_by(|a, b| is_futile(&a.1) && is_futile(&b.1) && b.0 - end(a) <= MINUTE);

    let events: Vec<_> = (back_to_back.chain(futile.filter(|run| run.len() >= FUTILE_FULL_GCS)))
        .filter_map(|run| {
            let line = run.iter().map(|(_, pause)| pause.first_line).find(|&line| text_of(logs, line).is_some())?;
            let mut captures = heap_captures(run.iter().rev().find_map(|(_, pause)| pause.heap));
            captures.offer("pauses", &run.len().to_string());
            captures.offer("share", &format!("{}%", (100 * paused(run) / stretch(run).max(1)).min(100)));
            Some(GcEvent { id: name::GC_OVERLOAD, line, start: run[0].0, end: run[0].0 + stretch(run), captures })
        })
        .collect();
    events.into_iter()
}

fn heap_captures(heap: Option<Heap>) -> CapturesBuilder {
    let mut captures = CapturesBuilder::default();
    if let Some(Heap { before, after, size }) = heap {
        for (name, kibibytes) in [("heap_before", before), ("heap_after", after), ("heap_size", size)] {
            captures.offer(name, &format!("{} MB", kibibytes / 1024));
        }
    }
    captures
}
