//! Writes the state of nodes, partitions and groups over time.

use super::place::{location, path_and_line, time};
use crate::cluster::Cluster;
use crate::diagnose::{Interval, PartitionState, States};
use crate::name;
use crate::report::{Generation, History, PartitionChange, Period};
use crate::time::Millis;
use crate::vocabulary::State;

type StateTest = fn(&PartitionState) -> bool;

const PARTITION_STATES: [(State, StateTest); 3] = [
    (State::Offline, PartitionState::is_offline),
    (State::UnderReplicated, PartitionState::is_under_replicated),
    (State::Bootstrapping, PartitionState::is_bootstrapping),
];

pub(super) fn of(cluster: &Cluster, states: &States) -> History {
    History {
        periods: periods(cluster, states),
        partitions: partition_changes(cluster, states),
        groups: generations(cluster, states),
    }
}

/// Those without a date are left out.
fn periods(cluster: &Cluster, states: &States) -> Vec<Period> {
    let mut all: Vec<(State, &str, Interval)> = Vec::new();
    for period in &states.nodes {
        all.extend(cluster.nodes.name(period.node).map(|name| (period.state, name, period.interval)));
    }
    for partition in states.partitions.iter() {
        for (state, test) in PARTITION_STATES {
            let intervals = partition.intervals(Millis::MIN..=Millis::MAX, test);
            all.extend(intervals.map(|interval| (state, partition.name, interval)));
        }
    }
    for group in states.groups() {
        all.extend(group.rebalances.iter().map(|rebalance| (State::Rebalancing, group.name, rebalance.interval())));
    }
    all.sort_by_key(|&(state, subject, interval)| (interval.start, state, subject));

    let mut periods = Vec::with_capacity(all.len());
    for (state, subject, interval) in all {
        let Some(start) = time(cluster, interval.start) else { continue };
        let (path, line) = path_and_line(cluster, interval.opened_by);
        let end = interval.end.and_then(|end| time(cluster, end));
        periods.push(Period { cluster: None, state, subject: subject.to_owned(), start, end, path, line });
    }
    periods
}

fn partition_changes(cluster: &Cluster, states: &States) -> Vec<PartitionChange> {
    let mut all = Vec::new();
    for partition in states.partitions.iter() {
        all.extend(partition.changes().map(|(signal, state)| (signal, partition.name, state)));
    }
    all.sort_by_key(|&(signal, name, _)| (signal.time, name));

    let mut changes = Vec::with_capacity(all.len());
    for (signal, name, state) in all {
        let (path, line) = path_and_line(cluster, signal);
        let (time, isr) = (time(cluster, signal.time), state.isr.as_deref().map(Vec::from));
        changes.push(PartitionChange {
            cluster: None,
            time,
            partition: name.to_owned(),
            leader: state.leader,
            isr,
            path,
            line,
        });
    }
    changes
}

fn generations(cluster: &Cluster, states: &States) -> Vec<Generation> {
    let mut all = Vec::new();
    for group in states.groups() {
        all.extend(
            group.rebalances.iter().filter_map(|rebalance| Some((rebalance.settled_by?, group.name, rebalance))),
        );
    }
    all.sort_by_key(|&(signal, name, _)| (signal.time, name));

    let mut generations = Vec::with_capacity(all.len());
    for (signal, name, rebalance) in all {
        let (path, line) = path_and_line(cluster, signal);
        generations.push(Generation {
            cluster: None,
            time: time(cluster, signal.time),
            group: name.to_owned(),
            number: rebalance.generation(cluster),
            reason: rebalance
                .explained_by
                .and_then(|signal| cluster.captures(signal).get(name::REASON))
                .map(str::to_owned),
            reason_at: rebalance.explained_by.map(|signal| location(cluster, signal)),
            path,
            line,
        });
    }
    generations
}
