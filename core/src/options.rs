//! What a caller can choose about an analysis.

use std::str::FromStr;

use jiff::fmt::temporal::{DateTimeParser, DateTimePrinter, Pieces};
use jiff::tz::{Offset, TimeZone};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use crate::glob::PathGlob;
use crate::record::stamp;
use crate::time::{self, DateForm, Millis, Stamp};
use crate::{Baseline, Limits};

/// Choices about an analysis. The default reports on everything, in the logs' own zone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The zone of the report's times, and of the moments below that name none.
    pub zone: Option<Zone>,
    /// The zones in which logs were written. The last one that fits a file wins.
    pub input_zones: Vec<InputZone>,
    /// The clusters that files belong to, whatever they say themselves. The last one that fits a file wins.
    pub clusters: Vec<ClusterName>,
    /// Leaves out what was over before this.
    pub since: Option<Moment>,
    /// Leaves out what began after this.
    pub until: Option<Moment>,
    /// Puts first the incident that is nearest to this.
    pub around: Option<Moment>,
    /// Also fills the parts of the report that grow with the logs, which pictures and timelines are drawn from.
    pub detailed: bool,
    /// Saves memory where a detailed report is made for one use only.
    pub details_for: DetailsFor,
    /// Saves time and memory where only the first incidents are shown. If there are more than this, the others keep only
    /// their root, without its subjects and evidence and mostly without its exception, and findings that are in no
    /// incident are left out. A report of up to 20 records is always whole.
    pub incidents_in_full: Option<usize>,
    /// Saves time where only the incidents are shown. If there is any, the findings that are in none are left out.
    pub only_incidents: bool,
    /// A good run. What it holds too is background, and the report says what differs.
    pub baseline: Option<Baseline>,
    /// Bounds on the time and memory that an input can take.
    pub limits: Limits,
    /// The bytes that a thread scans at a time. Has no effect on the report.
    #[doc(hidden)]
    pub chunk_size: usize,
}

impl Default for Options {
    fn default() -> Self {
        // Small enough to stay in a core's own cache between the passes over it.
        Self {
            zone: None,
            input_zones: Vec::new(),
            clusters: Vec::new(),
            since: None,
            until: None,
            around: None,
            detailed: false,
            details_for: DetailsFor::default(),
            incidents_in_full: None,
            only_incidents: false,
            baseline: None,
            limits: Limits::default(),
            chunk_size: 256 << 10,
        }
    }
}

/// What a detailed report will be used for. It leaves out what that does not need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DetailsFor {
    /// Nothing is left out.
    #[default]
    Anything,
    /// Text, Markdown or HTML, redacted or not. Away from the incidents, it has each event's text only once.
    Document,
    /// A timeline that is not redacted. It has no history and no names, and its findings have no subjects or evidence.
    Timeline,
}

/// Why a zone or a moment could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct OptionError(pub(crate) String);

/// A time zone, parsed from `UTC`, `+09:00`, `UTC+9` or `Asia/Seoul`. The last three are all east of Greenwich.
#[derive(Clone, Debug, PartialEq)]
pub struct Zone(TimeZone);

impl Zone {
    pub(crate) fn offset_at_instant(&self, instant: Millis) -> i16 {
        minutes(self.0.to_offset(time::timestamp(instant)))
    }

    pub(crate) fn offset_at_wall(&self, wall: Millis) -> i16 {
        let instant = self.0.to_timestamp(time::civil(wall));
        instant.map_or(0, |instant| ((wall - instant.as_millisecond()) / time::MINUTE) as i16)
    }
}

impl FromStr for Zone {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        let name = text.trim_matches(['(', ')', ' ']);
        let zone = match stamp::typed_offset(name) {
            Some(minutes) => Offset::from_seconds(i32::from(minutes) * 60).ok().map(TimeZone::fixed),
            // The parser below would take it for a POSIX rule, in which plus means west.
            None if stamp::names_an_offset(name) => None,
            None => DateTimeParser::new().parse_time_zone(name).ok(),
        };
        zone.map(Self)
            .ok_or_else(|| OptionError(format!("`{text}` is not a zone such as UTC, +09:00 or Europe/Berlin")))
    }
}

