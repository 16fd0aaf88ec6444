//! Joins a digest's pieces into files, in an order that does not depend on how they were cut or scanned.

use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use rayon::prelude::*;

use super::signal::{Gist, Signal};
use super::source::Source;
use super::{NodeId, dates, files, mixed_stamps, places};
use crate::Digest;
use crate::captures::Captures;
use crate::input::Problem;
use crate::rule::Kind;
use crate::scan::{Kept, Piece, Quote, RawGist, RawSignal};
use crate::time::Stamp;

#[derive(Default)]
pub(crate) struct Logs {
    /// Sorted by path and stream.
    pub sources: Vec<Source>,
    /// In time order and without duplicates, once the cluster has made them out of `raw`.
    pub signals: Vec<Signal>,
    /// Each of its lists is freed as soon as it has been used.
    pub(super) raw: Kept,
    /// What the raw signals say.
    pub(super) gists: Vec<Gist>,
    pub problems: Vec<Problem>,
    quotes: Vec<Quote>,
    blanks: Vec<Box<str>>,
    captures: IndexSet<Box<str>, RandomState>,
}

/// The table of the thread that scanned a piece.
struct Table {
    gists: Vec<RawGist>,
    /// For each of those, its latest copy in `Logs::gists`.
    copies: Vec<Option<u32>>,
    first_blank: u32,
}

impl Logs {
    pub(super) fn new(Digest { pieces, kept, tables, mut problems, .. }: Digest) -> Self {
        let streams = files::streams(pieces, &kept);
        problems.sort();
        let mut logs = Self { raw: kept, problems, ..Self::default() };
        let mut tables: Vec<_> = (tables.into_iter())
            .map(|table| {
                let first_blank = logs.blanks.len() as u32;
                logs.blanks.extend(table.blanks);
                Table { copies: vec![None; table.gists.len()], gists: table.gists, first_blank }
            })
            .collect();
        for (namesake, pieces) in streams {
            let mut source = Source::new(pieces[0].path.clone(), namesake, pieces[0].stream.clone());
            let (mut quotes, earlier_gists) = (HashMap::default(), logs.gists.len());
            for piece in pieces {
                logs.adopt_signals(&piece, &mut tables[piece.table], &mut quotes);
                source.append(piece);
            }
            let mut kinds = logs.gists[earlier_gists..].iter().map(|gist| gist.kind);
            source.is_recognised = kinds.any(|kind| ![Kind::PROPERTIES, Kind::UNEXPLAINED].contains(&kind));
            logs.sources.push(source);
        }
        logs.raw.quotes = Vec::new();
        places::assign(&mut logs.sources);
        dates::complete(&mut logs);
        mixed_stamps::unify(&mut logs);
        logs
    }

    /// Points a piece's signals at the gists and quotes of all files. Captures are numbered by first use, whichever
    /// thread that was. `quotes` has the position of each key's first quote in the source that the piece continues.
    fn adopt_signals(&mut self, piece: &Piece, table: &mut Table, quotes: &mut HashMap<u64, u32>) {
        let source = self.sources.len() as u32;
        let first_like_it = |&(key, mut quote): &(u64, Quote)| {
            quote.blank += table.first_blank;
            *quotes.entry(key).or_insert_with(|| push(&mut self.quotes, quote))
        };
        let quotes: Vec<u32> = self.raw.quotes[piece.share.quotes.clone()].iter().map(first_like_it).collect();
        for signal in &mut self.raw.signals[piece.share.signals.clone()] {
            let copy = &mut table.copies[signal.gist as usize];
            let earlier = copy.map(|copy| &self.gists[copy as usize]);
            if earlier.is_none_or(|gist| gist.source != source) {
                let RawGist { kind, wording, is_alarming, ref mut captures } = table.gists[signal.gist as usize];
                let store = || self.captures.insert_full(std::mem::take(captures)).0 as u32;
                let captures = earlier.map_or_else(store, |gist| gist.captures);
                let (writer, broker, client) = (NodeId::NOBODY, None, None);
                let gist = Gist { source, kind, wording, is_alarming, captures, duration: 0, writer, broker, client };
                *copy = Some(push(&mut self.gists, gist));
            }
            (signal.gist, signal.quote) = (copy.unwrap_or_default(), quotes[signal.quote as usize]);
        }
    }

    /// Once their stamps are on the cluster's clock. The signals take the raw ones' place in memory.
    pub(super) fn settle_signals(&mut self) {
        let gists: Vec<_> = std::mem::take(&mut self.gists).into_iter().map(Arc::new).collect();
        let settle = |RawSignal { stamp, line, gist, quote, .. }| {
            let gist = gists[gist as usize].clone();
            Signal { time: stamp.wall(), line, quote, gist }
        };
        self.signals = std::mem::take(&mut self.raw.signals).into_iter().map(settle).collect();
        self.signals.shrink_to_fit();
    }

    pub(super) fn gist(&self, signal: &RawSignal) -> &Gist {
        &self.gists[signal.gist as usize]
    }

    /// Each writer with each source that it wrote to, sorted.
    pub(super) fn written(&self) -> Vec<(NodeId, u32)> {
        let mut pairs: Vec<_> = self.gists.iter().map(|gist| (gist.writer, gist.source)).collect();
        pairs.dedup();
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    /// The stamps and gists of a kind's raw signals, in no order.
    pub(super) fn raw_of(&self, kind: Option<Kind>) -> impl ParallelIterator<Item = (Stamp, &Gist)> {
        let all = self.raw.signals.par_iter().map(|signal| (signal.stamp, self.gist(signal)));
        all.filter(move |(_, gist)| Some(gist.kind) == kind).map(|(stamp, gist)| (stamp.into(), gist))
    }

    /// Replaces each set of captures, which can make two of them one.
    pub(super) fn rewrite_captures(&mut self, mut rewrite: impl FnMut(Box<str>) -> Box<str>) {
        let old = std::mem::take(&mut self.captures);
        let ids: Vec<u32> = old.into_iter().map(|text| self.store_captures(rewrite(text))).collect();
        self.gists.iter_mut().for_each(|gist| gist.captures = ids[gist.captures as usize]);
    }

    pub(super) fn store_captures(&mut self, text: Box<str>) -> u32 {
        self.captures.insert_full(text).0 as u32
    }

    pub(super) fn store_quote(&mut self, file_line: u32, text: &str) -> u32 {
        let (mut quote, blank) = Quote::new(file_line, text);
        quote.blank = push(&mut self.blanks, blank);
        push(&mut self.quotes, quote)
    }

    /// The number in the file and the text of a signal's line, or of an earlier one like it.
    pub(crate) fn quote(&self, signal: &Signal) -> (u64, String) {
        let quote = self.quotes[signal.quote as usize];
        (quote.line.into(), quote.text(&self.blanks))
    }

    /// The path of a signal's file, and the number of its line there.
    pub(crate) fn place(&self, signal: &Signal) -> (String, u64) {
        let source = self.source(signal.source);
        (source.path.to_string(), source.file_line(signal.line).into())
    }

    pub(crate) fn captures(&self, id: u32) -> Captures<'_> {
        Captures(&self.captures[id as usize])
    }

    /// In the order of their ids.
    pub(crate) fn all_captures(&self) -> impl ExactSizeIterator<Item = Captures<'_>> {
        self.captures.iter().map(|text| Captures(text))
    }

    pub(crate) fn source(&self, index: u32) -> &Source {
        &self.sources[index as usize]
    }
}

/// Returns its position.
pub(super) fn push<T>(table: &mut Vec<T>, item: T) -> u32 {
    table.push(item);
    table.len() as u32 - 1
}
