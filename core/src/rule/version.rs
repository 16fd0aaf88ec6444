//! Kafka versions and ranges of them. Not semver: releases before 1.0 have four parts.

use std::fmt;

use serde::Deserialize;

use crate::time::{Millis, civil, is_dated};

/// The year and the month in which each release came out. They end with the first in which KRaft was fit for
/// production, as a later date tells too little: it would suggest ZooKeeper until 4.0.
const RELEASES: [((i16, i8), [u16; 3]); 20] = [
    ((2015, 11), [0, 9, 0]),
    ((2016, 5), [0, 10, 0]),
    ((2016, 10), [0, 10, 1]),
    ((2017, 2), [0, 10, 2]),
    ((2017, 6), [0, 11, 0]),
    ((2017, 11), [1, 0, 0]),
    ((2018, 3), [1, 1, 0]),
    ((2018, 7), [2, 0, 0]),
    ((2018, 11), [2, 1, 0]),
    ((2019, 3), [2, 2, 0]),
    ((2019, 6), [2, 3, 0]),
    ((2019, 12), [2, 4, 0]),
    ((2020, 4), [2, 5, 0]),
    ((2020, 8), [2, 6, 0]),
    ((2020, 12), [2, 7, 0]),
    ((2021, 4), [2, 8, 0]),
    ((2021, 9), [3, 0, 0]),
    ((2022, 1), [3, 1, 0]),
    ((2022, 5), [3, 2, 0]),
    ((2022, 10), [3, 3, 0]),
];

/// The first three parts, which are all that wordings and defaults depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Version([u16; 3]);

impl Version {
    pub(crate) const NEWEST: Self = Self([u16::MAX; 3]);
    pub(crate) const LAST_WITH_ZOOKEEPER: Self = Self([3, u16::MAX, u16::MAX]);

    /// Reads `2.1`, `0.10.2.1` and `3.6.0-SNAPSHOT`.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        Self::padded(text, 0)
    }

    /// No version after this one can have written a log of that time.
    pub(crate) fn newest_at(time: Millis) -> Self {
        let date = civil(time);
        let next = RELEASES.get(RELEASES.partition_point(|&(month, _)| month <= (date.year(), date.month())));
        next.filter(|_| is_dated(time)).and_then(|&(_, next)| Self(next).just_below()).unwrap_or(Self::NEWEST)
    }

    fn padded(text: &str, missing: u16) -> Option<Self> {
        let digits = text.trim().split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
        let mut parts = digits.split('.').map(|part| part.parse().ok());
        Some(Self([parts.next()??, parts.next().unwrap_or(Some(missing))?, parts.next().unwrap_or(Some(missing))?]))
    }

    fn just_below(self) -> Option<Self> {
        let Self(mut parts) = self;
        let last = parts.iter().rposition(|&part| part > 0)?;
        parts[last] -= 1;
        parts[last + 1..].fill(u16::MAX);
        Some(Self(parts))
    }
}

/// Such as `>=2.2, <4`.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct VersionRange {
    oldest: Version,
    newest: Version,
    text: String,
}

impl VersionRange {
    pub(crate) fn contains(&self, version: Version) -> bool {
        (self.oldest..=self.newest).contains(&version)
    }

    pub(crate) fn newest(&self) -> Version {
        self.newest
    }

    fn parse(text: &str) -> Option<Self> {
        let mut range = Self { oldest: Version([0; 3]), newest: Version::NEWEST, text: text.to_owned() };
        for bound in text.split(',').map(str::trim) {
            if let Some(version) = bound.strip_prefix(">=") {
                range.oldest = Version::parse(version)?;
            } else if let Some(version) = bound.strip_prefix("<=") {
                range.newest = Version::padded(version, u16::MAX)?;
            } else {
                range.newest = Version::parse(bound.strip_prefix('<')?)?.just_below()?;
            }
        }
        Some(range)
    }
}

impl TryFrom<String> for VersionRange {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("`{text}` is not a range such as \"<2.8\" or \">=2.2, <=3.9\""))
    }
}

impl fmt::Display for VersionRange {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn within(version: &str, range: &str) -> bool {
        VersionRange::parse(range).unwrap().contains(Version::parse(version).unwrap())
    }

    #[test]
    fn bounds_cover_whole_release_lines() {
        assert!(within("2.7.2", "<2.8") && !within("2.8.0", "<2.8"));
        assert!(within("2.7.2", "<=2.7") && !within("2.8.0", "<=2.7"));
        assert!(within("0.10.2.1", ">=0.10.1, <1") && !within("0.9.0.1", ">=0.10.1, <1"));
        assert!(within("3.6.0-SNAPSHOT", ">=3.6"));
    }
}
