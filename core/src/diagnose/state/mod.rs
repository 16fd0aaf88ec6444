//! Replays the signals into the state of nodes, partitions and groups over time.

mod claim;
mod groups;
mod interval;
mod nodes;
mod partition;
mod partitions;
mod truncations;

pub(crate) use self::claim::broker_ids;
use self::groups::Group;
pub(crate) use self::interval::Interval;
pub(crate) use self::nodes::NodePeriod;
pub(crate) use self::partition::{Partition, PartitionState};
use self::partitions::Partitions;
pub(crate) use self::truncations::Truncation;
use crate::cluster::Cluster;

pub(crate) struct States<'c> {
    /// They are in the order of their starts.
    pub nodes: Vec<NodePeriod<'c>>,
    pub partitions: Partitions<'c>,
    pub truncations: Vec<Truncation<'c>>,
    pub groups: Vec<Group<'c>>,
}

impl<'c> States<'c> {
    pub(super) fn replay(cluster: &'c Cluster) -> Self {
        Self {
            nodes: nodes::replay(cluster),
            partitions: Partitions::replay(cluster),
            truncations: truncations::find(cluster),
            groups: groups::replay(cluster),
        }
    }
}
