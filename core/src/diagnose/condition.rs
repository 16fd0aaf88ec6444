//! Tests an `[[escalate]]` or a `[[require]]` on the signals of an episode.

use foldhash::HashMap;

use super::key::KeyReader;
use super::relation::RelatedEvents;
use super::scope::Scope;
use crate::captures::ValueHash;
use crate::cluster::{Cluster, Column, Signal};
use crate::rule::{About, Condition};
use crate::time::{MINUTE, Millis, NO_TIME};

const DEFAULT_WITHIN: Millis = 5 * MINUTE;

pub(super) struct Test<'c> {
    cluster: &'c Cluster<'c>,
    pub condition: &'c Condition,
    about: About,
    same: KeyReader<'c>,
    distinct: Option<Column<'c>>,
    followed_by: Option<RelatedEvents<'c>>,
    not_followed_by: Option<RelatedEvents<'c>>,
    preceded_by: Option<RelatedEvents<'c>>,
    not_preceded_by: Option<RelatedEvents<'c>>,
}

/// Signals count as one repeat if they are equal in this.
#[derive(PartialEq, Eq, Hash)]
enum Repeat {
    Value(ValueHash),
    /// One event is often logged twice in a millisecond, at two levels.
    Moment(Millis),
    Line(u32),
}

impl<'c> Test<'c> {
    pub(super) fn new(cluster: &'c Cluster<'c>, condition: &'c Condition, about: About) -> Self {
        let [followed_by, not_followed_by, preceded_by, not_preceded_by] =
            [&condition.followed_by, &condition.not_followed_by, &condition.preceded_by, &condition.not_preceded_by]
                .map(|relation| Some(RelatedEvents::new(cluster, relation.as_ref()?, about, DEFAULT_WITHIN)));
        let same = KeyReader::new(cluster, about, &condition.same);
        let distinct = condition.distinct.as_ref().map(|name| cluster.column(name));
        Self { cluster, condition, about, same, distinct, followed_by, not_followed_by, preceded_by, not_preceded_by }
    }

    /// It is enough that the signals on one subject pass.
    pub(super) fn holds(&self, signals: &[&'c Signal]) -> bool {
        signals.len() >= self.condition.repeats.unwrap_or(1)
            && self.same.any_group(signals, |group| self.holds_for(group))
    }

    fn holds_for(&self, signals: &[&'c Signal]) -> bool {
        let (Some(first), Some(last)) = (signals.first(), signals.last()) else { return false };
        let (condition, scope) = (self.condition, Scope::of(self.cluster, first, self.about));
        condition.over.as_ref().is_none_or(|over| last.time - first.time >= scope.resolve(over))
            && condition.lasting.as_ref().is_none_or(|least| longest(signals) >= scope.resolve(least))
            && self.has_a_value_in_range(scope, signals)
            && self.repeats_enough(scope, signals)
            && self.followed_by.as_ref().is_none_or(|events| events.first_after(last).is_some())
            && self.not_followed_by.as_ref().is_none_or(|events| events.first_after(last).is_none())
            && self.preceded_by.as_ref().is_none_or(|events| events.any_before(first))
            && self.not_preceded_by.as_ref().is_none_or(|events| !events.any_before(first))
    }

    fn has_a_value_in_range(&self, scope: Scope, signals: &[&'c Signal]) -> bool {
        let Some(name) = &self.condition.capture else { return true };
        let above = self.condition.above.as_ref().map_or(f64::NEG_INFINITY, |limit| scope.resolve(limit) as f64);
        let below = self.condition.below.as_ref().map_or(f64::INFINITY, |limit| scope.resolve(limit) as f64);
        let mut numbers = signals.iter().filter_map(|signal| self.cluster.captures(signal).get(name)?.parse().ok());
        numbers.any(|number: f64| above < number && number < below)
    }

    fn repeats_enough(&self, scope: Scope, signals: &[&'c Signal]) -> bool {
        let Condition { repeats, distinct, within, .. } = self.condition;
        if repeats.is_none() && distinct.is_none() {
            return true;
        }
        let window = within.as_ref().map_or(Millis::MAX, |within| scope.resolve(within).max(0));
        let least = repeats.unwrap_or(1);
        // Most runs are too thin, which shows without telling their signals apart.
        let is_dense = |run: &[&Signal]| run[run.len() - 1].time - run[0].time <= window;
        signals.windows(least.max(1)).any(is_dense) && self.most_repeats_within(window, signals) >= least
    }

    /// Slides a window of this length over the signals.
    fn most_repeats_within(&self, window: Millis, signals: &[&'c Signal]) -> usize {
        let mut inside: HashMap<Repeat, usize> = HashMap::default();
        let (mut oldest, mut most) = (0, 0);
        for signal in signals {
            while signal.time - signals[oldest].time > window {
                if let Some(leaving) = self.repeat(signals[oldest])
                    && let Some(count @ 2..) = inside.remove(&leaving)
                {
                    inside.insert(leaving, count - 1);
                }
                oldest += 1;
            }
            if let Some(entering) = self.repeat(signal) {
                *inside.entry(entering).or_default() += 1;
            }
            most = most.max(inside.len());
        }
        most
    }

    fn repeat(&self, signal: &Signal) -> Option<Repeat> {
        match self.distinct {
            Some(values) => values.get(signal.message).map(Repeat::Value),
            None if signal.time == NO_TIME => Some(Repeat::Line(signal.line)),
            None => Some(Repeat::Moment(signal.time)),
        }
    }
}

fn longest(signals: &[&Signal]) -> Millis {
    signals.iter().map(|signal| signal.duration()).max().unwrap_or(0)
}
