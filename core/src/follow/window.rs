//! The digests of the newest text of all logs, within a size.
//!
//! A log's text is scanned once, a segment at a time. Only its short tail is scanned again as it grows, as a record is
//! not known to be whole before the next one starts.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use memchr::memrchr;

use super::News;
use super::residue::Residues;
use crate::input::last_stamped_start;
use crate::record::count_lines;
use crate::rule::Kind;
use crate::time::Millis;
use crate::{Analyzer, Digest, Input};

/// A tail becomes a segment at this share of the window's size. That keeps both the tails and the segments' tables small.
const TAILS_PER_WINDOW: usize = 256;
/// A tail in which no record starts is cut at a line when it is this many times as long.
const LONGEST_RECORD: usize = 16;

/// Stands for one file from its creation on, whatever it is renamed to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LogId(u64);

struct Log {
    path: Arc<str>,
    /// The files that are written under one name, one after the other, have the same writer.
    first_path: Arc<str>,
    tail: Vec<u8>,
    first_line_of_tail: u64,
    /// This has the tail's whole lines, unless it has grown since.
    scanned_tail: Digest,
    has_grown: bool,
    is_closed: bool,
}

struct Segment {
    log: LogId,
    lines: Range<u64>,
    digest: Digest,
    size: usize,
    /// This is its newest stamp, by its writer's clock.
    newest: Option<Millis>,
    /// So many updates came before it.
    updates_before: u64,
    /// The logs reached this far, on the report's clock, when it was first diagnosed.
    diagnosed_until: Option<Millis>,
    /// An open incident needs it.
    is_pinned: bool,
}

pub(super) struct Window<'a> {
    analyzer: &'a Analyzer<'a>,
    most: usize,
    logs: BTreeMap<LogId, Log>,
    next_id: LogId,
    segments: Vec<Segment>,
    residues: Residues,
    updates: u64,
    horizon: Option<Millis>,
    news: News,
}

impl<'a> Window<'a> {
    pub(super) fn new(analyzer: &'a Analyzer<'a>, most: usize) -> Self {
        let (logs, segments, residues) = Default::default();
        Self {
            analyzer,
            most,
            logs,
            next_id: LogId(0),
            segments,
            residues,
            updates: 0,
            horizon: None,
            news: News::Nothing,
        }
    }

    pub(super) fn open(&mut self, path: &str) -> LogId {
        let (id, path) = (self.next_id, Arc::<str>::from(path));
        self.next_id.0 += 1;
        let log = Log {
            first_path: path.clone(),
            path,
            tail: Vec::new(),
            first_line_of_tail: 1,
            scanned_tail: Digest::default(),
            has_grown: false,
            is_closed: false,
        };
        self.logs.insert(id, log);
        id
    }

    pub(super) fn append(&mut self, id: LogId, bytes: &[u8]) {
        let Some(log) = self.logs.get_mut(&id).filter(|log| !log.is_closed) else { return };
        log.tail.extend(bytes);
        log.has_grown |= !bytes.is_empty();
        let (tail, long) = (&log.tail, self.most / TAILS_PER_WINDOW);
        if tail.len() < long {
            return;
        }
        let forced = || memrchr(b'\n', tail).map_or(tail.len(), |end| end + 1);
        match last_stamped_start(tail) {
            Some(start) => self.seal(id, start),
            None if tail.len() >= LONGEST_RECORD * long => {
                let length = forced();
                self.seal(id, length);
            }
            None => {}
        }
    }

    pub(super) fn rename(&mut self, id: LogId, path: &str) {
        if let Some(log) = self.logs.get_mut(&id) {
            log.path = path.into();
        }
    }

    pub(super) fn close(&mut self, id: LogId) {
        let Some(log) = self.logs.get_mut(&id) else { return };
        log.is_closed = true;
        if let length @ 1.. = log.tail.len() {
            self.seal(id, length);
        }
    }

    pub(super) fn close_all(&mut self) {
        Vec::from_iter(self.logs.keys().copied()).into_iter().for_each(|id| self.close(id));
    }

    /// Its log has no path, which leaves the files in it their own.
    pub(super) fn add_whole(&mut self, input: Input) {
        let id = self.open("");
        self.close(id);
        self.push(id, 0..u64::MAX, self.analyzer.scan(vec![input]));
        self.news = News::Notable;
    }

    /// Makes a segment of the start of a log's tail.
    fn seal(&mut self, id: LogId, length: usize) {
        let Some(log) = self.logs.get_mut(&id) else { return };
        let (digest, first) = (log.scan(self.analyzer, length), log.first_line_of_tail);
        self.news = self.news.max(news_in(&digest, &std::mem::take(&mut log.scanned_tail)));
        log.first_line_of_tail += count_lines(&log.tail[..length]);
        let lines = first..log.first_line_of_tail + u64::from(log.is_closed);
        log.tail = log.tail[length..].to_vec();
        self.push(id, lines, digest);
    }

