//! Writes a standing condition as one entry, however many findings it has.

use itertools::Itertools;

use super::place::{quote, time};
use super::values;
use crate::diagnose::{Episodes, Standing, Window};
use crate::report::StandingCondition;

/// There is none if it does not reach into the window.
pub(super) fn of(standing: &Standing, episodes: &Episodes, window: Window) -> Option<StandingCondition> {
    let all = standing.episodes.iter().map(|&id| &*episodes[id]);
    let (first, last) = (all.clone().next()?, all.clone().map(|episode| episode.last).max()?);
    if !window.overlaps(first.first, last) {
        return None;
    }
    let cluster = first.cluster();
    Some(StandingCondition {
        cluster: None,
        rule: first.rule.id.clone(),
        summary: all.clone().map(values::summary).all_equal_value().unwrap_or_else(|_| first.rule.title.clone()),
        count: all.map(|episode| episode.signals.len()).sum(),
        first: time(cluster, first.first),
        last: time(cluster, last),
        example: quote(cluster, first.first_signal()),
    })
}
