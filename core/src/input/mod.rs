//! Turns named byte streams into chunks of text.
//!
//! `container` opens archives and compression until it reaches files, `text` decides whether a file is text and makes
//! it UTF-8, and `chunker` cuts that where records start. `unwrap` takes the place of `chunker` where a runtime or a
//! log store has wrapped the lines. All of it goes by content, and holds little in memory.
//! `reread` finds chunks again by their bookmarks.

mod buffer;
mod chunker;
mod container;
mod excerpt;
mod reread;
mod saved_report;
mod text;
mod unwrap;

use std::borrow::Cow;
use std::io::{self, BufRead, Cursor, Read, Seek};
use std::sync::Arc;

use itertools::Either;

use serde::{Deserialize, Serialize};

use self::buffer::{Buffer, Buffered};
pub(crate) use self::chunker::last_stamped_start;
pub(crate) use self::container::outermost;
pub use self::excerpt::Excerpt;
pub(crate) use self::reread::{Bookmark, Wanted, reread};
use self::unwrap::{Form, Origins};
pub(crate) use self::unwrap::{QUOTED, StreamName, logged_part, without_colours};
use crate::Options;
use crate::own_output::DIGEST_OPENING;
use crate::record::{Lines, Record};

trait ReadSeek: Read + Seek {}
impl<T: Read + Seek> ReadSeek for T {}

enum Opened<'a> {
    Stream(Box<dyn Read + 'a>),
    Seekable(Box<dyn ReadSeek + 'a>),
}

/// A named file to analyze: a log, or an archive of them.
pub struct Input<'a> {
    path: Arc<str>,
    open: Box<dyn FnOnce() -> io::Result<Opened<'a>> + Send + 'a>,
}

impl<'a> Input<'a> {
    /// A stream. `open` is called when a thread is ready to read, so that few inputs are open at a time.
    pub fn new<R: Read + 'a>(path: &str, open: impl FnOnce() -> io::Result<R> + Send + 'a) -> Self {
        Self { path: path.into(), open: Box::new(|| Ok(Opened::Stream(Box::new(open()?)))) }
    }

    /// Like [`Input::new`], with random access. That lets a zip's unwanted entries be passed over without reading them.
    pub fn seekable<R: Read + Seek + 'a>(path: &str, open: impl FnOnce() -> io::Result<R> + Send + 'a) -> Self {
        Self { path: path.into(), open: Box::new(|| Ok(Opened::Seekable(Box::new(open()?)))) }
    }

    /// An input that is already in memory.
    pub fn from_bytes(path: &str, bytes: &'a [u8]) -> Self {
        Self::seekable(path, move || Ok(Cursor::new(bytes)))
    }

    /// A file that cannot be read, for the report to list with this reason.
    pub fn skipped(path: &str, reason: &str) -> Self {
        let error = io::Error::other(reason);
        Self { path: path.into(), open: Box::new(|| Err(error)) }
    }
}

/// Whole records of one log.
pub(crate) struct Chunk {
    pub path: Arc<str>,
    pub stream: StreamName,
    /// Counts the stream's lines from 1, as do the chunk's records.
    pub first_line: u64,
    /// Where the text starts in the input, if it stands there as it is.
    offset: Option<u64>,
    pub text: Buffer,
    layout: Layout,
}

enum Layout {
    /// The text is as the file has it.
    Plain(Lines),
    Unwrapped(Origins),
}

impl Chunk {
    fn plain(path: &Arc<str>, first_line: u64, offset: Option<u64>, text: Buffer) -> Self {
        let layout = Layout::Plain(Lines::new(&text));
        Self { path: path.clone(), stream: StreamName::default(), first_line, offset, text, layout }
    }

    /// The chunk that follows it starts on this line.
    fn next_line(&self) -> u64 {
        match &self.layout {
            Layout::Plain(lines) => self.first_line + lines.whole(),
            Layout::Unwrapped(origins) => self.first_line + origins.len() as u64,
        }
    }

    fn origins(&self) -> Option<&Origins> {
        match &self.layout {
            Layout::Plain(_) => None,
            Layout::Unwrapped(origins) => Some(origins),
        }
    }

