//! What a caller can choose about an analysis.

use std::str::FromStr;

use globset::{GlobBuilder, GlobMatcher};
use jiff::fmt::temporal::Pieces;
use jiff::tz::{Offset, TimeZone};

use crate::Limits;
use crate::time::{self, Millis, Stamp};

/// Choices about an analysis. The default reports on everything, in the logs' own zone.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The zone of the report's times, and of the moments below that name none.
    pub zone: Option<Zone>,
    /// The zones in which logs were written. The last one that fits a file wins.
    pub input_zones: Vec<InputZone>,
    /// Leaves out what was over before this.
    pub since: Option<Moment>,
    /// Leaves out what began after this.
    pub until: Option<Moment>,
    /// Puts first the incident that is nearest to this.
    pub around: Option<Moment>,
    /// Also fills the parts of the report that grow with the logs, which pictures and timelines are drawn from.
    pub detailed: bool,
    /// Saves time and memory where only the first incidents are shown. If there are more than this, the others keep only
    /// their root, without its subjects and evidence, and findings that are in no incident are left out.
    pub incidents_in_full: Option<usize>,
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
            since: None,
            until: None,
            around: None,
            detailed: false,
            incidents_in_full: None,
            limits: Limits::default(),
            chunk_size: 256 << 10,
        }
    }
}

/// Why a zone or a moment could not be read.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct OptionError(String);

/// A time zone, parsed from `UTC`, `+09:00` or `Asia/Seoul`.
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
        let zone = match text {
            "UTC" | "utc" | "Z" => Ok(TimeZone::UTC),
            _ => jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(text),
        };
        zone.map(Self).map_err(|_| OptionError(format!("`{text}` is not a zone such as UTC, +09:00 or Europe/Berlin")))
    }
}

/// The zone of all files, or of some: `Asia/Seoul`, or `app*.log=UTC`.
#[derive(Clone, Debug)]
pub struct InputZone {
    files: Option<GlobMatcher>,
    pub(crate) zone: Zone,
}

impl InputZone {
    /// The glob may match the whole path, or any run of its parts, such as a folder's or a file's name.
    pub(crate) fn covers(&self, path: &str) -> bool {
        let Some(files) = &self.files else { return true };
        let separators = || path.match_indices(['/', '\\']).map(|(at, _)| at);
        let mut starts = std::iter::once(0).chain(separators().map(|at| at + 1));
        starts.any(|start| separators().chain([path.len()]).any(|end| start < end && files.is_match(&path[start..end])))
    }
}

impl FromStr for InputZone {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        let Some((glob, zone)) = text.rsplit_once('=') else { return Ok(Self { files: None, zone: text.parse()? }) };
        let glob = GlobBuilder::new(glob).build().map_err(|error| OptionError(error.to_string()))?;
        Ok(Self { files: Some(glob.compile_matcher()), zone: zone.parse()? })
    }
}

/// A point in time, parsed from `2024-03-05 06:07`, with optional seconds and offset, or from a date alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Moment(pub(crate) Stamp);

impl FromStr for Moment {
    type Err = OptionError;

    fn from_str(text: &str) -> Result<Self, OptionError> {
        let pieces = Pieces::parse(text.trim_matches(['[', ']', ' '])).map_err(|_| {
            OptionError(format!("`{text}` is not a time such as 2024-03-05 06:07 or 2024-03-05T06:07:08Z"))
        })?;
        let wall = time::wall(pieces.date().to_datetime(pieces.time().unwrap_or_default()));
        Ok(Self(Stamp::new(wall, pieces.to_numeric_offset().map(minutes))))
    }
}

pub(crate) fn minutes(offset: Offset) -> i16 {
    (offset.seconds() / 60) as i16
}
