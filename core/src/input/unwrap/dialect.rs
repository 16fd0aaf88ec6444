//! Decides which of the doubtful prefixes a file has, by trying each on its first lines.
//!
//! A prefix shows by what is left when it is taken off: a record with a stamp of its own.

use super::prefix::{self, Dialect, TimeForm, WriterForm};
use super::{Entry, Kind, json, section};
use crate::record::{Head, Level};

/// Jenkins opens a build's console with one of these.
const JENKINS_LINES: [&[u8]; 3] = [b"Started by ", b"Running as SYSTEM", b"[Pipeline] "];

/// The dialect of these lines, which have no colours. `None` if they are not wrapped.
pub(super) fn of(lines: &[&[u8]]) -> Option<Dialect> {
    let (mut wrapped, mut plain, mut syslog) = (0, 0, 0);
    for line in lines {
        let entry = prefix::peeled(line, Dialect::default());
        syslog += usize::from(entry.kind == Kind::Tagged);
        if is_wrapped(&entry) {
            wrapped += 1;
        } else if Head::parse(line).is_some() {
            plain += 1;
        }
    }
    let mut dialect = Dialect { syslog: syslog > 0, sections: section::has_heading(lines), ..Dialect::default() };
    dialect.time = time_form(lines, dialect, plain);
    dialect.writer = writer_form(lines, dialect);
    if dialect.time.is_none() && dialect.writer.is_some() {
        dialect.time = time_form(lines, dialect, plain);
    }
    // `TIME stream java.io.IOException: ` would pass for a host and a program.
    dialect.syslog &= dialect.writer != Some(WriterForm::LogStream);
    let has_sure_prefixes = wrapped > 0 && 10 * wrapped >= plain;
    (has_sure_prefixes || dialect.sections || dialect.time.is_some() || dialect.writer.is_some()).then_some(dialect)
}

/// Whether the line has a prefix that counts in any file, or is a record in JSON.
pub(super) fn is_surely_wrapped(line: &[u8]) -> bool {
    is_wrapped(&prefix::peeled(line, Dialect::default()))
}

fn is_wrapped(entry: &Entry) -> bool {
    entry.kind != Kind::Bare || is_json_record(entry.text)
}

fn is_json_record(text: &[u8]) -> bool {
    json::opens_object(text) && json::holds_logs(text)
}

/// A line, and how much of it is left in the dialect that is known so far.
#[derive(Clone, Copy)]
struct Peeled<'a> {
    line: &'a [u8],
    left: usize,
}

impl<'a> Peeled<'a> {
    fn all(lines: &[&'a [u8]], dialect: Dialect) -> Vec<Self> {
        lines.iter().map(|&line| Self { line, left: prefix::peeled(line, dialect).text.len() }).collect()
    }

    /// What is left of it in the `wider` dialect, if that takes off more. A line that has no prefix so far would have to
    /// open with the new one, which is much quicker to rule out than all.
    fn left_by(self, wider: Dialect, opens_with_it: bool) -> Option<&'a [u8]> {
        if self.left == self.line.len() && !opens_with_it {
            return None;
        }
        Some(prefix::peeled(self.line, wider).text).filter(|rest| rest.len() < self.left)
    }
}

/// Whether `text` starts as a line of a log does, and as no message does.
fn is_whole_line(text: &[u8]) -> bool {
    Head::opens_with_stamp(text) || is_json_record(text) || text.starts_with(b"\tat ")
}

/// `plain` lines open a record and have no sure prefix.
fn time_form(lines: &[&[u8]], dialect: Dialect, plain: usize) -> Option<TimeForm> {
    let lines = Peeled::all(lines, dialect);
    TimeForm::ALL.into_iter().find(|&form| {
        let (mut stamped, mut whole, mut without_level) = (0, 0, 0);
        let mut is_from_jenkins = false;
        for peeled @ &Peeled { line, .. } in &lines {
            let rest = peeled.left_by(Dialect { time: Some(form), ..dialect }, form.opens(line));
            is_from_jenkins |= JENKINS_LINES.iter().any(|opening| rest.unwrap_or(line).starts_with(opening));
            let Some(rest) = rest else { continue };
            stamped += 1;
            if is_whole_line(rest) {
                whole += 1;
            } else if Level::near_start(rest).is_none() {
                without_level += 1;
            }
        }
        // A build prints much before its first log, and unlike a logger it stamps lines that have no level.
        let is_build = (is_from_jenkins || form.is_typical_of_jenkins())
            && 2 * stamped >= lines.len().max(1)
            && 10 * without_level >= stamped;
        is_build || (whole > 0 && 10 * whole >= plain.saturating_sub(without_level))
    })
}

fn writer_form(lines: &[&[u8]], dialect: Dialect) -> Option<WriterForm> {
    let lines = Peeled::all(lines, dialect);
    let mut best = None;
    let mut most_whole = 0;
    for form in WriterForm::ALL {
        let (mut named, mut unnamed, mut whole, mut from_cloudwatch) = (0, 0, 0, 0);
        for peeled @ &Peeled { line, .. } in &lines {
            match peeled.left_by(Dialect { writer: Some(form), ..dialect }, form.opens(line)) {
                Some(rest) => {
                    named += 1;
                    whole += usize::from(is_whole_line(rest));
                    from_cloudwatch += usize::from(has_cloudwatch_time(line));
                }
                None => unnamed += usize::from(!may_continue_an_entry(line)),
            }
            if 4 * unnamed > lines.len() {
                break;
            }
        }
        // Such a time shows the prefix even where the writer stamps nothing, but a few come about by chance.
        if form == WriterForm::LogStream && 2 * from_cloudwatch > named {
            whole = named;
        }
        if whole > most_whole && named >= 4 * unnamed {
            (best, most_whole) = (Some(form), whole);
        }
    }
    best
}

/// CloudWatch keeps milliseconds, and `aws logs tail` prints them as microseconds in UTC.
fn has_cloudwatch_time(line: &[u8]) -> bool {
    line.get(23..33) == Some(b"000+00:00 ")
}

/// A store's entry can hold a whole stack trace or indented JSON, and only its first line gets the prefix.
fn may_continue_an_entry(line: &[u8]) -> bool {
    let first_word = line.split(|byte| b" :".contains(byte)).next().unwrap_or_default();
    matches!(line, [b' ' | b'\t', ..] | b"{" | b"}")
        || line.starts_with(b"Caused by: ")
        || first_word.ends_with(b"Exception")
        || first_word.ends_with(b"Error")
}
