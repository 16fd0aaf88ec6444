//! The time, the brokers and the partitions that an incident is about.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use foldhash::HashSet;

use crate::cluster::{Cluster, NodeId};
use crate::diagnose::episode::{Episode, Episodes};
use crate::diagnose::incident::Incident;
use crate::diagnose::state::{NodePeriod, Partition, States};
use crate::name;
use crate::time::{MINUTE, Millis};
use crate::tolerance::CLOCK_SKEW;
use crate::vocabulary::State;

/// This is twice the time in which a controller gives leaderships back by default.
pub(super) const LEADERS_RETURN_WITHIN: Millis = 10 * MINUTE;

pub(super) struct Extent<'a, 'c> {
    pub cluster: &'c Cluster<'c>,
    pub states: &'a States<'c>,
    pub incident: &'a Incident,
    pub root: &'a Episode<'c>,
    pub members: Vec<&'a Episode<'c>>,
    /// This is the incident's time, with room for clock skew on both sides.
    pub window: RangeInclusive<Millis>,
    /// These are the brokers that its episodes are about, by the ids that lists of replicas use.
    pub brokers: BTreeMap<i32, NodeId>,
    /// These are the partitions that its episodes name.
    pub partitions: HashSet<&'c str>,
}

impl<'a, 'c> Extent<'a, 'c> {
    pub(super) fn new(incident: &'a Incident, episodes: &'a Episodes<'c>, states: &'a States<'c>) -> Self {
        let root = &episodes[incident.root];
        let cluster = root.cluster();
        let members: Vec<&Episode> = incident.members.iter().map(|&member| &*episodes[member]).collect();
        let nodes = members.iter().flat_map(|episode| episode.nodes());
        let brokers = nodes.filter_map(|node| Some((cluster.nodes.broker_id(node)?, node))).collect();
        let captured = members.iter().flat_map(|episode| episode.values(name::PARTITION));
        let inferred = members.iter().filter_map(|episode| episode.detail(name::LACKING)).flatten();
        let partitions = captured.chain(inferred.filter_map(|name| Some(states.partitions.get(name)?.name))).collect();
        let window = incident.start - CLOCK_SKEW..=incident.end + CLOCK_SKEW;
        Self { cluster, states, incident, root, members, window, brokers, partitions }
    }

    /// The node's id as a replica, if it is one of the incident's brokers.
    pub(super) fn id_of_own_broker(&self, node: NodeId) -> Option<i32> {
        self.cluster.nodes.broker_id(node).filter(|id| self.brokers.contains_key(id))
    }

    /// Those that its episodes name, and those that change in its time.
    pub(super) fn touched_partitions(&self) -> Vec<Partition<'a, 'c>> {
        self.states.partitions.changing_in(&self.window, self.partitions.iter().copied())
    }

    pub(super) fn serious_members(&self) -> impl Iterator<Item = &'a Episode<'c>> {
        self.members.iter().copied().filter(|episode| episode.is_serious())
    }

    /// The periods of any node in this state that begin within the window.
    pub(super) fn node_periods(&self, state: State) -> impl Iterator<Item = &'a NodePeriod<'c>> {
        let all = &self.states.nodes;
        let from = all.partition_point(|period| period.interval.start < *self.window.start());
        let in_window = all[from..].iter().take_while(|period| period.interval.start <= *self.window.end());
        in_window.filter(move |period| period.state == state)
    }
}
