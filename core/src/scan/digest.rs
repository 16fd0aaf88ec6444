//! All that is kept of the logs once they have been read.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use index_vec::IndexVec;
use itertools::Itertools;
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::lists::{ListRanges, Lists};
use super::message::{Message, MessageId};
use super::summary::{ChunkSummary, FileId, Tables, TablesId};
use crate::captures::Captures;
use crate::input::Problem;

/// What a scan kept of its inputs. It can be serialized to pass between workers of the same build, and merged in
/// any order. [`Analyzer::write_digest`](crate::Analyzer::write_digest) makes a file of it for other machines.
#[derive(Clone, Debug, Default)]
pub struct Digest {
    /// They are in the order in which the threads finished them.
    pub(crate) chunks: Vec<ChunkSummary>,
    pub(crate) lists: Lists,
    pub(crate) tables: IndexVec<TablesId, Tables>,
    pub(crate) problems: Vec<Problem>,
    /// This many files were opened, and each has an id below it.
    pub(crate) files: usize,
    pub(super) imports: Vec<Import>,
}

/// An input that was a digest itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Import {
    pub path: Arc<str>,
    /// These are the ids of the files that it held.
    pub files: Range<usize>,
    /// These are the paths of its problems.
    pub problems: Vec<Arc<str>>,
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
        for import in other.imports {
            let files = import.files.start.saturating_add(self.files)..import.files.end.saturating_add(self.files);
            self.imports.push(Import { files, ..import });
        }
        self.files += other.files;
    }

    /// Adds the digest of another part of the same input.
    pub fn merge_share(&mut self, other: Self) {
        let files = std::mem::take(&mut self.files);
        self.merge(other);
        self.files = self.files.max(files);
    }

    /// The paths of the files that were read, wholly or in part.
    pub fn paths(&self) -> BTreeSet<&str> {
        self.chunks.iter().map(|chunk| &*chunk.path).collect()
    }

    /// Each path that could not be read, or not to its end, with the reason. They are sorted.
    pub fn problems(&self) -> impl Iterator<Item = (&str, &str)> {
        self.problems.iter().map(|problem| (&*problem.path, &*problem.reason)).sorted()
    }

    /// Whether some of its inputs were digests, whose records cannot be read again.
    pub fn has_imports(&self) -> bool {
        !self.imports.is_empty()
    }

    /// Joins the digests of the parts of one input. If that is a single file, `path` is its name now.
    pub(crate) fn of_one_input(parts: Vec<&Self>, path: Option<&Arc<str>>) -> Self {
        let mut all = Self::default();
        parts.into_iter().for_each(|part| all.merge_share(part.clone()));
        if let Some(path) = path {
            let paths = all.chunks.iter_mut().map(|chunk| &mut chunk.path);
            paths.chain(all.problems.iter_mut().map(|problem| &mut problem.path)).for_each(|old| old.clone_from(path));
            all.problems.dedup();
        }
        all
    }

    /// Containers can have one host name. Where digests hold files of the same origin and path, each digest's own path
    /// goes before those of all its files.
    pub(crate) fn tell_imports_apart(&mut self) {
        if self.imports.len() < 2 {
            return;
        }
        self.imports.sort_by_key(|import| import.files.start);
        let import_of = |file: FileId| {
            let position = self.imports.partition_point(|import| import.files.end <= file.index());
            self.imports.get(position).filter(|import| import.files.contains(&file.index())).map(|import| &import.path)
        };
        let (mut first_holders, mut alike) = (HashMap::default(), HashSet::default());
        for chunk in &self.chunks {
            let Some(own) = import_of(chunk.file) else { continue };
            let first = *first_holders.entry(chunk.path.clone()).or_insert(own);
            if first != own {
                alike.extend([first, own]);
            }
        }
        for chunk in &mut self.chunks {
            if let Some(own) = import_of(chunk.file).filter(|own| alike.contains(own)) {
                chunk.path = format!("{own}!/{}", chunk.path).into();
            }
        }
    }

    /// About how many bytes of memory it takes.
    pub(crate) fn size(&self) -> usize {
        let chunks = self.chunks.iter().map(|chunk| size_of_val(chunk) + size_of_val(&chunk.file_lines[..]));
        self.lists.size()
            + chunks.sum::<usize>()
            + self.tables.iter().map(|tables| tables.messages.size() + tables.quote_texts.size()).sum::<usize>()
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
    pub(crate) fn messages(&self) -> impl Iterator<Item = Message<Captures<'_>>> {
        self.chunks.iter().zip(self.ranges()).flat_map(|(chunk, ranges)| {
            self.lists.signals[ranges.signals]
                .iter()
                .map(|signal| self.tables[chunk.tables].messages.get(signal.message))
        })
    }

    /// Whether the chunks account for all of the lists and every id is in range, which the later steps rely on. The
    /// ids that a digest holds have their own range check disabled, as that would panic on a garbled one.
    fn is_consistent(&self) -> bool {
        let ranges = self.ranges();
        let starts: Option<IndexVec<TablesId, _>> = self.tables.iter().map(|tables| tables.messages.check()).collect();
        let Some(starts) = starts else { return false };
        u32::try_from(self.files).is_ok()
            && self.lists.ends_with(&ranges.last().cloned().unwrap_or_default())
            && self.chunks.iter().zip(ranges).all(|(chunk, ranges)| self.has_valid_ids(chunk, ranges, &starts))
    }

    fn has_valid_ids(&self, chunk: &ChunkSummary, ranges: ListRanges, starts: &IndexVec<TablesId, Vec<bool>>) -> bool {
        let Some(tables) = self.tables.get(chunk.tables) else { return false };
        let (signals, quotes) = (&self.lists.signals[ranges.signals], &self.lists.quotes[ranges.quotes]);
        let is_a_message = |id: MessageId| starts[chunk.tables].get(id.index()) == Some(&true);
        chunk.file < self.files
            && signals.iter().all(|signal| is_a_message(signal.message) && signal.quote < quotes.len())
            && quotes.iter().all(|keyed| tables.quote_texts.holds(keyed.quote))
    }
}

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.chunks, &self.lists, &self.tables, &self.problems, self.files, &self.imports).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Digest {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (chunks, lists, tables, problems, files, imports) = Deserialize::deserialize(deserializer)?;
        let digest = Self { chunks, lists, tables, problems, files, imports };
        if digest.is_consistent() { Ok(digest) } else { Err(D::Error::custom("its parts do not fit together")) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scan::{QuoteId, QuoteTexts};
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
        assert!(!opens_after(|digest| digest.lists.signals[0].message = MessageId::from_raw(u32::MAX)));
        assert!(!opens_after(|digest| digest.lists.signals[0].message += 1));
        assert!(!opens_after(|digest| digest.lists.signals[0].quote = QuoteId::from_raw(u32::MAX)));
        assert!(!opens_after(|digest| digest.tables.iter_mut().for_each(|it| it.quote_texts = QuoteTexts::default())));
    }
}
