//! The texts of the values in many sets of captures.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::ValueHash;
use crate::name;
use crate::text_store::{TextId, TextStore};

/// The search for an equal value starts afresh at this size, which keeps it in the processor's cache.
const MOST_REMEMBERED: usize = 14_000;
/// This bit is set in the id of a packed value.
const PACKED: u32 = 1 << 31;

/// Equal values mostly have the same id, but only their hashes tell for sure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ValueId(pub u32);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Values {
    text: String,
    /// Each value follows the one before it.
    ends: Vec<usize>,
    /// The reason for a rebalance is long and has a member's id in it, and only a detailed report shows it.
    packed: TextStore,
    #[serde(skip)]
    by_hash: HashMap<ValueHash, ValueId>,
}

impl Values {
    #[inline]
    pub(crate) fn store(&mut self, name: &str, value: &str, hash: ValueHash) -> ValueId {
        if name == name::REASON {
            return ValueId(self.packed.push(value.as_bytes()).raw() | PACKED);
        }
        if self.by_hash.len() >= MOST_REMEMBERED {
            self.by_hash.clear();
        }
        self.store_plain(value, hash)
    }

    #[inline]
    fn store_plain(&mut self, value: &str, hash: ValueHash) -> ValueId {
        *self.by_hash.entry(hash).or_insert_with(|| {
            self.text.push_str(value);
            self.ends.push(self.text.len());
            ValueId(self.ends.len() as u32 - 1)
        })
    }

    /// Values that were garbled on their way are empty.
    #[inline]
    pub(crate) fn get(&self, id: ValueId) -> &str {
        match id.position() {
            Position::Plain(position) => {
                let start = self.ends[..position].last().copied().unwrap_or(0);
                self.text.get(start..self.ends[position]).unwrap_or_default()
            }
            Position::Packed(id) => str::from_utf8(self.packed.lend(id)).unwrap_or_default(),
        }
    }

    pub(crate) fn holds(&self, id: ValueId) -> bool {
        match id.position() {
            Position::Plain(position) => position < self.ends.len(),
            Position::Packed(id) => id < self.packed.len(),
        }
    }

    /// Some of those can be equal.
    pub(crate) fn len(&self) -> usize {
        self.ends.len() + self.packed.len()
    }

    /// Takes in another's values, and returns what turns an id of that one into an id of this one. It leaves out the
    /// repeats, so that the later steps find what they read in the processor's cache.
    pub(crate) fn append(&mut self, other: Self) -> impl Fn(ValueId) -> ValueId + use<> {
        let plain = (0..other.ends.len() as u32).map(|id| other.get(ValueId(id)));
        let new_ids = Vec::from_iter(plain.map(|value| self.store_plain(value, ValueHash::of(value))));
        let packed = self.packed.len() as u32;
        self.packed.append(other.packed);
        move |id| match id.position() {
            Position::Plain(position) => new_ids[position],
            Position::Packed(_) => ValueId(id.0 + packed),
        }
    }

    pub(crate) fn size(&self) -> usize {
        self.text.len() + size_of_val(&self.ends[..]) + self.packed.size()
    }

    /// Frees what only serves to add more values.
    pub(crate) fn settle(&mut self) {
        self.by_hash = HashMap::default();
        self.text.shrink_to_fit();
        self.ends.shrink_to_fit();
        self.packed.shrink_to_fit();
    }

    /// Another packer does better on the texts themselves.
    pub(crate) fn unpack(&mut self) {
        self.packed.unpack_all();
    }
}

enum Position {
    Plain(usize),
    Packed(TextId),
}

impl ValueId {
    #[inline]
    fn position(self) -> Position {
        let position = self.0 & !PACKED;
        if position == self.0 {
            Position::Plain(position as usize)
        } else {
            Position::Packed(TextId::from_raw(position))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn store(values: &mut Values, number: usize) -> (ValueId, String) {
        let (name, value) = ([name::GROUP, name::REASON][number % 2], format!("é{number} ").repeat(20));
        (values.store(name, &value, ValueHash::of(&value)), value)
    }

    #[test]
    fn every_value_comes_back_after_two_stores_are_joined() {
        let (mut all, mut other) = (Values::default(), Values::default());
        let own = Vec::from_iter((0..5).map(|number| store(&mut all, number)));
        let others = Vec::from_iter((0..3 * MOST_REMEMBERED).map(|number| store(&mut other, number)));
        let relocate = all.append(other);
        for (id, value) in own.into_iter().chain(others.into_iter().map(|(id, value)| (relocate(id), value))) {
            assert_eq!(all.get(id), value);
        }
    }
}
