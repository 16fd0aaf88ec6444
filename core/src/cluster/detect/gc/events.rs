//! Finds the long pauses and the overloads of one JVM's collector.

use super::jvm::TimedPause;
use crate::cluster::detect::detection::Detection;
use crate::cluster::who::NodeId;
use crate::gc::{self, Heap};
use crate::name::{self, Measure};
use crate::time::{MINUTE, Millis, SECOND};

const LONG_PAUSE: Millis = SECOND;
/// A collector that works keeps at least one CPU busy, and a machine that is merely loaded still gives it one part in
/// this many of that.
const STARVED_BELOW_ONE_IN: Millis = 4;
/// An overload is at least this many pauses, back to back for at least this long.
const OVERLOAD_PAUSES: usize = 5;
const OVERLOAD_LENGTH: Millis = 10 * SECOND;
/// This many Full GCs in a row that leave the heap nearly full are an overload too, if they are this close.
const FUTILE_FULL_GCS: usize = 3;
const FUTILE_WITHIN: Millis = MINUTE;

/// The pauses must be in time order.
pub(super) fn find<'a>(node: NodeId, pauses: &[TimedPause<'a>]) -> Vec<Detection<'a>> {
    debug_assert!(pauses.is_sorted_by_key(|pause| pause.start));
    let mut found = Vec::new();
    for pause in pauses.iter().filter(|pause| pause.length() >= LONG_PAUSE) {
        add_long_pause(node, pause, &mut found);
    }
    for series in pauses.chunk_by(are_back_to_back).filter(|series| is_overload(series)) {
        found.extend(overload(node, series));
    }
    let full: Vec<TimedPause> = pauses.iter().filter(|timed| timed.pause.full).cloned().collect();
    for series in full.chunk_by(are_futile_in_a_row).filter(|series| series.len() >= FUTILE_FULL_GCS) {
        found.extend(overload(node, series));
    }
    found
}

fn add_long_pause<'a>(node: NodeId, timed: &TimedPause<'a>, found: &mut Vec<Detection<'a>>) {
    let pause = &timed.pause;
    let opening = pause.first_line.text.as_deref();
    let cpu = pause.times.map(|times| Millis::from(times.user) + Millis::from(times.sys));
    let mut measures = heap_measures(pause.heap);
    measures.extend(cpu.map(|cpu| (name::CPU, cpu)));
    let mut labels = vec![(name::GC_KIND, if pause.full { "Full GC" } else { "GC" })];
    labels.extend(opening.and_then(gc::cause).map(|cause| (name::GC_CAUSE, cause)));

    // Where only the wall time is long, it is the line with that which shows it.
    let mut events = vec![(name::GC_PAUSE, if opening.is_some() { Some(pause.first_line) } else { pause.times_line })];
    if cpu.is_some_and(|cpu| cpu * STARVED_BELOW_ONE_IN < timed.length()) {
        events.push((name::GC_STARVED, pause.times_line));
    }
    for (event, line) in events {
        let Some(line) = line else { continue };
        let (measures, labels) = (measures.clone(), labels.clone());
        found.push(Detection { event, node, period: timed.period(), evidence: (timed.source, line), measures, labels });
    }
}

fn are_back_to_back(earlier: &TimedPause, later: &TimedPause) -> bool {
    later.start - earlier.end() <= earlier.length().max(later.length())
}

fn is_overload(series: &[TimedPause]) -> bool {
    // One long stop among short ones is a long pause, not an overload.
    let longest = series.iter().map(TimedPause::length).max().unwrap_or(0);
    series.len() >= OVERLOAD_PAUSES
        && length(series) >= OVERLOAD_LENGTH
        && 2 * time_paused(series) > length(series).max(4 * longest)
}

fn are_futile_in_a_row(earlier: &TimedPause, later: &TimedPause) -> bool {
    is_futile(earlier) && is_futile(later) && later.start - earlier.end() <= FUTILE_WITHIN
}

/// Whether it left the heap over nine tenths full.
fn is_futile(timed: &TimedPause) -> bool {
    timed.pause.heap.is_some_and(|heap| u64::from(heap.after) * 10 > u64::from(heap.size) * 9)
}

fn overload<'a>(node: NodeId, series: &[TimedPause<'a>]) -> Option<Detection<'a>> {
    let quoted = series.iter().find(|timed| timed.pause.first_line.text.is_some())?;
    let mut measures = heap_measures(series.iter().rev().find_map(|timed| timed.pause.heap));
    measures.push((name::PAUSES, series.len() as i64));
    measures.push((name::SHARE, (100 * time_paused(series) / length(series).max(1)).min(100)));
    let (start, evidence) = (series[0].start, (quoted.source, quoted.pause.first_line));
    let period = start..start + length(series);
    Some(Detection { event: name::GC_OVERLOAD, node, period, evidence, measures, labels: Vec::new() })
}

fn length(series: &[TimedPause]) -> Millis {
    series.iter().map(TimedPause::end).max().unwrap_or(0) - series[0].start
}

fn time_paused(series: &[TimedPause]) -> Millis {
    series.iter().map(TimedPause::length).sum()
}

fn heap_measures(heap: Option<Heap>) -> Vec<(Measure, i64)> {
    let Some(Heap { before, after, size }) = heap else { return Vec::new() };
    let in_kibibytes = [(name::HEAP_BEFORE, before), (name::HEAP_AFTER, after), (name::HEAP_SIZE, size)];
    in_kibibytes.map(|(measure, kibibytes)| (measure, i64::from(kibibytes / 1024))).into()
}
