//! The times that each broker was out of service, whether it was down, fenced, or first one and then the other.

use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::interval::Interval;
use super::nodes::NodePeriod;
use crate::cluster::NodeId;
use crate::time::Millis;
use crate::vocabulary::State;

#[derive(Clone, Copy)]
pub(crate) struct Absence<'c> {
    pub interval: Interval<'c>,
    /// It began in this state.
    pub state: State,
    /// The node's start is missing, so it was back at some time before the interval's end.
    pub ends_at_sign_of_life: bool,
}

/// Each node's are in time order, and do not overlap.
pub(crate) struct Absences<'c>(HashMap<NodeId, Vec<Absence<'c>>>);

impl<'c> Absences<'c> {
    /// The periods must be in the order of their starts.
    pub(super) fn new(periods: &[NodePeriod<'c>]) -> Self {
        let mut by_node: HashMap<NodeId, Vec<Absence>> = HashMap::default();
        for period in periods.iter().filter(|period| matches!(period.state, State::Down | State::Fenced)) {
            let (absences, interval) = (by_node.entry(period.node).or_default(), period.interval);
            match absences.last_mut() {
                Some(last) if last.interval.end.is_none_or(|end| interval.start < end) => last.extend(period),
                _ => absences.push(Absence {
                    interval,
                    state: period.state,
                    ends_at_sign_of_life: period.ends_at_sign_of_life,
                }),
            }
        }
        Self(by_node)
    }

    pub(crate) fn overlapping(&self, node: NodeId, window: &RangeInclusive<Millis>) -> &[Absence<'c>] {
        let all = self.0.get(&node).map_or(&[][..], Vec::as_slice);
        let end = all.partition_point(|absence| absence.interval.start <= *window.end());
        let start = all[..end].partition_point(|it| it.interval.end.is_some_and(|end| end < *window.start()));
        &all[start..end]
    }

    /// The first time from `since` on that the node came back.
    pub(crate) fn next_return(&self, node: NodeId, since: Millis) -> Option<Millis> {
        self.overlapping(node, &(since..=Millis::MAX)).first()?.interval.end
    }
}

impl Absence<'_> {
    fn extend(&mut self, period: &NodePeriod) {
        let (own, later) = (&mut self.interval, period.interval);
        // A node that runs again is back, even if no line says that it was unfenced.
        let is_later_end = match (own.end, later.end) {
            (Some(own_end), Some(later_end)) => later_end > own_end && !self.ends_at_sign_of_life,
            (Some(_), None) => !self.ends_at_sign_of_life,
            (None, _) => period.ends_at_sign_of_life,
        };
        if is_later_end {
            (own.end, own.known) = (later.end, own.known.max(later.known));
            self.ends_at_sign_of_life = period.ends_at_sign_of_life;
        }
    }
}
