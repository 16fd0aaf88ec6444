//! The running brokers that were cut off from others, going by who could not reach whom.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::own_causes::OwnCauses;
use crate::cluster::{Cluster, NodeId, Signal};
use crate::diagnose::episode::Episode;
use crate::diagnose::inference::Inference;
use crate::diagnose::signals;
use crate::diagnose::state::States;
use crate::name;
use crate::time::{MINUTE, Millis, SECOND};
use crate::tolerance::{AFTERMATH, CLOCK_SKEW};
use crate::vocabulary::State;

/// Failures between brokers that are no further apart than this are of one outage.
const QUIET: Millis = MINUTE;
/// A broker that wakes from a stall complains of all others at once, and is then well. One that is cut off goes on.
const SHORTEST_OWN_COMPLAINT: Millis = 8 * SECOND;
const TELLING_STALL: Millis = 3 * SECOND;
/// With a single peer, each side must have failed for this long.
const SHORTEST_MUTUAL: Millis = 30 * SECOND;

/// A record by which one running broker could not get through to another.
#[derive(Clone, Copy)]
struct Failure<'c> {
    signal: &'c Signal,
    from: NodeId,
    to: NodeId,
    /// A connection or a request failed. Otherwise a follower only fell behind, which a slow one does too.
    is_of_the_connection: bool,
}

impl Failure<'_> {
    fn touches(&self, node: NodeId) -> bool {
        self.from == node || self.to == node
    }
}

/// `explained` are the brokers that others could not reach for a known reason.
pub(super) fn partitions<'c>(
    cluster: &'c Cluster,
    own_causes: &OwnCauses,
    states: &States<'c>,
    explained: &[Inference<'c>],
) -> Vec<Inference<'c>> {
    let failures = failures(cluster, states);
    let outages = failures.chunk_by(|a, b| b.signal.time - a.signal.time <= QUIET);
    let mut found: Vec<_> = outages.filter_map(|outage| partition(cluster, own_causes, states, outage)).collect();
    for other in explained {
        // The partitions are in time order and do not overlap each other.
        let first = found.partition_point(|partition| partition.last < other.signals[0].time);
        let end = found.partition_point(|partition| partition.signals[0].time <= other.last).max(first);
        found.extract_if(first..end, |partition| other.overlaps(partition)).for_each(drop);
    }
    found
}

fn failures<'c>(cluster: &'c Cluster, states: &States<'c>) -> Vec<Failure<'c>> {
    let starts = signals::labelled(cluster, [(name::BROKER_STARTING, ()), (name::BROKER_STARTED, ())]);
    let starts = starts.map(|(signal, ())| (signal.writer(), signal.time)).into_group_map();
    let events = [(name::PEER_UNREACHABLE, true), (name::PEER_UNANSWERING, true), (name::FOLLOWER_DROPPED, false)];
    let mut failures = Vec::new();
    for (signal, is_of_the_connection) in signals::labelled(cluster, events) {
        let (writer, Some(subject)) = (signal.writer(), signal.broker()) else { continue };
        let mut own_starts = [writer, subject].into_iter().filter_map(|node| starts.get(&node));
        // A broker is registered a moment before it listens.
        let is_starting = own_starts.any(|starts| {
            let next = starts.partition_point(|&start| start < signal.time - AFTERMATH);
            starts.get(next).is_some_and(|&start| start <= signal.time + AFTERMATH)
        });
        if !is_starting && [writer, subject].iter().all(|&node| may_be_running(cluster, states, node, signal.time)) {
            let (from, to) = if is_of_the_connection { (writer, subject) } else { (subject, writer) };
            failures.push(Failure { signal, from, to, is_of_the_connection });
        }
    }
    failures
}

fn may_be_running(cluster: &Cluster, states: &States, node: NodeId, time: Millis) -> bool {
    let absences = states.absences.overlapping(node, &(time - AFTERMATH..=time + AFTERMATH));
    cluster.nodes.is_known_broker(node) && absences.iter().all(|absence| absence.state != State::Down)
}

/// A broker that merely is not heard of may be dead.
fn has_logs_at(cluster: &Cluster, node: NodeId, time: Millis) -> bool {
    cluster.span_of_node(node).is_some_and(|span| span.first <= time && time <= span.last + AFTERMATH)
}

