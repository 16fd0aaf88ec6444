//! The one clock that all sources are put on, and the zone in which its times are shown.

use index_vec::IndexVec;
use serde::{Deserialize, Serialize};

use super::offsets::Offsets;
use super::placement::Placement;
use crate::cluster::logs::SourceId;
use crate::cluster::who::{Attributed, Role};
use crate::time::{MINUTE, Millis, Stamp, is_dated};
use crate::{Moment, Zone};

pub(crate) struct Clock {
    pub(super) placements: IndexVec<SourceId, Placement>,
    pub zone: ShownZone,
}

/// The zone in which times are shown and typed.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ShownZone {
    offsets: Offsets,
    /// If this is false, the files agree with each other, but not with any known zone.
    is_from_utc: bool,
}

impl Clock {
    /// Times are shown in the zone that was `asked` for, or else in the brokers' own if they have one.
    pub(super) fn new(logs: &Attributed, placements: IndexVec<SourceId, Placement>, asked: Option<&Zone>) -> Self {
        let leading: Vec<&Placement> = leading_sources(logs).into_iter().map(|source| &placements[source]).collect();
        let is_from_utc = leading.iter().any(|placement| placement.is_from_utc);
        let offsets = match (asked, leading.as_slice()) {
            (Some(zone), _) if is_from_utc => Offsets::Named(zone.clone()),
            (_, [first, others @ ..]) if others.iter().all(|other| are_one_zone(&first.offsets, &other.offsets)) => {
                first.offsets.clone()
            }
            _ => Offsets::fixed(0),
        };
        Self { placements, zone: ShownZone { offsets, is_from_utc } }
    }

    #[inline]
    pub(in crate::cluster) fn instant(&self, source: SourceId, stamp: Stamp) -> Millis {
        self.placements[source].instant(stamp)
    }

    /// What a source's own clock showed at an instant.
    pub(crate) fn as_written(&self, source: SourceId, instant: Millis) -> Millis {
        let offset = if is_dated(instant) { self.placements[source].offsets.at_instant(instant) } else { 0 };
        instant + Millis::from(offset) * MINUTE
    }

    pub(crate) fn moment(&self, moment: Moment) -> Millis {
        self.zone.moment(moment)
    }

    pub(crate) fn shown(&self, instant: Millis) -> Option<Stamp> {
        self.zone.shown(instant)
    }
}

impl ShownZone {
    /// A moment without a zone is in the one that is shown.
    pub(crate) fn moment(&self, moment: Moment) -> Millis {
        let stamp = moment.stamp(self.is_from_utc);
        stamp.instant(self.offsets.at_wall(stamp.wall))
    }

    /// An instant as it is shown, if it has a date.
    pub(crate) fn shown(&self, instant: Millis) -> Option<Stamp> {
        if !is_dated(instant) {
            return None;
        }
        let offset = self.offsets.at_instant(instant);
        Some(Stamp::new(instant + Millis::from(offset) * MINUTE, if self.is_from_utc { Some(offset) } else { None }))
    }
}

/// The brokers' dated sources, or all dated sources if there are no brokers'.
fn leading_sources(logs: &Attributed) -> Vec<SourceId> {
    let (mut dated, mut of_brokers) = (Vec::new(), Vec::new());
    for (source, origin) in logs.writers.origins.iter_enumerated() {
        if logs.times.dated_span(source).is_some() {
            dated.push(source);
            if origin.main_writer.is_some_and(|writer| logs.writers.nodes.role(writer) == Role::Broker) {
                of_brokers.push(source);
            }
        }
    }
    if of_brokers.is_empty() { dated } else { of_brokers }
}

/// Files of different seasons differ without being in different zones, so they are compared at the same times.
fn are_one_zone(a: &Offsets, b: &Offsets) -> bool {
    a.observed_times().chain(b.observed_times()).chain([0]).any(|time| a.at_wall(time) == b.at_wall(time))
}
