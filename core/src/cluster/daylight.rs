//! Daylight saving time, in stamps that name no zone: one hour is missing in spring, and one comes twice in autumn.

use std::collections::BTreeSet;

use jiff::civil::Weekday;
use rayon::prelude::*;

use super::Logs;
use super::offsets::Offsets;
use super::source::Source;
use super::zones::Placement;
use crate::scan::{Kept, Run};
use crate::time::{DAY, HOUR, MINUTE, Millis, Stamp, civil, is_dated};

/// Threads and buffers put records out of order by less than this.
const DISORDER: Millis = 5 * MINUTE;
/// A clock that jumps ahead has records this close on both sides, unlike a server that was down.
const BUSY: Millis = 10 * MINUTE;

/// The changes that the stamps of an unknown zone show by themselves, as offsets from the time before the first.
pub(super) fn shown_by_stamps(logs: &Logs) -> Offsets {
    let runs =
        || logs.sources.iter().flat_map(|source| source.runs(&logs.raw)).filter(|run| run.start().offset.is_none());
    let back =
        logs.sources.par_iter().flat_map(|source| steps_back(source, &logs.raw)).map(|run| hour_of(run.start().wall));
    let mut changes: BTreeSet<_> = back.filter(|&hour| is_usual_change(hour, false)).map(|hour| (hour, -60)).collect();

    let just_before = runs().filter(|run| is_sunday_night(end(run)) && (-end(run)).rem_euclid(HOUR) <= BUSY);
    let hours: BTreeSet<_> = just_before.map(|run| hour_of(end(run) + BUSY)).collect();
    let is_skipped = |&hour: &Millis| {
        let next = runs().filter(|run| end(run) > hour).map(|run| run.start().wall).min();
        next.is_some_and(|next| (hour + HOUR..=hour + HOUR + BUSY).contains(&next))
    };
    changes.extend(
        hours.into_iter().filter(|&hour| is_usual_change(hour, true)).filter(is_skipped).map(|hour| (hour, 60)),
    );

    let mut offset = 0;
    let sides = changes.into_iter().flat_map(|(hour, change)| {
        let instant = hour + if change < 0 { HOUR } else { 0 } - Millis::from(offset) * MINUTE;
        offset += change;
        [(instant - 1, offset - change), (instant, offset)]
    });
    Offsets::from_instants(sides.collect()).unwrap_or(Offsets::fixed(0))
}

/// Gives each stamp in an hour that came twice the offset of its own turn, which shows by its place in the file.
pub(super) fn resolve_repeated_hours(logs: &mut Logs, placements: &[Placement]) {
    let turns: Vec<_> = logs
        .sources
        .iter()
        .zip(placements)
        .map(|(source, placed)| Turns::of(source, &logs.raw, &placed.offsets))
        .collect();
    if turns.iter().all(Option::is_none) {
        return;
    }
    logs.raw.signals.par_iter_mut().for_each(|signal| {
        if let Some(turns) = &turns[logs.gists[signal.gist as usize].source as usize] {
            signal.stamp = turns.resolve(signal.stamp.into(), signal.line).into();
        }
    });
    for (source, turns) in logs.sources.iter_mut().zip(&turns) {
        let Some(turns) = turns else { continue };
        source.move_runs(&mut logs.raw, |run| turns.resolve(run.start(), run.line));
        // The latest reading of the clock need not be the latest moment.
        let last_run = source.runs(&logs.raw).next_back().map(|run| Stamp { wall: end(run) - 1, ..run.start() });
        if let Some((first, last)) = &mut source.span {
            let is_repeated = turns.offsets.repeated(last.wall).is_some();
            (*first, *last) = (turns.resolve(*first, 0), last_run.filter(|_| is_repeated).unwrap_or(*last));
        }
    }
}

struct Turns<'a> {
    offsets: &'a Offsets,
    /// The first line and the time of each second turn.
    second: Vec<(u32, Millis)>,
}

impl<'a> Turns<'a> {
    /// `None` where the offset cannot have changed during the source.
    fn of(source: &Source, raw: &Kept, offsets: &'a Offsets) -> Option<Self> {
        let (first, last) = source.span.filter(|(first, _)| is_dated(first.wall) && !offsets.is_fixed())?;
        let is_steady =
            last.wall - first.wall < 30 * DAY && offsets.at_wall(first.wall - DAY) == offsets.at_wall(last.wall + DAY);
        if is_steady {
            return None;
        }
        let mut second: Vec<_> = steps_back(source, raw).map(|run| (run.line, run.start().wall)).collect();
        second.retain(|&(_, wall)| offsets.repeated(wall).is_some());
        // A file that opens in that hour and runs on beyond it without stepping back has missed the first turn.
        if second.is_empty() && last.wall >= hour_of(first.wall) + HOUR {
            second.push((0, first.wall));
        }
        Some(Self { offsets, second })
    }

    fn resolve(&self, stamp: Stamp, line: u32) -> Stamp {
        let Some((before, after)) = self.offsets.repeated(stamp.wall).filter(|_| stamp.offset.is_none()) else {
            return stamp;
        };
        let is_second = self.second.iter().any(|&(from, wall)| line >= from && (wall - stamp.wall).abs() < HOUR);
        Stamp { offset: Some(if is_second { after } else { before }), ..stamp }
    }
}

/// The runs that start earlier than the one before them ended, within one hour of the clock.
fn steps_back<'a>(source: &'a Source, raw: &'a Kept) -> impl ParallelIterator<Item = &'a Run> {
    source.neighbouring_runs(raw).filter_map(|(earlier, later)| {
        let (from, Stamp { wall: to, offset, .. }) = (end(earlier) - 1, later.start());
        (from - to > DISORDER && offset.is_none() && hour_of(from) == hour_of(to)).then_some(later)
    })
}

fn end(run: &Run) -> Millis {
    run.start().wall + run.length()
}

fn hour_of(wall: Millis) -> Millis {
    wall - wall.rem_euclid(HOUR)
}

/// Counts from a Thursday, the first day of 1970.
fn is_sunday_night(wall: Millis) -> bool {
    (wall - 3 * DAY).rem_euclid(7 * DAY) <= 4 * HOUR
}

/// Whether North America, Europe, or Australia and New Zealand skip or repeat this hour.
fn is_usual_change(hour: Millis, is_forward: bool) -> bool {
    let time = civil(hour);
    time.weekday() == Weekday::Sunday
        && match (time.month(), time.day(), time.hour()) {
            (3, 8..=14, 2) | (3, 25..=31, 1..=3) | (9, 24..=30, 2) | (10, 1..=7, 2) => is_forward,
            (11, 1..=7, 1) | (10, 25..=31, 1..=3) | (4, 1..=7, 2) => !is_forward,
            _ => false,
        }
}
