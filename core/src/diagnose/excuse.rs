//! When the effect of a planned cause went on too long to be excused.

use super::episode::Episode;
use super::lines::lines_named;
use crate::cluster::{Cluster, Signal};
use crate::name;
use crate::rule::Cause;
use crate::time::Millis;

/// The lines at which a node stopped, in time order.
pub(super) struct Stops<'c>(Vec<&'c Signal>);

impl<'c> Stops<'c> {
    pub(super) fn new(cluster: &'c Cluster) -> Self {
        Self(lines_named(cluster, name::NODE_DOWN).collect())
    }

    pub(super) fn outlasts(&self, effect: &Episode, by: &Cause) -> bool {
        by.excuses_up_to.as_ref().is_some_and(|most| self.seen_until(effect) - effect.first > effect.scope.span(most))
    }

    /// A state holds until its recovery, but only as long as the node that reported it kept running: a cluster that
    /// is stopped as a whole has no outage.
    fn seen_until(&self, effect: &Episode) -> Millis {
        let Some(last) = effect.lines.last().filter(|_| !effect.rule.recovered_by.is_empty()) else {
            return effect.last;
        };
        let logs_end = effect.scope.cluster.span_of_node(last.writer).map_or(effect.last, |(_, end)| end);
        let end = if effect.recovery.is_some() { effect.end() } else { logs_end };
        let later = self.0[self.0.partition_point(|stop| stop.time < effect.last)..].iter();
        later.take_while(|stop| stop.time < end).find(|stop| stop.writer == last.writer).map_or(end, |stop| stop.time)
    }
}
