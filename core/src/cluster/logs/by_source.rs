//! One list for all sources, in which each source's items are read in the order of its lines.
//!
//! The items stay where the scan put them, chunk after chunk in any order, so that the list is never copied.

use std::ops::Range;

use index_vec::IndexVec;
use rayon::prelude::*;

use super::source::SourceId;

pub(in crate::cluster) struct BySource<T> {
    items: Vec<T>,
    /// Each source has a range for each of its chunks, in the order of their lines.
    ranges: IndexVec<SourceId, Vec<Range<usize>>>,
}

impl<T> BySource<T> {
    /// The ranges must cover each item once.
    pub(super) fn new(items: Vec<T>, mut ranges: IndexVec<SourceId, Vec<Range<usize>>>) -> Self {
        for own in &mut ranges {
            own.retain(|range| !range.is_empty());
        }
        let list = Self { items, ranges };
        let mut covered = 0;
        for (range, _) in list.chunks_in_storage_order() {
            assert_eq!(range.start, covered, "the chunks' ranges leave a gap or overlap");
            covered = range.end;
        }
        assert_eq!(covered, list.items.len(), "the chunks' ranges do not cover the list");
        list
    }

    fn chunks_in_storage_order(&self) -> Vec<(Range<usize>, SourceId)> {
        let mut chunks = Vec::new();
        for (source, ranges) in self.ranges.iter_enumerated() {
            chunks.extend(ranges.iter().map(|range| (range.clone(), source)));
        }
        chunks.sort_unstable_by_key(|(range, _)| range.start);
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
        let chunks = self.chunks_in_storage_order();
        let mut rest = self.items.as_mut_slice();
        let mut slices = Vec::with_capacity(chunks.len());
        for (range, source) in chunks {
            slices.extend(rest.split_off_mut(..range.len()).map(|slice| (source, slice)));
        }
        slices.into_par_iter().for_each(|(source, slice)| slice.iter_mut().for_each(|item| change(source, item)));
    }

    /// Works out a value for each item, source by source in the order of the lines, and then joins the two in place.
    pub(in crate::cluster) fn map_in_order<V: Copy, U>(
        self,
        placeholder: V,
        mut value_of: impl FnMut(SourceId, &T) -> V,
        join: impl Fn(T, V) -> U,
    ) -> BySource<U> {
        let mut values = vec![placeholder; self.items.len()];
        for (source, ranges) in self.ranges.iter_enumerated() {
            for position in ranges.iter().cloned().flatten() {
                values[position] = value_of(source, &self.items[position]);
            }
        }
        let items = self.items.into_iter().zip(values).map(|(item, value)| join(item, value)).collect();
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
        let mut visits = 0..;
        let numbered = letters().map_in_order(None, |_, _| visits.next(), |letter, visit| (letter, visit.unwrap()));
        assert_eq!(numbered.into_items(), [('c', 2), ('X', 3), ('Y', 4), ('a', 0), ('b', 1)]);
    }

    #[test]
    fn each_item_is_updated_with_its_own_source() {
        let mut list = letters();
        list.update_all(|source, letter| *letter = if source == FIRST { '1' } else { '2' });
        assert_eq!(list.items().iter().collect::<String>(), "12211");
    }
}
