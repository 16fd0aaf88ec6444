//! Supplies what stamps leave open: the year, which of two numbers is the day, or all of it.

use index_vec::IndexVec;
use itertools::Itertools;

use super::{mixed_stamps, unstamped};
use crate::cluster::logs::{DateAssumption, Dated, DayOrderBasis, Joined, LocalTimes, Restamping};
use crate::scan::StampBounds;
use crate::time::{DAY, DateForm, Millis, NO_TIME, PackedStamp, Stamp, StampRange, TimeRange, civil, is_dated};

/// Logs are collected soon after their end, and a system log reaches further back from there than forward. So a stamp
/// without a year is put within half a year of a time that is this long before the end.
const BEFORE_THE_END: Millis = 120 * DAY;

pub(in crate::cluster) fn complete_dates(joined: Joined) -> Dated {
    let Joined { catalog, bounds, mut signals, runs, samples } = joined;
    let certain = certain_range(bounds.iter().flat_map(StampBounds::ends));
    let mut times = LocalTimes {
        spans: IndexVec::new(),
        assumptions: IndexVec::new(),
        restampings: IndexVec::new(),
        runs,
        samples,
    };
    for (source, bounds) in bounds.iter_enumerated() {
        let (reading, assumptions) = DateReading::choose(bounds, certain);
        let mut span = bounds.plain;
        for stamp in bounds.open_days.iter().copied().flat_map(StampRange::ends) {
            StampRange::widen(&mut span, reading.apply(stamp));
        }
        times.spans.push(span);
        times.assumptions.push(assumptions);
        times.restampings.push(Restamping {
            is_day_first: reading.is_day_first,
            near: reading.near,
            ..Restamping::default()
        });
        if !bounds.open_days.is_empty() {
            times.restamp(source, |stamp| reading.apply(stamp));
            signals.update(source, |signal| signal.time = reading.apply(signal.time.into()).into());
        }
        // A process prints some lines before its logging starts, and a paste has some above its first whole record.
        let Some(span) = span else { continue };
        let mut last_stamp = PackedStamp::from(span.first);
        signals.update(source, |signal| {
            if signal.time.wall() == NO_TIME {
                signal.time = last_stamp;
            }
            last_stamp = signal.time;
        });
    }
    unstamped::drop_doubtful_times(mixed_stamps::unify(Dated { catalog, signals, times }))
}

/// The time that is covered by the stamps which can be read in one way only.
fn certain_range(stamps: impl Iterator<Item = Stamp>) -> Option<TimeRange> {
    let certain = stamps.filter(|stamp| is_dated(stamp.wall) && stamp.form != DateForm::EitherFirst);
    let (first, last) = certain.map(|stamp| stamp.wall).minmax().into_option()?;
    Some(TimeRange { first, last })
}

fn ends_of_form(bounds: &StampBounds, form: DateForm) -> impl Iterator<Item = Stamp> {
    bounds.ends().filter(move |stamp| stamp.form == form)
}

/// How to read one source's dates.
#[derive(Default)]
pub(super) struct DateReading {
    pub is_day_first: bool,
    /// A stamp without a year falls within half a year of this.
    pub near: Millis,
}

impl DateReading {
    fn choose(bounds: &StampBounds, certain: Option<TimeRange>) -> (Self, Vec<DateAssumption>) {
        let (mut reading, mut assumptions) = (Self::default(), Vec::new());
        if ends_of_form(bounds, DateForm::EitherFirst).next().is_some() {
            let (is_day_first, basis) = day_order(bounds, certain);
            reading.is_day_first = is_day_first;
            assumptions.extend(basis.map(|basis| DateAssumption::DayOrder { is_day_first, basis }));
        }
        if let Some(first) = ends_of_form(bounds, DateForm::NoYear).next() {
            reading.near = match (bounds.plain, certain) {
                (Some(own), _) if is_dated(own.last.wall) => own.last.wall - BEFORE_THE_END,
                (_, Some(all)) => all.last - BEFORE_THE_END,
                _ => first.wall,
            };
            let wall = reading.apply(first).wall;
            assumptions.push(if is_dated(wall) {
                DateAssumption::Year(civil(wall).year())
            } else {
                DateAssumption::NoYear
            });
        }
        (reading, assumptions)
    }

    pub(super) fn apply(&self, stamp: Stamp) -> Stamp {
        match stamp.form {
            DateForm::EitherFirst if self.is_day_first => stamp.with_day_and_month_swapped(),
            _ => stamp.in_year_nearest(self.near),
        }
    }
}

/// Says whether the day comes first, and why if that was a choice.
fn day_order(bounds: &StampBounds, certain: Option<TimeRange>) -> (bool, Option<DayOrderBasis>) {
    let shows_day_first = ends_of_form(bounds, DateForm::DayFirst).next().is_some();
    let shows_month_first = ends_of_form(bounds, DateForm::MonthFirst).next().is_some();
    if shows_day_first != shows_month_first {
        return (shows_day_first, None);
    }
    let (day_first, month_first) = (Spread::of(bounds, true, certain), Spread::of(bounds, false, certain));
    let basis = if day_first.days_from_others != month_first.days_from_others {
        Some(DayOrderBasis::NearOtherFiles)
    } else if day_first.days_covered != month_first.days_covered {
        Some(DayOrderBasis::KeepsDaysTogether)
    } else if ends_of_form(bounds, DateForm::EitherFirst).any(|stamp| stamp != stamp.with_day_and_month_swapped()) {
        Some(DayOrderBasis::Nothing)
    } else {
        None
    };
    (day_first < month_first, basis)
}

/// How far one reading scatters a source's dates. The smaller is the likelier.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Spread {
    days_from_others: i64,
    days_covered: i64,
}

impl Spread {
    fn of(bounds: &StampBounds, is_day_first: bool, certain: Option<TimeRange>) -> Self {
        let reading = DateReading { is_day_first, near: 0 };
        let walls = ends_of_form(bounds, DateForm::EitherFirst).map(|stamp| reading.apply(stamp).wall);
        let (first, last) = walls.minmax().into_option().unwrap_or_default();
        let distance = certain.map_or(0, |certain| (certain.first - last).max(first - certain.last).max(0));
        Self { days_from_others: distance / DAY, days_covered: (last - first) / DAY }
    }
}
