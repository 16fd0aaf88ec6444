//! The partitions that lost records, their leader or a replica.

use std::collections::BTreeMap;

use super::extent::{Extent, LEADERS_RETURN_WITHIN};
use super::kinds::{Impact, PartitionImpact};
use super::outages::{self, Outage};
use crate::cluster::Signal;
use crate::diagnose::fact::Fact;
use crate::diagnose::state::{Interval, Partition, PartitionState, Truncation};
use crate::known::Known;
use crate::name;
use crate::time::Millis;

/// Any new leader makes the old one drop what it had not passed on. The rules say when it is more than that, by making
/// the truncation a serious episode, and those truncations `may_be_acknowledged`.
pub(super) fn truncated<'c>(extent: &Extent<'_, 'c>, may_be_acknowledged: bool) -> Option<Fact<'c, Impact<'c>>> {
    let mut partitions: BTreeMap<&str, Truncation> = BTreeMap::new();
    for truncation in extent.states.truncations.iter().filter(|it| extent.window.contains(&it.signal.time)) {
        let is_ours = extent.id_of_own_broker(truncation.signal.writer()).is_some();
        if is_ours && is_in_a_serious_episode(extent, truncation.signal) == may_be_acknowledged {
            let largest = partitions.entry(truncation.partition).or_insert(*truncation);
            if truncation.offsets > largest.offsets {
                *largest = *truncation;
            }
        }
    }
    if partitions.is_empty() {
        return None;
    }
    let evidence: Vec<_> = partitions.values().map(|truncation| truncation.signal).collect();
    Some(Fact::new(Impact::Truncated { partitions, may_be_acknowledged }, Known::Inferred).shown_by(evidence))
}

fn is_in_a_serious_episode(extent: &Extent, signal: &Signal) -> bool {
    (extent.serious_members())
        .any(|episode| episode.kind == signal.kind() && episode.node == signal.broker() && episode.spans(signal.time))
}

/// A partition has no working leader while it has none at all, and while the one that it has cannot serve.
pub(super) fn leaderless<'c>(extent: &Extent<'_, 'c>) -> Option<Fact<'c, Impact<'c>>> {
    let outages = outages::find(extent);
    let impact = collect(extent, |partition| {
        let mut intervals = Vec::new();
        for offline in partition.intervals(extent.window.clone(), PartitionState::is_offline) {
            let former_leader = partition.before(offline.start).and_then(|state| state.leader);
            if belongs(extent, partition, &offline, former_leader.is_some_and(|id| extent.brokers.contains_key(&id))) {
                intervals.push(offline);
            }
        }
        for &outage in &outages {
            if partition.before(outage.interval.start).is_some_and(|state| state.is_led_by(outage.broker_id)) {
                add_outage_of_leader(extent, partition, outage, &mut intervals);
            }
        }
        intervals
    });
    Some(Impact::Leaderless(impact?).into_fact())
}

fn add_outage_of_leader<'c>(
    extent: &Extent,
    partition: Partition<'_, 'c>,
    Outage { broker_id, interval: outage }: Outage<'c>,
    intervals: &mut Vec<Interval<'c>>,
) {
    let mut led_by_others =
        partition.intervals(outage.start..=*extent.window.end(), |state| state.is_led_by_another_than(broker_id));
    let taken_over = led_by_others.next().map(|interval| interval.start);
    // A broker that has lost a partition does not serve it again just by waking.
    let until_taken_over = outage.start..=taken_over.unwrap_or(Millis::MAX);
    let end = match intervals.iter().position(|offline| until_taken_over.contains(&offline.start)) {
        Some(position) => intervals.remove(position).end,
        None => taken_over.into_iter().chain(outage.end).min(),
    };
    intervals.push(Interval { end, ..outage });
}

pub(super) fn under_replicated<'c>(extent: &Extent<'_, 'c>) -> Option<Fact<'c, Impact<'c>>> {
    let impact = collect(extent, |partition| {
        let mut intervals = Vec::new();
        for interval in partition.intervals(extent.window.clone(), PartitionState::is_under_replicated) {
            let mut missing = partition.before(interval.start + 1).into_iter().flat_map(|state| &state.missing);
            if belongs(extent, partition, &interval, missing.any(|id| extent.brokers.contains_key(id))) {
                intervals.push(interval);
            }
        }
        intervals
    });
    Some(Impact::UnderReplicated(impact?).into_fact())
}

/// Whether an interval is the incident's doing. One that began long before and never ended may only have had its end
/// in a file that is missing.
fn belongs(extent: &Extent, partition: Partition, interval: &Interval, is_by_own_broker: bool) -> bool {
    let is_recent = interval.start >= extent.incident.start - LEADERS_RETURN_WITHIN;
    (is_recent && extent.partitions.contains(partition.name))
        || (is_by_own_broker && extent.window.contains(&interval.start))
}

fn collect<'c>(
    extent: &Extent<'_, 'c>,
    intervals_of: impl Fn(Partition<'_, 'c>) -> Vec<Interval<'c>>,
) -> Option<PartitionImpact<'c>> {
    let mut impact = PartitionImpact { partitions: Vec::new(), are_lower_bounds: true };
    for partition in extent.states.partitions.iter() {
        let intervals = intervals_of(partition);
        if !intervals.is_empty() {
            impact.are_lower_bounds &= intervals.iter().all(|interval| is_heard_late(extent, interval));
            impact.partitions.push((partition.name, intervals));
        }
    }
    if impact.partitions.is_empty() { None } else { Some(impact) }
}

/// A broker that was away hears only on its return that its partitions have no leader.
fn is_heard_late(extent: &Extent, interval: &Interval) -> bool {
    let signal = interval.opened_by;
    let says_no_leader = extent.cluster.captures(signal).get(name::LEADER).is_some_and(|id| id.starts_with('-'));
    says_no_leader && interval.start == signal.time && Some(signal.writer()) == extent.root.node
}
