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
    pub groups: Vec<Group<'c>>,
    pub assignments: Vec<Assignment<'c>>,
    /// These are the times, in order, of the records about trouble of partitions and groups that has no end.
    unended: Vec<Millis>,
}

impl<'c> States<'c> {
    pub(super) fn replay(cluster: &'c Cluster) -> Self {
        let (nodes, partitions, groups) =
            (nodes::replay(cluster), Partitions::replay(cluster), groups::replay(cluster));
        let mut unended: Vec<Millis> = partitions.iter().flat_map(Partition::times_of_unended_trouble).collect();
        let rounds = groups.iter().filter_map(|group| group.rebalances.last()).map(|last| last.interval());
        unended.extend(rounds.filter(|round| round.end.is_none()).map(|round| round.start));
        unended.sort_unstable();
        let (absences, truncations) = (Absences::new(&nodes), truncations::find(cluster));
        Self { nodes, absences, partitions, truncations, groups, assignments: configs::replay(cluster), unended }
    }

    pub(super) fn has_unended_trouble_in(&self, window: RangeInclusive<Millis>) -> bool {
        let first = self.unended.partition_point(|time| time < window.start());
        self.unended.get(first).is_some_and(|time| window.contains(time))
    }
}
