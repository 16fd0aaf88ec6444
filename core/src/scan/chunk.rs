//! Scans one chunk. Nothing here may depend on where the chunk was cut.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::activity::Activity;
use super::draft::Draft;
use super::fallback::{self, Fallback};
use super::lists::{ListLengths, Lists, RawSignal, SampleLine};
use super::matcher::Matcher;
use super::memo::Memo;
use super::quote::{KeyedQuote, Quote, QuoteId, QuoteTexts, SettingLine};
use super::summary::{ChunkSummary, FileId, StampBounds, Tables, TablesId};
use crate::input::{Chunk, QUOTED};
use crate::prefilter::Hit;
use crate::record::{Level, Record};
use crate::rule::Kind;
use crate::sample;
use crate::time::{Millis, Stamp};
use crate::words::text_of;

/// The state that one thread keeps from chunk to chunk.
pub(super) struct Scanner<'r> {
    matcher: &'r Matcher<'r>,
    tables: TablesId,
    memo: Memo<'r>,
    quote_texts: QuoteTexts,
    /// These are empty between two chunks, and keep their room.
    lists: Lists,
    quotes: HashMap<u64, QuoteId>,
}

impl<'r> Scanner<'r> {
    pub(super) fn new(matcher: &'r Matcher<'r>, tables: TablesId) -> Self {
        let (quote_texts, lists, quotes) = Default::default();
        Self { matcher, tables, memo: Memo::new(matcher), quote_texts, lists, quotes }
    }

    pub(super) fn into_tables(mut self) -> Tables {
        self.quote_texts.settle();
        let mut messages = self.memo.drafter.table.messages;
        messages.settle();
        Tables { messages, quote_texts: self.quote_texts }
    }

    /// Adds the chunk's items to `lists`.
    pub(super) fn scan(&mut self, chunk: &Chunk, file: FileId, lists: &mut Lists) -> ChunkSummary {
        let is_properties = chunk.path.ends_with(".properties") || chunk.path.ends_with(".cfg");
        let mut collector = Collector {
            matcher: self.matcher,
            chunk,
            stamp: Stamp::default(),
            summary: empty_summary(chunk, file, self.tables),
            lists: &mut self.lists,
            quote_texts: &mut self.quote_texts,
            quotes: &mut self.quotes,
            last_quote: None,
        };
        let hits = self.matcher.prefilter.find(&chunk.text);
        let mut hits = hits.as_slice();
        for record in chunk.records() {
            let own_hits = take_hits(&mut hits, &record);
            if (is_properties || record.head.is_none())
                && let Some(settings) = self.memo.drafter.draft_properties(&record)
            {
                collector.add_signal(&record, &[], &settings);
            }
            // The comments in a properties file name failures that did not happen.
            if is_properties {
                continue;
            }
            let is_measurement = collector.count(&record);
            let (fallback, strays) = (Fallback::of(&record, is_measurement), fallback::strays(&record));
            let mut is_known = false;
            if fallback != Fallback::Nothing || !own_hits.is_empty() {
                for draft in self.memo.drafts(&record, own_hits, fallback) {
                    is_known |= draft.kind != Kind::HINT;
                    collector.add_signal(&record, &strays, draft);
                }
            }
            for stray in &strays {
                collector.add_if_unexplained(stray, own_hits, Fallback::of(stray, false), &mut self.memo);
            }
            if !is_known
                && strays.is_empty()
                && let Some(aside) = fallback::aside(&record)
            {
                collector.add_if_unexplained(&aside, own_hits, Fallback::Aside, &mut self.memo);
            }
        }
        let mut summary = collector.summary;
        summary.file_lines.shrink_to_fit();
        summary.lengths = self.lists.lengths();
        lists.append(&mut self.lists);
        self.quotes.clear();
        summary
    }
}

