//! The results of the first two steps, which know sources and stamps but no nodes or zones.

use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use super::by_source::BySource;
use super::catalog::Catalog;
use super::source::SourceId;
use crate::known::Known;
use crate::scan::{Activity, Run, SampleLine, ScannedSignal, StampBounds};
use crate::time::{Millis, Stamp, StampRange, is_dated};

/// The sources with their stamps as they were written: some lack a year, or have the day and the month in an unknown
/// order, and a signal can have none.
pub(in crate::cluster) struct Joined {
    pub catalog: Catalog,
    pub bounds: IndexVec<SourceId, StampBounds>,
    pub signals: BySource<ScannedSignal>,
    pub runs: BySource<Activity>,
    pub samples: BySource<SampleLine>,
}

/// The sources once every stamp says all that can be known of its date.
pub(in crate::cluster) struct Dated {
    pub catalog: Catalog,
    pub signals: BySource<ScannedSignal>,
    pub times: LocalTimes,
}

/// When each source has records, by its writer's own clock.
pub(in crate::cluster) struct LocalTimes {
    /// A source without stamps has no span.
    pub spans: IndexVec<SourceId, Option<StampRange>>,
    pub assumptions: IndexVec<SourceId, Vec<DateAssumption>>,
    pub restampings: IndexVec<SourceId, Restamping>,
    pub runs: BySource<Activity>,
    pub samples: BySource<SampleLine>,
}

impl LocalTimes {
    pub(in crate::cluster) fn dated_span(&self, source: SourceId) -> Option<StampRange> {
        self.spans[source].filter(|span| is_dated(span.first.wall))
    }

    pub(in crate::cluster) fn dated_runs(&self, source: SourceId) -> impl Iterator<Item = Run> + Clone {
        self.runs.of(source).filter(|activity| is_dated(activity.start().wall)).flat_map(|activity| activity.runs())
    }

    /// Changes the stamps of a source's runs and samples.
    pub(in crate::cluster) fn restamp(&mut self, source: SourceId, change: impl Fn(Stamp) -> Stamp) {
        self.runs.update(source, |run| run.move_to(change(run.start())));
        self.samples.update(source, |line| line.stamp = change(line.stamp.into()).into());
    }
}

/// What was done to a source's stamps, so that the same can be done to those of records that are read again.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(in crate::cluster) struct Restamping {
    pub is_day_first: bool,
    /// A stamp without a year falls within half a year of this.
    pub near: Millis,
    /// The source mixes stamps with a zone and without, and the latter are this many minutes east.
    pub local_offset: Option<i16>,
    /// Each second pass through a repeated hour starts at this line and this reading of the clock. There is no list
    /// where the offset cannot have changed.
    pub second_passes: Option<Vec<(u32, Millis)>>,
}

/// Something that a source's stamps left open, and how it was decided.
#[derive(Clone, Copy)]
pub(crate) enum DateAssumption {
    DayOrder {
        is_day_first: bool,
        basis: DayOrderBasis,
    },
    /// The stamps have no year, so this one was taken from other stamps.
    Year(i16),
    /// The stamps have no year, and no others give one.
    NoYear,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum DayOrderBasis {
    NearOtherFiles,
    KeepsDaysTogether,
    Nothing,
}

impl DateAssumption {
    pub(crate) fn known(self) -> Known {
        match self {
            Self::DayOrder { basis: DayOrderBasis::Nothing, .. } | Self::NoYear => Known::Assumed,
            Self::DayOrder { .. } | Self::Year(_) => Known::Inferred,
        }
    }
}
