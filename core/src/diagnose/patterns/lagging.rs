//! The brokers that came back and did not catch up. Kafka logs nothing of that: a line that should have come did not.

use itertools::Itertools;

use crate::cluster::{Cluster, NodeId, Signal};
use crate::diagnose::inference::Inference;
use crate::diagnose::scope::Scope;
use crate::diagnose::state::{Absence, Assignment, States};
use crate::name;
use crate::rule::About;
use crate::time::{MINUTE, Millis};

/// Without a throttle to explain it, a broker is given this long to copy what it missed.
const USUAL_CATCH_UP: Millis = 10 * MINUTE;
/// Each return is set against every partition, so only the last ones of a broker are.
const MOST_RETURNS: usize = 3;

pub(super) fn after_a_return<'c>(cluster: &'c Cluster, states: &States<'c>) -> Vec<Inference<'c>> {
    let mut found = Vec::new();
    for node in cluster.nodes.known_brokers() {
        let absences = states.absences.overlapping(node, &(Millis::MIN..=Millis::MAX));
        let mut until = Millis::MAX;
        for absence in absences.iter().rev().take(MOST_RETURNS) {
            found.extend(after(cluster, states, node, (absence, until)));
            until = absence.interval.start;
        }
    }
    found
}

/// The broker's next absence begins at `until`.
fn after<'c>(
    cluster: &'c Cluster,
    states: &States<'c>,
    node: NodeId,
    (absence, until): (&Absence<'c>, Millis),
) -> Option<Inference<'c>> {
    let id = cluster.nodes.broker_id(node)?;
    let back = absence.interval.end.filter(|_| !absence.ends_at_sign_of_life)?;
    let throttle = throttle_at(states, back);
    let lag_limit: Millis =
        Scope::of(cluster, absence.interval.opened_by, About::Broker).setting(name::LAG_LIMIT)?.parse().ok()?;

    let mut lacking: Vec<(&str, Millis)> = Vec::new();
    let mut returns: Vec<Option<&Signal>> = Vec::new();
    for partition in states.partitions.iter() {
        let Some(lack) = partition.intervals(back..=back, |state| state.missing.contains(&id)).next() else { continue };
        let leader =
            partition.before(back + 1).and_then(|state| state.leader).and_then(|id| cluster.nodes.broker_with_id(id));
        let Some(watched) = lack.end.or(leader.and_then(|leader| cluster.span_of_node(leader)).map(|span| span.last))
        else {
            continue;
        };
        // One that caught up under the same throttle was only slow, as it was meant to be.
        let needed_help = lack.end.is_none_or(|end| throttle.is_some_and(|before| is_lifted_by(states, before, end)));
        let patience = match throttle {
            None => USUAL_CATCH_UP,
            Some(_) if lack.end.is_some() => lag_limit,
            Some(_) => lag_limit.saturating_mul(2),
        };
        if watched.min(until) - back > patience && needed_help && lack.start >= absence.interval.start - MINUTE {
            lacking.push((partition.name, watched.min(until)));
            let mut changes = partition.changes().map(|(signal, _)| signal);
            returns.push(changes.find(|signal| Some(signal.time) == lack.end && signal.time <= until));
        }
    }
    let watched = lacking.iter().map(|&(_, watched)| watched).max()?;
    let mut signals: Vec<&Signal> = vec![absence.interval.opened_by];
    signals.extend(throttle.map(|throttle| throttle.signal).filter(|signal| signal.time >= absence.interval.start));
    let rule = if throttle.is_some() { name::REPLICATION_THROTTLED } else { name::REPLICA_NOT_CATCHING_UP };
    let last_return = returns.into_iter().collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().max());
    let inference = Inference::new(rule, Some(node), signals).until(watched).recovered_by(last_return);
    let inference = inference.with(name::LACKING, lacking.iter().map(|&(name, _)| name));
    Some(inference.with(name::WAITED, [(watched - back).to_string()]).with(name::NEW, throttle.and_then(|it| it.new)))
}

/// The lowest replication rate that any broker had been given by then.
fn throttle_at<'a, 'c>(states: &'a States<'c>, time: Millis) -> Option<&'a Assignment<'c>> {
    let earlier = states.assignments.iter().take_while(|it| it.signal.time <= time);
    let rates: Vec<_> = earlier.filter(|it| it.setting.ends_with(name::THROTTLED_RATE)).collect();
    let mut in_force: Vec<_> = rates.into_iter().rev().unique_by(|rate| (rate.entity, rate.setting)).collect();
    in_force.reverse();
    in_force
        .into_iter()
        .filter_map(|rate| Some((rate.new?.parse::<u64>().ok()?, rate)))
        .min_by_key(|&(bytes, _)| bytes)
        .map(|(_, rate)| rate)
}

fn is_lifted_by(states: &States, rate: &Assignment, time: Millis) -> bool {
    let from = states.assignments.partition_point(|it| it.signal <= rate.signal);
    let mut later = states.assignments[from..].iter().take_while(|it| it.signal.time <= time);
    later.any(|it| it.entity == rate.entity && it.setting == rate.setting)
}