impl Serialize for Zone {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        DateTimePrinter::new().time_zone_to_string(&self.0).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Zone {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        DateTimeParser::new().parse_time_zone(String::deserialize(deserializer)?).map(Self).map_err(de::Error::custom)
    }
}

/// The zone of all files, or of some: `Asia/Seoul`, or `app*.log=UTC`.
#[derive(Clone, Debug)]
pub struct InputZone {
    files: Option<PathGlob>,
    pub(crate) zone: Zone,
}

impl InputZone {
    /// Its glob, if that matches none of these paths, which is most likely a typing error.
    pub fn unmatched_glob<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> Option<&str> {
        self.files.as_ref()?.if_unmatched(paths)
    }

    pub(crate) fn covers(&self, path: &str) -> bool {
        self.files.as_ref().is_none_or(|files| files.covers(path))
    }
}

impl FromStr for InputZone {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        let Some((glob, zone)) = text.rsplit_once('=') else { return Ok(Self { files: None, zone: text.parse()? }) };
        Ok(Self { files: Some(PathGlob::new(glob).map_err(OptionError)?), zone: zone.parse()? })
    }
}

/// The cluster that some files belong to: `prod-*=production`. The glob can also match a pod or a host in a file that
/// holds several.
#[derive(Clone, Debug)]
pub struct ClusterName {
    files: PathGlob,
    name: String,
}

impl ClusterName {
    /// Its glob, if that matches none of these paths, which is most likely a typing error.
    pub fn unmatched_glob<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> Option<&str> {
        self.files.if_unmatched(paths)
    }

    pub(crate) fn covers(&self, path: &str, machine: &str) -> bool {
        self.files.covers(path) || self.files.covers(machine)
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }
}

impl FromStr for ClusterName {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        let Some((glob, name)) = text.rsplit_once('=').filter(|(glob, name)| !glob.is_empty() && !name.is_empty())
        else {
            return Err(OptionError(format!("`{text}` is not a glob and a name, such as 'prod-*=production'")));
        };
        Ok(Self { files: PathGlob::new(glob).map_err(OptionError)?, name: name.to_owned() })
    }
}

/// A point in time, parsed from `2024-03-05 06:07`, with optional seconds and zone, from a date alone, or from a
/// log's stamp that can be read in only one way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment {
    stamp: Stamp,
    is_by_own_clock: bool,
}

impl Moment {
    /// A reading of this machine's clock: milliseconds since 1970, and the minutes that its zone is east of UTC. Logs
    /// that do not show their zone are taken to be in that one.
    pub fn by_own_clock(instant: i64, offset: i16) -> Self {
        let wall = time::timestamp(instant).as_millisecond() + Millis::from(offset) * time::MINUTE;
        Self { stamp: Stamp::new(wall, Some(offset)), is_by_own_clock: true }
    }

    pub(crate) fn of(stamp: Stamp) -> Self {
        Self { stamp, is_by_own_clock: false }
    }

    /// Its stamp, for a comparison with times that have a zone or have none.
    pub(crate) fn stamp(self, others_have_zone: bool) -> Stamp {
        if self.is_by_own_clock && !others_have_zone { Stamp::without_zone(self.stamp.wall) } else { self.stamp }
    }
}

impl FromStr for Moment {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        let bare = text.trim_matches(['[', ']', ' ']);
        let stamp = in_iso_form(bare).or_else(|| with_typed_zone(bare)).or_else(|| as_in_a_log(bare));
        stamp.map(Self::of).ok_or_else(|| {
            OptionError(format!("`{text}` is not a time such as 2024-03-05 06:07 or 2024-03-05T06:07:08Z"))
        })
    }
}

fn in_iso_form(text: &str) -> Option<Stamp> {
    let pieces = Pieces::parse(text).ok()?;
    let wall = time::wall(pieces.date().to_datetime(pieces.time().unwrap_or_default()));
    Some(Stamp::new(wall, pieces.to_numeric_offset().map(minutes)))
}

