//! Collects the captures of one record.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{HashedText, Layout, Slot, ValueHash, ValueId, Values};
use crate::name;

/// Longer than any real name, and short enough that a stray pattern cannot fill the memory.
const LONGEST_VALUE: usize = 400;

#[derive(Clone, Debug, Default)]
pub(crate) struct CapturesBuilder<'a>(SmallVec<[Capture<'a>; 8]>);

#[derive(Clone, Debug)]
struct Capture<'a> {
    name: &'a str,
    name_hash: ValueHash,
    value: Cow<'a, str>,
    hash: ValueHash,
    is_fixed: bool,
}

/// A name and a value that a wording sets.
#[derive(Debug)]
pub(crate) struct FixedCapture {
    pub name: HashedText,
    value: HashedText,
}

impl FixedCapture {
    pub(crate) fn new(name: &str, value: &str) -> Self {
        Self { name: name.into(), value: tidy(value).into() }
    }
}

impl<'a> CapturesBuilder<'a> {
    /// The first value given for a name stays.
    pub(crate) fn offer(&mut self, name: &'a str, value: impl Into<Cow<'a, str>>) {
        self.offer_as_it_is(name, part_of(value.into(), tidy), false);
    }

    /// Like `offer`, and quicker, for a value that has no line end.
    #[inline(always)]
    pub(crate) fn offer_from_line(&mut self, name: &'a HashedText, value: &'a str) {
        let value = tidy_line(value);
        self.add(Capture {
            name: &name.text,
            name_hash: name.hash,
            value: value.into(),
            hash: ValueHash::of(value),
            is_fixed: false,
        });
    }

    /// Like `offer`, for a value that is the same in all records of a wording.
    #[inline(always)]
    pub(crate) fn offer_fixed(&mut self, FixedCapture { name, value }: &'a FixedCapture) {
        self.add(Capture {
            name: &name.text,
            name_hash: name.hash,
            value: value.as_str().into(),
            hash: value.hash,
            is_fixed: true,
        });
    }

    /// Says that something holds for a record.
    pub(crate) fn offer_flag(&mut self, name: &'a str) {
        self.offer_as_it_is(name, name::YES.into(), true);
    }

    /// Like `offer` for each, but without checking their values again.
    #[inline]
    pub(crate) fn offer_all(&mut self, others: &Self) {
        for other in &others.0 {
            if !self.has(other.name_hash) {
                self.0.push(other.clone());
            }
        }
    }

    pub(super) fn offer_as_it_is(&mut self, name: &'a str, value: Cow<'a, str>, is_fixed: bool) {
        self.add(Capture { name, name_hash: ValueHash::of(name), hash: ValueHash::of(&value), value, is_fixed });
    }

    #[inline(always)]
    fn add(&mut self, capture: Capture<'a>) {
        if !capture.value.is_empty() && !self.has(capture.name_hash) {
            self.0.push(capture);
        }
    }

    #[inline]
    fn has(&self, name_hash: ValueHash) -> bool {
        self.0.iter().any(|capture| capture.name_hash == name_hash)
    }

