//! Finds the records that look like a recovery, and that what followed them undid.

use foldhash::{HashMap, HashSet};

use super::signals;
use crate::cluster::{Cluster, Signal, SourceId};
use crate::name;
use crate::time::{MINUTE, Millis};
use crate::tolerance::{CLOCK_SKEW, REFUSED_WITHIN};

/// A broker that logs trouble and is stopped again this soon never got going. One that halts has a failure of its own.
const SHORTEST_RUN: Millis = MINUTE;

pub(super) struct Relapses(HashSet<(SourceId, u32)>);

impl Relapses {
    pub(super) fn find(cluster: &Cluster) -> Self {
        let undone = refused_proposals(cluster).into_iter().chain(failed_runs(cluster));
        Self(undone.map(|signal| (signal.source(), signal.line)).collect())
    }

    pub(super) fn undid(&self, signal: &Signal) -> bool {
        self.0.contains(&(signal.source(), signal.line))
    }
}

/// A leader logs a change of the ISR before it asks for it.
fn refused_proposals<'c>(cluster: &'c Cluster) -> Vec<&'c Signal> {
    let mut refused = Vec::new();
    if signals::named(cluster, name::ISR_CHANGE_REFUSED).next().is_none() {
        return refused;
    }
    let (partitions, new_isrs) = (cluster.column(name::PARTITION), cluster.column(name::NEW_ISR));
    let mut proposals = HashMap::default();
    for (signal, is_refusal) in
        signals::labelled(cluster, [(name::PARTITION_STATE, false), (name::ISR_CHANGE_REFUSED, true)])
    {
        let replica = (signal.writer(), partitions.get(signal.message));
        if is_refusal {
            refused.extend(
                proposals.remove(&replica).filter(|asked: &&Signal| signal.time - asked.time <= REFUSED_WITHIN),
            );
        } else if new_isrs.get(signal.message).is_some() {
            proposals.insert(replica, signal);
        }
    }
    refused
}

fn failed_runs<'c>(cluster: &'c Cluster) -> Vec<&'c Signal> {
    let (mut starts, mut failed) = (HashMap::default(), Vec::new());
    for (signal, is_start) in signals::labelled(cluster, [(name::BROKER_STARTED, true), (name::NODE_DOWN, false)]) {
        if is_start {
            starts.insert(signal.writer(), signal);
        } else if let Some(start) = starts.remove(&signal.writer())
            && signal.time - start.time <= SHORTEST_RUN
            && !signal.is_alarming()
            && logged_trouble(cluster, start, signal)
        {
            failed.push(start);
        }
    }
    failed
}

/// A broker can log that it has started just after an error that leaves it useless.
fn logged_trouble(cluster: &Cluster, start: &Signal, stop: &Signal) -> bool {
    let from = cluster.signals.partition_point(|signal| signal.time < start.time - CLOCK_SKEW);
    let run = cluster.signals[from..].iter().take_while(|signal| signal.time <= stop.time);
    let mut alarming = run.filter(|signal| signal.writer() == start.writer() && signal.is_alarming());
    alarming.any(|signal| !cluster.rules.event(signal.kind()).is_some_and(|event| event.routine))
}
