//! Separates the writers that share a file, and joins each one's lines into records.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::clock::{Clock, Preview};
use super::{Entry, Kind, Origins, is_same_writer};
use crate::Options;
use crate::input::{Buffer, Chunk, Layout, Sink};
use crate::record::{Head, Level, Shape, first_line, lines};
use crate::time::{Millis, SECOND};

/// Further writers share the stream that has no name.
const MOST_STREAMS: usize = 256;
const LONGEST_NAME: usize = 200;
/// A record's lines reach their wrapper together. This allows for stamps in whole seconds.
const LONGEST_RECORD: Millis = 2 * SECOND;

/// One of the writers in a file. Both parts are empty where the file names none.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct StreamName {
    /// The host, pod or service.
    pub machine: Box<str>,
    pub program: Box<str>,
}

impl StreamName {
    fn of([site, machine, program]: [&[u8]; 3]) -> Self {
        let separator: &[u8] = if site.is_empty() || matches!(machine, [] | [b'/', ..]) { b"" } else { b"/" };
        let [machine, program] = [&[site, separator, machine].concat(), program]
            .map(|name| String::from_utf8_lossy(&name[name.len().saturating_sub(LONGEST_NAME)..]).into());
        Self { machine, program }
    }

    pub(crate) fn in_words(&self) -> Option<String> {
        let parts: Vec<&str> = [&*self.machine, &*self.program].into_iter().filter(|part| !part.is_empty()).collect();
        (!parts.is_empty()).then(|| parts.join("/"))
    }
}

pub(super) struct Streams<'a> {
    path: &'a Arc<str>,
    options: &'a Options,
    sink: &'a mut dyn Sink,
    streams: Vec<Stream>,
    by_name: HashMap<u64, usize>,
    /// The stream of the entry before.
    current: Option<usize>,
    /// This is the last writer that was looked up, with its stream. Most files have only one.
    last_found: Option<([Vec<u8>; 3], usize)>,
    has_named_machines: bool,
}

struct Stream {
    name: StreamName,
    clock: Clock,
    first_line: u64,
    text: Buffer,
    origins: Origins,
    open: Option<Open>,
}

/// The record that further lines may continue.
struct Open {
    start: usize,
    /// This is the shape of its first line, which few records with a head need.
    shape: OnceCell<Shape>,
    has_head: bool,
    has_own_stamp: bool,
    /// The wrapper's time of its last line.
    instant: Option<Millis>,
}

impl<'a> Streams<'a> {
    pub(super) fn new(path: &'a Arc<str>, options: &'a Options, sink: &'a mut dyn Sink) -> Self {
        Self {
            path,
            options,
            sink,
            streams: Vec::new(),
            by_name: HashMap::default(),
            current: None,
            last_found: None,
            has_named_machines: false,
        }
    }

