//! The named values taken from one record, held as one string so that equal sets are stored once.

use std::ops::Range;

use crate::name;

/// Each value after its name, and before both their lengths, so that a search can hop from name to name. The lengths
/// take three characters of seven bits: one for the name and two for the value.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Captures<'a>(pub(crate) &'a str);

impl<'a> Captures<'a> {
    #[inline]
    pub(crate) fn get(self, name: &str) -> Option<&'a str> {
        let (_, value) = self
            .spans()
            .find(|(own, _)| own.len() == name.len() && self.0.as_bytes()[own.clone()] == *name.as_bytes())?;
        self.0.get(value)
    }

    #[inline]
    pub(crate) fn iter(self) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.spans().map_while(|(name, value)| Some((self.0.get(name)?, self.0.get(value)?)))
    }

    /// Where each name and its value are.
    #[inline]
    fn spans(self) -> impl Iterator<Item = (Range<usize>, Range<usize>)> {
        let (bytes, mut at) = (self.0.as_bytes(), 0);
        std::iter::from_fn(move || {
            let [name, high, low] = bytes.get(at..)?.first_chunk()?.map(usize::from);
            let name = at + 3..at + 3 + name;
            at = name.end + (high << 7 | low);
            if at <= bytes.len() { Some((name.clone(), name.end..at)) } else { None }
        })
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct CapturesBuilder(String);

impl CapturesBuilder {
    /// Longer than any real name, and short enough that a stray pattern cannot fill the memory.
    const LONGEST_VALUE: usize = 400;

    pub(crate) fn captures(&self) -> Captures<'_> {
        Captures(&self.0)
    }

    /// The first value given for a name stays.
    pub(crate) fn offer(&mut self, name: &str, value: &str) {
        let value = &value[..value.floor_char_boundary(Self::LONGEST_VALUE)];
        let value = value[..memchr::memchr(b'\n', value.as_bytes()).unwrap_or(value.len())].trim();
        if !value.is_empty() && name.len() < 1 << 7 && self.captures().get(name).is_none() {
            for length in [name.len(), value.len() >> 7, value.len()] {
                self.0.push(char::from(length as u8 & 0x7f));
            }
            self.0.push_str(name);
            self.0.push_str(value);
        }
    }

    /// Like `offer` for each, but without checking their values again.
    pub(crate) fn offer_all(&mut self, others: Captures) {
        let mut start = 0;
        for (name, value) in others.spans() {
            let entry = std::mem::replace(&mut start, value.end)..value.end;
            if others.0.get(name).is_some_and(|name| self.captures().get(name).is_none()) {
                self.0.push_str(others.0.get(entry).unwrap_or_default());
            }
        }
    }

    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    /// Gives the partition its one spelling, `orders-3`, and sets the topic from it.
    pub(crate) fn spell_partition(&mut self) {
        let captures = self.captures();
        let Some(written) = captures.get(name::PARTITION) else { return };
        if let Some((topic, number)) = written.rsplit_once('-')
            && !(topic.is_empty() || number.is_empty() || topic.starts_with(['[', '(']))
            && number.bytes().all(|byte| byte.is_ascii_digit())
            && captures.get(name::TOPIC).is_none()
        {
            let topic = topic.to_owned();
            return self.offer(name::TOPIC, &topic);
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
        if let Some(topic) = topic.or(captures.get(name::TOPIC)).filter(|_| !number.is_empty()) {
            spelled.offer(name::PARTITION, &format!("{topic}-{number}"));
            spelled.offer(name::TOPIC, topic);
        }
        for (name, value) in captures.iter().filter(|&(name, _)| name != name::PARTITION) {
            spelled.offer(name, value);
        }
        *self = spelled;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn partition(pairs: &[(&str, &str)]) -> Option<String> {
        let mut builder = CapturesBuilder::default();
        pairs.iter().for_each(|(name, value)| builder.offer(name, value));
        builder.spell_partition();
        builder.captures().get("partition").map(str::to_owned)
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
    fn a_number_without_a_topic_is_no_partition() {
        assert_eq!(partition(&[("partition", "3")]), None);
    }
}
