//! Reads the chunks that a query touches, and takes the records out of them.

use std::borrow::Cow;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::index::{self, Index, Rank, UNDATED};
use super::query::Admitted;
use super::{Level, Query, Record};
use crate::cluster::NodeId;
use crate::input::{Chunk, Wanted, reread};
use crate::record::{self, count_lines};
use crate::report::Skipped;
use crate::secrets::mask_secrets;
use crate::time::{Millis, is_dated};
use crate::{Input, Options};

/// A secret can reach into a record from the lines around it. The longest private keys have about 100 lines.
const LINES_OF_CONTEXT: usize = 128;

/// A record in a form that is small, can be serialized, and sorts in time order. Only the [`Index`] that made it can turn
/// it into a [`Record`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Entry {
    pub(super) instant: Millis,
    pub(super) source: Rank,
    line_in_stream: u64,
    line_in_file: u64,
    level: Option<Level>,
    pub(super) writer: Option<NodeId>,
    /// Its copies in other files have the same hash, whatever the layout of their stamps.
    pub(super) message_hash: u64,
    text: String,
}

impl Entry {
    /// When it was logged, unless its file has no dates.
    pub fn instant(&self) -> Option<i64> {
        if self.instant == UNDATED { None } else { Some(self.instant) }
    }

    /// Its level, if it has one.
    pub fn level(&self) -> Option<Level> {
        self.level
    }

    /// About how many bytes of memory it takes.
    pub fn size(&self) -> usize {
        size_of::<Self>() + self.text.len()
    }
}

impl Index {
    /// Hands `found` an entry for each record that the query admits, a chunk's at a time, in no order and on rayon's
    /// threads. The inputs and the options are those of the scan. Returns the files that could not be read as they
    /// were then.
    pub fn read(
        &self,
        inputs: Vec<Input>,
        query: &Query,
        options: &Options,
        found: &(dyn Fn(Vec<Entry>) + Sync),
    ) -> Vec<Skipped> {
        let wanted = self.chunks_for(query).map(|(rank, indexed)| {
            let source = &self.sources[rank];
            Wanted::new(&source.path, &source.stream, &indexed.scanned.bookmark, (rank, indexed))
        });
        let reader = Reader { index: self, query, admitted: Admitted::new(self, query) };
        let problems =
            reread(inputs, wanted.collect(), options, &|chunk, &(rank, it)| found(reader.entries(chunk, rank, it)));
        problems.into_iter().map(|it| Skipped { path: it.path.to_string(), reason: it.reason }).collect()
    }

    /// An entry as it is shown.
    pub fn record(&self, entry: Entry) -> Record<'_> {
        Record {
            time: self.time(entry.instant),
            node: self.name(entry.writer).map(Cow::Borrowed),
            cluster: self.sources[entry.source].clusters.first().map(|name| Cow::Borrowed(&**name)),
            level: entry.level,
            path: Cow::Borrowed(&self.sources[entry.source].path),
            line: entry.line_in_file,
            text: entry.text,
        }
    }
}

struct Reader<'a> {
    index: &'a Index,
    query: &'a Query,
    admitted: Admitted,
}

impl Reader<'_> {
    fn entries(&self, chunk: &Chunk, rank: Rank, indexed: &index::Chunk) -> Vec<Entry> {
        let source = &self.index.sources[rank];
        let mut instant = indexed.times.first;
        let mut chosen = Vec::new();
        // What was logged after the scan is in no other answer, and its time is outside what the index says.
        for (record, _) in chunk.records().zip(0..indexed.scanned.records) {
            let line = u32::try_from(record.line).unwrap_or(u32::MAX);
            if let Some(stamp) = record.head.and_then(|head| head.stamp)
                && let own = source.clock.instant(stamp, line)
                && is_dated(own)
            {
                // This keeps a record in the part of a query that its chunk was read for.
                instant = own.clamp(indexed.times.first, indexed.times.last);
            }
            if !self.query.period.contains(&instant) || record.level() < self.query.level {
                continue;
            }
            let further_lines = count_lines(record.text);
            let writer = source.writers.of(line, line.saturating_add(further_lines as u32));
            if !self.admitted.has(writer) || !self.query.admits_text(record.text) || is_blank(record.text) {
                continue;
            }
            let entry = Entry {
                instant,
                source: rank,
                line_in_stream: record.line,
                line_in_file: chunk.line_in_file(record.line),
                level: record.level(),
                writer,
                message_hash: xxh3_64(record.message().trim_ascii()),
                text: String::new(),
            };
            let position = (record.line - chunk.first_line) as usize;
            chosen.push((entry, position..position + 1 + further_lines as usize));
        }
        with_texts(chunk, chosen)
    }
}

fn is_blank(text: &[u8]) -> bool {
    text.iter().all(|&byte| byte == 0 || byte.is_ascii_whitespace())
}

/// Takes each entry with the positions of its lines in the chunk, in their order.
fn with_texts(chunk: &Chunk, chosen: Vec<(Entry, Range<usize>)>) -> Vec<Entry> {
    let (Some((_, first)), Some((_, last))) = (chosen.first(), chosen.last()) else { return Vec::new() };
    let (start, end) = (first.start.saturating_sub(LINES_OF_CONTEXT), last.end + LINES_OF_CONTEXT);
    let mut text = Vec::new();
    for (number, line) in (chunk.first_line..).zip(record::lines(&chunk.text)).take(end).skip(start) {
        let line = if chunk.is_restated(number) { chunk.as_in_file(number, line) } else { line.into() };
        // A crash can leave NUL bytes before a line.
        let line = &line[line.iter().take_while(|&&byte| byte == 0).count()..];
        text.extend(line.strip_suffix(b"\r").unwrap_or(line));
        text.push(b'\n');
    }
    let text = String::from_utf8(text).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
    let masked = mask_secrets(text);
    let lines: Vec<&str> = masked.split('\n').collect();
    let mut entries = Vec::with_capacity(chosen.len());
    for (mut entry, own) in chosen {
        entry.text = lines.get(own.start - start..own.end - start).unwrap_or_default().join("\n");
        entry.text.truncate(entry.text.trim_end().len());
        entries.push(entry);
    }
    // One line of a tool's output can have been restated as several rows.
    entries
        .dedup_by(|later, first| chunk.is_restated(later.line_in_stream) && later.line_in_file == first.line_in_file);
    entries
}
