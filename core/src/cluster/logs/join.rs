//! Joins a digest's chunks into sources. The result does not depend on how the files were cut or scanned.

use std::ops::Range;

use index_vec::IndexVec;
use itertools::Itertools;
use rayon::prelude::*;

use super::by_source::BySource;
use super::catalog::Catalog;
use super::numbering::Numbering;
use super::source::{Source, SourceChunk, SourceId};
use super::stages::Joined;
use super::{files, merged_kinds, subject_limit};
use crate::Digest;
use crate::rule::Kind;
use crate::scan::{ChunkSummary, KeyedQuote, ListRanges, Lists, QuoteId, Relocation, StampBounds, TablesId};

/// Each source's chunks in the order of their lines, each with the tables of the thread that scanned it.
type Parts = IndexVec<SourceId, Vec<(TablesId, ListRanges)>>;

pub(in crate::cluster) fn join(digest: Digest, most_subjects: usize) -> Joined {
    let ranges = digest.ranges();
    let Digest { chunks, lists, tables, mut problems, .. } = digest;
    problems.sort();
    let mut catalog = Catalog { problems, ..Catalog::default() };
    let (mut bounds, mut parts) = (IndexVec::new(), Parts::new());
    for file in files::sort(chunks.into_iter().zip(ranges), &lists) {
        for (_, chunks) in &file.chunks.into_iter().chunk_by(|(chunk, _)| chunk.stream.clone()) {
            let chunks = Vec::from_iter(chunks);
            parts.push(Vec::from_iter(chunks.iter().map(|(chunk, ranges)| (chunk.tables, ranges.clone()))));
            let (source, own_bounds) = source(file.namesake, chunks);
            catalog.sources.push(source);
            bounds.push(own_bounds);
        }
    }

    let Lists { signals, runs, samples, mut quotes } = lists;
    let (messages, relocations): (IndexVec<_, _>, IndexVec<_, _>) =
        tables.into_iter().map(|tables| (tables.messages, catalog.quotes.texts.append(tables.quote_texts))).unzip();
    let in_order = parts.iter().flatten().map(|(thread, ranges)| (*thread, &signals[ranges.signals.clone()]));
    let (numbering, quote_ids) = rayon::join(
        || Numbering::new(messages, in_order, &mut catalog.captures),
        || adopt_quotes(&mut quotes, &parts, &relocations),
    );
    catalog.quotes.quotes = quotes.into_iter().map(|keyed| keyed.quote).collect();
    catalog.quotes.quotes.shrink_to_fit();

    let mut signals = by_source(signals, &parts, |ranges| &ranges.signals);
    signals.chunks_mut().into_par_iter().zip(&parts.raw).for_each(|(chunks, parts)| {
        for (signals, (thread, ranges)) in chunks.into_iter().zip(parts) {
            for signal in signals {
                signal.content = numbering.id(*thread, signal.content);
                signal.quote = quote_ids[ranges.quotes.start + signal.quote.index()];
            }
        }
    });
    drop(quote_ids);
    let messages = numbering.into_messages();
    for (id, source) in catalog.sources.iter_mut_enumerated() {
        let mut kinds = signals.of(id).map(|signal| messages[signal.content].kind);
        source.is_recognised = kinds.any(|kind| !matches!(kind, Kind::PROPERTIES | Kind::UNEXPLAINED));
    }
    let (runs, samples) =
        (by_source(runs, &parts, |ranges| &ranges.runs), by_source(samples, &parts, |ranges| &ranges.samples));
    let joined = Joined { catalog, messages, bounds, signals, runs, samples };
    subject_limit::apply(merged_kinds::apply(joined), most_subjects)
}

/// The chunks are those of one stream, in the order of their lines.
fn source(namesake: Option<usize>, chunks: Vec<(ChunkSummary, ListRanges)>) -> (Source, StampBounds) {
    let (mut source, mut bounds) = (Source { namesake, ..Source::default() }, StampBounds::default());
    for (mut chunk, ranges) in chunks {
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
    }
    (source, bounds)
}

/// Points the quotes at the texts of all threads. Returns for each the position of its source's first with its key.
fn adopt_quotes(
    quotes: &mut [KeyedQuote],
    parts: &Parts,
    relocations: &IndexVec<TablesId, Relocation>,
) -> Vec<QuoteId> {
    let mut ids = vec![QuoteId::new(0); quotes.len()];
    for parts in parts {
        // A source can have millions, and a map of those would take over twice the room of this list.
        let mut by_key = Vec::with_capacity(parts.iter().map(|(_, ranges)| ranges.quotes.len()).sum());
        for (chunk, (thread, ranges)) in (0_u32..).zip(parts) {
            for position in ranges.quotes.clone() {
                let KeyedQuote { key, quote } = &mut quotes[position];
                *quote = relocations[*thread].apply(*quote);
                by_key.push((*key, chunk, QuoteId::new(position)));
            }
        }
        by_key.par_sort_unstable_by_key(|&(key, ..)| key);
        for alike in by_key.chunk_by(|a, b| a.0 == b.0) {
            let (.., first) = alike.iter().copied().fold(alike[0], Ord::min);
            alike.iter().for_each(|&(.., own)| ids[own.index()] = first);
        }
    }
    ids
}

fn by_source<T>(items: Vec<T>, parts: &Parts, own: fn(&ListRanges) -> &Range<usize>) -> BySource<T> {
    BySource::new(
        items,
        parts.iter().map(|parts| parts.iter().map(|(_, ranges)| own(ranges).clone()).collect()).collect(),
    )
}
