//! One list for all sources, in which each source's items are read in the order of its lines.
//!
//! The items stay where the scan put them, chunk after chunk in any order, so that the list is never copied.

use std::ops::Range;

use index_vec::IndexVec;
use itertools::Itertools;
use rayon::prelude::*;

use super::source::SourceId;

/// Freeing a batch can copy all that is left, so there are only a few.
const MOST_BATCHES: usize = 8;
const SMALLEST_BATCH: usize = 1 << 16;

pub(in crate::cluster) struct BySource<T> {
    items: Vec<T>,
    /// Each source has a range for each of its chunks, in the order of their lines.
    ranges: IndexVec<SourceId, Vec<Range<usize>>>,
}

impl<T> BySource<T> {
    /// The ranges must cover each item once.
    pub(super) fn new(items: Vec<T>, ranges: IndexVec<SourceId, Vec<Range<usize>>>) -> Self {
        let list = Self { items, ranges };
        let mut covered = 0;
        for (range, ..) in list.chunks_in_storage_order() {
            assert_eq!(range.start, covered, "the chunks' ranges leave a gap or overlap");
            covered = range.end;
        }
        assert_eq!(covered, list.items.len(), "the chunks' ranges do not cover the list");
        list
    }

    /// Each range that has items, with its source and its position among that one's.
    fn chunks_in_storage_order(&self) -> Vec<(Range<usize>, SourceId, usize)> {
        let mut chunks = Vec::new();
        for (source, ranges) in self.ranges.iter_enumerated() {
            let filled = ranges.iter().enumerate().filter(|(_, range)| !range.is_empty());
            chunks.extend(filled.map(|(position, range)| (range.clone(), source, position)));
        }
        chunks.sort_unstable_by_key(|(range, ..)| range.start);
        chunks
    }

    /// The chunks of each source in the order of their lines, so that several can be changed at once.
    pub(super) fn chunks_mut(&mut self) -> Vec<Vec<&mut [T]>> {
        let mut chunks = Vec::from_iter(self.ranges.iter().map(|own| own.iter().map(|_| &mut [][..]).collect_vec()));
        let stored = self.chunks_in_storage_order();
        let mut rest = self.items.as_mut_slice();
        for (range, source, position) in stored {
            chunks[source.index()][position] = rest.split_off_mut(..range.len()).unwrap_or_default();
        }
        chunks
    }

    pub(in crate::cluster) fn of(&self, source: SourceId) -> impl DoubleEndedIterator<Item = &T> + Clone {
        self.ranges[source].iter().flat_map(|range| &self.items[range.clone()])
    }

    pub(in crate::cluster) fn update(&mut self, source: SourceId, mut change: impl FnMut(&mut T)) {
        for range in &self.ranges[source] {
            self.items[range.clone()].iter_mut().for_each(&mut change);
        }
    }

    /// Changes the items of all sources in parallel, and so in no order.
    pub(in crate::cluster) fn update_all(&mut self, change: impl Fn(SourceId, &mut T) + Sync)
    where
        T: Send,
    {
        self.chunks_mut().into_par_iter().enumerate().for_each(|(source, chunks)| {
            chunks.into_par_iter().for_each(|chunk| chunk.iter_mut().for_each(|item| change(source.into(), item)));
        });
    }

    /// Changes the items to a larger type. It goes from the end and frees them in batches, as the two lists are much of
    /// the memory.
    pub(in crate::cluster) fn widen<U>(self, change: impl Fn(T) -> U) -> BySource<U> {
        let Self { items: mut old, ranges } = self;
        let (mut items, batch) = (Vec::with_capacity(old.len()), SMALLEST_BATCH.max(old.len() / MOST_BATCHES));
        while !old.is_empty() {
            items.extend(old.drain(old.len().saturating_sub(batch)..).rev().map(&change));
            old.shrink_to_fit();
        }
        items.reverse();
        BySource { items, ranges }
    }

    /// Changes the type of the items, in no order, and in place if it has the same size.
    pub(in crate::cluster) fn map<U>(self, mut change: impl FnMut(SourceId, T) -> U) -> BySource<U> {
        let chunks = self.chunks_in_storage_order().into_iter();
        let sources = chunks.flat_map(|(range, source, _)| std::iter::repeat_n(source, range.len()));
        let items = self.items.into_iter().zip(sources).map(|(item, source)| change(source, item)).collect();
        BySource { items, ranges: self.ranges }
    }

    /// The items come in no order.
    pub(in crate::cluster) fn items(&self) -> &[T] {
        &self.items
    }

    pub(in crate::cluster) fn into_items(self) -> Vec<T> {
        self.items
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const FIRST: SourceId = SourceId::from_raw_unchecked(0);

    fn letters() -> BySource<char> {
        BySource::new("cXYab".chars().collect(), index_vec::index_vec![vec![3..5, 5..5, 0..1], vec![1..2, 2..3]])
    }

    #[test]
    fn a_source_is_read_in_the_order_of_its_chunks_wherever_they_are_stored() {
        assert_eq!(letters().of(FIRST).collect::<String>(), "abc");
        let with_sources = letters().map(|source, letter| (source.index(), letter));
        assert_eq!(with_sources.into_items(), [(0, 'c'), (1, 'X'), (1, 'Y'), (0, 'a'), (0, 'b')]);
    }

    #[test]
    fn a_list_keeps_its_order_when_it_is_widened_in_batches() {
        const LENGTH: usize = 2 * SMALLEST_BATCH + 1;
        let list = BySource::new(Vec::from_iter(0..LENGTH), index_vec::index_vec![vec![0..1, 1..LENGTH]]);
        assert!(list.widen(|number| [number; 2]).of(FIRST).copied().eq((0..LENGTH).map(|number| [number; 2])));
    }

    #[test]
    fn each_item_is_updated_with_its_own_source() {
        let mut list = letters();
        list.update_all(|source, letter| *letter = if source == FIRST { '1' } else { '2' });
        assert_eq!(list.items().iter().collect::<String>(), "12211");
    }
}