    pub(super) fn add<'e>(&mut self, entries: impl Iterator<Item = Entry<'e>> + Clone) {
        let current = self.current;
        self.set_clocks(entries.clone());
        if entries.clone().any(|entry| entry.time.is_some_and(|time| time.offset.is_none())) {
            let set = self.streams.iter().map(|stream| stream.clock).find(Clock::is_set).unwrap_or_default();
            self.streams.iter_mut().for_each(|stream| stream.clock.borrow_from(&set));
        }
        self.current = current;
        entries.for_each(|entry| self.add_entry(&entry));
    }

    /// Whether an entry by the writer of the one before can be added alone, as later ones cannot change its time.
    pub(super) fn has_clock_for(&self, entry: &Entry) -> bool {
        entry.kind == Kind::Record || self.current.is_some_and(|stream| self.streams[stream].clock.is_set())
    }

    /// Adds a record of one line that stands for the entry's line in the file. Nothing continues it.
    pub(super) fn add_restated(&mut self, entry: &Entry) {
        let current = self.current;
        let stream = self.find(entry);
        self.current = current;
        let stream = &mut self.streams[stream];
        if stream.text.len() >= self.options.chunk_size.max(1) {
            self.sink.chunk(stream.take_chunk(self.path));
        }
        stream.open = None;
        stream.origins.open_record(stream.text.len(), Some(Head { stamp: entry.time, ..Head::default() }));
        stream.origins.add_restated_line(entry.line, entry.original);
        stream.text.extend(&entry.text[..entry.text.len().min(self.options.limits.record_size)]);
        stream.text.extend(b"\n");
    }

    pub(super) fn finish(mut self) {
        // A file that held nothing but its wrapping is still listed.
        if self.streams.is_empty() {
            self.find(&Entry::default());
        }
        for stream in &mut self.streams {
            self.sink.chunk(stream.take_chunk(self.path));
        }
    }

    /// A writer's first lines often have no stamp of their own, so its clock is set from the ones that follow.
    fn set_clocks<'e>(&mut self, entries: impl Iterator<Item = Entry<'e>>) {
        let mut previews: Vec<Preview> = Vec::new();
        for entry in entries {
            let Some(time) = entry.time else { continue };
            let stream = self.find(&entry);
            previews.resize_with(self.streams.len(), Preview::default);
            if !self.streams[stream].clock.is_set()
                && entry.kind != Kind::Record
                && !previews[stream].is_done()
                && let Some(own) = own_head(&entry).and_then(|head| head.stamp)
            {
                previews[stream].add(own, time);
            }
        }
        for (stream, preview) in self.streams.iter_mut().zip(previews) {
            stream.clock = preview.into_clock().unwrap_or(stream.clock);
        }
    }

    fn find(&mut self, entry: &Entry) -> usize {
        if let Some(stream) = self.service_named_by(entry) {
            return stream;
        }
        // Other bare lines are the further lines of an entry, or were wrapped or pasted.
        if entry.kind == Kind::Bare
            && !Head::opens_with_stamp(entry.text)
            && let Some(stream) = self.current
        {
            return stream;
        }
        let stream = match &self.last_found {
            Some((writer, stream)) if is_same_writer(writer.each_ref().map(Vec::as_slice), entry.writer()) => *stream,
            _ => self.look_up(entry),
        };
        *self.current.insert(stream)
    }

    fn look_up(&mut self, entry: &Entry) -> usize {
        let mut writer = entry.writer();
        self.has_named_machines |= !entry.machine.is_empty();
        if self.streams.len() >= MOST_STREAMS && !self.by_name.contains_key(&key(writer)) {
            writer = Default::default();
        }
        let stream = *self.by_name.entry(key(writer)).or_insert_with(|| {
            let name = StreamName::of(writer);
            // Names that differ only in what was cut off must not become two streams of one name.
            self.streams.iter().position(|stream| stream.name == name).unwrap_or_else(|| {
                let (clock, origins, open) = Default::default();
                self.streams.push(Stream { name, clock, first_line: 1, text: Buffer::new(), origins, open });
                self.streams.len() - 1
            })
        });
        let (names, found) = self.last_found.get_or_insert_default();
        names.iter_mut().zip(entry.writer()).for_each(|(kept, name)| name.clone_into(kept));
        *found = stream;
        stream
    }

    /// Compose reports on a service without its prefix, as in `kafka-1 exited with code 1`.
    fn service_named_by(&self, entry: &Entry) -> Option<usize> {
        if !self.has_named_machines || (entry.kind != Kind::Bare && !entry.machine.is_empty()) {
            return None;
        }
        let first_word = entry.text.split(|&byte| byte == b' ').next().filter(|word| !word.is_empty())?;
        self.by_name.get(&key([entry.site, first_word, &[]])).copied()
    }

    pub(super) fn add_entry(&mut self, entry: &Entry) {
        // A blank line above all the writers must not become one of them.
        if self.current.is_none() && entry.kind == Kind::Bare && entry.text.is_empty() {
            return;
        }
        let stream = self.find(entry);
        if entry.kind == Kind::Heading {
            return;
        }
        let mut origin = (entry.line, entry.original);
        let Some(first_end) = memchr::memchr(b'\n', entry.text) else {
            return self.add_line(stream, entry, origin, true);
        };
        self.add_line(stream, &Entry { text: &entry.text[..first_end], ..*entry }, origin, true);
        let mut originals = (entry.line..).zip(lines(entry.original)).skip(1);
        for text in lines(&entry.text[first_end + 1..]) {
            origin = originals.next().unwrap_or(origin);
            self.add_line(stream, &Entry { text, level: None, ..*entry }, origin, entry.kind != Kind::Record);
        }
    }

    /// Takes an entry of one line, with that line's number and text in the file.
    fn add_line(&mut self, stream: usize, entry: &Entry, origin: (u64, &[u8]), may_open_a_record: bool) {
        let (stream, mut line) = (&mut self.streams[stream], entry.text);
        let opening = if may_open_a_record { stream.opening(entry) } else { None };
        let is_full = |open: &Open| stream.text.len() - open.start >= self.options.limits.record_size;
        if let Some(mut head) = opening.or(stream.open.as_ref().is_none_or(is_full).then_some(None)) {
            if stream.text.len().max(stream.origins.size() / 4) >= self.options.chunk_size.max(1) {
                self.sink.chunk(stream.take_chunk(self.path));
            }
            let own = head.as_ref().and_then(|head| head.stamp);
            let (start, has_head) = (stream.text.len(), head.is_some());
            let shape = if has_head { OnceCell::new() } else { Shape::of(line).into() };
            stream.open = Some(Open { start, shape, has_head, has_own_stamp: own.is_some(), instant: None });
            if let Some(tagged) = (entry.kind == Kind::Tagged && !has_head).then(|| first_line(origin.1))
                && tagged.ends_with(line)
            {
                line = tagged;
                head = Head::parse(line);
            }
            if let Some(stamp) = stream.clock.stamp(own, entry.time) {
                head.get_or_insert_default().stamp = Some(stamp);
            }
            stream.origins.open_record(start, head);
        }
        if let Some((open, time)) = stream.open.as_mut().zip(entry.time) {
            open.instant = Some(time.instant(0));
        }
        stream.origins.add_line(origin.0, origin.1);
        stream.text.extend(line);
        stream.text.extend(b"\n");
    }
}

