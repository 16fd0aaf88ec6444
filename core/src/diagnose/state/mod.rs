//! Replays the signals into the state of nodes, partitions and groups over time.

mod groups;
mod nodes;
mod partitions;
mod truncations;

pub(super) use self::groups::Group;
pub(super) use self::nodes::NodePeriod;
pub(super) use self::partitions::{Partition, Partitions, Standing, broker_ids};
use self::truncations::Truncation;
use crate::cluster::{Cluster, Signal};
use crate::report::{Generation, History, PartitionChange, Period, State};
use crate::time::Millis;

pub(super) struct States<'c> {
    /// In the order of their starts.
    pub nodes: Vec<NodePeriod<'c>>,
    pub partitions: Partitions<'c>,
    pub truncations: Vec<Truncation<'c>>,
    pub groups: Vec<Group<'c>>,
}

/// The time spent in some state.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'c> {
    pub opened_by: &'c Signal,
    pub start: Millis,
    /// `None` if the logs do not show it.
    pub end: Option<Millis>,
}

impl<'c> Stretch<'c> {
    fn from(line: &'c Signal) -> Self {
        Self { opened_by: line, start: line.time, end: None }
    }

    pub(super) fn length(&self) -> Option<Millis> {
        Some(self.end? - self.start)
    }
}

impl<'c> States<'c> {
    pub(super) fn new(cluster: &'c Cluster) -> Self {
        Self {
            nodes: nodes::replay(cluster),
            partitions: Partitions::replay(cluster),
            truncations: truncations::find(cluster),
            groups: groups::replay(cluster),
        }
    }

    pub(super) fn history(&self, cluster: &Cluster) -> History {
        History {
            periods: self.periods(cluster),
            partitions: self.partition_changes(cluster),
            groups: self.generations(cluster),
        }
    }

    fn periods(&self, cluster: &Cluster) -> Vec<Period> {
        type Test = fn(&Standing) -> bool;
        let tests: [(State, Test); 3] = [
            (State::Offline, Standing::is_offline),
            (State::UnderReplicated, |standing| !standing.missing.is_empty()),
            (State::Bootstrapping, |standing| !standing.joining.is_empty()),
        ];
        let of_nodes =
            self.nodes.iter().filter_map(|period| Some((period.state, cluster.nodes.name(period.node)?, period.time)));
        let of_partitions = self.partitions.iter().flat_map(|partition| {
            tests.into_iter().flat_map(move |(state, test)| {
                partition.stretches(Millis::MIN..=Millis::MAX, test).map(move |time| (state, partition.name, time))
            })
        });
        let of_groups = (self.groups.iter())
            .flat_map(|group| group.rebalances.iter().map(|round| (State::Rebalancing, group.name, round.time)));
        let mut all: Vec<_> = of_nodes.chain(of_partitions).chain(of_groups).collect();
        all.sort_by_key(|&(state, subject, time)| (time.start, state, subject));
        let period = |(state, subject, time): (State, &str, Stretch)| {
            let (path, line) = cluster.logs.place(time.opened_by);
            let (start, end) = (cluster.clock.time(time.start)?, time.end.and_then(|end| cluster.clock.time(end)));
            Some(Period { state, subject: subject.to_owned(), start, end, path, line })
        };
        all.into_iter().filter_map(period).collect()
    }

    fn partition_changes(&self, cluster: &Cluster) -> Vec<PartitionChange> {
        let changes = self.partitions.iter().flat_map(|one| one.changes().map(move |change| (one.name, change)));
        let mut changes: Vec<_> = changes.collect();
        changes.sort_by_key(|&(name, (line, _))| (line.time, name));
        let change = |(name, (signal, standing)): (&str, (&Signal, &Standing))| {
            let (path, line) = cluster.logs.place(signal);
            let (time, leader, isr) =
                (cluster.clock.time(signal.time), standing.leader, standing.isr.as_deref().map(Vec::from));
            PartitionChange { time, partition: name.to_owned(), leader, isr, path, line }
        };
        changes.into_iter().map(change).collect()
    }

    fn generations(&self, cluster: &Cluster) -> Vec<Generation> {
        let mut settled: Vec<_> = (self.groups.iter())
            .flat_map(|group| group.rebalances.iter().filter_map(|round| Some((round.settled_by?, group.name, round))))
            .collect();
        settled.sort_by_key(|&(signal, name, _)| (signal.time, name));
        let generation = |(signal, name, round): (&Signal, &str, &groups::Rebalance)| {
            let (path, line) = cluster.logs.place(signal);
            let reason = round.reason.map(str::to_owned);
            let time = cluster.clock.time(signal.time);
            Generation { time, group: name.to_owned(), number: round.generation, reason, path, line }
        };
        settled.into_iter().map(generation).collect()
    }
}
