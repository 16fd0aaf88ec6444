//! All that is kept of the logs once they have been read.

use index_vec::IndexVec;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::lists::{ListRanges, Lists};
use super::message::Message;
use super::summary::{ChunkSummary, Tables, TablesId};
use crate::input::Problem;

/// What a scan kept of its inputs. It can be serialized to pass between workers of the same build, and merged in
/// any order.
#[derive(Clone, Debug, Default)]
pub struct Digest {
    /// They are in the order in which the threads finished them.
    pub(crate) chunks: Vec<ChunkSummary>,
    pub(crate) lists: Lists,
    pub(crate) tables: IndexVec<TablesId, Tables>,
    pub(crate) problems: Vec<Problem>,
    /// This many files were opened, and each has an id below it.
    pub(crate) files: usize,
}

impl Digest {
    /// Adds the digest of other inputs.
    pub fn merge(&mut self, mut other: Self) {
        for chunk in &mut other.chunks {
            chunk.tables += self.tables.len();
            chunk.file += self.files;
        }
        self.take_chunks(&mut other);
        self.tables.extend(other.tables);
        self.problems.extend(other.problems);
        self.files += other.files;
    }

    pub(super) fn take_chunks(&mut self, other: &mut Self) {
        self.chunks.append(&mut other.chunks);
        self.lists.append(&mut other.lists);
    }

    /// Says for each chunk where its items are in the lists.
    pub(crate) fn ranges(&self) -> Vec<ListRanges> {
        let mut all = Vec::with_capacity(self.chunks.len());
        let mut ranges = ListRanges::default();
        for chunk in &self.chunks {
            ranges = ranges.next(chunk.lengths);
            all.push(ranges.clone());
        }
        all
    }

    /// The message of each signal, chunk by chunk.
    pub(crate) fn messages(&self) -> impl Iterator<Item = &Message<Box<str>>> {
        self.chunks.iter().zip(self.ranges()).flat_map(|(chunk, ranges)| {
            self.lists.signals[ranges.signals].iter().map(|signal| &self.tables[chunk.tables].messages[signal.content])
        })
    }

    /// Whether the chunks account for all of the lists and every id is in range, which the later steps rely on. The
    /// ids that a digest holds have their own range check disabled, as that would panic on a garbled one.
    fn is_consistent(&self) -> bool {
        let ranges = self.ranges();
        u32::try_from(self.files).is_ok()
            && self.lists.ends_with(&ranges.last().cloned().unwrap_or_default())
            && self.chunks.iter().zip(ranges).all(|(chunk, ranges)| self.has_valid_ids(chunk, ranges))
    }

    fn has_valid_ids(&self, chunk: &ChunkSummary, ranges: ListRanges) -> bool {
        let Some(tables) = self.tables.get(chunk.tables) else { return false };
        let (signals, quotes) = (&self.lists.signals[ranges.signals], &self.lists.quotes[ranges.quotes]);
        chunk.file < self.files
            && signals.iter().all(|signal| signal.content < tables.messages.len() && signal.quote < quotes.len())
            && quotes.iter().all(|keyed| tables.quote_texts.holds(keyed.quote))
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.chunks, &self.lists, &self.tables, &self.problems, self.files).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (chunks, lists, tables, problems, files) = Deserialize::deserialize(deserializer)?;
        let digest = Self { chunks, lists, tables, problems, files };
        if digest.is_consistent() { Ok(digest) } else { Err(D::Error::custom("its parts do not fit together")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scan::{MessageId, QuoteId, QuoteTexts};
    use crate::{Analyzer, Input, Options, RuleSet};

    #[test]
    fn a_digest_whose_indexes_are_out_of_range_does_not_open() {
        let log = b"[2024-03-05 06:07:08,090] INFO [Partition a-0 broker=1] Shrinking ISR from 1,2 to 1";
        let rules = RuleSet::load(&[]).unwrap();
        let scan = |path| Analyzer::new(&rules, Options::default()).scan(vec![Input::from_bytes(path, log)]);
        let opens_after = |damage: fn(&mut Digest)| {
            let mut digest = scan("a");
            digest.merge(scan("b"));
            damage(&mut digest);
            postcard::from_bytes::<Digest>(&postcard::to_stdvec(&digest).unwrap()).is_ok()
        };
        assert!(opens_after(|_| ()));
        assert!(!opens_after(|digest| digest.tables.clear()));
        assert!(!opens_after(|digest| digest.chunks.truncate(1)));
        assert!(!opens_after(|digest| digest.files = 1));
        assert!(!opens_after(|digest| digest.lists.runs.clear()));
        assert!(!opens_after(|digest| digest.lists.signals[0].content = MessageId::from_raw(u32::MAX)));
        assert!(!opens_after(|digest| digest.lists.signals[0].quote = QuoteId::from_raw(u32::MAX)));
        assert!(!opens_after(|digest| digest.tables.iter_mut().for_each(|it| it.quote_texts = QuoteTexts::default())));
    }
}
