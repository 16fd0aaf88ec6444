//! Scans one chunk. Nothing here may depend on where the chunk was cut.

use std::borrow::Cow;

use foldhash::HashMap;

use super::matcher::Matcher;
use super::memo::{Memo, Otherwise, Outcome, mix};
use super::quote::Quoter;
use super::{GcLine, Kept, Piece, RawSignal, Run};
use crate::gc::{Fragment, TornLine};
use crate::input::{Chunk, QUOTED};
use crate::record::{Level, Record};
use crate::time::{MINUTE, Stamp};

/// Leaves its lists in `memo.kept`.
pub(super) fn scan(memo: &mut Memo, chunk: &Chunk) -> Piece {
    let is_properties = [".properties", ".cfg"].iter().any(|suffix| chunk.path.ends_with(suffix));
    let piece = Piece {
        path: chunk.path.clone(),
        stream: chunk.stream.clone(),
        first_line: chunk.first_line,
        ..Piece::default()
    };
    let hits = memo.matcher.prefilter.find(&chunk.text);
    let mut scanner = Scanner {
        matcher: memo.matcher,
        chunk,
        stamp: Stamp::default(),
        piece,
        kept: std::mem::take(&mut memo.kept),
        quotes: HashMap::default(),
        quoter: std::mem::take(&mut memo.quoter),
    };
    let mut hits = hits.as_slice();
    for record in chunk.records() {
        let own;
        (own, hits) = hits.split_at(hits.iter().take_while(|hit| hit.at < record.start + record.text.len()).count());
        if (is_properties || record.head.is_none())
            && let Some(settings) = memo.properties(&record)
        {
            scanner.add(&record, &settings);
        }
        // The comments in a properties file name failures that did not happen.
        if is_properties {
            continue;
        }
        let otherwise = scanner.count(&record);
        if otherwise != Otherwise::Nothing || !own.is_empty() {
            memo.outcomes(&record, own, otherwise).iter().for_each(|outcome| scanner.add(&record, outcome));
        }
    }
    (memo.quoter, memo.kept) = (scanner.quoter, scanner.kept);
    scanner.piece.file_lines.shrink_to_fit();
    scanner.piece
}

struct Scanner<'a> {
    matcher: &'a Matcher<'a>,
    chunk: &'a Chunk,
    /// The record's, or else the last one before it.
    stamp: Stamp,
    piece: Piece,
    kept: Kept,
    quotes: HashMap<u64, u32>,
    quoter: Quoter,
}

impl Scanner<'_> {
    /// Notes what every record leaves, matched or not.
    #[inline]
    fn count(&mut self, record: &Record) -> Otherwise {
        let (stamp, level) = record.head.as_ref().map_or((None, None), |head| (head.stamp, head.level));
        self.piece.records += 1;
        if let Some(stamp) = stamp {
            self.stamp = stamp;
            self.piece.cover(stamp);
            Run::extend(&mut self.kept.runs, stamp, record.line);
        }
        match level {
            Some(level) => self.piece.levels[level as usize] += 1,
            None => self.read_gc(record, stamp.unwrap_or_default()),
        }
        match record.line {
            _ if level >= Some(Level::Warn) => Otherwise::Unexplained,
            // A few ordinary records tell who writes a file in which little happens.
            line if line <= 32 || line.is_multiple_of(1024) => Otherwise::Hint,
            _ => Otherwise::Nothing,
        }
    }

    fn read_gc(&mut self, record: &Record, mut stamp: Stamp) {
        for (line, text) in (record.line..).zip(record.lines()) {
            if let Some(torn) = TornLine::find(text) {
                self.add_gc_entry(torn.before, stamp, line, text);
                stamp = torn.stamp;
                self.piece.cover(stamp);
                self.add_gc_entry(torn.entry, stamp, line, text);
            } else {
                self.add_gc_entry(text, stamp, line, text);
            }
        }
    }

    fn add_gc_entry(&mut self, entry: &[u8], stamp: Stamp, line: u64, text: &[u8]) {
        if let Some(fragment) = Fragment::parse(entry) {
            let in_file = fragment.is_notable().then(|| self.chunk.as_in_file(line, text));
            let (text, (line, _)) = (in_file.as_deref().map(quotable), self.line_numbers(line));
            self.kept.gc.push(GcLine { stamp, line, fragment, text: text.as_deref() });
        }
    }

    fn add(&mut self, record: &Record, &Outcome { kind, at, gist, likeness, hash }: &Outcome) {
        let stamp = self.stamp;
        let (own_line, text) = record.line_at(at);
        let (line, file_line) = self.line_numbers(own_line);
        // An episode ends after a minute's quiet at the least, so its first line is the first of its minute.
        // Lines that no finding quotes need even less.
        let minute = if self.matcher.may_be_evidence(kind) { stamp.wall / MINUTE } else { 0 };
        let key = mix([minute as usize], likeness);
        let quote = *self.quotes.entry(key).or_insert_with(|| {
            let text = self.chunk.as_in_file(own_line, text);
            self.kept.quotes.push((key, self.quoter.quote(file_line, &quotable(&text))));
            self.kept.quotes.len() as u32 - 1
        });
        self.kept.signals.push(RawSignal { stamp: stamp.into(), line, hash, gist, quote });
    }

    /// In the stream and in the file. The piece keeps the two if they differ.
    fn line_numbers(&mut self, line: u64) -> (u32, u32) {
        let numbers = [line, self.chunk.line_in_file(line)].map(|number| u32::try_from(number).unwrap_or(u32::MAX));
        if numbers[0] != numbers[1] {
            self.piece.file_lines.push(numbers.into());
        }
        numbers.into()
    }
}

fn quotable(line: &[u8]) -> Cow<'_, str> {
    let line = &line[line.iter().take_while(|&&byte| byte == 0).count()..];
    let line = line[..line.len().min(QUOTED)].trim_ascii_end();
    str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::Borrowed)
}
