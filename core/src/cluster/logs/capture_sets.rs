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
    /// Stands for one set of captures. Equal sets have the same id.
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
    by_hash: HashMap<u64, CapturesId>,
    layout_of: IndexVec<CapturesId, LayoutId>,
    layouts: IndexVec<LayoutId, String>,
    layouts_by_hash: HashMap<u64, LayoutId>,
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

/// The hashes by which a set is stored. They can be worked out in parallel, while the sets are numbered in order.
#[derive(Clone, Copy)]
pub(super) struct Fingerprint {
    whole: u64,
    layout: u64,
}

impl Fingerprint {
    pub(super) fn of(set: Captures) -> Self {
        let layout = set.iter().fold(0, |hash, (name, _)| xxh3_64_with_seed(name.as_bytes(), hash));
        Self { whole: xxh3_64(set.0.as_bytes()), layout }
    }
}

impl Default for CaptureSets {
    fn default() -> Self {
        let (places, by_hash, layout_of, layouts, layouts_by_hash) = Default::default();
        Self { texts: index_vec::index_vec![String::new()], places, by_hash, layout_of, layouts, layouts_by_hash }
    }
}

impl CaptureSets {
    pub(super) fn reserve(&mut self, sets: usize) {
        self.by_hash.reserve(sets);
    }

    pub(super) fn add_text(&mut self, text: String) -> TextId {
        self.texts.push(text)
    }

    /// Stores the set that is in a part of an added text.
    pub(super) fn store_part(&mut self, text: TextId, part: Range<usize>, fingerprint: Fingerprint) -> CapturesId {
        *self.by_hash.entry(fingerprint.whole).or_insert_with(|| {
            self.layout_of.push(*self.layouts_by_hash.entry(fingerprint.layout).or_insert_with(|| {
                let set = Captures(self.texts[text].get(part.clone()).unwrap_or_default());
                self.layouts.push(set.iter().flat_map(|(name, _)| [name, AFTER_NAME]).collect())
            }));
            self.places.push(Place::new(text, part))
        })
    }

    pub(in crate::cluster) fn store(&mut self, set: Captures) -> CapturesId {
        let fingerprint = Fingerprint::of(set);
        if let Some(&known) = self.by_hash.get(&fingerprint.whole) {
            return known;
        }
        let part = self.write(set);
        self.store_part(OWN_TEXT, part, fingerprint)
    }

    /// Frees what only serves to store more sets.
    pub(in crate::cluster) fn settle(&mut self) {
        self.by_hash = HashMap::default();
    }

    fn write(&mut self, set: Captures) -> Range<usize> {
        let text = &mut self.texts[OWN_TEXT];
        text.push_str(set.0);
        text.len() - set.0.len()..text.len()
    }

    /// Gives some sets other values, and returns each set's new id, as two can become one. The changes must come in the
    /// order of their ids and keep the names, and no set may be changed into one that is changed itself.
    pub(super) fn change(&mut self, changes: Vec<(CapturesId, Box<str>)>) -> IndexVec<CapturesId, CapturesId> {
        let mut new_ids: IndexVec<CapturesId, CapturesId> = self.layout_of.indices().collect();
        for (id, encoded) in changes {
            self.by_hash.remove(&Fingerprint::of(self.get(id)).whole);
            self.places[id] = Place::new(OWN_TEXT, self.write(Captures(&encoded)));
            let first = self.by_hash.entry(Fingerprint::of(Captures(&encoded)).whole).or_insert(id);
            new_ids[id.max(*first)] = id.min(*first);
            *first = id.min(*first);
        }
        let is_kept: Vec<bool> = new_ids.iter_enumerated().map(|(id, &first)| id == first).collect();
        let mut kept = 0..;
        for id in new_ids.indices() {
            new_ids[id] =
                if is_kept[id.index()] { kept.next().map_or(id, CapturesId::new) } else { new_ids[new_ids[id]] };
        }
        self.by_hash.values_mut().for_each(|id| *id = new_ids[*id]);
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
