//! Takes off what other programs put before a logged line.
//!
//! Prefixes stack, as when a CI system stamps what docker compose prints. Most have a syntax that gives them away and
//! count on any line. The others resemble an application's own layout, and count only where a file's `Dialect` has them.

mod ci;
mod export;
mod syslog;
mod time;
mod writer;

use nom::Parser;
use nom::branch::alt;
use nom::bytes::complete::{tag, take_while_m_n};
use nom::combinator::{eof, verify};

pub(super) use self::syslog::octet_count;
pub(super) use self::time::TimeForm;
pub(super) use self::writer::{WriterForm, folder_and_file};
use super::{Entry, Kind, json};
use crate::record::Level;
use crate::time::Stamp;

type Parsed<'a, T> = nom::IResult<&'a [u8], T, ()>;

/// Enough for a CI system's time, a remote host, a compose service and Docker's time.
const MOST_PREFIXES: usize = 4;

/// Which of the prefixes that an application's own layout can resemble are in a file.
#[derive(Clone, Copy, Default)]
pub(in crate::input) struct Dialect {
    /// Whether a system log's tag counts without a process id.
    pub(super) syslog: bool,
    pub(super) time: Option<TimeForm>,
    pub(super) writer: Option<WriterForm>,
    /// Whether headings name the writer of the lines below them.
    pub(super) sections: bool,
}

/// A runtime splits long lines, and standard output and standard error each have their own pieces.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Piece {
    pub is_stderr: bool,
    pub is_last: bool,
}

/// What one prefix says. The names are those of `Entry`.
#[derive(Clone, Copy, Default)]
struct Prefix<'a> {
    time: Option<Stamp>,
    site: &'a [u8],
    machine: &'a [u8],
    program: &'a [u8],
    piece: Option<Piece>,
    is_syslog: bool,
}

impl<'a> Prefix<'a> {
    fn at(time: Stamp) -> Self {
        Self { time: Some(time), ..Self::default() }
    }

    fn of(machine: &'a [u8], program: &'a [u8]) -> Self {
        Self { machine, program, ..Self::default() }
    }

    fn names_writer(&self) -> bool {
        !self.machine.is_empty() || !self.program.is_empty()
    }

    /// An inner prefix is nearer to the writer, so its time and names win.
    fn add_to(self, entry: &mut Entry<'a>) {
        if let Some(time) = self.time {
            entry.time = Some(entry.time.map_or(time, |outer| time.in_year_nearest(outer.wall)));
        }
        if !self.site.is_empty() {
            entry.site = self.site;
        }
        if self.names_writer() {
            (entry.machine, entry.program) = (self.machine, self.program);
        }
        if self.is_syslog {
            entry.kind = Kind::Tagged;
        }
    }
}

/// What the prefixes so far have settled about a line.
#[derive(Clone, Copy, Default)]
struct Known {
    time: bool,
    site: bool,
    writer: bool,
}

/// Takes the prefixes off an entry, which is `Bare` if it had none.
pub(super) fn peel(entry: &mut Entry, dialect: Dialect) -> Option<Piece> {
    entry.text = json::without_framing(entry.text);
    let length = entry.text.len();
    let mut known = Known::default();
    for _ in 0..MOST_PREFIXES {
        let Some((rest, prefix)) = next(entry.text, dialect, known) else { break };
        entry.text = rest;
        prefix.add_to(entry);
        if prefix.is_syslog || prefix.piece.is_some() || (known.writer && prefix.time.is_some()) {
            return prefix.piece;
        }
        known.site |= !prefix.site.is_empty();
        known.writer |= prefix.names_writer();
        // A CI system's time of day is a prefix that says nothing else.
        known.time |= prefix.time.is_some() || (prefix.site.is_empty() && !prefix.names_writer());
    }
    if entry.text.len() == length {
        entry.kind = Kind::Bare;
    }
    None
}

/// What a line of a file is without its prefixes.
pub(super) fn peeled(line: &[u8], dialect: Dialect) -> Entry<'_> {
    let mut entry = Entry::of_line(0, line);
    peel(&mut entry, dialect);
    entry
}

/// Many prefixes open with a time, so those that say more than that are tried first.
fn next(line: &[u8], dialect: Dialect, known: Known) -> Option<(&[u8], Prefix<'_>)> {
    // A paste can be indented.
    let text = line.trim_ascii_start();
    // No prefix opens as a JSON object does, and trying them all would cost more than reading it.
    if text.starts_with(b"{\"") {
        return None;
    }
    // Nor does any have Kafka's own stamp, unless the file is known to have doubtful ones.
    if let [b'[', b'1' | b'2', ..] = text
        && matches!(text.get(20..25), Some([b',', _, _, _, b']']))
        && dialect.time.is_none()
        && dialect.writer.is_none()
    {
        return None;
    }
    let runtime = time::runtime(text).ok();
    if runtime.is_some_and(|(_, prefix)| prefix.piece.is_some()) {
        return runtime;
    }
    if !known.writer {
        if let Ok(found) = alt((writer::sure, export::prefix)).parse(text) {
            return Some(found);
        }
        if !known.time
            && let Ok(found) = ci::prefix(text)
        {
            return Some(found);
        }
    }
    if let Some(found) = syslog::prefix(text, dialect.syslog).ok().or(runtime) {
        return Some(found);
    }
    if !known.writer
        && let Some(form) = dialect.writer
        && !(known.site && form == WriterForm::Host)
        && let Ok(found) = form.parse(line)
    {
        return Some(found);
    }
    if known.time { None } else { dialect.time?.parse(text).ok() }
}

/// A host, a service or a program.
fn name(text: &[u8]) -> Parsed<'_, &[u8]> {
    let is_name = |name: &[u8]| name.iter().any(u8::is_ascii_alphabetic) && Level::named_in_any_case(name).is_none();
    verify(take_while_m_n(1, 253, |byte: u8| byte.is_ascii_alphanumeric() || b"-_.@".contains(&byte)), is_name)
        .parse(text)
}

/// One space, which an editor may have trimmed from an otherwise empty line.
fn gap(text: &[u8]) -> Parsed<'_, &[u8]> {
    alt((tag(" "), eof)).parse(text)
}

fn stamp_by(read: fn(&[u8]) -> Option<(Stamp, usize)>) -> impl Fn(&[u8]) -> Parsed<'_, Stamp> {
    move |text| read(text).map(|(stamp, length)| (&text[length..], stamp)).ok_or(nom::Err::Error(()))
}

/// An RFC 3339 time, which has a zone.
fn zoned_time(text: &[u8]) -> Parsed<'_, Stamp> {
    verify(stamp_by(crate::record::stamp::iso), |time: &Stamp| time.offset.is_some()).parse(text)
}

/// The inside of a string in double quotes, with its backslashes left in.
fn quoted(text: &[u8]) -> Parsed<'_, &[u8]> {
    let (inside, _) = tag("\"").parse(text)?;
    let mut at = 0;
    while let Some(&byte) = inside.get(at) {
        match byte {
            b'"' => return Ok((&inside[at + 1..], &inside[..at])),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
    Err(nom::Err::Error(()))
}
