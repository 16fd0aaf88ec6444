//! When some logs have records, and when they are silent.

use std::ops::{Range, RangeInclusive};

use crate::time::{Millis, SECOND};

/// The intervals that have records, in seconds since 1970. They are sorted and do not touch.
pub(crate) struct Presence(Box<[Range<u32>]>);

impl Presence {
    pub(super) fn new(intervals: impl Iterator<Item = Range<Millis>>) -> Self {
        Self::merged(intervals.map(|interval| seconds(interval.start)..seconds(interval.end)), 1)
    }

    /// It keeps only the silences of this length or more, which makes it quick and small if that is long.
    pub(in crate::cluster) fn union<'a>(parts: impl Iterator<Item = &'a Self>, shortest_silence: Millis) -> Self {
        Self::merged(parts.flat_map(|part| part.0.iter().cloned()), seconds(shortest_silence).max(1))
    }

    fn merged(intervals: impl Iterator<Item = Range<u32>>, shortest_silence: u32) -> Self {
        let absorb = |later: &mut Range<u32>, earlier: &mut Range<u32>| {
            let touches = (earlier.start..earlier.end.saturating_add(shortest_silence)).contains(&later.start);
            if touches {
                earlier.end = earlier.end.max(later.end);
            }
            touches
        };
        // Most come in order, so joining neighbours first leaves little to sort, or nothing.
        let mut joined: Vec<Range<u32>> = Vec::new();
        intervals.for_each(|mut later| {
            if !joined.last_mut().is_some_and(|earlier| absorb(&mut later, earlier)) {
                joined.push(later);
            }
        });
        if !joined.is_sorted_by_key(|interval| interval.start) {
            joined.sort_by_key(|interval| interval.start);
            joined.dedup_by(absorb);
        }
        Self(joined.into())
    }

    /// The silences that overlap `window`, in time order. What lies before the first record or after the last is no
    /// silence, as the files of that time may be missing.
    pub(crate) fn silences(&self, window: Range<Millis>) -> impl Iterator<Item = Range<Millis>> {
        let first = self.0.partition_point(|interval| millis(interval.start) <= window.start).saturating_sub(1);
        let between = self.0[first..].windows(2).map(|pair| millis(pair[0].end)..millis(pair[1].start));
        between.take_while(move |silence| silence.start < window.end)
    }

    pub(crate) fn longest_silence(&self, window: Range<Millis>) -> Option<Range<Millis>> {
        self.silences(window).max_by_key(|silence| silence.end - silence.start)
    }

    pub(crate) fn silence_at(&self, time: Millis) -> Option<Range<Millis>> {
        self.silences(time..time + 1).next()
    }

    pub(crate) fn has_records_in(&self, window: &RangeInclusive<Millis>) -> bool {
        let first = self.0.partition_point(|interval| millis(interval.end) <= *window.start());
        self.0.get(first).is_some_and(|interval| millis(interval.start) <= *window.end())
    }

    pub(crate) fn start(&self) -> Option<Millis> {
        self.0.first().map(|interval| millis(interval.start))
    }
}

fn seconds(instant: Millis) -> u32 {
    u32::try_from(instant.max(0) / SECOND).unwrap_or(u32::MAX)
}

fn millis(second: u32) -> Millis {
    Millis::from(second) * SECOND
}
