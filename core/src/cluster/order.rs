//! Puts the signals in time order. All in place, as they are most of the memory.

use std::cmp::Ordering;

use rayon::prelude::*;

use super::signal::Gist;
use crate::scan::RawSignal;

/// The stamps must be on the cluster's clock.
fn compare(a: &RawSignal, b: &RawSignal, gists: &[Gist]) -> Ordering {
    let place = |signal: &RawSignal| {
        let gist = &gists[signal.gist as usize];
        (gist.source, signal.line, gist.kind, gist.broker)
    };
    a.stamp.cmp(&b.stamp).then_with(|| place(a).cmp(&place(b)))
}

pub(super) fn sort(signals: &mut [RawSignal], gists: &[Gist]) {
    signals.par_sort_unstable_by(|a, b| compare(a, b, gists));
}

/// Adds a few to many that are sorted.
pub(super) fn insert(signals: &mut Vec<RawSignal>, mut few: Vec<RawSignal>, gists: &[Gist]) {
    sort(&mut few, gists);
    let mut unmoved = signals.len();
    signals.extend(&few);
    while let Some(last) = few.pop() {
        let earlier = signals[..unmoved].partition_point(|signal| compare(signal, &last, gists).is_le());
        signals.copy_within(earlier..unmoved, earlier + few.len() + 1);
        signals[earlier + few.len()] = last;
        unmoved = earlier;
    }
}
