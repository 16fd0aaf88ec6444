//! Times inside the engine are milliseconds since 1970, as plain integers.
//!
//! A stamp without a date (a time of day, a JVM's uptime) is a small number, so that spans between such stamps
//! still work, and no stamp at all is zero.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use serde::{Deserialize, Serialize};

pub(crate) type Millis = i64;

pub(crate) const SECOND: Millis = 1000;
pub(crate) const MINUTE: Millis = 60 * SECOND;
pub(crate) const HOUR: Millis = 60 * MINUTE;
pub(crate) const DAY: Millis = 24 * HOUR;

/// Every zone is a multiple of this away from every other.
pub(crate) const ZONE_STEP: Millis = 15 * MINUTE;

pub(crate) const NO_TIME: Millis = 0;
/// Stands in for a missing year. It is a leap year, and too early to count as a date.
pub(crate) const NO_YEAR: i16 = 1988;

/// No log is older than 1990, and no JVM has been up for twenty years.
pub(crate) fn is_dated(time: Millis) -> bool {
    time > 20 * 365 * DAY
}

/// A time as a log wrote it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Stamp {
    /// The reading of the writer's clock, as if that were in UTC.
    pub wall: Millis,
    /// Minutes east of UTC, if the stamp says.
    pub offset: Option<i16>,
    pub form: DateForm,
}

/// How a date was written, where that matters to how it is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum DateForm {
    #[default]
    Usual,
    NoYear,
    /// `03/25/2024`.
    MonthFirst,
    /// `25/03/2024`.
    DayFirst,
    /// `03/05/2024`, which is read with the month first until all files are known.
    EitherFirst,
}

impl Stamp {
    pub(crate) fn new(wall: Millis, offset: Option<i16>) -> Self {
        Self { wall, offset, form: DateForm::Usual }
    }

    pub(crate) fn without_zone(wall: Millis) -> Self {
        Self::new(wall, None)
    }

    pub(crate) fn utc(wall: Millis) -> Self {
        Self::new(wall, Some(0))
    }

    pub(crate) fn lacks_year(self) -> bool {
        self.form == DateForm::NoYear && !is_dated(self.wall)
    }

    pub(crate) fn with_day_and_month_swapped(self) -> Self {
        let own = civil(self.wall);
        let swapped = midnight(own.year(), own.day(), own.month()).map(|midnight| midnight + self.wall.rem_euclid(DAY));
        Self { wall: swapped.unwrap_or(self.wall), ..self }
    }

    /// Itself, unless it lacks a year.
    pub(crate) fn in_year_nearest(self, wall: Millis) -> Self {
        if !self.lacks_year() {
            return self;
        }
        let (own, year) = (civil(self.wall), civil(wall).year());
        let midnights = (year - 1..=year + 1).filter_map(|year| midnight(year, own.month(), own.day()));
        let nearest = midnights.map(|midnight| midnight + self.wall % DAY).min_by_key(|own| own.abs_diff(wall));
        Self { wall: nearest.unwrap_or(self.wall), ..self }
    }

    /// The instant, taking a stamp without a zone to be `assumed` minutes east of UTC.
    pub(crate) fn instant(self, assumed: i16) -> Millis {
        if is_dated(self.wall) { self.wall - Millis::from(self.offset.unwrap_or(assumed)) * MINUTE } else { self.wall }
    }
}

/// The earliest and the latest of some stamps.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct StampRange {
    pub first: Stamp,
    pub last: Stamp,
}

impl StampRange {
    pub(crate) fn of(stamp: Stamp) -> Self {
        Self { first: stamp, last: stamp }
    }

    pub(crate) fn ends(self) -> [Stamp; 2] {
        [self.first, self.last]
    }

    /// Stamps without a date count only as long as none has one.
    #[inline]
    pub(crate) fn widen(range: &mut Option<Self>, stamp: Stamp) {
        match range {
            Some(Self { first, last }) if is_dated(first.wall) == is_dated(stamp.wall) => {
                let instant = stamp.instant(0);
                if instant > last.instant(0) {
                    *last = stamp;
                } else if instant < first.instant(0) {
                    *first = stamp;
                }
            }
            Some(_) if !is_dated(stamp.wall) => {}
            _ => *range = Some(Self::of(stamp)),
        }
    }
}

