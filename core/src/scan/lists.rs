//! The lists that grow with the logs.
//!
//! All chunks share one allocation for each list. An allocator hands a large block back to the system when it is freed,
//! where it would keep thousands of small ones.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::activity::Activity;
use super::message::MessageId;
use super::quote::{KeyedQuote, QuoteId};
use crate::sample::Sample;
use crate::time::PackedStamp;

/// Each list has the items of one chunk after those of another, in the order of the digest's chunks.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Lists {
    /// Their ids refer to the chunk's tables and to the chunk's own quotes.
    pub signals: Vec<ScannedSignal>,
    pub runs: Vec<Activity>,
    pub quotes: Vec<KeyedQuote>,
    pub samples: Vec<SampleLine>,
}

/// A recognised record on its way to becoming a signal. Its time `T` and what is known of its nodes `W` change their
/// types as the steps of `cluster` learn more. Only the first `W` changes its size, so the list is mostly converted in place.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct RawSignal<T, W> {
    pub time: T,
    /// This counts the lines of the record's stream, oldest first, so it tells records apart and orders them.
    pub line: u32,
    /// The copies of a record in other files have the same hash.
    pub text_hash: u32,
    pub message: MessageId,
    /// The quote is of this line, or of an earlier one that can stand in for it.
    pub quote: QuoteId,
    pub who: W,
}

pub(crate) type ScannedSignal = RawSignal<PackedStamp, ()>;

impl<T, W> RawSignal<T, W> {
    pub(crate) fn at<U>(self, time: U) -> RawSignal<U, W> {
        let Self { line, text_hash, message, quote, who, .. } = self;
        RawSignal { time, line, text_hash, message, quote, who }
    }

    pub(crate) fn by<V>(self, who: V) -> RawSignal<T, V> {
        let Self { time, line, text_hash, message, quote, .. } = self;
        RawSignal { time, line, text_hash, message, quote, who }
    }
}

/// A line that holds a measurement.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct SampleLine {
    pub stamp: PackedStamp,
    pub line: u32,
    pub sample: Sample,
    /// Only a notable line keeps its text.
    pub text: Option<Box<str>>,
}

/// How many items each list has.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct ListLengths {
    signals: usize,
    runs: usize,
    quotes: usize,
    samples: usize,
}

/// Where one chunk's items are in each list.
#[derive(Clone, Debug, Default)]
pub(crate) struct ListRanges {
    pub signals: Range<usize>,
    pub runs: Range<usize>,
    pub quotes: Range<usize>,
    pub samples: Range<usize>,
}

/// One chunk's items.
#[derive(Clone, Copy)]
pub(crate) struct ChunkItems<'a> {
    pub signals: &'a [ScannedSignal],
    pub runs: &'a [Activity],
    pub quotes: &'a [KeyedQuote],
    pub samples: &'a [SampleLine],
}

impl Lists {
    pub(crate) fn of(&self, ranges: &ListRanges) -> ChunkItems<'_> {
        ChunkItems {
            signals: &self.signals[ranges.signals.clone()],
            runs: &self.runs[ranges.runs.clone()],
            quotes: &self.quotes[ranges.quotes.clone()],
            samples: &self.samples[ranges.samples.clone()],
        }
    }

    /// Drops the items of this chunk and of all later ones.
    pub(crate) fn free_from(&mut self, ranges: &ListRanges) {
        fn free<T>(list: &mut Vec<T>, from: usize) {
            list.truncate(from);
            // An allocator may copy what is left, so this is not done for each chunk.
            if list.len() < list.capacity() / 8 * 7 {
                list.shrink_to_fit();
            }
        }
        free(&mut self.signals, ranges.signals.start);
        free(&mut self.runs, ranges.runs.start);
        free(&mut self.quotes, ranges.quotes.start);
        free(&mut self.samples, ranges.samples.start);
    }

    pub(super) fn lengths(&self) -> ListLengths {
        let Self { signals, runs, quotes, samples } = self;
        ListLengths { signals: signals.len(), runs: runs.len(), quotes: quotes.len(), samples: samples.len() }
    }

    pub(super) fn size(&self) -> usize {
        let Self { signals, runs, quotes, samples } = self;
        size_of_val(&signals[..]) + size_of_val(&runs[..]) + size_of_val(&quotes[..]) + size_of_val(&samples[..])
    }

    /// Leaves `other` empty, with its room.
    pub(super) fn append(&mut self, other: &mut Self) {
        self.signals.append(&mut other.signals);
        self.runs.append(&mut other.runs);
        self.quotes.append(&mut other.quotes);
        self.samples.append(&mut other.samples);
    }

    pub(super) fn ends_with(&self, last: &ListRanges) -> bool {
        [last.signals.end, last.runs.end, last.quotes.end, last.samples.end]
            == [self.signals.len(), self.runs.len(), self.quotes.len(), self.samples.len()]
    }
}

impl ListRanges {
    /// The ranges of the chunk that follows this one.
    pub(super) fn next(&self, lengths: ListLengths) -> Self {
        fn after(range: &Range<usize>, length: usize) -> Range<usize> {
            range.end..range.end.saturating_add(length)
        }
        Self {
            signals: after(&self.signals, lengths.signals),
            runs: after(&self.runs, lengths.runs),
            quotes: after(&self.quotes, lengths.quotes),
            samples: after(&self.samples, lengths.samples),
        }
    }
}
