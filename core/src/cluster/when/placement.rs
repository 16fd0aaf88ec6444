//! Where a source's own clock stands against the clock of all, and how that is known.

use foldhash::HashMap;
use index_vec::IndexVec;

use super::offsets::Offsets;
use crate::cluster::logs::SourceId;
use crate::cluster::who::{NodeId, Origin, PlaceId};
use crate::known::Known;
use crate::time::{Millis, Stamp};

/// What shows a source's zone, from the surest sign to none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ZoneBasis {
    /// The user gave it.
    Given,
    OwnStamps,
    /// This GC log is in the same place, and its stamps name their zone.
    GcLogBeside(SourceId),
    /// The server's start fits the start of the JVM in this GC log at one offset only.
    JvmStart(SourceId),
    /// This source logged some of the same events.
    SharedEvents(SourceId),
    /// This GC log is of another process.
    OtherGcLog(SourceId),
    /// The source is taken to be in the same zone as this one.
    OtherFile(SourceId),
    /// Only one offset makes the source overlap the others.
    Overlap,
    Nothing,
}

impl ZoneBasis {
    pub(crate) fn known(self) -> Known {
        match self {
            Self::Given | Self::OwnStamps => Known::Seen,
            Self::GcLogBeside(_) | Self::JvmStart(_) | Self::SharedEvents(_) => Known::Inferred,
            Self::OtherGcLog(_) | Self::OtherFile(_) | Self::Overlap | Self::Nothing => Known::Assumed,
        }
    }

    /// The other source that shows it, if there is one.
    pub(crate) fn evidence(self) -> Option<SourceId> {
        match self {
            Self::GcLogBeside(source)
            | Self::JvmStart(source)
            | Self::SharedEvents(source)
            | Self::OtherGcLog(source)
            | Self::OtherFile(source) => Some(source),
            Self::Given | Self::OwnStamps | Self::Overlap | Self::Nothing => None,
        }
    }
}

/// A source's zone at the time of its last record.
#[derive(Clone, Copy, Debug)]
pub(crate) struct SourceZone {
    /// It is in minutes east.
    pub offset: i16,
    /// The offset is from UTC, and not only from another file whose zone is unknown.
    pub is_from_utc: bool,
    /// The offset follows daylight saving time.
    pub can_change: bool,
    pub basis: ZoneBasis,
}

#[derive(Clone, Debug)]
pub(super) struct Placement {
    pub offsets: Offsets,
    /// The offsets are from UTC, and not only from another file whose zone is unknown.
    pub is_from_utc: bool,
    pub basis: ZoneBasis,
}

impl Placement {
    pub(super) fn from_utc(offsets: Offsets, basis: ZoneBasis) -> Self {
        Self { offsets, is_from_utc: true, basis }
    }

    #[inline]
    pub(super) fn instant(&self, stamp: Stamp) -> Millis {
        stamp.instant(self.offsets.at_wall(stamp.wall))
    }

    pub(super) fn zone_at(&self, stamp: Stamp) -> SourceZone {
        let (offset, can_change) = (self.offsets.at_wall(stamp.wall), !self.offsets.is_fixed());
        SourceZone { offset, is_from_utc: self.is_from_utc, can_change, basis: self.basis }
    }
}

/// The sources that have one place and one main writer share a clock.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct ClockGroup(PlaceId, Option<NodeId>);

impl ClockGroup {
    pub(super) fn of(origin: &Origin) -> Self {
        Self(origin.place, origin.main_writer)
    }
}

/// The sources' placements while some are still being looked for.
pub(super) struct PartialPlacements {
    by_source: IndexVec<SourceId, Option<Placement>>,
    groups: HashMap<ClockGroup, Vec<SourceId>>,
}

impl PartialPlacements {
    pub(super) fn new(by_source: IndexVec<SourceId, Option<Placement>>, origins: &IndexVec<SourceId, Origin>) -> Self {
        let mut groups: HashMap<_, Vec<_>> = HashMap::default();
        for (source, origin) in origins.iter_enumerated() {
            groups.entry(ClockGroup::of(origin)).or_default().push(source);
        }
        Self { by_source, groups }
    }

    pub(super) fn get(&self, source: SourceId) -> Option<&Placement> {
        self.by_source[source].as_ref()
    }

    pub(super) fn is_complete(&self) -> bool {
        self.by_source.iter().all(Option::is_some)
    }

    /// Places those of the group's sources that have no placement yet.
    pub(super) fn place_group(&mut self, group: ClockGroup, placement: &Placement) {
        for &source in &self.groups[&group] {
            self.by_source[source].get_or_insert_with(|| placement.clone());
        }
    }

    pub(super) fn finish(self) -> IndexVec<SourceId, Placement> {
        assert!(self.is_complete(), "every source has been placed");
        self.by_source.into_iter().flatten().collect()
    }
}
