//! Each consumer group's rebalances.

use foldhash::fast::RandomState;
use indexmap::IndexMap;

use super::interval::Interval;
use crate::captures::ValueHash;
use crate::cluster::{Cluster, Role, Signal};
use crate::diagnose::signals;
use crate::known::Known;
use crate::name;
use crate::time::{HOUR, MINUTE, Millis};

/// A rebalance ends within `max.poll.interval.ms`. One that seems to last longer had its end in a file that is missing.
const LONGEST_REBALANCE: Millis = HOUR;
/// This is the default of that setting.
const USUAL_LIMIT: Millis = 5 * MINUTE;

pub(crate) struct Group<'c> {
    pub name: &'c str,
    /// They are in time order.
    pub rebalances: Vec<Rebalance<'c>>,
}

pub(crate) struct Rebalance<'c> {
    pub opened_by: &'c Signal,
    /// The last record that is a part of it, once it has settled.
    ended_by: Option<&'c Signal>,
    /// The members go on after the coordinator is done, so its end is inferred.
    goes_on: bool,
    /// This record gives the reason.
    pub explained_by: Option<&'c Signal>,
    pub settled_by: Option<&'c Signal>,
}

impl<'c> Rebalance<'c> {
    pub(crate) fn interval(&self) -> Interval<'c> {
        let known = if self.goes_on { Known::Inferred } else { Known::Seen };
        Interval { end: self.ended_by.map(|signal| signal.time), known, ..Interval::opened_by(self.opened_by) }
    }

    pub(crate) fn generation(&self, cluster: &Cluster) -> Option<u64> {
        generation(cluster, self.settled_by?)
    }
}

fn generation(cluster: &Cluster, signal: &Signal) -> Option<u64> {
    cluster.captures(signal).get(name::GENERATION)?.parse().ok()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Change {
    Rebalancing,
    Settled,
    Assigned,
}

/// What a record says of a group. It is read at once, while the record is at hand in the cache.
struct Step<'c> {
    signal: &'c Signal,
    time: Millis,
    change: Change,
    is_by_coordinator: bool,
    has_reason: bool,
    goes_on: bool,
}

/// The times at which a rebalance can have begun that has no end. It takes no replay, and so has some that did end.
pub(super) fn possibly_unended<'c>(cluster: &'c Cluster) -> impl Iterator<Item = Millis> + use<'c> {
    let openings = signals::named(cluster, name::GROUP_REBALANCING);
    openings.filter(|opening| may_be_under_way(cluster, opening)).map(|opening| opening.time)
}

pub(super) fn replay<'c>(cluster: &'c Cluster) -> Vec<Group<'c>> {
    let events = [
        (name::GROUP_REBALANCING, Change::Rebalancing),
        (name::GROUP_SETTLED, Change::Settled),
        (name::PARTITIONS_ASSIGNED, Change::Assigned),
    ];
    let mut by_group: IndexMap<ValueHash, Vec<Step>, RandomState> = IndexMap::default();
    let names = cluster.column(name::GROUP);
    let [has_reason, goes_on] = [name::REASON, name::GOES_ON].map(|name| cluster.column(name));
    for (signal, change) in signals::labelled(cluster, events) {
        let Some(group) = names.get(signal.message) else { continue };
        by_group.entry(group).or_default().push(Step {
            signal,
            time: signal.time,
            change,
            is_by_coordinator: cluster.nodes.role(signal.writer()) == Role::Broker,
            has_reason: has_reason.has(signal.message),
            goes_on: goes_on.has(signal.message),
        });
    }
    let mut groups = Vec::new();
    for mut steps in by_group.into_values() {
        let name = cluster.captures(steps[0].signal).get(name::GROUP).unwrap_or_default();
        // Members hear of a rebalance late, each at its own time, so they count only without the coordinator's log.
        if steps.iter().any(|step| step.is_by_coordinator) {
            steps.retain(|step| step.change == Change::Assigned || step.is_by_coordinator);
        }
        groups.push(Group { name, rebalances: rebalances(cluster, &steps) });
    }
    groups
}

fn rebalances<'c>(cluster: &'c Cluster, steps: &[Step<'c>]) -> Vec<Rebalance<'c>> {
    let mut rebalances: Vec<Rebalance> = Vec::new();
    // The last of those began then.
    let mut start = 0;
    for &Step { signal, time, change, has_reason, goes_on, .. } in steps {
        if change == Change::Assigned {
            // Under the consumer protocol, the members go on handing over partitions after the coordinator is done.
            if let Some(last) = rebalances.last_mut().filter(|last| last.goes_on && time - start <= USUAL_LIMIT) {
                last.ended_by = Some(signal);
            }
            continue;
        }
        match rebalances.last() {
            Some(last) if last.settled_by.is_none() && time - start <= LONGEST_REBALANCE => {}
            // Another member reports the same outcome.
            Some(last)
                if last.settled_by.is_some()
                    && change == Change::Settled
                    && last.generation(cluster) == generation(cluster, signal) =>
            {
                continue;
            }
            _ => {
                let (explained_by, settled_by, ended_by) = Default::default();
                rebalances.push(Rebalance { opened_by: signal, explained_by, settled_by, ended_by, goes_on: false });
                start = time;
            }
        }
        let Some(current) = rebalances.last_mut() else { continue };
        current.explained_by = current.explained_by.or(has_reason.then_some(signal));
        if change == Change::Settled {
            (current.ended_by, current.settled_by, current.goes_on) = (Some(signal), Some(signal), goes_on);
        }
    }
    let last = rebalances.pop().filter(|last| last.settled_by.is_some() || may_be_under_way(cluster, last.opened_by));
    rebalances.retain(|rebalance| rebalance.settled_by.is_some());
    rebalances.extend(last);
    rebalances.shrink_to_fit();
    rebalances
}

fn may_be_under_way(cluster: &Cluster, opening: &Signal) -> bool {
    cluster.span_of_node(opening.writer()).is_none_or(|span| span.last - opening.time <= USUAL_LIMIT)
}
