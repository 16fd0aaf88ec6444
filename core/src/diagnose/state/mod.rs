//! Replays the signals into the state of nodes, partitions and groups over time.

mod absences;
mod claim;
mod configs;
mod groups;
mod interval;
mod nodes;
mod partition;
mod partitions;
mod truncations;

use std::ops::RangeInclusive;
use std::sync::OnceLock;

pub(crate) use self::absences::Absence;
use self::absences::Absences;
pub(crate) use self::claim::broker_ids;
pub(crate) use self::configs::{Assignment, Entity};
use self::groups::Group;
pub(crate) use self::interval::Interval;
pub(crate) use self::nodes::NodePeriod;
pub(crate) use self::partition::{Partition, PartitionState};
use self::partitions::Partitions;
pub(crate) use self::truncations::Truncation;
use crate::cluster::Cluster;
use crate::time::Millis;

pub(crate) struct States<'c> {
    /// They are in the order of their starts.
    pub nodes: Vec<NodePeriod<'c>>,
    pub absences: Absences<'c>,
    pub partitions: Partitions<'c>,
    pub truncations: Vec<Truncation<'c>>,
    pub assignments: Vec<Assignment<'c>>,
    cluster: &'c Cluster<'c>,
    groups: OnceLock<Vec<Group<'c>>>,
    /// These are the times, in order, of the records about trouble of partitions and groups that may have no end.
    unended: Vec<Millis>,
}

impl<'c> States<'c> {
    pub(super) fn replay(cluster: &'c Cluster) -> Self {
        let (nodes, partitions) = (nodes::replay(cluster), Partitions::replay(cluster));
        let mut unended: Vec<Millis> = partitions.iter().flat_map(Partition::times_of_unended_trouble).collect();
        unended.extend(groups::possibly_unended(cluster));
        unended.sort_unstable();
        let (absences, truncations) = (Absences::new(&nodes), truncations::find(cluster));
        let assignments = configs::replay(cluster);
        Self { nodes, absences, partitions, truncations, assignments, cluster, groups: OnceLock::new(), unended }
    }

    /// Routine rebalances can be most of the signals, so they are replayed only once something asks about a group.
    pub(crate) fn groups(&self) -> &[Group<'c>] {
        self.groups.get_or_init(|| groups::replay(self.cluster))
    }

    pub(super) fn may_have_unended_trouble_in(&self, window: RangeInclusive<Millis>) -> bool {
        let first = self.unended.partition_point(|time| time < window.start());
        self.unended.get(first).is_some_and(|time| window.contains(time))
    }
}