    #[inline]
    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.find(name).map(|value| &**value)
    }

    #[inline]
    fn find(&self, name: &str) -> Option<&Cow<'a, str>> {
        self.0.iter().find(|capture| capture.name == name).map(|capture| &capture.value)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    pub(crate) fn retain(&mut self, mut is_kept: impl FnMut(&str, ValueHash) -> bool) {
        self.0.retain(|capture| is_kept(capture.name, capture.hash));
    }

    /// Gives a name that has a value another one, in the same place.
    pub(crate) fn replace(&mut self, name: &str, value: &str) {
        if let Some(capture) = self.0.iter_mut().find(|capture| capture.name == name) {
            let value = tidy(value).to_owned();
            (capture.hash, capture.value, capture.is_fixed) = (ValueHash::of(&value), value.into(), false);
        }
    }

    /// They come in the order of the layout's slots.
    pub(crate) fn hashes(&self) -> impl Iterator<Item = ValueHash> {
        self.0.iter().map(|capture| capture.hash)
    }

    pub(crate) fn layout(&self) -> Layout {
        let (mut slots, mut own_values) = (Vec::new(), 0);
        for Capture { name, value, is_fixed, .. } in &self.0 {
            slots.push(((*name).into(), if *is_fixed { Slot::Fixed(value[..].into()) } else { Slot::Own(own_values) }));
            own_values += usize::from(!is_fixed);
        }
        Layout { slots: slots.into(), own_values }
    }

    /// Stands for the layout, and is much quicker to make.
    #[inline]
    pub(crate) fn layout_hash(&self, seed: u64) -> u64 {
        self.0.iter().fold(seed, |hash, capture| {
            capture.name_hash.after(if capture.is_fixed { capture.hash.after(!hash) } else { hash })
        })
    }

    /// Stands for all of the set, given the hash of its layout.
    #[inline]
    pub(crate) fn hash(&self, of_layout: u64) -> u64 {
        self.own().fold(of_layout, |hash, capture| capture.hash.after(hash))
    }

    /// Stores the values that the layout does not have.
    #[inline]
    pub(crate) fn store(&self, values: &mut Values) -> impl Iterator<Item = ValueId> {
        self.own().map(|capture| values.store(capture.name, &capture.value, capture.hash))
    }

    fn own(&self) -> impl Iterator<Item = &Capture<'a>> {
        self.0.iter().filter(|capture| !capture.is_fixed)
    }

    /// Gives the partition its one spelling, `orders-3`, and sets the topic from it.
    pub(crate) fn spell_partition(&mut self) {
        let Some(written) = self.find(name::PARTITION) else { return };
        if let Some((topic, number)) = written.rsplit_once('-')
            && !(topic.is_empty() || number.is_empty() || topic.starts_with(['[', '(']))
            && number.bytes().all(|byte| byte.is_ascii_digit())
            && self.get(name::TOPIC).is_none()
        {
            return self.offer(name::TOPIC, part_of(written.clone(), |all| &all[..topic.len()]));
        }
        let written = written.trim_end_matches([']', ')', ',', '.', ':']);
        let before_number = written.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = &written[before_number.len()..];
        let topic = match before_number.strip_suffix('-') {
            Some(topic) => topic,
            None => before_number.trim_end_matches([',', '[', ' ', '/', ':']),
        };
        let topic = Some(topic.trim_start_matches(['[', '('])).filter(|topic| !topic.is_empty());

        let mut spelled = Self::default();
        if let Some(topic) = topic.or(self.get(name::TOPIC)).filter(|_| !number.is_empty()) {
            spelled.offer(name::PARTITION, format!("{topic}-{number}"));
            spelled.offer(name::TOPIC, topic.to_owned());
        }
        self.retain(|name, _| name != name::PARTITION);
        spelled.offer_all(self);
        *self = spelled;
    }
}

fn tidy(value: &str) -> &str {
    let value = &value[..value.floor_char_boundary(LONGEST_VALUE)];
    tidy_line(value.split_once('\n').map_or(value, |(line, _)| line))
}

#[inline]
fn tidy_line(value: &str) -> &str {
    match value.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() && value.len() <= LONGEST_VALUE => {
            value
        }
        _ => value[..value.floor_char_boundary(LONGEST_VALUE)].trim(),
    }
}

#[inline]
fn part_of<'a>(text: Cow<'a, str>, part: impl Fn(&str) -> &str) -> Cow<'a, str> {
    match text {
        Cow::Borrowed(text) => part(text).into(),
        Cow::Owned(text) => part(&text).to_owned().into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn partition(pairs: &[(&str, &str)]) -> Option<String> {
        let mut builder = CapturesBuilder::default();
        pairs.iter().for_each(|&(name, value)| builder.offer(name, value));
        builder.spell_partition();
        builder.get("partition").map(str::to_owned)
    }

    #[test]
    fn every_spelling_is_one_partition() {
        for written in
            ["eu-orders2-3", "[eu-orders2,3]", "eu-orders2,3", "eu-orders2 [3]", "eu-orders2/3", "eu-orders2-3."]
        {
            assert_eq!(partition(&[("partition", written)]).as_deref(), Some("eu-orders2-3"), "{written}");
        }
        assert_eq!(partition(&[("partition", "3"), ("topic", "orders")]).as_deref(), Some("orders-3"));
    }

    #[test]
    fn a_value_ends_with_its_first_line_whether_it_is_read_or_set() {
        let set = FixedCapture::new("set", " one \ntwo");
        let mut builder = CapturesBuilder::default();
        builder.offer("read", " one \ntwo");
        builder.offer_fixed(&set);
        assert_eq!(["read", "set"].map(|name| builder.get(name)), [Some("one"); 2]);
    }

    #[test]
    fn a_number_without_a_topic_is_no_partition() {
        assert_eq!(partition(&[("partition", "3")]), None);
    }
}
