//! A time as a report shows it.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Moment;
use crate::time::{Stamp, civil};
use crate::words::offset_in_words;

/// Shown as `2019-04-03T05:01:56.101+09:00`, without the offset where the zone is unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Time(pub(crate) Stamp);

impl Time {
    /// Milliseconds since 1970. A time without a zone counts as UTC, so it compares only within its report.
    pub fn as_millisecond(self) -> i64 {
        self.0.instant(0)
    }

    /// Whether the logs showed their zone.
    pub fn has_zone(self) -> bool {
        self.0.offset.is_some()
    }

    pub(crate) fn date(self) -> impl fmt::Display + PartialEq {
        civil(self.0.wall).date()
    }

    pub(crate) fn time_of_day(self) -> impl fmt::Display {
        civil(self.0.wall).strftime("%H:%M:%S")
    }

    pub(crate) fn to_the_second(self) -> String {
        format!("{} {}", self.date(), self.time_of_day())
    }

    /// The time of day.
    pub(crate) fn to_the_millisecond(self) -> impl fmt::Display {
        civil(self.0.wall).strftime("%H:%M:%S%.3f")
    }

    pub(crate) fn compare(self, moment: Moment) -> std::cmp::Ordering {
        self.since(moment).cmp(&0)
    }

    /// The milliseconds from a moment to this time. A moment without a zone is taken to be in this time's.
    pub fn since(self, moment: Moment) -> i64 {
        self.as_millisecond() - moment.stamp(self.has_zone()).instant(self.0.offset.unwrap_or(0))
    }

    pub(crate) fn offset(self) -> Option<String> {
        self.0.offset.map(offset_in_words)
    }
}

impl From<Time> for Moment {
    fn from(time: Time) -> Self {
        Self::of(time.0)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{:.3}{}", civil(self.0.wall), self.offset().unwrap_or_default())
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let moment: Moment = String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)?;
        Ok(Self(moment.stamp(true)))
    }
}
