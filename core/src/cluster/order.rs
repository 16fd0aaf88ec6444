//! The step that runs the detectors and puts all signals in order. It sorts in place, as they are most of the memory.

use index_vec::IndexVec;
use rayon::prelude::*;

use super::detect::{self, Context, Jvm};
use super::logs::{Catalog, SourceId};
use super::signal;
use super::when::{Clock, SourceTime, Timed};
use super::who::{Attribution, Statement, Statements, Writers};
use crate::RuleSet;
use crate::scan::RawSignal;
use crate::time::Millis;

pub(super) type TimedSignal = RawSignal<Millis, Attribution>;

/// The signals of all sources and detectors in one order. The copies of a record in several files are still there.
pub(super) struct Ordered {
    pub catalog: Catalog,
    pub writers: Writers,
    pub statements: Statements,
    pub clock: Clock,
    pub times: IndexVec<SourceId, SourceTime>,
    pub jvms: Vec<Jvm>,
    pub signals: Vec<TimedSignal>,
}

pub(super) fn merge_with_detected(timed: Timed, rules: &RuleSet, is_detailed: bool) -> Ordered {
    let Timed { mut catalog, mut writers, mut statements, clock, times, mut signals, samples } = timed;
    let context = Context { rules, catalog: &catalog, clock: &clock, statements: &statements, signals: &signals };
    let (jvms, detections) = detect::gc(&samples, &context, &mut writers, is_detailed);
    for detection in detections {
        signals.extend(detection.into_signal(rules, &writers.nodes, &mut catalog, &mut statements));
    }
    drop(samples);

    repeat_for_other_brokers(&mut signals, &mut statements);
    signals.par_sort_unstable_by_key(|signal| signal.time);
    signals.par_chunk_by_mut(|a, b| a.time == b.time).for_each(|of_one_time| {
        of_one_time.sort_unstable_by_key(|raw| signal::tie_break(raw.line, statements.of(raw.who)));
    });
    Ordered { catalog, writers, statements, clock, times, jvms, signals }
}

/// A record about several brokers becomes a signal for each.
fn repeat_for_other_brokers(signals: &mut Vec<TimedSignal>, statements: &mut Statements) {
    let other_brokers = std::mem::take(&mut statements.other_brokers);
    if other_brokers.is_empty() {
        return;
    }
    for position in 0..signals.len() {
        let signal = signals[position];
        for &broker in other_brokers.get(&signal.message).into_iter().flatten() {
            let statement = statements.store(Statement { broker: Some(broker), ..statements.of(signal.who) });
            signals.push(signal.by(Attribution { statement, ..signal.who }));
        }
    }
}