    fn push(&mut self, log: LogId, lines: Range<u64>, digest: Digest) {
        let digest = digest.compacted();
        let newest = digest.chunks.iter().flat_map(|chunk| chunk.stamps.ends()).map(|stamp| stamp.wall).max();
        let (size, updates_before) = (digest.size(), self.updates);
        let segment =
            Segment { log, lines, digest, size, newest, updates_before, diagnosed_until: None, is_pinned: false };
        self.segments.push(segment);
    }

    pub(super) fn news(&mut self) -> News {
        for log in self.logs.values_mut().filter(|log| log.has_grown) {
            let digest = log.scan(self.analyzer, memrchr(b'\n', &log.tail).map_or(0, |end| end + 1));
            self.news = self.news.max(news_in(&digest, &log.scanned_tail));
            (log.scanned_tail, log.has_grown) = (digest.compacted(), false);
        }
        self.news
    }

    /// All that is kept, with each log as one file under its present name.
    pub(super) fn digest(&mut self) -> Digest {
        self.news();
        let mut parts: BTreeMap<LogId, Vec<&Digest>> = BTreeMap::new();
        let of_segments = self.segments.iter().map(|segment| (segment.log, &segment.digest));
        let of_tails = self.logs.iter().map(|(&id, log)| (id, &log.scanned_tail));
        for (id, digest) in self.residues.iter().chain(of_segments).chain(of_tails) {
            parts.entry(id).or_default().push(digest);
        }
        let mut all = Digest::default();
        for (id, parts) in parts {
            all.merge(Digest::of_one_input(parts, Some(&self.logs[&id].path).filter(|path| !path.is_empty())));
        }
        all
    }

    /// What was logged up to this time, on the report's clock, may no longer be all there.
    pub(super) fn horizon(&self) -> Option<Millis> {
        self.horizon
    }

    /// The segments with the `needed` lines are pinned, as far as a third of the window has room for them.
    pub(super) fn note_update<'n>(&mut self, until: Option<Millis>, needed: impl Iterator<Item = (&'n str, u64)>) {
        (self.updates, self.news) = (self.updates + 1, News::Nothing);
        for segment in &mut self.segments {
            (segment.diagnosed_until, segment.is_pinned) = (segment.diagnosed_until.or(until), false);
        }
        let mut room = self.most / 3;
        for (path, line) in needed {
            let has_it = |it: &&mut Segment| it.lines.contains(&line) && *self.logs[&it.log].path == *path;
            if let Some(segment) = self.segments.iter_mut().find(has_it).filter(|it| !it.is_pinned && it.size <= room) {
                segment.is_pinned = true;
                room -= segment.size;
            }
        }
    }

    fn size(&self) -> usize {
        self.segments.iter().map(|segment| segment.size).sum()
    }

    pub(super) fn is_full(&self) -> bool {
        self.size() > self.most + self.most / 4
    }

    /// Drops the oldest segments until the rest fit.
    pub(super) fn evict(&mut self) {
        let mut excess = self.size().saturating_sub(self.most);
        if excess == 0 {
            return;
        }
        self.segments.sort_by_key(|segment| (segment.updates_before, segment.newest));
        let evicted = self.segments.extract_if(.., |segment| {
            let goes = excess > 0 && !segment.is_pinned;
            excess -= if goes { segment.size.min(excess) } else { 0 };
            goes
        });
        for segment in evicted {
            self.horizon = self.horizon.max(segment.diagnosed_until);
            self.residues.add(segment.log, &self.logs[&segment.log].first_path, &segment.digest, self.analyzer.rules());
        }
        let used = self.segments.iter().map(|segment| segment.log).chain(self.residues.iter().map(|(log, _)| log));
        let used: foldhash::HashSet<LogId> = used.collect();
        self.logs.retain(|id, log| !log.is_closed || used.contains(id));
    }
}

impl Log {
    fn scan(&self, analyzer: &Analyzer, length: usize) -> Digest {
        if length == 0 {
            return Digest::default();
        }
        analyzer.scan_from_line(Input::from_bytes(&self.path, &self.tail[..length]), self.first_line_of_tail)
    }
}

/// The `earlier` digest is of the start of the same text.
fn news_in(digest: &Digest, earlier: &Digest) -> News {
    let notable = |digest: &Digest| {
        let samples = digest.lists.samples.iter().filter(|line| line.sample.is_notable());
        digest.messages().filter(|message| message.kind != Kind::HINT).count() + samples.count()
    };
    if notable(digest) == notable(earlier) { News::Routine } else { News::Notable }
}
