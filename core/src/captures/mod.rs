//! The named values taken from one record.
//!
//! A `builder` collects them. There can be millions of such sets, but they have few layouts, which are their lists of
//! names. So a stored set is only a [`Layout`] and a number for each of its `values`.

mod builder;
mod values;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

pub(crate) use self::builder::{CapturesBuilder, FixedCapture};
pub(crate) use self::values::{ValueId, Values};

/// Stands for a value's text, and is the same on every machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ValueHash(pub u64);

impl ValueHash {
    #[inline]
    pub(crate) fn of(value: &str) -> Self {
        Self(xxh3_64(value.as_bytes()))
    }

    /// The hash of a list that has this value after those that gave `earlier`.
    #[inline]
    pub(crate) fn after(self, earlier: u64) -> u64 {
        const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
        (earlier.rotate_left(u32::BITS) ^ self.0).wrapping_mul(ODD)
    }
}

/// A text that the rules give, which millions of sets can hold.
#[derive(Debug)]
pub(crate) struct HashedText {
    text: Box<str>,
    hash: ValueHash,
}

impl From<&str> for HashedText {
    fn from(text: &str) -> Self {
        Self { text: text.into(), hash: ValueHash::of(text) }
    }
}

impl HashedText {
    #[inline]
    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }
}

/// The names of a set in their order, each with the place of its value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Layout {
    slots: Box<[(Box<str>, Slot)]>,
    own_values: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Slot {
    /// A wording's `set` gives the value, so all sets of the layout share it.
    Fixed(Box<str>),
    /// This is the position among a set's own values.
    Own(usize),
}

impl Layout {
    #[inline]
    pub(crate) fn slot(&self, name: &str) -> Option<&Slot> {
        self.slots.iter().find(|(own, _)| **own == *name).map(|(_, slot)| slot)
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = (&str, &Slot)> {
        self.slots.iter().map(|(name, slot)| (&**name, slot))
    }

    #[inline]
    pub(crate) fn own_values(&self) -> usize {
        self.own_values
    }

    /// One that was garbled on its way may not be.
    pub(crate) fn is_consistent(&self) -> bool {
        self.own_values <= self.slots.len()
            && self.slots().all(|(_, slot)| !matches!(*slot, Slot::Own(position) if position >= self.own_values))
    }
}

/// A stored set.
#[derive(Clone, Copy)]
pub(crate) struct Captures<'a> {
    pub layout: &'a Layout,
    /// Each is a raw [`ValueId`]. There can be more than the layout asks for.
    pub own: &'a [u32],
    pub values: &'a Values,
}

impl<'a> Captures<'a> {
    #[inline]
    pub(crate) fn get(self, name: &str) -> Option<&'a str> {
        Some(self.read(self.layout.slot(name)?))
    }

    pub(crate) fn iter(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.having(|_| true)
    }

    /// It reads only the values under wanted names.
    pub(crate) fn having(self, is_wanted: impl Fn(&str) -> bool) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.layout.slots().filter(move |(name, _)| is_wanted(name)).map(move |(name, slot)| (name, self.read(slot)))
    }

    /// Sets with the same names and values in the same order have the same hash.
    pub(crate) fn hash(self) -> u64 {
        self.iter().fold(0, |hash, (name, value)| ValueHash::of(value).after(ValueHash::of(name).after(hash)))
    }

    /// The same set, to be changed or stored elsewhere.
    pub(crate) fn to_builder(self) -> CapturesBuilder<'a> {
        let mut builder = CapturesBuilder::default();
        for (name, slot) in self.layout.slots() {
            builder.offer_as_it_is(name, self.read(slot).into(), matches!(slot, Slot::Fixed(_)));
        }
        builder
    }

    #[inline]
    pub(crate) fn read(self, slot: &'a Slot) -> &'a str {
        match *slot {
            Slot::Fixed(ref value) => value,
            Slot::Own(position) => self.values.get(ValueId(self.own[position])),
        }
    }
}
