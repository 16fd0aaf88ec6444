//! Joins a digest's chunks into sources. The result does not depend on how the files were cut or scanned.

use foldhash::HashMap;
use index_vec::IndexVec;
use itertools::Itertools;
use rayon::prelude::*;

use super::by_source::BySource;
use super::capture_sets::{CapturesId, Fingerprint, TextId};
use super::catalog::Catalog;
use super::source::{Source, SourceChunk, SourceId};
use super::stages::{Joined, Messages};
use super::{files, merged_kinds, subject_limit};
use crate::Digest;
use crate::rule::Kind;
use crate::scan::{
    ChunkSummary, ListRanges, Lists, Message, MessageId, MessageList, QuoteId, Relocation, StampBounds, Tables,
    TablesId,
};

pub(in crate::cluster) fn join(digest: Digest, most_subjects: usize) -> Joined {
    let ranges = digest.ranges();
    let Digest { chunks, lists, tables, mut problems, .. } = digest;
    problems.sort();
    let files = files::sort(chunks.into_iter().zip(ranges), &lists);

    let mut joiner = Joiner::new(lists, tables, Catalog { problems, ..Catalog::default() });
    for file in files {
        for (_, chunks) in &file.chunks.into_iter().chunk_by(|(chunk, _)| chunk.stream.clone()) {
            joiner.add_source(file.namesake, chunks);
        }
    }
    subject_limit::apply(merged_kinds::apply(joiner.finish()), most_subjects)
}

struct Joiner {
    lists: Lists,
    tables: IndexVec<TablesId, ThreadTables>,
    catalog: Catalog,
    /// Messages and captures are numbered by their first use in path and line order, whichever thread scanned that.
    messages: MessageSet,
    bounds: IndexVec<SourceId, StampBounds>,
    ranges: IndexVec<SourceId, Vec<ListRanges>>,
}

/// Most sets of captures are in just one message, which is then found without hashing.
#[derive(Default)]
struct MessageSet {
    all: Messages,
    first: IndexVec<CapturesId, MessageId>,
    further: HashMap<Message<CapturesId>, MessageId>,
}

impl MessageSet {
    /// Each set of captures must come here as soon as it is stored.
    fn store(&mut self, message: Message<CapturesId>) -> MessageId {
        match self.first.get(message.captures) {
            Some(&first) if self.all[first] == message => first,
            Some(_) => *self.further.entry(message).or_insert_with(|| self.all.push(message)),
            None => {
                self.first.push(self.all.next_idx());
                self.all.push(message)
            }
        }
    }
}

/// What one scanning thread stored.
struct ThreadTables {
    /// The catalog has taken their text.
    messages: MessageList,
    text: TextId,
    fingerprints: IndexVec<MessageId, Fingerprint>,
    /// Each of those gets its id among the messages of all threads when it is first used.
    joined_ids: IndexVec<MessageId, Option<MessageId>>,
    quotes: Relocation,
}

impl Joiner {
    fn new(lists: Lists, threads: IndexVec<TablesId, Tables>, mut catalog: Catalog) -> Self {
        let most = threads.iter().map(|tables| tables.messages.len()).sum();
        catalog.captures.reserve(most);
        let mut tables = IndexVec::new();
        for Tables { mut messages, quote_texts } in threads {
            let joined_ids = index_vec::index_vec![None; messages.len()];
            let ids = (0..messages.len()).into_par_iter().map(MessageId::new);
            let fingerprints = Vec::from_par_iter(ids.map(|id| Fingerprint::of(messages.get(id).captures))).into();
            let (text, quotes) =
                (catalog.captures.add_text(messages.take_text()), catalog.quotes.texts.append(quote_texts));
            tables.push(ThreadTables { messages, text, fingerprints, joined_ids, quotes });
        }
        Self {
            lists,
            tables,
            catalog,
            messages: MessageSet::default(),
            bounds: IndexVec::new(),
            ranges: IndexVec::new(),
        }
    }

