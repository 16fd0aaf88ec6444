//! Joins a digest's pieces into files, in an order that does not depend on how they were cut or scanned.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::signal::{Gist, Signal};
use super::{NodeId, dates, mixed_stamps, places};
use crate::Digest;
use crate::captures::Captures;
use crate::input::{Problem, StreamName};
use crate::record::Level;
use crate::rule::Kind;
use crate::scan::{GcLines, Piece, Quote, RawGist, RawSignal, Run};
use crate::time::Stamp;

#[derive(Default)]
pub(crate) struct Logs {
    /// Sorted by path and stream.
    pub sources: Vec<Source>,
    /// In time order and without duplicates, once the cluster has made them out of `raw`.
    pub signals: Vec<Signal>,
    pub(super) raw: Vec<RawSignal>,
    /// What the raw signals say.
    pub(super) gists: Vec<Gist>,
    pub problems: Vec<Problem>,
    quotes: Vec<Quote>,
    blanks: Vec<Box<str>>,
    captures: IndexSet<Box<str>, RandomState>,
}

#[derive(Default)]
pub(crate) struct Source {
    pub path: Arc<str>,
    pub stream: StreamName,
    /// Sources in one place mostly come from one machine.
    pub place: u32,
    /// The rotations of one log share this.
    pub series: u32,
    /// The id that its path gives to a broker that wrote it.
    pub broker_by_path: Option<Box<str>>,
    /// Whether a rule, an event or a context knows any of its records, even if those are copies.
    pub is_recognised: bool,
    pub records: u64,
    pub levels: [u64; Level::NAMES.len()],
    pub span: Option<(Stamp, Stamp)>,
    /// Until they have joined `span`.
    pub unusual_days: Vec<(Stamp, Stamp)>,
    /// What its stamps left open and how that was decided, in words.
    pub assumptions: Vec<String>,
    /// Until the cluster has its clock.
    pub(super) activity: Vec<Run>,
    /// Until they have become pauses.
    pub(super) gc: GcLines,
    pub has_gc: bool,
    /// Who wrote most of it, if it has any signal.
    pub writer: Option<NodeId>,
    /// Where its raw signals are, in the order of their lines.
    pub(super) raw: Vec<Range<usize>>,
    /// Sorted: the lines whose number in the file is another, with that.
    file_lines: Vec<(u32, u32)>,
}

/// The table of the thread that scanned a piece.
struct Table {
    gists: Vec<RawGist>,
    /// For each of those, its latest copy in `Logs::gists`.
    copies: Vec<Option<u32>>,
    first_blank: u32,
}

impl Source {
    pub(super) fn signals<'a>(&'a self, raw: &'a [RawSignal]) -> impl Iterator<Item = &'a RawSignal> {
        self.raw.iter().flat_map(|range| &raw[range.clone()])
    }

    /// In the order of their lines.
    pub(super) fn change_signals(&self, raw: &mut [RawSignal], mut change: impl FnMut(&mut RawSignal)) {
        self.raw.iter().for_each(|range| raw[range.clone()].iter_mut().for_each(&mut change));
    }

    pub(super) fn file_line(&self, line: u32) -> u32 {
        self.file_lines.binary_search_by_key(&line, |pair| pair.0).map_or(line, |at| self.file_lines[at].1)
    }
}

impl Logs {
    pub(super) fn new(Digest { mut pieces, signals, tables, mut problems }: Digest) -> Self {
        pieces.sort_by(|a, b| (&a.path, &a.stream, a.first_line).cmp(&(&b.path, &b.stream, b.first_line)));
        problems.sort();
        let mut logs = Self { raw: signals, problems, ..Self::default() };
        let mut tables: Vec<_> = (tables.into_iter())
            .map(|table| {
                let first_blank = logs.blanks.len() as u32;
                logs.blanks.extend(table.blanks);
                Table { copies: vec![None; table.gists.len()], gists: table.gists, first_blank }
            })
            .collect();
        let mut quotes = HashMap::default();
        for piece in pieces {
            if logs.sources.last().is_none_or(|source| (&source.path, &source.stream) != (&piece.path, &piece.stream)) {
                logs.sources.push(Source {
                    path: piece.path.clone(),
                    stream: piece.stream.clone(),
                    ..Source::default()
                });
                quotes.clear();
            }
            let table = &mut tables[piece.table];
            logs.adopt_signals(&piece, table, &mut quotes);
            logs.append(piece);
        }
        logs.sources.iter_mut().for_each(|source| source.file_lines.sort_unstable());
        places::assign(&mut logs.sources);
        dates::complete(&mut logs);
        mixed_stamps::unify(&mut logs);
        logs
    }

    fn append(&mut self, piece: Piece) {
        let Some(source) = self.sources.last_mut() else { return };
        source.records += piece.records;
        source.levels.iter_mut().zip(piece.levels).for_each(|(total, count)| *total += count);
        piece.span.into_iter().flat_map(<[Stamp; 2]>::from).for_each(|stamp| Piece::widen(&mut source.span, stamp));
        source.unusual_days.extend(piece.unusual_days);
        source.activity.extend(piece.activity);
        source.has_gc |= !piece.gc.is_empty();
        source.gc.append(piece.gc);
        source.raw.push(piece.signals);
        source.file_lines.extend(piece.file_lines);
    }

    /// Points a piece's signals at the gists and quotes of all files. Captures are numbered by first use, whichever
    /// thread that was. `quotes` has the position of each key's first quote in the source that the piece continues.
    fn adopt_signals(&mut self, piece: &Piece, table: &mut Table, quotes: &mut HashMap<u64, u32>) {
        let source = self.sources.len() as u32 - 1;
        let kept = |&(key, mut quote): &(u64, Quote)| {
            quote.blank += table.first_blank;
            *quotes.entry(key).or_insert_with(|| push(&mut self.quotes, quote))
        };
        let quotes: Vec<u32> = piece.quotes.iter().map(kept).collect();
        for signal in &mut self.raw[piece.signals.clone()] {
            let copy = &mut table.copies[signal.gist as usize];
            let earlier = copy.map(|copy| &self.gists[copy as usize]);
            if earlier.is_none_or(|gist| gist.source != source) {
                let RawGist { kind, wording, is_alarming, ref mut captures } = table.gists[signal.gist as usize];
                let store = || self.captures.insert_full(std::mem::take(captures)).0 as u32;
                let captures = earlier.map_or_else(store, |gist| gist.captures);
                let (writer, broker, client) = (NodeId::NOBODY, None, None);
                let gist = Gist { source, kind, wording, is_alarming, captures, duration: 0, writer, broker, client };
                *copy = Some(push(&mut self.gists, gist));
                self.sources[source as usize].is_recognised |= ![Kind::PROPERTIES, Kind::UNEXPLAINED].contains(&kind);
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
        self.signals = std::mem::take(&mut self.raw).into_iter().map(settle).collect();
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
    pub(super) fn raw_of(&self, kind: Option<Kind>) -> impl Iterator<Item = (Stamp, &Gist)> {
        let all = self.raw.iter().map(|signal| (signal.stamp, self.gist(signal)));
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