/// The earliest and the latest of some times on one clock.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct TimeRange {
    pub first: Millis,
    pub last: Millis,
}

impl TimeRange {
    pub(crate) fn union(self, other: Self) -> Self {
        Self { first: self.first.min(other.first), last: self.last.max(other.last) }
    }
}

/// A [`Stamp`] in the room of a plain time, so that a signal keeps its size when the one replaces the other. The wall time
/// stands above 12 bits of offset and 3 of form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct PackedStamp(i64);

impl PackedStamp {
    const NO_OFFSET: i16 = -2048;

    pub(crate) fn wall(self) -> Millis {
        self.0 >> 15
    }
}

impl From<Stamp> for PackedStamp {
    #[inline]
    fn from(Stamp { wall, offset, form }: Stamp) -> Self {
        let offset = offset.map_or(Self::NO_OFFSET, |offset| offset.clamp(-2047, 2047)) - Self::NO_OFFSET;
        Self(wall.clamp(i64::MIN >> 15, i64::MAX >> 15) << 15 | i64::from(offset) << 3 | form as i64)
    }
}

impl From<PackedStamp> for Stamp {
    #[inline]
    fn from(packed: PackedStamp) -> Self {
        let offset = (packed.0 >> 3 & 0xfff) as i16 + PackedStamp::NO_OFFSET;
        let form = match packed.0 & 7 {
            0 => DateForm::Usual,
            1 => DateForm::NoYear,
            2 => DateForm::MonthFirst,
            3 => DateForm::DayFirst,
            _ => DateForm::EitherFirst,
        };
        Self { wall: packed.wall(), offset: (offset != PackedStamp::NO_OFFSET).then_some(offset), form }
    }
}

/// Nearly every line needs this, so it counts the days itself: from March, which puts a leap day at a year's end.
#[inline(always)]
pub(crate) fn midnight(year: i16, month: i8, day: i8) -> Option<Millis> {
    const DAYS_TO_1970: i32 = 719_468;
    Date::new(year, month, day).ok().filter(|_| year > 0)?;
    let (years, months) = (i32::from(year) - i32::from(month < 3), (i32::from(month) + 9) % 12);
    let days = 365 * years + years / 4 - years / 100 + years / 400 + (153 * months + 2) / 5 + i32::from(day) - 1;
    Some(Millis::from(days - DAYS_TO_1970) * DAY)
}

pub(crate) fn timestamp(time: Millis) -> Timestamp {
    Timestamp::from_millisecond(time).unwrap_or(Timestamp::MAX)
}

pub(crate) fn civil(wall: Millis) -> DateTime {
    Offset::UTC.to_datetime(timestamp(wall))
}

pub(crate) fn wall(civil: DateTime) -> Millis {
    civil.duration_since(DateTime::constant(1970, 1, 1, 0, 0, 0, 0)).as_millis() as Millis
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn midnight_agrees_with_the_calendar() {
        for date in Date::constant(1899, 1, 1).series(jiff::Span::new().days(1)).take(80_000) {
            assert_eq!(midnight(date.year(), date.month(), date.day()), Some(wall(date.at(0, 0, 0, 0))));
        }
        assert_eq!(midnight(2023, 2, 29), None);
    }

    #[test]
    fn a_packed_stamp_loses_nothing() {
        use DateForm::*;
        for wall in [-1, NO_TIME, midnight(9999, 12, 31).unwrap() + DAY] {
            for offset in [None, Some(0), Some(-26 * 60), Some(26 * 60)] {
                for form in [Usual, NoYear, MonthFirst, DayFirst, EitherFirst] {
                    let stamp = Stamp { wall, offset, form };
                    assert_eq!(Stamp::from(PackedStamp::from(stamp)), stamp);
                }
            }
        }
    }
}
