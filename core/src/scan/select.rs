//! Copies a part of a digest into a new one, whose tables hold only what that part needs.

use foldhash::HashMap;
use index_vec::IndexVec;

use super::digest::Digest;
use super::lists::{ChunkItems, Lists, RawSignal, ScannedSignal};
use super::message::{Message, MessageId};
use super::quote::{Copied, KeyedQuote, QuoteId};
use super::summary::{ChunkSummary, StampBounds, Tables, TablesId};
use crate::captures::Captures;

pub(crate) struct Selection<'a> {
    from: &'a Digest,
    chunks: Vec<ChunkSummary>,
    lists: Lists,
    tables: Tables,
    copied: HashMap<TablesId, (HashMap<MessageId, MessageId>, Copied)>,
}

impl<'a> Selection<'a> {
    pub(crate) fn new(from: &'a Digest) -> Self {
        Self {
            from,
            chunks: Vec::new(),
            lists: Lists::default(),
            tables: Tables::default(),
            copied: HashMap::default(),
        }
    }

    /// Adds a chunk, with those of its signals that are wanted.
    pub(crate) fn add(
        &mut self,
        (chunk, items): (&ChunkSummary, ChunkItems),
        is_wanted: impl FnMut(&ScannedSignal, Message<Captures>) -> bool,
    ) {
        let mut own = self.signals((chunk, items), is_wanted);
        own.runs.extend_from_slice(items.runs);
        own.samples.extend_from_slice(items.samples);
        self.push(chunk.clone(), own);
    }

    /// Adds some of a chunk's signals and nothing else of it, so that it seems to cover no time.
    pub(crate) fn add_only_signals(
        &mut self,
        (chunk, items): (&ChunkSummary, ChunkItems),
        is_wanted: impl FnMut(&ScannedSignal, Message<Captures>) -> bool,
    ) {
        let own = self.signals((chunk, items), is_wanted);
        if own.signals.is_empty() {
            return;
        }
        let mut chunk =
            ChunkSummary { records: 0, levels: Default::default(), stamps: StampBounds::default(), ..chunk.clone() };
        chunk.file_lines.retain(|&(line, _)| own.signals.iter().any(|signal| signal.line == line));
        chunk.file_lines.shrink_to_fit();
        self.push(chunk, own);
    }

    /// The new digest has none of the old one's problems.
    pub(crate) fn finish(self) -> Digest {
        let Self { from, chunks, lists, mut tables, .. } = self;
        tables.quote_texts.settle();
        tables.messages.settle();
        Digest { chunks, lists, tables: index_vec::index_vec![tables], files: from.files, ..Digest::default() }
    }

    fn push(&mut self, chunk: ChunkSummary, mut own: Lists) {
        self.chunks.push(ChunkSummary { lengths: own.lengths(), tables: TablesId::new(0), ..chunk });
        self.lists.append(&mut own);
    }

    fn signals(
        &mut self,
        (chunk, items): (&ChunkSummary, ChunkItems),
        mut is_wanted: impl FnMut(&ScannedSignal, Message<Captures>) -> bool,
    ) -> Lists {
        let (old, old_quotes) = (&self.from.tables[chunk.tables], items.quotes);
        let mut new_quotes: IndexVec<QuoteId, Option<QuoteId>> = index_vec::index_vec![None; old_quotes.len()];
        let (new_ids, copied_texts) = self.copied.entry(chunk.tables).or_default();
        let mut own = Lists { signals: Vec::with_capacity(items.signals.len()), ..Lists::default() };
        own.quotes.reserve(old_quotes.len());
        for signal in items.signals {
            let message = old.messages.get(signal.message);
            if !is_wanted(signal, message) {
                continue;
            }
            let message = *new_ids.entry(signal.message).or_insert_with(|| self.tables.messages.copy(message));
            let quote = *new_quotes[signal.quote].get_or_insert_with(|| {
                let KeyedQuote { key, quote } = old_quotes[signal.quote.index()];
                own.quotes.push(KeyedQuote {
                    key,
                    quote: self.tables.quote_texts.copy(&old.quote_texts, quote, copied_texts),
                });
                QuoteId::new(own.quotes.len() - 1)
            });
            own.signals.push(RawSignal { message, quote, ..*signal });
        }
        own
    }
}

impl Digest {
    /// The same digest without the room that the scan had spare, and without texts that nothing refers to.
    pub(crate) fn compacted(&self) -> Self {
        let mut selection = Selection::new(self);
        for (chunk, ranges) in self.chunks.iter().zip(self.ranges()) {
            selection.add((chunk, self.lists.of(&ranges)), |_, _| true);
        }
        Self { problems: self.problems.clone(), imports: self.imports.clone(), ..selection.finish() }
    }
}
