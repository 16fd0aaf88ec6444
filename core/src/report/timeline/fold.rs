//! Folds repeats into one event.

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

use super::Event;
use crate::time::{MINUTE, Millis, SECOND};

const AT_ONCE: Millis = 2 * SECOND;
const IN_A_ROW: Millis = MINUTE;
/// Fewer occurrences are each a step of the story, such as a leader that moves away and back.
const REPEATS: usize = 6;

/// Splits alike things in time order into what happened at once, or else again and again.
pub(crate) fn runs<T>(items: &[T], span: impl Fn(&T) -> (Millis, Millis)) -> Vec<&[T]> {
    let split = |items, gap| split_at_gaps(items, gap, &span);
    let rows = split(items, IN_A_ROW).into_iter();
    rows.flat_map(|row| Some(split(row, AT_ONCE)).filter(|bursts| bursts.len() < REPEATS).unwrap_or(vec![row]))
        .collect()
}

fn split_at_gaps<T>(items: &[T], gap: Millis, span: impl Fn(&T) -> (Millis, Millis)) -> Vec<&[T]> {
    let mut latest = Millis::MIN;
    let is_close = |a: &T, b: &T| {
        latest = latest.max(span(a).1);
        span(b).0 <= latest + gap
    };
    items.chunk_by(is_close).collect()
}

pub(super) fn across_subjects<'a>(events: impl Iterator<Item = &'a Event>) -> Vec<Event> {
    let mut alike: IndexMap<_, Vec<(usize, &Event)>, RandomState> = IndexMap::default();
    for (position, event) in events.enumerate() {
        alike
            .entry((&event.cluster, &event.rule, without_subject(event), &event.node, event.severity, &event.groups))
            .or_default()
            .push((position, event));
    }
    let runs = alike.values().flat_map(|events| runs(events, |(_, event)| event.span().unwrap_or_default()));
    let mut folded: Vec<_> = runs.map(|run| (run[0].0, merged(run))).collect();
    folded.sort_by_key(|&(position, _)| position);
    folded.into_iter().map(|(_, event)| event).collect()
}

/// The first event's text stands for all that are folded into it, so they may differ in nothing but their subject.
fn without_subject(event: &Event) -> String {
    match event.partitions.first().or(event.topics.first()) {
        Some(subject) => event.text.replace(subject, ""),
        None => event.text.clone(),
    }
}

fn merged(run: &[(usize, &Event)]) -> Event {
    let events = || run.iter().map(|&(_, event)| event);
    let distinct = |names: fn(&Event) -> &[String]| {
        events().flat_map(names).collect::<IndexSet<_, RandomState>>().into_iter().cloned().collect()
    };
    Event {
        last: events().filter_map(|event| event.last).max_by_key(|time| time.as_millisecond()),
        count: events().map(|event| event.count).fold(0, usize::saturating_add),
        topics: distinct(|event| &event.topics),
        partitions: distinct(|event| &event.partitions),
        ..run[0].1.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lengths(seconds: &[Millis]) -> Vec<usize> {
        runs(seconds, |second| (second * SECOND, second * SECOND)).iter().map(|run| run.len()).collect()
    }

    #[test]
    fn a_few_occurrences_stay_apart_and_many_fold() {
        assert_eq!(lengths(&[0, 0, 1, 30, 31]), [3, 2]);
        assert_eq!(lengths(&[0, 20, 40, 60, 80, 100, 500]), [6, 1]);
        assert!(lengths(&[]).is_empty());
    }
}