fn key(writer: [&[u8]; 3]) -> u64 {
    writer.into_iter().fold(0, |seed, name| xxh3_64_with_seed(name, seed))
}

fn own_head(entry: &Entry) -> Option<Head> {
    match entry.kind {
        Kind::Record => Some(Head { level: entry.level, ..Head::of_level(entry.text).unwrap_or_default() }),
        _ => Head::parse(entry.text),
    }
}

impl Stream {
    /// The head, if any, of the record that the entry's one line opens. `None` if it continues a record.
    fn opening(&self, entry: &Entry) -> Option<Option<Head>> {
        if let Some(head) = own_head(entry) {
            return Some(Some(Head { level: head.level.or(entry.level.filter(|_| head.stamp.is_none())), ..head }));
        }
        let open = self.open.as_ref();
        let shape = |open: &Open| *open.shape.get_or_init(|| Shape::of(first_line(&self.text[open.start..])));
        if open.is_some_and(|open| shape(open).is_continued_by(entry.text)) {
            return None;
        }
        // A process that leaves the time to its wrapper can put the level anywhere, or leave that to it as well.
        if entry.time.is_some()
            && !open.is_some_and(|open| open.has_own_stamp)
            && let Some(level) = entry.level.or_else(|| Level::near_start(entry.text))
        {
            return Some(Some(Head { level: Some(level), ..Head::default() }));
        }
        let is_late = |open: &Open| {
            open.instant.zip(entry.time).is_some_and(|(last, time)| (time.instant(0) - last).abs() > LONGEST_RECORD)
        };
        open.is_none_or(|open| !open.has_head || is_late(open)).then_some(None)
    }

    fn take_chunk(&mut self, path: &Arc<str>) -> Chunk {
        let next = Buffer::with_capacity(self.text.len() + self.text.len() / 8);
        let text = std::mem::replace(&mut self.text, next);
        let (stream, layout) = (self.name.clone(), Layout::Unwrapped(self.origins.take()));
        let chunk = Chunk { path: path.clone(), stream, first_line: self.first_line, offset: None, text, layout };
        self.first_line = chunk.next_line();
        chunk
    }
}
