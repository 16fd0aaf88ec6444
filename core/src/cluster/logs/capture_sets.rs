//! All the different sets of captures.
//!
//! There can be millions, but they have few layouts, which are their lists of names. So a search for one name need not
//! read the sets that lack it.

use std::ops::Range;

use foldhash::HashMap;
use index_vec::IndexVec;
use itertools::Itertools;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::captures::Captures;
use crate::read_ahead::read_ahead;

index_vec::define_index_type! {
    /// Stands for one set of captures. The equal sets of any records have the same id.
    pub(crate) struct CapturesId = u32;
}

index_vec::define_index_type! {
    struct LayoutId = u32;
}

index_vec::define_index_type! {
    pub(super) struct TextId = u32;
}

/// No name has it.
const AFTER_NAME: &str = "\n";
/// This text has the sets that were made after the scan.
const OWN_TEXT: TextId = TextId::from_raw_unchecked(0);

pub(crate) struct CaptureSets {
    /// The sets stay in the texts that the scanning threads wrote them to.
    texts: IndexVec<TextId, String>,
    places: IndexVec<CapturesId, Place>,
    /// Finds the sets of `OWN_TEXT`.
    own_by_hash: HashMap<u64, CapturesId>,
    layout_of: IndexVec<CapturesId, LayoutId>,
    layouts: IndexVec<LayoutId, String>,
    layouts_by_hash: HashMap<LayoutHash, LayoutId>,
}

#[derive(Clone, Copy)]
struct Place {
    start: usize,
    length: u32,
    text: TextId,
}

impl Place {
    fn new(text: TextId, part: Range<usize>) -> Self {
        Self { text, start: part.start, length: part.len() as u32 }
    }
}

/// Stands for a set's names. It can be worked out in parallel, while the sets are numbered in order.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct LayoutHash(u64);

impl LayoutHash {
    pub(super) fn of(set: Captures) -> Self {
        Self(set.iter().fold(0, |hash, (name, _)| xxh3_64_with_seed(name.as_bytes(), hash)))
    }
}

impl Default for CaptureSets {
    fn default() -> Self {
        let (places, own_by_hash, layout_of, layouts, layouts_by_hash) = Default::default();
        Self { texts: index_vec::index_vec![String::new()], places, own_by_hash, layout_of, layouts, layouts_by_hash }
    }
}

impl CaptureSets {
    pub(super) fn add_text(&mut self, text: String) -> TextId {
        self.texts.push(text)
    }

    /// Adds the set that is in a part of an added text. It must be unlike all others.
    pub(super) fn push(&mut self, text: TextId, part: Range<usize>, layout: LayoutHash) -> CapturesId {
        self.layout_of.push(*self.layouts_by_hash.entry(layout).or_insert_with(|| {
            let set = Captures(self.texts[text].get(part.clone()).unwrap_or_default());
            self.layouts.push(set.iter().flat_map(|(name, _)| [name, AFTER_NAME]).collect())
        }));
        self.places.push(Place::new(text, part))
    }

    /// Stores a set that was made after the scan. It gets the id of an equal one only among those.
    pub(in crate::cluster) fn store(&mut self, set: Captures) -> CapturesId {
        let hash = xxh3_64(set.0.as_bytes());
        if let Some(&known) = self.own_by_hash.get(&hash) {
            return known;
        }
        let part = self.write(set);
        let id = self.push(OWN_TEXT, part, LayoutHash::of(set));
        *self.own_by_hash.entry(hash).or_insert(id)
    }

    fn write(&mut self, set: Captures) -> Range<usize> {
        let text = &mut self.texts[OWN_TEXT];
        text.push_str(set.0);
        text.len() - set.0.len()..text.len()
    }

    /// Gives some sets other values under the same names, and returns each set's new id, as two can become one.
    pub(super) fn change(&mut self, changes: Vec<(CapturesId, Box<str>)>) -> IndexVec<CapturesId, CapturesId> {
        let mut is_changed = index_vec::index_vec![false; self.layouts.len()];
        for (id, encoded) in changes {
            self.places[id] = Place::new(OWN_TEXT, self.write(Captures(&encoded)));
            is_changed[self.layout_of[id]] = true;
        }
        let (mut firsts, mut next, mut is_kept) = (HashMap::default(), CapturesId::new(0), Vec::new());
        let new_ids = self.layout_of.iter_enumerated().map(|(id, &layout)| {
            let new_id = if is_changed[layout] { *firsts.entry(self.get(id).0).or_insert(next) } else { next };
            is_kept.push(new_id == next);
            next += usize::from(new_id == next);
            new_id
        });
        let new_ids = new_ids.collect();
        self.own_by_hash.clear();
        let (mut of_places, mut of_layouts) = (is_kept.iter(), is_kept.iter());
        self.places.retain(|_| of_places.next() == Some(&true));
        self.layout_of.retain(|_| of_layouts.next() == Some(&true));
        new_ids
    }

    pub(crate) fn get(&self, id: CapturesId) -> Captures<'_> {
        let Place { text, start, length } = self.places[id];
        Captures(self.texts[text].get(start..start + length as usize).unwrap_or_default())
    }

    pub(crate) fn len(&self) -> usize {
        self.places.len()
    }

    /// They come in the order of their ids, which is that of their first use by path and line.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Captures<'_>> {
        self.places.indices().map(|id| self.get(id))
    }

    /// The sets that have a wanted name, in the same order.
    pub(crate) fn having<F: Fn(&str) -> bool>(&self, is_wanted: F) -> impl Iterator<Item = CapturesId> + use<'_, F> {
        let counts = self.counts_by_layout(is_wanted);
        let sets = if counts.iter().any(|&count| count > 0) { &self.layout_of.raw[..] } else { &[] };
        sets.iter().positions(move |&layout| counts[layout] > 0).map(CapturesId::new)
    }

    /// Says of a set whether it has a value under this name, without reading its text.
    pub(crate) fn has(&self, name: &str) -> impl Fn(CapturesId) -> bool + use<'_> {
        let counts = self.counts_by_layout(|own| own == name);
        move |set| counts[self.layout_of[set]] > 0
    }

    /// All sets together have this many values under wanted names.
    pub(crate) fn count(&self, is_wanted: impl Fn(&str) -> bool) -> usize {
        let counts = self.counts_by_layout(is_wanted);
        self.layout_of.iter().map(|&layout| counts[layout]).sum()
    }

    fn counts_by_layout(&self, is_wanted: impl Fn(&str) -> bool) -> IndexVec<LayoutId, usize> {
        let count = |layout: &String| layout.split_terminator(AFTER_NAME).filter(|name| is_wanted(name)).count();
        self.layouts.iter().map(count).collect()
    }

    /// Each set that has a value under this name, with that value.
    pub(crate) fn values<'a>(&'a self, name: &str) -> impl Iterator<Item = (CapturesId, &'a str)> {
        let sets = read_ahead(self.having(move |own| own == name), |id| self.get(id));
        sets.filter_map(move |id| Some((id, self.get(id).get(name)?)))
    }

    /// One can come several times.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.layouts.iter().flat_map(|layout| layout.split_terminator(AFTER_NAME))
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
            sets.store(Captures(&encoded(value)));
        }
        let changes = [(0, "d"), (2, "b"), (4, "new"), (5, "new")].map(|(id, value)| (id.into(), encoded(value)));
        assert_eq!(sets.change(changes.into()).raw, [0, 1, 1, 0, 2, 2]);
        assert_eq!(Vec::from_iter(sets.values("name").map(|(_, value)| value)), ["d", "b", "new"]);
    }
}
