//! Joins a digest's chunks into sources. The result does not depend on how the files were cut or scanned.

use std::ops::Range;

use index_vec::IndexVec;
use itertools::Itertools;
use rayon::prelude::*;

use super::by_source::BySource;
use super::catalog::Catalog;
use super::source::{Source, SourceChunk, SourceId};
use super::stages::Joined;
use super::{files, first_quotes, merged_kinds, subject_limit};
use crate::Digest;
use crate::rule::Kind;
use crate::scan::{ChunkSummary, ListRanges, Lists, MessageList, StampBounds, TablesId};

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

    let Lists { signals, runs, samples, quotes } = lists;
    let (messages, relocations): (Vec<_>, IndexVec<_, _>) =
        tables.into_iter().map(|tables| (tables.messages, catalog.quotes.texts.append(tables.quote_texts))).unzip();
    let of_sources = parts.iter().map(|parts| {
        Vec::from_iter(parts.iter().map(|(thread, ranges)| (relocations[*thread], ranges.quotes.clone())))
    });
    let ((messages, offsets), (quotes, quote_ids)) =
        rayon::join(|| MessageList::concat(messages.into_iter()), || first_quotes::keep(quotes, of_sources));
    (catalog.messages, catalog.quotes.quotes) = (messages, quotes);

    let mut signals = by_source(signals, &parts, |ranges| &ranges.signals);
    signals.chunks_mut().into_par_iter().zip(&parts.raw).for_each(|(chunks, parts)| {
        for (signals, (thread, ranges)) in chunks.into_iter().zip(parts) {
            for signal in signals {
                signal.message += offsets[thread.index()];
                signal.quote = quote_ids[ranges.quotes.start + signal.quote.index()];
            }
        }
    });
    drop(quote_ids);
    for (id, source) in catalog.sources.iter_mut_enumerated() {
        let mut kinds = signals.of(id).map(|signal| catalog.messages.get(signal.message).kind);
        source.is_recognised = kinds.any(|kind| !matches!(kind, Kind::PROPERTIES | Kind::UNEXPLAINED));
    }
    let (runs, samples) =
        (by_source(runs, &parts, |ranges| &ranges.runs), by_source(samples, &parts, |ranges| &ranges.samples));
    let joined = Joined { catalog, bounds, signals, runs, samples };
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

fn by_source<T>(items: Vec<T>, parts: &Parts, own: fn(&ListRanges) -> &Range<usize>) -> BySource<T> {
    BySource::new(
        items,
        parts.iter().map(|parts| parts.iter().map(|(_, ranges)| own(ranges).clone()).collect()).collect(),
    )
}