fn empty_summary(chunk: &Chunk, file: FileId, tables: TablesId) -> ChunkSummary {
    ChunkSummary {
        path: chunk.path.clone(),
        file,
        stream: chunk.stream.clone(),
        bookmark: chunk.bookmark(),
        records: 0,
        levels: [0; Level::NAMES.len()],
        stamps: StampBounds::default(),
        lengths: ListLengths::default(),
        tables,
        file_lines: Vec::new(),
        unstamped_lines: Vec::new(),
    }
}

/// Splits off the hits that lie in the record, which come first.
fn take_hits<'a>(hits: &mut &'a [Hit], record: &Record) -> &'a [Hit] {
    let end = record.start + record.text.len();
    let (own, later) = hits.split_at(hits.iter().take_while(|hit| hit.at < end).count());
    *hits = later;
    own
}

/// Collects what the records of one chunk leave.
struct Collector<'a> {
    matcher: &'a Matcher<'a>,
    chunk: &'a Chunk,
    /// This is the current record's stamp, or else the last one before it.
    stamp: Stamp,
    summary: ChunkSummary,
    lists: &'a mut Lists,
    quote_texts: &'a mut QuoteTexts,
    /// Finds the chunk's quotes by their keys.
    quotes: &'a mut HashMap<u64, QuoteId>,
    /// This is the last line that was quoted without a trace. Other kinds that match it can share its quote.
    last_quote: Option<(u64, Quote)>,
}

impl Collector<'_> {
    /// Notes what every record leaves, matched or not. Returns whether it holds a measurement.
    #[inline]
    fn count(&mut self, record: &Record) -> bool {
        self.summary.records += 1;
        let Some(head) = record.head else { return self.add_samples(record, Stamp::default()) };
        if let Some(stamp) = head.stamp {
            self.stamp = stamp;
            self.summary.stamps.include(stamp);
            Activity::extend(&mut self.lists.runs, stamp, record.line);
        }
        let Some(level) = head.level else { return self.add_samples(record, head.stamp.unwrap_or_default()) };
        self.summary.levels[level as usize] += 1;
        false
    }

    fn add_samples(&mut self, record: &Record, mut stamp: Stamp) -> bool {
        let mut has_any = false;
        for (number, line) in (record.line..).zip(record.lines()) {
            sample::read(line, |sample, own_stamp| {
                has_any = true;
                if let Some(own_stamp) = own_stamp {
                    stamp = own_stamp;
                    self.summary.stamps.include(stamp);
                }
                if let Some(last) = self.lists.samples.last_mut()
                    && last.stamp == stamp.into()
                    && last.sample.absorb(&sample)
                {
                    return;
                }
                let mut text = None;
                if sample.is_notable() {
                    text = Some(text_of(quotable(&self.chunk.as_in_file(number, line))).into());
                }
                let (line, _) = self.line_numbers(number);
                self.lists.samples.push(SampleLine { stamp: stamp.into(), line, sample, text });
            });
        }
        has_any
    }

    /// Takes a part of a record with the hits of all of it. The rules have had the whole, so their matches are not added.
    fn add_if_unexplained(&mut self, part: &Record, hits: &[Hit], fallback: Fallback, memo: &mut Memo) {
        let mut hits = &hits[hits.partition_point(|hit| hit.at < part.start)..];
        let drafts = memo.drafts(part, take_hits(&mut hits, part), fallback);
        if let Some(draft) = drafts.first().filter(|draft| draft.kind == Kind::UNEXPLAINED) {
            self.add_signal(part, &[], draft);
        }
    }

    fn add_signal(&mut self, record: &Record, strays: &[Record], draft: &Draft) {
        let (line, file_line) = self.line_numbers(record.line_at(draft.offset).0);
        if record.is_uncaught_at(draft.offset) {
            self.summary.unstamped_lines.push(line);
        }
        let key = self.quote_key(draft);
        let next = QuoteId::new(self.lists.quotes.len());
        let quote = *self.quotes.entry(key).or_insert(next);
        if quote == next {
            let quote = self.quote(record, strays, draft, file_line);
            self.lists.quotes.push(KeyedQuote { key, quote });
        }
        let (time, text_hash, message) = (self.stamp.into(), draft.text_hash, draft.stored.message);
        self.lists.signals.push(RawSignal { time, line, text_hash, message, quote, who: () });
    }

    fn quote(&mut self, record: &Record, strays: &[Record], draft: &Draft, file_line: u32) -> Quote {
        let (number, text) = record.line_at(draft.offset);
        if draft.kind == Kind::PROPERTIES || self.matcher.is_dump(draft.kind) {
            let settings = setting_lines(self.matcher, self.chunk, record, file_line);
            return self.quote_texts.quote_with_settings(
                file_line,
                quotable(&self.chunk.as_in_file(number, text)),
                &settings,
            );
        }
        let failure = failure(record, strays, draft);
        if let Some((_, same)) = self.last_quote.filter(|&(quoted, _)| quoted == number && failure.is_none()) {
            return same;
        }
        let line = self.chunk.as_in_file(number, text);
        if let Some(failure) = failure {
            return self.quote_texts.quote_with_trace(file_line, quotable(&line), failure);
        }
        self.last_quote.insert((number, self.quote_texts.quote_bytes(file_line, quotable(&line)))).1
    }

    /// Lines with one key share a quote. The time is cut into slots as long as the quiet that must come before a new
    /// episode, so that an episode's first line is the first of its slot. Lines that no finding quotes need only one
    /// quote for the whole file.
    fn quote_key(&self, draft: &Draft) -> u64 {
        let slot = draft.stored.quote_slot.map_or(0, |length| self.stamp.wall / Millis::from(length.get()));
        xxh3_64_with_seed(&slot.to_le_bytes(), draft.stored.subject_hash)
    }

    /// Returns a line's numbers in its stream and in the file. The summary keeps the pair if they differ.
    fn line_numbers(&mut self, line: u64) -> (u32, u32) {
        let in_stream = u32::try_from(line).unwrap_or(u32::MAX);
        let in_file = u32::try_from(self.chunk.line_in_file(line)).unwrap_or(u32::MAX);
        if in_stream != in_file {
            self.summary.file_lines.push((in_stream, in_file));
        }
        (in_stream, in_file)
    }
}