fn partition<'c>(
    cluster: &'c Cluster,
    own_causes: &OwnCauses,
    states: &States,
    outage: &[Failure<'c>],
) -> Option<Inference<'c>> {
    let (outage, of_the_unheard): (Vec<Failure>, Vec<Failure>) =
        outage.iter().partition(|it| [it.from, it.to].iter().all(|&node| has_logs_at(cluster, node, it.signal.time)));
    let (of_itself, outage): (Vec<Failure>, Vec<Failure>) = outage.iter().partition(|it| it.from == it.to);
    let outage = outage.as_slice();
    let (first, last) = (outage.first()?, outage.last()?);
    // The broker that is cut off has a part in every failure, and the others reach each other.
    let in_all: Vec<NodeId> =
        [first.from, first.to].into_iter().filter(|&node| outage.iter().all(|it| it.touches(node))).collect();
    let node = match in_all[..] {
        // A broker that cannot reach itself either is not listening, or advertises a wrong address.
        [node] if of_itself.iter().any(|it| it.touches(node)) => return None,
        [node] if is_cut_off(outage, node, &returns_to_an_isr(cluster, states, node, outage)) => Some(node),
        [a, b] if [a, b].iter().all(|&node| complains_for(outage, node, SHORTEST_MUTUAL, true)) => None,
        _ => return None,
    };
    let during = first.signal.time - AFTERMATH..=last.signal.time;
    let mut own = in_all.iter().flat_map(|&node| own_causes.overlapping(node, during.clone()));
    if own.any(explains_it) || !outage.iter().any(|it| it.is_of_the_connection) {
        return None;
    }
    let peers: BTreeSet<NodeId> =
        outage.iter().flat_map(|it| [it.from, it.to]).filter(|&peer| Some(peer) != node).collect();
    let names = peers.iter().filter_map(|&peer| cluster.nodes.name(peer)).sorted();
    let inference = Inference::new(name::NETWORK_PARTITION, node, outage.iter().map(|it| it.signal).collect());
    let healed =
        signals::named_in(cluster, name::PEER_REACHED, last.signal.time - AFTERMATH..=last.signal.time + QUIET);
    let mut healed = healed.filter(|signal| {
        in_all.contains(&signal.writer()) || signal.broker().is_some_and(|node| in_all.contains(&node))
    });
    // A leader also logs the ISR that is left after it has dropped a follower.
    let healed = healed.find(|signal| {
        !outage.iter().any(|it| !it.is_of_the_connection && (signal.time - it.signal.time).abs() <= SECOND)
    });
    let unheard: BTreeSet<NodeId> = of_the_unheard
        .iter()
        .filter(|it| during.contains(&it.signal.time))
        .flat_map(|it| [it.from, it.to])
        .filter(|other| !peers.contains(other) && !in_all.contains(other))
        .collect();
    let inference = inference
        .recovered_by(healed)
        .about_too(peers.iter().chain(&unheard).copied())
        .with(if node.is_some() { name::PEERS } else { name::PAIR }, names)
        .with(name::UNHEARD, unheard.iter().filter_map(|&other| cluster.nodes.name(other)).sorted());
    Some(inference)
}

/// A broker that is short of CPU shows it only in the pauses that happen to be measured, and those can be short.
fn explains_it(own: &Episode) -> bool {
    own.is_serious() || own.longest().is_some_and(|it| it.duration() >= TELLING_STALL)
}

/// A broker that stalls again and again complains at each waking, and traffic flows in between.
fn is_cut_off(outage: &[Failure], node: NodeId, returns: &[Millis]) -> bool {
    let mut apart = outage.to_vec();
    apart.retain(|it| {
        returns_by(returns, it.signal.time - CLOCK_SKEW) == returns_by(returns, it.signal.time + CLOCK_SKEW)
    });
    let mut unbroken = apart.chunk_by(|a, b| returns_by(returns, a.signal.time) == returns_by(returns, b.signal.time));
    unbroken.any(|run| complains_for(run, node, SHORTEST_OWN_COMPLAINT, false) || is_unreachable_while_awake(run, node))
}

fn returns_by(returns: &[Millis], time: Millis) -> usize {
    returns.partition_point(|&back| back < time)
}

/// The times in the outage at which the broker had caught up with a leader again, in order.
fn returns_to_an_isr(cluster: &Cluster, states: &States, node: NodeId, outage: &[Failure]) -> Vec<Millis> {
    let (Some(id), Some(first), Some(last)) = (cluster.nodes.broker_id(node), outage.first(), outage.last()) else {
        return Vec::new();
    };
    let during = first.signal.time..=last.signal.time;
    let changing = states.partitions.changing_in(&(during.start() - CLOCK_SKEW..=during.end() + CLOCK_SKEW), []);
    let lacks = changing.iter().flat_map(|it| it.intervals(during.clone(), |state| state.missing.contains(&id)));
    lacks.filter_map(|lack| lack.end).sorted().collect()
}

fn complains_for(outage: &[Failure], node: NodeId, least: Millis, must_be_of_connections: bool) -> bool {
    let own =
        outage.iter().filter(|it| it.signal.writer() == node && (it.is_of_the_connection || !must_be_of_connections));
    let times: Vec<Millis> = own.map(|it| it.signal.time).collect();
    // Two bursts far apart are two wakings.
    times.chunk_by(|a, b| b - a <= SHORTEST_MUTUAL).any(|run| run[run.len() - 1] - run[0] >= least)
}

/// A leader that stalls drops its followers when it wakes, after they have failed. One that only cannot be reached
/// drops them while they go on failing.
fn is_unreachable_while_awake(outage: &[Failure], leader: NodeId) -> bool {
    let drops = outage.iter().filter(|it| !it.is_of_the_connection && it.to == leader);
    let still_failing = drops.unique_by(|drop| drop.from).filter(|drop| {
        let mut failures = outage.iter().filter(|it| it.is_of_the_connection && it.from == drop.from);
        failures.any(|it| it.signal.time - drop.signal.time >= SHORTEST_OWN_COMPLAINT)
    });
    still_failing.count() > 1
}
