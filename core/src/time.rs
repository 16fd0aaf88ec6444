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

/// A [`Stamp`] in half the room: the wall time above 12 bits of offset and 3 of form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct ShortStamp(i64);

impl ShortStamp {
    const NO_OFFSET: i16 = -2048;

    pub(crate) fn wall(self) -> Millis {
        self.0 >> 15
    }

    pub(crate) fn to_bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }

    pub(crate) fn from_bytes(bytes: [u8; 8]) -> Self {
        Self(i64::from_le_bytes(bytes))
    }
}

impl From<Stamp> for ShortStamp {
    #[inline]
    fn from(Stamp { wall, offset, form }: Stamp) -> Self {
        let offset = offset.map_or(Self::NO_OFFSET, |offset| offset.clamp(-2047, 2047)) - Self::NO_OFFSET;
        Self(wall.clamp(i64::MIN >> 15, i64::MAX >> 15) << 15 | i64::from(offset) << 3 | form as i64)
    }
}

impl From<ShortStamp> for Stamp {
    #[inline]
    fn from(short: ShortStamp) -> Self {
        let offset = (short.0 >> 3 & 0xfff) as i16 + ShortStamp::NO_OFFSET;
        let form = match short.0 & 7 {
            0 => DateForm::Usual,
            1 => DateForm::NoYear,
            2 => DateForm::MonthFirst,
            3 => DateForm::DayFirst,
            _ => DateForm::EitherFirst,
        };
        Self { wall: short.wall(), offset: (offset != ShortStamp::NO_OFFSET).then_some(offset), form }
    }
}

/// Nearly every line needs this, so it counts the days itself: from March, which puts a leap day at a year's end.
#[inline]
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

/// `+09:00`.
pub(crate) fn offset_in_words(minutes: i16) -> String {
    format!("{}{:02}:{:02}", if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60, minutes.abs() % 60)
}

/// `350 ms`, `68.4 s`, `12 min`, `3 h 5 min`.
pub fn span_in_words(span: Millis) -> String {
    let pair = |large: Millis, large_unit: &str, small: Millis, small_unit: &str| match span % large / small {
        0 => format!("{} {large_unit}", span / large),
        rest => format!("{} {large_unit} {rest} {small_unit}", span / large),
    };
    match span {
        ..SECOND => format!("{span} ms"),
        SECOND..100_000 => format!("{} s", ((span + 50) / 100) as f64 / 10.0),
        100_000..600_000 => pair(MINUTE, "min", SECOND, "s"),
        600_000..HOUR => format!("{} min", span / MINUTE),
        HOUR..DAY => pair(HOUR, "h", MINUTE, "min"),
        DAY.. => pair(DAY, "d", HOUR, "h"),
    }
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
    fn a_short_stamp_loses_nothing() {
        use DateForm::*;
        for wall in [-1, NO_TIME, midnight(9999, 12, 31).unwrap() + DAY] {
            for offset in [None, Some(0), Some(-26 * 60), Some(26 * 60)] {
                for form in [Usual, NoYear, MonthFirst, DayFirst, EitherFirst] {
                    let stamp = Stamp { wall, offset, form };
                    assert_eq!(Stamp::from(ShortStamp::from(stamp)), stamp);
                }
            }
        }
    }

    #[test]
    fn spans_read_naturally() {
        let words = [350, 6000, 68_400, 125_000, 720_500, 11_100_000, 2 * DAY].map(span_in_words);
        assert_eq!(words, ["350 ms", "6 s", "68.4 s", "2 min 5 s", "12 min", "3 h 5 min", "2 d"]);
    }
}
