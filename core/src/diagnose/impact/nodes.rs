//! The brokers that were away, fell behind, or lost a role.

use super::extent::{Extent, LEADERS_RETURN_WITHIN};
use super::kinds::Impact;
use crate::cluster::{NodeId, Role};
use crate::diagnose::fact::Fact;
use crate::diagnose::state::{Absence, Interval};
use crate::known::Known;
use crate::name;
use crate::time::Millis;
use crate::tolerance::CLOCK_SKEW;
use crate::vocabulary::State;

pub(super) fn absent<'c>(extent: &Extent<'_, 'c>) -> Vec<Fact<'c, Impact<'c>>> {
    extent.brokers.values().filter_map(|&node| absence(extent, node)).collect()
}

fn absence<'c>(extent: &Extent<'_, 'c>, node: NodeId) -> Option<Fact<'c, Impact<'c>>> {
    let absences = absences(extent, node);
    let mut intervals: Vec<Interval> = absences.iter().map(|absence| absence.interval).collect();
    let first = intervals.first_mut()?;
    let was_already_down = first.start < *extent.window.start();
    if was_already_down {
        first.start = extent.incident.start;
    }
    let state = if absences.iter().all(|absence| absence.state == State::Down) { State::Down } else { State::Fenced };
    let is_upper_bound = absences.iter().any(|absence| absence.ends_at_sign_of_life);
    Some(Impact::NodeAbsent { node, state, intervals, was_already_down, is_upper_bound }.into_fact())
}

/// One that began before the incident counts only if the node is known to have stayed down. A missing file can hide
/// an unfencing or a start.
fn absences<'a, 'c>(extent: &Extent<'a, 'c>, node: NodeId) -> &'a [Absence<'c>] {
    let all = extent.states.absences.overlapping(node, &extent.window);
    let Some((Absence { interval, state, ends_at_sign_of_life }, later)) = all.split_first() else { return all };
    let reaches_in = *state == State::Down
        && !ends_at_sign_of_life
        && interval.end.is_none_or(|end| end > extent.incident.start + CLOCK_SKEW);
    if interval.start >= *extent.window.start() || reaches_in { all } else { later }
}

/// Says of each follower that kept running whether it was slow or stuck.
pub(super) fn lagging<'c>(extent: &Extent<'_, 'c>) -> Vec<Fact<'c, Impact<'c>>> {
    let running = extent.brokers.iter().filter(|&(_, &node)| absences(extent, node).is_empty());
    running.filter_map(|(&id, &node)| lag(extent, id, node)).collect()
}

fn lag<'c>(extent: &Extent<'_, 'c>, id: i32, node: NodeId) -> Option<Fact<'c, Impact<'c>>> {
    // These are the absences from the ISR that it returned to most often, as far as they ended.
    let mut most_returns: Vec<Interval> = Vec::new();
    let (mut longest_absence, mut endless) = (0, None);
    for partition in extent.states.partitions.changing_in(&extent.window, []) {
        let absences = partition.intervals(extent.window.clone(), |state| state.missing.contains(&id));
        let mut absences: Vec<_> = absences.filter(|absence| extent.window.contains(&absence.start)).collect();
        endless = endless.or(absences.pop_if(|last| last.end.is_none()));
        longest_absence = absences.iter().filter_map(Interval::length).fold(longest_absence, Millis::max);
        if absences.len() > most_returns.len() {
            most_returns = absences;
        }
    }
    if let Some(stuck) = endless.and_then(|absence| stuck(extent, node, absence)) {
        return Some(stuck);
    }
    if most_returns.len() < 2 {
        return None;
    }
    Some(Impact::FollowerSlow { node, absences: most_returns, longest_absence }.into_fact())
}

/// A follower is stuck if it has not caught up in twice the time that it may lag. Only the leader logs a return, so it
/// is that log which must go on without one.
fn stuck<'c>(extent: &Extent<'_, 'c>, node: NodeId, absence: Interval<'c>) -> Option<Fact<'c, Impact<'c>>> {
    let watched = extent.cluster.span_of_node(absence.opened_by.writer())?.last - absence.start;
    let lag_limit: Millis = extent.root.scope.setting(name::LAG_LIMIT)?.parse().ok()?;
    if watched / 2 <= lag_limit {
        return None;
    }
    Some(Fact::new(Impact::FollowerStuck { node, absence, watched }, Known::Inferred).shown_by([absence.opened_by]))
}

/// The leaderships that the broker at the root lost, and those that it got back.
pub(super) fn lost_leaderships<'c>(extent: &Extent<'_, 'c>) -> Option<Fact<'c, Impact<'c>>> {
    let node = extent.root.node?;
    let id = extent.id_of_own_broker(node)?;
    let logs_end = extent.cluster.span().map_or(extent.incident.end, |span| span.last);
    let later = (extent.window.end() + LEADERS_RETURN_WITHIN).min(logs_end);
    let (mut takeovers, mut regained) = (Vec::new(), 0);
    for partition in extent.states.partitions.changing_in(&extent.window, []) {
        if partition.before(*extent.window.start()).is_some_and(|state| state.is_led_by(id))
            && let Some(taken) = partition.intervals(extent.window.clone(), |it| it.is_led_by_another_than(id)).next()
        {
            takeovers.push((partition.name, taken));
            regained += usize::from(partition.before(later + 1).is_some_and(|state| state.is_led_by(id)));
        }
    }
    if takeovers.is_empty() {
        return None;
    }
    let waited = (later - extent.incident.end).max(0);
    let evidence: Vec<_> = takeovers.iter().map(|(_, taken)| taken.opened_by).collect();
    let impact = Impact::LeadershipsLost { node, partitions: takeovers, regained, waited };
    Some(Fact::new(impact, Known::Seen).shown_by(evidence))
}

pub(super) fn controller_move<'c>(extent: &Extent<'_, 'c>) -> Option<Fact<'c, Impact<'c>>> {
    let new = extent.node_periods(State::Controller).next()?;
    let earlier = extent.states.nodes.iter().take_while(|period| period.interval.start < new.interval.start);
    let former = earlier.filter(|period| period.state == State::Controller).last()?;
    if former.node == new.node || extent.id_of_own_broker(former.node).is_none() {
        return None;
    }
    let impact = Impact::ControllerMoved { from: former.node, to: new.node, time: new.interval.start };
    Some(Fact::new(impact, Known::Seen).shown_by([former.interval.opened_by, new.interval.opened_by]))
}

/// The quorum was lost some time before the first record that says so, which therefore only bounds the start.
pub(super) fn no_controller<'c>(extent: &Extent<'_, 'c>) -> Option<Fact<'c, Impact<'c>>> {
    let mut intervals = Vec::new();
    for episode in extent.serious_members().filter(|episode| episode.is_a_lost_quorum()) {
        let (opened_by, end) = (episode.first_signal(), episode.recovery.map(|recovery| recovery.time));
        if extent.cluster.nodes.role(opened_by.writer()) != Role::Broker || episode.scope.mode() != name::KRAFT {
            continue;
        }
        // Episodes with no election between them are one outage.
        if intervals.last().is_none_or(|last: &Interval| last.end.is_some_and(|end| end <= episode.first)) {
            intervals.push(Interval { opened_by, start: episode.first, end, known: Known::Inferred });
        }
    }
    if intervals.is_empty() { None } else { Some(Impact::NoController(intervals).into_fact()) }
}