    /// The chunks are those of one stream, in the order of their lines.
    fn add_source(&mut self, namesake: Option<usize>, chunks: impl Iterator<Item = (ChunkSummary, ListRanges)>) {
        let mut source = Source { namesake, ..Source::default() };
        let (mut bounds, mut all_ranges) = (StampBounds::default(), Vec::new());
        let mut quotes_by_key = HashMap::default();
        for (mut chunk, ranges) in chunks {
            let quotes = self.adopt_quotes(chunk.tables, &ranges, &mut quotes_by_key);
            source.is_recognised |= self.adopt_signals(chunk.tables, &ranges, &quotes);
            source.has_gc |= !ranges.samples.is_empty();
            source.records += chunk.records;
            for (total, records) in source.levels.iter_mut().zip(chunk.levels) {
                *total += records;
            }
            let levels = chunk.levels.map(|records| u32::try_from(records).unwrap_or(u32::MAX));
            source.chunks.push(SourceChunk { bookmark: chunk.bookmark, records: chunk.records, levels });
            chunk.file_lines.sort_unstable();
            source.file_lines.extend(chunk.file_lines);
            chunk.unstamped_lines.sort_unstable();
            source.unstamped_lines.extend(chunk.unstamped_lines);
            (source.path, source.stream) = (chunk.path, chunk.stream);
            bounds.append(chunk.stamps);
            all_ranges.push(ranges);
        }
        self.catalog.sources.push(source);
        self.bounds.push(bounds);
        self.ranges.push(all_ranges);
    }

    /// Returns the catalog's id for each of the chunk's quotes, which is that of the source's first quote with its key.
    fn adopt_quotes(
        &mut self,
        thread: TablesId,
        ranges: &ListRanges,
        by_key: &mut HashMap<u64, QuoteId>,
    ) -> IndexVec<QuoteId, QuoteId> {
        let (relocation, stored) = (self.tables[thread].quotes, &mut self.catalog.quotes.quotes);
        let mut ids = IndexVec::with_capacity(ranges.quotes.len());
        for keyed in &self.lists.quotes[ranges.quotes.clone()] {
            ids.push(*by_key.entry(keyed.key).or_insert_with(|| stored.push(relocation.apply(keyed.quote))));
        }
        ids
    }

    /// Points a chunk's signals at the messages and quotes of all files. Returns whether any of them is recognised.
    fn adopt_signals(&mut self, thread: TablesId, ranges: &ListRanges, quotes: &IndexVec<QuoteId, QuoteId>) -> bool {
        let ThreadTables { messages, text, fingerprints, joined_ids, .. } = &mut self.tables[thread];
        let mut is_recognised = false;
        for signal in &mut self.lists.signals[ranges.signals.clone()] {
            let own_id = signal.content;
            signal.quote = quotes[signal.quote];
            signal.content = *joined_ids[own_id].get_or_insert_with(|| {
                let message = messages.locate(own_id);
                let captures = self.catalog.captures.store_part(*text, message.captures.clone(), fingerprints[own_id]);
                self.messages.store(message.with(captures))
            });
            is_recognised =
                is_recognised || !matches!(messages.locate(own_id).kind, Kind::PROPERTIES | Kind::UNEXPLAINED);
        }
        is_recognised
    }

    fn finish(self) -> Joined {
        let Lists { signals, runs, samples, quotes: _ } = self.lists;
        Joined {
            catalog: self.catalog,
            messages: self.messages.all,
            bounds: self.bounds,
            signals: by_source(signals, &self.ranges, |ranges| &ranges.signals),
            runs: by_source(runs, &self.ranges, |ranges| &ranges.runs),
            samples: by_source(samples, &self.ranges, |ranges| &ranges.samples),
        }
    }
}

fn by_source<T>(
    items: Vec<T>,
    ranges: &IndexVec<SourceId, Vec<ListRanges>>,
    own: fn(&ListRanges) -> &std::ops::Range<usize>,
) -> BySource<T> {
    BySource::new(items, ranges.iter().map(|chunks| chunks.iter().map(own).cloned().collect()).collect())
}
