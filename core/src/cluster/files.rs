//! Sorts a digest's pieces into files and streams, in an order that depends only on their names and content.

use std::collections::BTreeMap;

use xxhash_rust::xxh3::Xxh3;

use crate::scan::{Kept, Piece};

/// The pieces of each stream in the order of their lines, after the number of its file among those of the same name.
pub(super) fn streams(mut pieces: Vec<Piece>, kept: &Kept) -> Vec<(Option<usize>, Vec<Piece>)> {
    pieces.sort_by(|a, b| (&a.stream, a.first_line).cmp(&(&b.stream, b.first_line)));
    let mut by_path: BTreeMap<_, BTreeMap<usize, Vec<Piece>>> = BTreeMap::new();
    for piece in pieces {
        by_path.entry(piece.path.clone()).or_default().entry(piece.file).or_default().push(piece);
    }
    let mut streams = Vec::new();
    for files in by_path.into_values() {
        let mut files: Vec<Vec<Piece>> = files.into_values().collect();
        let has_namesakes = files.len() > 1;
        if has_namesakes {
            files.sort_by_cached_key(|pieces| fingerprint(pieces, kept));
        }
        for (number, pieces) in files.into_iter().enumerate() {
            for stream in pieces.chunk_by(|a, b| a.stream == b.stream) {
                streams.push((has_namesakes.then_some(number), stream.to_vec()));
            }
        }
    }
    streams
}

/// Orders files of one name, however they were cut into chunks and in whichever order they were read.
fn fingerprint(pieces: &[Piece], kept: &Kept) -> impl Ord + use<> {
    let first = pieces.iter().filter_map(|piece| Some(piece.span?.0.instant(0))).min();
    let last = pieces.iter().filter_map(|piece| Some(piece.span?.1.instant(0))).max();
    let records: u64 = pieces.iter().map(|piece| piece.records).sum();
    let mut content = Xxh3::new();
    for signal in pieces.iter().flat_map(|piece| &kept.signals[piece.share.signals.clone()]) {
        content.update([signal.line, signal.hash].map(u32::to_le_bytes).as_flattened());
    }
    let mut pauses = Xxh3::new();
    for piece in pieces {
        pauses.update(kept.gc.bytes_of(piece.share.gc.clone()));
    }
    (first, last, records, content.digest(), pauses.digest())
}
