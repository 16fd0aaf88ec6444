//! The partitions that had no working leader: none at all, or one that could not serve.

use super::extent::Extent;
use super::kinds::{Impact, PartitionImpact};
use super::outages::{self, Outage, OutageKind};
use super::partitions::{belongs, collect};
use crate::diagnose::fact::Fact;
use crate::diagnose::state::{Interval, Partition, PartitionState};
use crate::known::Known;
use crate::time::{MINUTE, Millis};
use crate::tolerance::CLOCK_SKEW;

/// A partition has its leader this soon after the broker that it waited for is back.
const ELECTED_WITHIN: Millis = MINUTE;

pub(super) fn find<'c>(extent: &Extent<'_, 'c>) -> Option<Fact<'c, Impact<'c>>> {
    let outages = outages::find(extent);
    let mut unlogged = 0;
    // A leader that is out takes its partitions with it, whether or not any log says so.
    let partitions =
        if outages.is_empty() { extent.touched_partitions() } else { extent.states.partitions.iter().collect() };
    let impact = collect(extent, partitions, |partition| {
        let offline = partition.intervals(extent.window.clone(), PartitionState::is_offline);
        let mut intervals: Vec<_> = offline.filter_map(|offline| own_part(extent, partition, offline)).collect();
        let is_logged = !intervals.is_empty();
        for &outage in &outages {
            if let Some(state) = partition.before(outage.interval.start)
                && state.is_led_by(outage.broker_id)
            {
                intervals.extend(while_leader_was_out(extent, partition, state, outage));
            }
        }
        unlogged += usize::from(!is_logged && !intervals.is_empty());
        Interval::union(intervals)
    });
    Some(Impact::Leaderless(PartitionImpact { unlogged, ..impact? }).into_fact())
}

/// As much of a time without any leader as is the incident's.
fn own_part<'c>(extent: &Extent, partition: Partition<'_, 'c>, mut offline: Interval<'c>) -> Option<Interval<'c>> {
    let former_leader = partition.before(offline.start).and_then(|state| state.leader);
    let last_stated = partition.last_stated_before(offline.end.unwrap_or(Millis::MAX)).unwrap_or(offline.start);
    if !belongs(extent, partition, &offline, former_leader.is_some_and(|id| extent.brokers.contains_key(&id))) {
        // The end of an earlier time without a leader can be in a missing file, which joins it to this one.
        if last_stated < *extent.window.start() || !extent.partitions.contains(partition.name) {
            return None;
        }
        (offline.start, offline.known) = (extent.incident.start, Known::Inferred);
    }
    let last_isr = partition.before(last_stated + 1).and_then(|state| state.isr.as_deref()).unwrap_or_default();
    let awaited = if last_isr.is_empty() { former_leader.as_slice() } else { last_isr };
    if let Some(back) = first_return(extent, awaited, last_stated - CLOCK_SKEW)
        && offline.end.is_none_or(|end| end > back + ELECTED_WITHIN)
    {
        (offline.end, offline.known) = (Some(back.max(last_stated).max(offline.start)), Known::Inferred);
    }
    Some(offline)
}

/// When the first of these brokers came back. If none is known, any of the incident's can be the awaited one.
fn first_return(extent: &Extent, broker_ids: &[i32], since: Millis) -> Option<Millis> {
    let nodes = &extent.cluster.nodes;
    let awaited = nodes.known_brokers().filter(|&node| match broker_ids {
        [] => extent.id_of_own_broker(node).is_some(),
        _ => nodes.broker_id(node).is_some_and(|id| broker_ids.contains(&id)),
    });
    awaited.filter_map(|node| extent.states.absences.next_return(node, since)).min()
}

/// The time from the failure of the leader until it was replaced, was found missing, or served again.
fn while_leader_was_out<'c>(
    extent: &Extent,
    partition: Partition<'_, 'c>,
    state: &PartitionState,
    outage: Outage<'c>,
) -> Option<Interval<'c>> {
    let Outage { broker_id, interval, kind, replaced_by } = outage;
    // A broker that wakes can take a while to find out what it has lost.
    let heard_within = if kind == OutageKind::Stall { ELECTED_WITHIN } else { CLOCK_SKEW };
    let until = interval.end.map_or(Millis::MAX, |end| end + heard_within).min(*extent.window.end());
    let is_lost = |state: &PartitionState| state.leader.is_some_and(|id| id != broker_id);
    let lost = partition.intervals(interval.start..=until, is_lost).next().map(|lost| lost.start);
    let was_taken_over = match lost {
        Some(lost) => partition.before(lost + 1).is_some_and(|state| !state.is_offline()),
        None => has_other_replicas(extent, state),
    };
    // The new leader is in place before the old one stops, even if it logs so a moment later.
    if kind == OutageKind::OrderlyStop && was_taken_over {
        return None;
    }
    let logs_end = extent.cluster.span().map_or(interval.start, |span| span.last);
    Some(match (lost, replaced_by) {
        // A broker that has lost a partition does not serve it again just by waking.
        (Some(lost), _) if !was_taken_over => Interval { end: Some(lost), ..interval },
        (Some(lost), _) => Interval { end: Some(interval.end.map_or(lost, |end| end.min(lost))), ..interval },
        (None, Some(replaced_by)) if was_taken_over && interval.end.unwrap_or(logs_end) > replaced_by => {
            Interval { end: Some(replaced_by), known: Known::Inferred, ..interval }
        }
        (None, _) => interval,
    })
}

/// Without a logged ISR, a partition is taken to have some unless the cluster shows only one broker.
fn has_other_replicas(extent: &Extent, state: &PartitionState) -> bool {
    match &state.isr {
        Some(isr) => isr.len() > 1,
        None => extent.cluster.nodes.known_brokers().nth(1).is_some(),
    }
}
