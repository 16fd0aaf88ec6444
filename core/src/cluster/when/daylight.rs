//! Daylight saving time, in stamps that name no zone: one hour is missing in spring, and one comes twice in autumn.

use std::collections::BTreeSet;

use index_vec::IndexVec;
use itertools::Itertools;
use jiff::civil::Weekday;
use rayon::prelude::*;

use super::offsets::Offsets;
use super::placement::Placement;
use crate::cluster::logs::{LocalTimes, SourceId};
use crate::cluster::who::Attributed;
use crate::scan::Run;
use crate::time::{DAY, HOUR, MINUTE, Millis, Stamp, civil};

/// Threads and buffers put records out of order by less than this, so a larger step back is the clock's.
const DISORDER: Millis = 5 * MINUTE;
/// A clock that jumps ahead has records this close on both sides, unlike a server that was down.
const BUSY: Millis = 10 * MINUTE;
/// No zone changes its offset and changes it back within this time.
const SHORTEST_SEASON: Millis = 30 * DAY;

/// The changes that the stamps of an unknown zone show by themselves, as offsets from the time before the first.
pub(super) fn changes_shown_by_stamps(times: &LocalTimes) -> Offsets {
    let mut changes: BTreeSet<(Millis, i16)> = BTreeSet::new();
    changes.extend(repeated_hours(times).into_iter().map(|hour| (hour, -60)));
    changes.extend(skipped_hours(times).into_iter().map(|hour| (hour, 60)));

    let (mut offset, mut sides) = (0, Vec::new());
    for (hour, change) in changes {
        // A clock is set back at the end of the hour that it repeats, and ahead at the start of the one that it skips.
        let wall = if change < 0 { hour + HOUR } else { hour };
        let instant = wall - Millis::from(offset) * MINUTE;
        sides.extend([(instant - 1, offset), (instant, offset + change)]);
        offset += change;
    }
    Offsets::from_instants(sides).unwrap_or(Offsets::fixed(0))
}

fn repeated_hours(times: &LocalTimes) -> Vec<Millis> {
    let steps = times.spans.indices().flat_map(|source| steps_back(times, source));
    steps.map(|run| hour_of(run.start().wall)).filter(|&hour| is_usual_change(hour, false)).collect()
}

fn skipped_hours(times: &LocalTimes) -> BTreeSet<Millis> {
    let mut hours = BTreeSet::new();
    for run in runs_without_zone(times) {
        let until_the_hour = (-run.end()).rem_euclid(HOUR);
        if is_sunday_night(run.end()) && until_the_hour <= BUSY {
            hours.insert(hour_of(run.end() + BUSY));
        }
    }
    hours.retain(|&hour| is_usual_change(hour, true) && goes_on_an_hour_later(times, hour));
    hours
}

fn goes_on_an_hour_later(times: &LocalTimes, hour: Millis) -> bool {
    let next = runs_without_zone(times).filter(|run| run.end() > hour).map(|run| run.start().wall).min();
    next.is_some_and(|next| (hour + HOUR..=hour + HOUR + BUSY).contains(&next))
}

fn runs_without_zone(times: &LocalTimes) -> impl Iterator<Item = Run> {
    times.spans.indices().flat_map(|source| times.dated_runs(source)).filter(|run| run.start().offset.is_none())
}

/// Gives each stamp in an hour that came twice the offset of its own pass, which shows by its place in the file.
pub(super) fn resolve_repeated_hours(logs: &mut Attributed, placements: &IndexVec<SourceId, Placement>) {
    let passes: IndexVec<SourceId, Option<Passes>> = Vec::from_par_iter(
        (placements.raw.par_iter().enumerate())
            .map(|(source, placement)| Passes::of(&logs.times, source.into(), &placement.offsets)),
    )
    .into();
    if passes.iter().all(Option::is_none) {
        return;
    }
    logs.signals.update_all(|source, signal| {
        if let Some(passes) = &passes[source] {
            signal.time = passes.resolve(signal.time.into(), signal.line).into();
        }
    });
    logs.times.runs.update_all(|source, run| {
        if let Some(passes) = &passes[source] {
            run.move_to(passes.resolve(run.start(), run.line));
        }
    });
    for (source, passes) in passes.iter_enumerated() {
        logs.times.restampings[source].second_passes = passes.as_ref().map(|passes| passes.second.clone());
        let last_run = logs.times.dated_runs(source).last();
        let (Some(passes), Some(span)) = (passes, &mut logs.times.spans[source]) else { continue };
        span.first = passes.resolve(span.first, 0);
        // The latest reading of the clock need not be the latest moment.
        if let Some(run) = last_run
            && passes.offsets.repeated(span.last.wall).is_some()
        {
            span.last = Stamp { wall: run.end() - 1, ..run.start() };
        }
    }
}

/// Tells the two passes of a source through a repeated hour apart.
struct Passes<'a> {
    offsets: &'a Offsets,
    /// Each second pass starts at this line and this reading of the clock.
    second: Vec<(u32, Millis)>,
}

impl<'a> Passes<'a> {
    /// Returns `None` where the offset cannot have changed during the source.
    fn of(times: &LocalTimes, source: SourceId, offsets: &'a Offsets) -> Option<Self> {
        let span = times.dated_span(source)?;
        let (first, last) = (span.first.wall, span.last.wall);
        let is_in_one_season =
            last - first < SHORTEST_SEASON && offsets.at_wall(first - DAY) == offsets.at_wall(last + DAY);
        if offsets.is_fixed() || is_in_one_season {
            return None;
        }
        let mut second: Vec<_> = steps_back(times, source).map(|run| (run.line, run.start().wall)).collect();
        second.retain(|&(_, wall)| offsets.repeated(wall).is_some());
        // A file that opens in that hour and runs on beyond it without stepping back has missed the first pass.
        if second.is_empty() && last >= hour_of(first) + HOUR {
            second.push((0, first));
        }
        Some(Self { offsets, second })
    }

    fn resolve(&self, stamp: Stamp, line: u32) -> Stamp {
        in_own_pass(stamp, line, self.offsets, &self.second)
    }
}

/// Gives a stamp in an hour that came twice the offset of its pass.
pub(super) fn in_own_pass(stamp: Stamp, line: u32, offsets: &Offsets, second_passes: &[(u32, Millis)]) -> Stamp {
    let (None, Some((before, after))) = (stamp.offset, offsets.repeated(stamp.wall)) else { return stamp };
    let is_second = second_passes.iter().any(|&(from, wall)| line >= from && (wall - stamp.wall).abs() < HOUR);
    Stamp { offset: Some(if is_second { after } else { before }), ..stamp }
}

/// The runs that start earlier than the one before them ended, within one hour of the clock.
fn steps_back(times: &LocalTimes, source: SourceId) -> impl Iterator<Item = Run> {
    let neighbours = times.dated_runs(source).tuple_windows();
    neighbours.filter(|&(earlier, later)| is_step_back(earlier, later)).map(|(_, later)| later)
}

fn is_step_back(earlier: Run, later: Run) -> bool {
    let (from, to) = (earlier.end() - 1, later.start());
    from - to.wall > DISORDER && to.offset.is_none() && hour_of(from) == hour_of(to.wall)
}

fn hour_of(wall: Millis) -> Millis {
    wall - wall.rem_euclid(HOUR)
}

/// This is quicker than the calendar. Times count from a Thursday, the first day of 1970.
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
