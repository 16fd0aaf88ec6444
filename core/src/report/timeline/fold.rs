//! Folds repeats into one event.

use std::borrow::Cow;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use itertools::Itertools;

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

/// It folds in place, as a day can have hundreds of thousands of events.
pub(super) fn across_subjects(mut events: Vec<Event>) -> Vec<Event> {
    let mut is_folded_away = vec![false; events.len()];
    for run in runs_of_several(&events) {
        events[run[0]] = merged(&events, &run);
        run[1..].iter().for_each(|&position| is_folded_away[position] = true);
    }
    let mut is_folded_away = is_folded_away.into_iter();
    events.retain(|_| is_folded_away.next() == Some(false));
    events
}

/// Each is a list of positions.
fn runs_of_several(events: &[Event]) -> Vec<Vec<usize>> {
    // A map of the keys themselves would take a third as much memory as the events.
    let mut keys: Vec<(u64, usize)> = (events.iter().zip(0..))
        .map(|(event, position)| {
            let key = (&event.cluster, &event.rule, without_subject(event), &event.node, event.severity, &event.groups);
            (FixedState::default().hash_one(key), position)
        })
        .collect();
    keys.sort_unstable();
    let alike = keys.chunk_by(|a, b| a.0 == b.0);
    let all = alike.flat_map(|alike| runs(alike, |&(_, position)| events[position].span().unwrap_or_default()));
    all.filter(|run| run.len() > 1).map(|run| run.iter().map(|&(_, position)| position).collect()).collect()
}

/// The first event's text stands for all that are folded into it, so they may differ in nothing but their subject.
fn without_subject(event: &Event) -> Cow<'_, str> {
    match event.partitions.first().or(event.topics.first()) {
        Some(subject) => event.text.replace(subject, "").into(),
        None => event.text.as_str().into(),
    }
}

fn merged(all: &[Event], run: &[usize]) -> Event {
    let events = || run.iter().map(|&position| &all[position]);
    let distinct = |names: fn(&Event) -> &[String]| events().flat_map(names).unique().cloned().collect();
    Event {
        last: events().filter_map(|event| event.last).max_by_key(|time| time.as_millisecond()),
        count: events().map(|event| event.count).fold(0, usize::saturating_add),
        topics: distinct(|event| &event.topics),
        partitions: distinct(|event| &event.partitions),
        ..all[run[0]].clone()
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