/// `2024-03-05 UTC+9` or `2024-03-05 06:07 (gmt-3:30)`.
fn with_typed_zone(text: &str) -> Option<Stamp> {
    let text = text.trim_end_matches(')');
    let (at, offset) = text.char_indices().find_map(|(at, _)| Some((at, stamp::typed_offset(&text[at..])?)))?;
    let time = text[..at].trim_end_matches(['(', ' ']);
    let stamp = in_iso_form(time).or_else(|| as_in_a_log(time)).filter(|stamp| stamp.offset.is_none())?;
    Some(Stamp::new(stamp.wall, Some(offset)))
}

fn as_in_a_log(text: &str) -> Option<Stamp> {
    let stamp = stamp::whole(text.as_bytes())?;
    // No other date shows here whether the day, the month or a short year comes first.
    let has_full_year = text.contains(&time::civil(stamp.wall).year().to_string());
    if has_full_year && stamp.form != DateForm::EitherFirst { Some(Stamp::new(stamp.wall, stamp.offset)) } else { None }
}

pub(crate) fn minutes(offset: Offset) -> i16 {
    (offset.seconds() / 60) as i16
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words::offset_in_words;

    fn offset_of(zone: &str) -> Option<i16> {
        Some(zone.parse::<Zone>().ok()?.offset_at_instant(1_700_000_000_000))
    }

    fn moment(text: &str) -> Option<String> {
        let Moment { stamp, .. } = text.parse().ok()?;
        Some(format!("{}{}", time::civil(stamp.wall), stamp.offset.map(offset_in_words).unwrap_or_default()))
    }

    #[test]
    fn plus_is_east() {
        for zone in ["UTC+09:00", "GMT+9", "utc+0900", "gmt+09", "UTC +9", "(UTC+09:00)", "+9", "+0900", "Asia/Seoul"] {
            assert_eq!(offset_of(zone), Some(540), "{zone}");
        }
        for zone in ["UTC-3:30", "GMT-0330", "UTC-330", "UTC\u{2212}03:30", "-03:30"] {
            assert_eq!(offset_of(zone), Some(-210), "{zone}");
        }
        for zone in ["UTC", "utc", "GMT", "Z", "UTC+0", "GMT-0", "UTC0"] {
            assert_eq!(offset_of(zone), Some(0), "{zone}");
        }
    }

    #[test]
    fn names_and_posix_rules_keep_their_meaning() {
        assert_eq!(["Etc/GMT+9", "JST-9", "EST5EDT"].map(offset_of), [Some(-540), Some(540), Some(-300)]);
    }

    #[test]
    fn a_malformed_offset_is_refused() {
        for zone in ["UTC+19", "UTC+9:7", "GMT+09:60", "UTC+5.5", "UTC+09:00:00", "UTC+", ""] {
            assert_eq!(offset_of(zone), None, "{zone}");
        }
    }

    #[test]
    fn every_printed_zone_reads_back() {
        for minutes in (-12 * 60..=14 * 60).step_by(15) {
            let printed = offset_in_words(minutes);
            for zone in [printed.clone(), format!("UTC{printed}")] {
                assert_eq!(offset_of(&zone), Some(minutes), "{zone}");
                assert_eq!(
                    moment(&format!("2024-03-05 06:07:08 {zone}")),
                    Some(format!("2024-03-05T06:07:08{printed}"))
                );
            }
        }
    }

    #[test]
    fn a_moment_can_name_its_zone_or_be_copied_from_a_log() {
        for text in [
            "2024-03-05 18:07 UTC+9",
            "2024-03-05T18:07gmt+0900",
            "2024-03-05 18:07 (UTC+09:00)",
            "2024-03-05 6:07 PM GMT+9",
            "05 Mär 2024 18:07:00 +0900",
        ] {
            assert_eq!(moment(text).as_deref(), Some("2024-03-05T18:07:00+09:00"), "{text}");
        }
        assert_eq!(moment("2024-03-05 UTC").as_deref(), Some("2024-03-05T00:00:00+00:00"));
        assert_eq!(moment("2024-03-05 06:07:08 PM").as_deref(), Some("2024-03-05T18:07:08"));
        for text in ["03/05/2024 18:07", "24/03/25 18:07:08", "2024-03-05 18:07 UTC+25", "2024-03-05 18:07Z UTC+9"] {
            assert_eq!(moment(text), None, "{text}");
        }
    }
}
