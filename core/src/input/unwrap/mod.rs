//! Takes logs out of what container runtimes, system loggers and log stores wrap them in.
//!
//! `form` decides from a file's start whether it is wrapped at all, so that plain files pay nothing, and `dialect`
//! decides which doubtful prefixes it has. `prefix`, `section`, `frames`, `json`, `yaml` and `table` turn the wrapped
//! files into entries, `layers` opens what is nested in those, `batch` puts them oldest first, `stream` joins each
//! writer's entries into records, and `clock` gives each record its time. `snapshots` puts restated rows in the
//! place of a tool's output.

mod batch;
mod clock;
mod colour;
mod dialect;
mod fields;
mod form;
mod frames;
mod json;
mod keys;
mod layers;
mod origin;
mod prefix;
mod section;
mod snapshots;
mod stops;
mod stream;
mod table;
mod yaml;

use std::io::{self, BufRead, Read};
use std::sync::Arc;

pub(super) use self::form::Form;
use self::layers::Layers;
pub(super) use self::origin::Origins;
pub(crate) use self::origin::{QUOTED, logged_part, without_colours};
pub(crate) use self::stream::StreamName;
use super::{Buffered, Sink, chunker};
use crate::Options;
use crate::record::Level;
use crate::time::Stamp;

/// What a process wrote at one time, and what its wrappers say about that.
#[derive(Clone, Copy, Default)]
struct Entry<'a> {
    /// One line or several.
    text: &'a [u8],
    /// The number of the file's line that holds the start of `text`.
    line: u64,
    /// That line, or its start, and any further lines of the file that `text` runs over.
    original: &'a [u8],
    /// What holds the machine and keeps it apart from others of its name: a CI job, a remote host or a namespace.
    site: &'a [u8],
    /// The host, pod or service.
    machine: &'a [u8],
    program: &'a [u8],
    time: Option<Stamp>,
    level: Option<Level>,
    kind: Kind,
}

impl<'a> Entry<'a> {
    fn of_line(line: u64, text: &'a [u8]) -> Self {
        Self { text, line, original: &text[..text.len().min(QUOTED)], ..Self::default() }
    }

    fn writer(&self) -> [&'a [u8]; 3] {
        [self.site, self.machine, self.program]
    }
}

/// Most names are empty, and a call to compare those would be most of the cost.
#[inline]
fn is_same_writer(a: [&[u8]; 3], b: [&[u8]; 3]) -> bool {
    a.into_iter().zip(b).all(|(a, b)| a.len() == b.len() && (a.is_empty() || a == b))
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Kind {
    /// May open a record or continue one.
    #[default]
    Line,
    /// A line in which no wrapper was found, among lines that have one.
    Bare,
    /// A line of a system log. Rules may want its tag, so the tag stays where the message has no head of its own.
    Tagged,
    /// A whole record, as a structured logger wrote it.
    Record,
    /// Names the writer of the lines that follow, and is not one of them.
    Heading,
}

pub(super) fn read(
    form: Form,
    path: &Arc<str>,
    text: &mut Buffered,
    options: &Options,
    sink: &mut dyn Sink,
) -> io::Result<()> {
    let mut lines = Lines { text, number: 0, longest: options.limits.record_size, has_cut: false };
    let mut layers = Layers::new(stream::Streams::new(path, options, sink), lines.longest);
    let end = match form {
        Form::Lines(dialect) => layers.read_lines(&mut lines, dialect),
        Form::Snapshots(dialect) => snapshots::read(&mut lines, &mut layers, dialect),
        Form::Json => json::read_document(&mut lines, &mut layers),
        Form::ConnectorStatus => json::connector_status::read(&mut lines, &mut layers),
        Form::Yaml => yaml::read(&mut lines, &mut layers),
        Form::Frames => frames::read(&mut lines, &mut layers),
        Form::Table(columns) => table::read(&columns, &mut lines, &mut layers),
    };
    if layers.finish() || lines.has_cut {
        sink.problem(chunker::long_lines(path, lines.longest));
    }
    end
}

struct Lines<'a, 'r> {
    text: &'a mut Buffered<'r>,
    /// Of the line that was read last.
    number: u64,
    longest: usize,
    has_cut: bool,
}

impl Lines<'_, '_> {
    /// Puts the next line, without its end, in `line`, and says whether there was one.
    fn next(&mut self, line: &mut Vec<u8>) -> io::Result<bool> {
        line.clear();
        if let Some((_, whole)) = self.next_at_hand() {
            line.extend_from_slice(whole);
            return Ok(true);
        }
        if !self.text.skip_nuls()? {
            return Ok(false);
        }
        self.number += 1;
        // An error stays with the reader, which gives it again once this last line has been used.
        let _ = self.text.take(self.longest as u64).read_until(b'\n', line);
        if line.pop_if(|end| *end == b'\n').is_none() {
            self.has_cut |= self.text.skip_until(b'\n').is_ok_and(|skipped| skipped > 1);
        }
        while line.pop_if(|end| *end == b'\r').is_some() {}
        Ok(true)
    }

    /// The next line after its number, if it can be had without a copy.
    #[inline]
    fn next_at_hand(&mut self) -> Option<(u64, &[u8])> {
        if self.text.peek(1) == [0] {
            return None;
        }
        let mut line = self.text.take_line(self.longest)?;
        while let [before @ .., b'\r'] = line {
            line = before;
        }
        self.number += 1;
        Some((self.number, line))
    }
}

/// A part of a buffer that many values share.
#[derive(Clone, Copy, Default)]
struct Span {
    start: usize,
    end: usize,
}

impl Span {
    #[inline]
    fn push(buffer: &mut Vec<u8>, bytes: &[u8]) -> Self {
        if !bytes.is_empty() {
            buffer.extend_from_slice(bytes);
        }
        Self { start: buffer.len() - bytes.len(), end: buffer.len() }
    }

    fn of(self, buffer: &[u8]) -> &[u8] {
        &buffer[self.start..self.end]
    }
}
