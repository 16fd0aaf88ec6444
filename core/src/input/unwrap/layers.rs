//! Opens the wrappers that are nested in an entry, such as JSON inside a runtime's lines, and joins split lines.

use std::borrow::Cow;
use std::io;

use super::batch::{Batch, Course};
use super::fields::Fields;
use super::json::{self, Parser};
use super::prefix::{self, Dialect, Piece, WriterForm};
use super::section::Section;
use super::stream::Streams;
use super::{Entry, Kind, Lines, colour};

/// A store's export of a runtime's JSON of an application's JSON.
const DEEPEST: usize = 3;
/// Docker splits lines at this length.
const DOCKER_PIECE: usize = 16 << 10;
const MOST_UNFINISHED: usize = 64;

pub(super) struct Layers<'a> {
    streams: Streams<'a>,
    batch: Batch,
    course: Course,
    /// Split lines that wait for their last piece, each by whether it is on standard error.
    unfinished: Vec<(bool, Batch)>,
    /// A runtime ends each whole line, while a store that keeps the same keys has trimmed them all.
    has_line_ends: bool,
    #[expect(clippy::vec_box, reason = "one is taken out and put back for each line")]
    spare_parsers: Vec<Box<Parser>>,
    depth: usize,
    longest: usize,
    has_cut: bool,
}

impl<'a> Layers<'a> {
    pub(super) fn new(streams: Streams<'a>, longest: usize) -> Self {
        let (batch, course, unfinished, spare_parsers) = Default::default();
        Self {
            streams,
            batch,
            course,
            unfinished,
            has_line_ends: false,
            spare_parsers,
            depth: 0,
            longest,
            has_cut: false,
        }
    }

    pub(super) fn read_lines(&mut self, lines: &mut Lines, dialect: Dialect) -> io::Result<()> {
        let mut line = Vec::new();
        let mut section = Section::default();
        let has_indented_objects = dialect.writer == Some(WriterForm::LogStream);
        while lines.next(&mut line)? {
            let number = lines.number;
            if has_indented_objects {
                append_indented_object(lines, &mut line);
            }
            self.add_in_section(number, &line, &mut section, dialect);
            while !has_indented_objects && let Some((number, line)) = lines.next_at_hand() {
                self.add_in_section(number, line, &mut section, dialect);
            }
        }
        Ok(())
    }

    pub(super) fn add_in_section(&mut self, line: u64, text: &[u8], section: &mut Section, dialect: Dialect) {
        if dialect.sections && section.read(&colour::strip(text)) {
            self.add(&Entry { text: &[], kind: Kind::Heading, ..section.entry(line, text) });
        } else {
            self.peel(&mut section.entry(line, text), dialect, true);
        }
    }

    pub(super) fn add_restated(&mut self, entry: &Entry) {
        self.streams.add_restated(entry);
    }

    pub(super) fn add_line(&mut self, line: u64, text: &[u8], dialect: Dialect) {
        self.peel(&mut Entry::of_line(line, text), dialect, true);
    }

    pub(super) fn add_fields(&mut self, fields: &mut Fields, from: usize) {
        self.add_inner_fields(&Entry::default(), fields, from, None);
    }

    /// Says whether a line had to be cut short.
    pub(super) fn finish(mut self) -> bool {
        while !self.unfinished.is_empty() {
            self.end_line(0);
        }
        self.batch.drain(&mut self.streams);
        self.streams.finish();
        self.has_cut
    }

    fn peel(&mut self, outer: &mut Entry, dialect: Dialect, is_files_line: bool) {
        let outer_kind = outer.kind;
        without_colours(outer, |entry| match prefix::peel(entry, dialect) {
            Some(piece) if piece.is_last && self.unfinished.is_empty() => self.open(entry),
            Some(piece) => self.add_piece(entry, piece),
            None if is_files_line => self.open(entry),
            None => {
                entry.kind = if entry.kind == Kind::Bare { outer_kind } else { Kind::Line };
                self.open(entry);
            }
        });
    }

    fn add_inner_fields(&mut self, outer: &Entry, fields: &mut Fields, from: usize, written: Option<&[u8]>) {
        let is_stderr = fields.is_stderr(from);
        let Some(entry) = &mut fields.entry(from, written) else { return };
        if !outer.machine.is_empty() || !outer.program.is_empty() {
            (entry.machine, entry.program) = (outer.machine, outer.program);
        }
        // A zone is worth more than being the application's own time, which `clock` cannot tell from a wrapper's.
        if outer.time.is_some() && entry.time.as_ref().is_none_or(|time| time.offset.is_none()) {
            entry.time = outer.time;
        }
        if outer.line > 0 {
            entry.original = outer.original;
        }
        (entry.site, entry.level) = (outer.site, entry.level.or(outer.level));
        let is_ended = entry.text.ends_with(b"\n");
        entry.text = &entry.text[..entry.text.len() - usize::from(is_ended)];
        match is_stderr {
            _ if entry.kind == Kind::Record => without_colours(entry, |entry| self.add(entry)),
            Some(is_stderr) if is_ended || self.has_line_ends || entry.text.len() >= DOCKER_PIECE => {
                self.has_line_ends |= is_ended;
                self.add_piece(entry, Piece { is_stderr, is_last: is_ended });
            }
            _ => self.peel(entry, Dialect::default(), false),
        }
    }

