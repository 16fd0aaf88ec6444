//! Puts on one clock the files that mix stamps with a zone and without. An application does that if its Kafka library
//! counts seconds since 1970 while it logs local time itself.

use index_vec::IndexVec;
use itertools::Itertools;
use rayon::prelude::*;

use crate::cluster::logs::{Dated, LocalTimes, SourceId};
use crate::scan::Run;
use crate::time::{MINUTE, Millis, SECOND, Stamp, StampRange, ZONE_STEP, is_dated};
use crate::tolerance::WIDEST_OFFSET;

/// Neighbouring records that are further apart than this, beside a whole number of zones, say nothing.
const NEAR: Millis = 30 * SECOND;
const FEWEST_VOTES: usize = 2;

pub(super) fn unify(mut dated: Dated) -> Dated {
    let sources = (0..dated.catalog.sources.len()).into_par_iter().map(SourceId::new);
    let offsets: IndexVec<SourceId, _> = Vec::from_par_iter(sources.map(|id| local_offset(&dated.times, id))).into();
    for (source, &offset) in offsets.iter_enumerated() {
        dated.times.restampings[source].local_offset = offset;
        if let Some(offset) = offset {
            dated.times.restamp(source, |stamp| in_zone(stamp, offset));
            dated.signals.update(source, |signal| signal.time = in_zone(signal.time.into(), offset).into());
            let ends = dated.times.spans[source].into_iter().flat_map(StampRange::ends);
            dated.times.spans[source] = span_of(ends.map(|end| in_zone(end, offset)), dated.times.dated_runs(source));
        } else if !dated.catalog.sources[source].has_gc {
            leave_out_stray_zones(&mut dated.times, source);
        }
    }
    dated
}

/// The zone of the stamps that name none, if most neighbours of the two kinds agree on it.
fn local_offset(times: &LocalTimes, source: SourceId) -> Option<i16> {
    if times.runs.of(source).map(|activity| activity.start().offset.is_some()).all_equal() {
        return None;
    }
    let mut votes = Vec::new();
    for (earlier, later) in times.dated_runs(source).tuple_windows() {
        let (earlier, later) = (earlier.last(), later.start());
        let difference = match (earlier.offset, later.offset) {
            (None, Some(_)) => earlier.wall - later.instant(0),
            (Some(_), None) => later.wall - earlier.instant(0),
            _ => continue,
        };
        let zone = (difference + ZONE_STEP / 2).div_euclid(ZONE_STEP) * ZONE_STEP;
        if (difference - zone).abs() <= NEAR && zone.abs() <= WIDEST_OFFSET {
            votes.push(zone);
        }
    }
    votes.sort_unstable();
    // A file that spans a change of daylight saving time has no one zone.
    let winner =
        votes.chunk_by(|a, b| a == b).find(|same| same.len() >= FEWEST_VOTES && 10 * same.len() > 9 * votes.len())?;
    Some((winner[0] / MINUTE) as i16)
}

/// A build tool or a start script can print a line or two with a zone into a log that has none. Those lines are on
/// another clock, so they say nothing of when the log begins and ends, or of its zone.
fn leave_out_stray_zones(times: &mut LocalTimes, source: SourceId) {
    let Some(span) = times.spans[source] else { return };
    if span.ends().iter().all(|end| end.offset.is_none()) {
        return;
    }
    let zoned = times.dated_runs(source).filter(|run| run.start().offset.is_some());
    let unzoned = times.dated_runs(source).filter(|run| run.start().offset.is_none());
    if zoned.count() <= unzoned.clone().count() {
        let exact_ends = span.ends().into_iter().filter(|end| end.offset.is_none());
        times.spans[source] = span_of(exact_ends, unzoned).or(Some(span));
    }
}

/// A span's ends that were chosen across two clocks need not be the true ones. The runs have those, though only to the
/// second, so they must not round down an exact first stamp.
fn span_of(exact_ends: impl Iterator<Item = Stamp>, runs: impl Iterator<Item = Run>) -> Option<StampRange> {
    let mut span = None;
    for end in exact_ends {
        StampRange::widen(&mut span, end);
    }
    for stamp in runs.flat_map(|run| [run.start(), run.last()]) {
        if span.is_none_or(|span| stamp.wall / SECOND != span.first.wall / SECOND) {
            StampRange::widen(&mut span, stamp);
        }
    }
    span
}

pub(super) fn in_zone(stamp: Stamp, offset: i16) -> Stamp {
    if !is_dated(stamp.wall) {
        return stamp;
    }
    Stamp { wall: stamp.instant(offset) + Millis::from(offset) * MINUTE, offset: Some(offset), ..stamp }
}
