//! The partitions that lost records or a replica.

use std::collections::BTreeMap;

use super::extent::{Extent, LEADERS_RETURN_WITHIN};
use super::kinds::{Impact, PartitionImpact};
use crate::cluster::Signal;
use crate::diagnose::fact::Fact;
use crate::diagnose::state::{Interval, Partition, PartitionState, Truncation};
use crate::known::Known;
use crate::name;
use crate::time::{MINUTE, Millis};
use crate::tolerance::CLOCK_SKEW;

/// A broker gets the state of its partitions this soon after its return.
const HEARD_WITHIN: Millis = MINUTE;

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

pub(super) fn wiped<'c>(extent: &Extent<'_, 'c>) -> Option<Fact<'c, Impact<'c>>> {
    let (episode, lost) = extent.members.iter().find_map(|episode| Some((episode, episode.detail(name::LOST)?)))?;
    let impact = Impact::Wiped { partitions: lost.to_vec(), time: episode.first };
    Some(Fact::new(impact, Known::Inferred).shown_by(episode.signals.iter().copied()))
}

fn is_in_a_serious_episode(extent: &Extent, signal: &Signal) -> bool {
    (extent.serious_members())
        .any(|episode| episode.kind == signal.kind() && episode.node == signal.broker() && episode.spans(signal.time))
}

pub(super) fn under_replicated<'c>(extent: &Extent<'_, 'c>) -> Option<Fact<'c, Impact<'c>>> {
    let impact = collect(extent, extent.touched_partitions(), |partition| {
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
pub(super) fn belongs(extent: &Extent, partition: Partition, interval: &Interval, is_by_own_broker: bool) -> bool {
    let is_recent = interval.start >= extent.incident.start - LEADERS_RETURN_WITHIN;
    (is_recent && extent.partitions.contains(partition.name))
        || (is_by_own_broker && extent.window.contains(&interval.start))
}

pub(super) fn collect<'c>(
    extent: &Extent<'_, 'c>,
    partitions: Vec<Partition<'_, 'c>>,
    mut intervals_of: impl FnMut(Partition<'_, 'c>) -> Vec<Interval<'c>>,
) -> Option<PartitionImpact<'c>> {
    let mut impact = PartitionImpact { partitions: Vec::new(), are_lower_bounds: true, unlogged: 0 };
    for partition in partitions {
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
    let just_before = signal.time - HEARD_WITHIN..=signal.time;
    let absences = extent.states.absences.overlapping(signal.writer(), &just_before);
    let has_returned = absences.last().is_some_and(|absence| absence.interval.start < signal.time - CLOCK_SKEW);
    let is_by_the_root = says_no_leader && Some(signal.writer()) == extent.root.node;
    interval.start == signal.time && (has_returned || is_by_the_root)
}