    pub(crate) fn records(&self) -> impl Iterator<Item = Record<'_>> {
        match &self.layout {
            Layout::Plain(lines) => Either::Left(lines.records(&self.text, self.first_line)),
            Layout::Unwrapped(origins) => Either::Right(origins.records(&self.text, self.first_line)),
        }
    }

    /// Says that its file has so many lines before those that were read.
    pub(crate) fn move_down(&mut self, lines: u64) {
        self.first_line += lines;
        if let (Layout::Unwrapped(origins), 1..) = (&mut self.layout, lines) {
            origins.move_down(lines);
        }
    }

    /// The number that a record's line has in the file.
    pub(crate) fn line_in_file(&self, line: u64) -> u64 {
        self.origins().map_or(line, |origins| origins.number((line - self.first_line) as usize))
    }

    /// Whether a line was written in place of a tool's output, so that the file has other words.
    pub(crate) fn is_restated(&self, line: u64) -> bool {
        self.origins().is_some_and(|origins| origins.is_restated((line - self.first_line) as usize))
    }

    /// The `text` of a record's line, starting as it does in the file.
    pub(crate) fn as_in_file<'a>(&'a self, line: u64, text: &'a [u8]) -> Cow<'a, [u8]> {
        self.origins().map_or(text.into(), |origins| origins.quote((line - self.first_line) as usize, text))
    }
}

/// Something that kept an input, or a part of it, from being read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Problem {
    pub path: Arc<str>,
    pub reason: String,
}

pub(crate) trait Sink {
    /// Says that the chunks which follow are of another file. Their paths cannot, as two files can have one name.
    fn start_file(&mut self) {}
    /// Whether the file or archive at `path` holds nothing more that is wanted.
    fn is_done(&self, _path: &str) -> bool {
        false
    }
    fn chunk(&mut self, chunk: Chunk);
    /// Takes a file that is no log, but what a scan has kept of some.
    fn digest(&mut self, _path: &Arc<str>, _content: &mut dyn BufRead) -> io::Result<()> {
        Err(io::Error::other("a digest, which holds no records"))
    }
    fn problem(&mut self, problem: Problem);
}

/// Whether a file that begins so can be read in parts, as it is neither packed nor in UTF-16.
pub(crate) fn is_plain_text(mut start: &[u8]) -> bool {
    let is_packed = container::is_packed(start) || start.starts_with(DIGEST_OPENING.as_bytes());
    let mut content = Buffered::new(&mut start);
    !is_packed && text::start(&mut content).is_some() && text::decode(&mut content, |_| Ok(())).is_ok()
}

pub(crate) fn read(input: Input, options: &Options, sink: &mut dyn Sink) {
    read_opened(input.path, input.open, options, sink);
}

fn read_opened<'a>(
    path: Arc<str>,
    open: impl FnOnce() -> io::Result<Opened<'a>>,
    options: &Options,
    sink: &mut dyn Sink,
) {
    let mut chunking = Chunking { input: path.clone(), is_packed: false, options, sink };
    container::walk_opened(path, open, &options.limits, &mut chunking);
}

struct Chunking<'a> {
    input: Arc<str>,
    is_packed: bool,
    options: &'a Options,
    sink: &'a mut dyn Sink,
}

impl container::Visitor for Chunking<'_> {
    fn wants(&self, path: &str) -> bool {
        !self.sink.is_done(path)
    }

    fn is_done(&self) -> bool {
        self.sink.is_done(&self.input)
    }

    fn start_unpacking(&mut self) {
        self.is_packed = true;
    }

    fn file(&mut self, path: &Arc<str>, content: &mut Buffered) -> io::Result<()> {
        if content.peek(DIGEST_OPENING.len()).starts_with(DIGEST_OPENING.as_bytes()) {
            return self.sink.digest(path, content);
        }
        self.sink.start_file();
        let start = if self.is_packed { None } else { text::start(content) };
        text::decode(content, |text| match Form::of(text) {
            Some(form) => unwrap::read(form, path, text, self.options, self.sink),
            None => chunker::cut(path, start, text, self.options, self.sink),
        })
    }

    fn problem(&mut self, problem: Problem) {
        self.sink.problem(problem);
    }
}
