//! Tests an `[[escalate]]` or `[[require]]` on the lines of an episode.

use foldhash::HashMap;

use super::key::Keys;
use super::relation::Related;
use super::scope::Scope;
use crate::cluster::{Cluster, Signal};
use crate::rule::{About, Condition, Relation};
use crate::time::{MINUTE, Millis, NO_TIME};

const DEFAULT_WITHIN: Millis = 5 * MINUTE;

pub(super) struct Test<'c> {
    cluster: &'c Cluster<'c>,
    pub condition: &'c Condition,
    about: About,
    same: Keys<'c>,
    /// Each with whether its event must be there or must not.
    after: Vec<(Related<'c>, bool)>,
    before: Vec<(Related<'c>, bool)>,
}

impl<'c> Test<'c> {
    pub(super) fn new(cluster: &'c Cluster<'c>, condition: &'c Condition, about: About) -> Self {
        let related = |wanted: &'c Option<Relation>, unwanted: &'c Option<Relation>| {
            let relations = [(wanted, true), (unwanted, false)].into_iter();
            relations
                .filter_map(|(relation, is_wanted)| {
                    Some((Related::new(cluster, relation.as_ref()?, about, DEFAULT_WITHIN), is_wanted))
                })
                .collect()
        };
        Self {
            cluster,
            condition,
            about,
            same: Keys::new(cluster, about, &condition.same),
            after: related(&condition.followed_by, &condition.not_followed_by),
            before: related(&condition.preceded_by, &condition.not_preceded_by),
        }
    }

    pub(super) fn holds(&self, lines: &[&'c Signal]) -> bool {
        lines.len() >= self.condition.repeats.unwrap_or(1)
            && self.same.group(lines).iter().any(|group| self.holds_for(group))
    }

    fn holds_for(&self, lines: &[&'c Signal]) -> bool {
        let (Some(first), Some(last)) = (lines.first(), lines.last()) else { return false };
        let Condition { repeats, distinct, within, over, lasting, .. } = self.condition;
        let scope = Scope::of(self.cluster, first, self.about);
        let window = within.as_ref().map_or(Millis::MAX, |within| scope.span(within));
        let longest = || lines.iter().map(|line| Millis::from(line.duration)).max().unwrap_or(0);

        over.as_ref().is_none_or(|over| last.time - first.time >= scope.span(over))
            && lasting.as_ref().is_none_or(|lasting| longest() >= scope.span(lasting))
            && ((repeats.is_none() && distinct.is_none()) || self.most_in(window, lines) >= repeats.unwrap_or(1))
            && self.after.iter().all(|(related, is_wanted)| related.first_after(last).is_some() == *is_wanted)
            && self.before.iter().all(|(related, is_wanted)| related.is_before(first) == *is_wanted)
    }

    /// The most repeats that any window of this length holds.
    fn most_in(&self, window: Millis, lines: &[&'c Signal]) -> usize {
        #[derive(PartialEq, Eq, Hash)]
        enum Repeat<'a> {
            Value(&'a str),
            /// One event is often logged twice in a millisecond, at two levels.
            Moment(Millis),
            Line(u32),
        }
        let repeat = |line: &Signal| match &self.condition.distinct {
            Some(name) => self.cluster.captures(line).get(name).map(Repeat::Value),
            None if line.time == NO_TIME => Some(Repeat::Line(line.line)),
            None => Some(Repeat::Moment(line.time)),
        };
        let mut inside: HashMap<Repeat, usize> = HashMap::default();
        let (mut oldest, mut most) = (0, 0);
        for line in lines {
            while line.time - lines[oldest].time > window.max(0) {
                if let Some(left) = repeat(lines[oldest]) {
                    let count = inside.remove(&left).unwrap_or(0);
                    inside.extend((count > 1).then_some((left, count.saturating_sub(1))));
                }
                oldest += 1;
            }
            if let Some(entered) = repeat(line) {
                *inside.entry(entered).or_default() += 1;
            }
            most = most.max(inside.len());
        }
        most
    }
}