/// The lines of the reviewed settings after the quoted one. A wrapper can put a whole record on that one line.
fn setting_lines<'a>(matcher: &Matcher, chunk: &Chunk, record: &Record<'a>, quoted: u32) -> Vec<SettingLine<'a>> {
    let mut settings = Vec::new();
    for (number, line) in (record.line..).zip(record.lines()) {
        if let Some(name) = matcher.reviewed_setting(line)
            && let Ok(distance @ 1..) = u32::try_from(chunk.line_in_file(number).saturating_sub(quoted.into()))
        {
            settings.push(SettingLine {
                name,
                distance,
                text: text_of(quotable(&chunk.as_in_file(number, line))).into_owned(),
            });
        }
    }
    settings
}

/// The part of a record that a draft is about, if a report can show an exception or a message of it.
fn failure<'a>(record: &Record<'a>, strays: &[Record<'a>], draft: &Draft) -> Option<&'a [u8]> {
    let is_plain_info = record.level().is_some_and(|level| level < Level::Warn) && record.first_line() == record.text;
    if draft.kind != Kind::UNEXPLAINED && (draft.stored.quote_slot.is_none() || is_plain_info) {
        return None;
    }
    let earlier = strays.partition_point(|stray| stray.start <= record.start + draft.offset);
    if let Some(stray) = strays[..earlier].last() {
        return Some(stray.text);
    }
    let stray_bytes = strays.first().map_or(0, |stray| record.start + record.text.len() - stray.start);
    Some(&record.message()[..record.message().len().saturating_sub(stray_bytes)])
}

/// The start of a line, without the NUL bytes that a crash can leave before it.
fn quotable(line: &[u8]) -> &[u8] {
    let line = &line[line.iter().take_while(|&&byte| byte == 0).count()..];
    line[..line.len().min(QUOTED)].trim_ascii_end()
}
