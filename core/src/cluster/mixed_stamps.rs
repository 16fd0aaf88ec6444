//! Puts into one zone the files that mix stamps with a zone and without, as an application does whose Kafka library
//! counts seconds since 1970 while it logs local time itself.

use rayon::prelude::*;

use super::Logs;
use super::source::Source;
use crate::scan::{Kept, Piece, Run};
use crate::time::{HOUR, MINUTE, Millis, SECOND, Stamp, ZONE_STEP, is_dated};

/// Neighbouring records that are further apart than this, beside a whole number of zones, say nothing.
const NEAR: Millis = 30 * SECOND;
const WIDEST_OFFSET: Millis = 14 * HOUR;
const FEWEST_VOTES: usize = 2;

pub(super) fn unify(logs: &mut Logs) {
    let offsets: Vec<_> = logs.sources.iter_mut().map(|source| unify_source(source, &mut logs.raw)).collect();
    if offsets.iter().any(Option::is_some) {
        logs.raw.signals.par_iter_mut().for_each(|signal| {
            if let Some(offset) = offsets[logs.gists[signal.gist as usize].source as usize] {
                signal.stamp = in_zone(signal.stamp.into(), offset).into();
            }
        });
    }
}

fn unify_source(source: &mut Source, raw: &mut Kept) -> Option<i16> {
    let Some(offset) = local_offset(source, raw) else {
        leave_out_stray_zones(source, raw);
        return None;
    };
    source.restamp(raw, |stamp| in_zone(stamp, offset));
    // The ends were chosen across two clocks. The runs have the true ones, though only to the second.
    let (first, last) = source.span?;
    let mut span = Some((in_zone(first, offset), in_zone(first, offset)));
    Piece::widen(&mut span, in_zone(last, offset));
    for stamp in source.runs(raw).flat_map(|run| [run.start(), last_second(*run)]) {
        if span.is_some_and(|(first, _)| stamp.wall / SECOND != first.wall / SECOND) {
            Piece::widen(&mut span, stamp);
        }
    }
    source.span = span;
    Some(offset)
}

/// A build tool or a start script can print a line or two with a zone into a log that has none. Those lines are on
/// another clock, so they say nothing of when the log begins and ends, or of its zone.
fn leave_out_stray_zones(source: &mut Source, raw: &Kept) {
    let Some((first, last)) = source.span.filter(|(first, last)| first.offset.or(last.offset).is_some()) else {
        return;
    };
    let zoned = source.runs(raw).filter(|run| run.start().offset.is_some()).count();
    let unzoned = || source.runs(raw).filter(|run| run.start().offset.is_none());
    if zoned > unzoned().count() || source.has_gc() {
        return;
    }
    let mut span = None;
    for end in [first, last].into_iter().filter(|end| end.offset.is_none()) {
        Piece::widen(&mut span, end);
    }
    for stamp in unzoned().flat_map(|run| [run.start(), last_second(*run)]) {
        if span.is_none_or(|(first, _): (Stamp, Stamp)| stamp.wall / SECOND != first.wall / SECOND) {
            Piece::widen(&mut span, stamp);
        }
    }
    source.span = span.or(source.span);
}

/// The zone of the stamps that name none, if most neighbours of the two kinds agree on it.
fn local_offset(source: &Source, raw: &Kept) -> Option<i16> {
    let mixed = source.neighbouring_runs(raw).map(|(earlier, later)| (last_second(*earlier), later.start()));
    let differences = mixed.filter_map(|(earlier, later)| match (earlier.offset, later.offset) {
        (None, Some(_)) => Some(earlier.wall - later.instant(0)),
        (Some(_), None) => Some(later.wall - earlier.instant(0)),
        _ => None,
    });
    let mut votes: Vec<Millis> = differences
        .map(|difference| (difference, (difference + ZONE_STEP / 2).div_euclid(ZONE_STEP) * ZONE_STEP))
        .filter(|(difference, zone)| (difference - zone).abs() <= NEAR && zone.abs() <= WIDEST_OFFSET)
        .map(|(_, zone)| zone)
        .collect();
    votes.sort_unstable();
    // A file that spans a change of daylight saving time has no one zone.
    let winner =
        votes.chunk_by(|a, b| a == b).find(|same| same.len() >= FEWEST_VOTES && 10 * same.len() > 9 * votes.len())?;
    Some((winner[0] / MINUTE) as i16)
}

fn last_second(run: Run) -> Stamp {
    Stamp { wall: run.start().wall + run.length() - SECOND, ..run.start() }
}

fn in_zone(stamp: Stamp, offset: i16) -> Stamp {
    let wall = stamp.instant(offset) + Millis::from(offset) * MINUTE;
    if is_dated(stamp.wall) { Stamp { wall, offset: Some(offset), ..stamp } } else { stamp }
}
