//! All the different sets of captures.
//!
//! There can be millions, but they have few layouts, which are their lists of names. So a search for one name need not
//! read the sets that lack it.

use foldhash::fast::RandomState;
use index_vec::IndexVec;
use indexmap::IndexSet;
use itertools::Itertools;

use crate::captures::Captures;

index_vec::define_index_type! {
    /// Stands for one set of captures. Equal sets have the same id.
    pub(crate) struct CapturesId = u32;
}

index_vec::define_index_type! {
    struct LayoutId = u32;
}

/// No name has it.
const AFTER_NAME: char = '\n';

#[derive(Default)]
pub(crate) struct CaptureSets {
    sets: IndexSet<Box<str>, RandomState>,
    layout_of: IndexVec<CapturesId, LayoutId>,
    layouts: IndexSet<Box<str>, RandomState>,
    /// This buffer saves an allocation for each set.
    layout: String,
}

impl CaptureSets {
    pub(super) fn reserve(&mut self, sets: usize) {
        self.sets.reserve(sets);
    }

    pub(in crate::cluster) fn store(&mut self, encoded: Box<str>) -> CapturesId {
        let (position, is_new) = self.sets.insert_full(encoded);
        if is_new {
            self.layout.clear();
            for (name, _) in Captures(&self.sets[position]).iter() {
                self.layout.push_str(name);
                self.layout.push(AFTER_NAME);
            }
            let known = self.layouts.get_index_of(&*self.layout);
            self.layout_of.push(known.unwrap_or_else(|| self.layouts.insert_full((*self.layout).into()).0).into());
        }
        CapturesId::new(position)
    }

    /// Gives some sets other values, and returns each set's new id, as two can become one. The changes must come in the
    /// order of their ids and keep the names, and no set may be changed into one that is changed itself.
    pub(super) fn change(&mut self, changes: Vec<(CapturesId, Box<str>)>) -> IndexVec<CapturesId, CapturesId> {
        let mut new_ids: IndexVec<CapturesId, CapturesId> = self.layout_of.indices().collect();
        for (id, encoded) in changes {
            if let Err((other, _)) = self.sets.replace_index(id.index(), encoded) {
                let other = CapturesId::new(other);
                if other > id {
                    self.sets.swap_indices(id.index(), other.index());
                }
                new_ids[id.max(other)] = id.min(other);
            }
        }
        let is_kept: Vec<bool> = new_ids.iter_enumerated().map(|(id, &first)| id == first).collect();
        let mut kept = 0..;
        for id in new_ids.indices() {
            new_ids[id] =
                if is_kept[id.index()] { kept.next().map_or(id, CapturesId::new) } else { new_ids[new_ids[id]] };
        }
        let (mut of_sets, mut of_layouts) = (is_kept.iter(), is_kept.iter());
        self.sets.retain(|_| of_sets.next() == Some(&true));
        self.layout_of.retain(|_| of_layouts.next() == Some(&true));
        new_ids
    }

    pub(crate) fn get(&self, id: CapturesId) -> Captures<'_> {
        Captures(&self.sets[id.index()])
    }

    pub(crate) fn len(&self) -> usize {
        self.sets.len()
    }

    /// They come in the order of their ids, which is that of their first use by path and line.
    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = Captures<'_>> {
        self.sets.iter().map(|encoded| Captures(encoded))
    }

    /// The sets that have a wanted name, in the same order.
    pub(crate) fn having<F: Fn(&str) -> bool>(&self, is_wanted: F) -> impl Iterator<Item = CapturesId> + use<'_, F> {
        let fits: IndexVec<LayoutId, bool> =
            self.layouts.iter().map(|layout| layout.split_terminator(AFTER_NAME).any(&is_wanted)).collect();
        let sets = if fits.contains(&true) { &self.layout_of.raw[..] } else { &[] };
        sets.iter().positions(move |&layout| fits[layout]).map(CapturesId::new)
    }

    /// Each set that has a value under this name, with that value.
    pub(crate) fn values<'a>(&'a self, name: &str) -> impl Iterator<Item = (CapturesId, &'a str)> {
        self.having(move |own| own == name).filter_map(move |id| Some((id, self.get(id).get(name)?)))
    }

    /// One can come several times.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.layouts.iter().flat_map(|layout| layout.split_terminator(AFTER_NAME))
    }

    pub(super) fn into_encoded(self) -> impl Iterator<Item = Box<str>> {
        self.sets.into_iter()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::captures::CapturesBuilder;

    fn encoded(value: &str) -> Box<str> {
        let mut captures = CapturesBuilder::default();
        captures.offer("name", value);
        captures.captures().0.into()
    }

    #[test]
    fn sets_that_become_equal_take_the_place_of_the_first() {
        let mut sets = CaptureSets::default();
        for value in ["a", "b", "c", "d", "e", "f"] {
            sets.store(encoded(value));
        }
        let changes = [(0, "d"), (2, "b"), (4, "new"), (5, "new")].map(|(id, value)| (id.into(), encoded(value)));
        assert_eq!(sets.change(changes.into()).raw, [0, 1, 1, 0, 2, 2]);
        assert_eq!(Vec::from_iter(sets.values("name").map(|(_, value)| value)), ["d", "b", "new"]);
    }
}