    fn add_piece(&mut self, entry: &mut Entry, Piece { is_stderr, is_last }: Piece) {
        let is_its = |(pipe, line): &(bool, Batch)| {
            *pipe == is_stderr && line.first().is_some_and(|first| first.writer() == entry.writer())
        };
        let position = match self.unfinished.iter().position(is_its) {
            Some(position) => {
                self.has_cut |= !self.unfinished[position].1.extend_last(entry.text, self.longest);
                position
            }
            None if is_last || self.unfinished.len() >= MOST_UNFINISHED => return self.open_whole(entry),
            None => {
                let mut line = Batch::default();
                line.push(entry);
                self.unfinished.push((is_stderr, line));
                return;
            }
        };
        if is_last {
            self.end_line(position);
        }
    }

    fn end_line(&mut self, position: usize) {
        let (_, line) = self.unfinished.remove(position);
        line.first().into_iter().for_each(|mut entry| self.open_whole(&mut entry));
    }

    fn open_whole(&mut self, entry: &mut Entry) {
        without_colours(entry, |entry| self.open(entry));
    }

    /// Looks into an entry that has no prefix left.
    #[inline]
    fn open(&mut self, entry: &Entry) {
        if self.depth < DEEPEST && json::opens_object(entry.text) && self.open_json(entry) {
            return;
        }
        if entry.kind == Kind::Tagged && memchr::memmem::find(entry.text, b"#01").is_some() {
            return self.add(&Entry { text: &unescape_syslog(entry.text), ..*entry });
        }
        self.add(entry);
    }

    /// Says whether the JSON held an entry.
    fn open_json(&mut self, entry: &Entry) -> bool {
        let mut parser = self.spare_parsers.pop().unwrap_or_else(|| Box::new(Parser::new(self.longest)));
        let mut is_read = false;
        self.depth += 1;
        parser.read_text(entry.text, entry.line, &mut |fields, from| {
            if fields.message(from).is_some() || (fields.time(from).is_some() && is_read) {
                let written = (!fields.is_nested && !is_read).then_some(entry.text);
                self.add_inner_fields(entry, fields, from, written);
                is_read = true;
            }
        });
        self.depth -= 1;
        self.spare_parsers.push(parser);
        is_read
    }

    #[inline]
    pub(super) fn add(&mut self, entry: &Entry) {
        if self.batch.ends_before(entry, &self.course) {
            self.batch.drain(&mut self.streams);
        }
        self.course.follow(entry);
        if self.batch.is_empty() && self.course.is_one_log() && self.streams.has_clock_for(entry) {
            self.streams.add_entry(entry);
        } else {
            self.batch.push(entry);
        }
    }
}

/// An entry is large, so it is copied only if its text changes.
#[inline]
fn without_colours(entry: &mut Entry, mut then: impl FnMut(&mut Entry)) {
    match colour::strip(entry.text) {
        Cow::Borrowed(_) => then(entry),
        Cow::Owned(text) => then(&mut Entry { text: &text, ..*entry }),
    }
}

/// `aws logs tail --format json` prints a message that is JSON on the lines below its prefix.
fn append_indented_object(lines: &mut Lines, line: &mut Vec<u8>) {
    if !matches!(lines.text.peek(2), b"{\n" | b"{\r") {
        return;
    }
    let mut part = Vec::new();
    // An error stays with the reader, which gives it again for the next line.
    while part != b"}" && line.len() < lines.longest && lines.next(&mut part).unwrap_or(false) {
        line.extend(line.last().is_some_and(|&last| last != b' ').then_some(b' '));
        line.extend_from_slice(part.trim_ascii_start());
        if !matches!(lines.text.peek(1), b" " | b"}") {
            break;
        }
    }
}

/// rsyslog spells control characters in octal.
fn unescape_syslog(mut text: &[u8]) -> Vec<u8> {
    let mut unescaped = Vec::with_capacity(text.len());
    while let Some((&first, rest)) = text.split_first() {
        let (byte, rest) = match text {
            [b'#', b'0', b'1', b'1', rest @ ..] => (b'\t', rest),
            [b'#', b'0', b'1', b'2', rest @ ..] => (b'\n', rest),
            [b'#', b'0', b'1', b'5', rest @ ..] => (b'\r', rest),
            _ => (first, rest),
        };
        unescaped.push(byte);
        text = rest;
    }
    unescaped
}
