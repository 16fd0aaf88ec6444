//! Tells from the start of a file how it is wrapped.

use super::prefix::Dialect;
use super::table::Columns;
use super::{colour, dialect, frames, json, section, snapshots, yaml};
use crate::input::Buffered;
use crate::record::{Head, Level};
use crate::time::is_dated;

const SAMPLE: usize = 64 << 10;
/// Enough to get past the chatter of `docker compose up`.
const SAMPLED_LINES: usize = 200;
/// A file that opens with this many ordinary records is plain.
const PLAIN_RECORDS: usize = 12;
/// A shell prompt or a title can stand above a document.
const TITLE_LINES: usize = 3;

pub(in crate::input) enum Form {
    /// Each line by itself: prefixed, coloured, or one JSON object.
    Lines(Dialect),
    /// The same, with the output of a tool such as `kafka-topics` among the lines.
    Snapshots(Dialect),
    /// JSON that is spread over lines, or all on one.
    Json,
    ConnectorStatus,
    Yaml,
    Table(Columns),
    /// Syslog messages that follow each other without line ends.
    Frames,
}

impl Form {
    /// `None` for a plain file.
    pub(in crate::input) fn of(text: &mut Buffered) -> Option<Self> {
        let sample = text.peek(SAMPLE);
        if let Some(rest) = snapshots::rest_of(sample, SAMPLED_LINES) {
            return Some(Self::Snapshots(Self::dialect(&rest).unwrap_or_default()));
        }
        Self::of_document(sample).or_else(|| Self::dialect(sample).map(Self::Lines))
    }

    fn of_document(sample: &[u8]) -> Option<Self> {
        let is_whole = sample.len() < SAMPLE;
        for (number, line, from_here) in lines(sample).take(TITLE_LINES) {
            if json::connector_status::opens(from_here) {
                return Some(Self::ConnectorStatus);
            }
            let is_object_on_a_line =
                line.starts_with(b"{") && line.len() > 1 && (is_whole || line.len() < from_here.len());
            if json::opens_document(from_here) && !is_object_on_a_line && json::holds_logs(from_here) {
                return Some(Self::Json);
            }
            if let Some(columns) = Columns::of(line, number) {
                return Some(Self::Table(columns));
            }
            if line == yaml::DOCUMENT_START && yaml::holds_logs(from_here) {
                return Some(Self::Yaml);
            }
            if frames::are_in(from_here) {
                return Some(Self::Frames);
            }
            if Head::parse(line).is_some() || dialect::is_surely_wrapped(line) {
                break;
            }
        }
        None
    }

    fn dialect(sample: &[u8]) -> Option<Dialect> {
        let lines = lines(sample).map(|(_, line, _)| line).take(SAMPLED_LINES);
        if opens_plainly(lines.clone()) {
            return None;
        }
        let mut has_colours = false;
        let mut colourless = Vec::new();
        for line in lines {
            let stripped = colour::strip(line).into_owned();
            has_colours |= stripped != line;
            colourless.push(stripped);
        }
        let colourless: Vec<&[u8]> = colourless.iter().map(Vec::as_slice).collect();
        dialect::of(&colourless).or(has_colours.then(Dialect::default))
    }
}

/// Each line that is not blank, with its number and with all the text from its start on.
fn lines(sample: &[u8]) -> impl Iterator<Item = (u64, &[u8], &[u8])> + Clone {
    let mut rest = sample;
    let lines = std::iter::from_fn(move || {
        let from_here = rest;
        let line = &rest[..memchr::memchr(b'\n', rest).map_or(rest.len(), |end| end + 1)];
        rest = &rest[line.len()..];
        (!line.is_empty()).then_some((line.trim_ascii_end(), from_here))
    });
    (1..).zip(lines).filter(|(_, (line, _))| !line.is_empty()).map(|(number, (line, rest))| (number, line, rest))
}

/// Spares most files the trial of every prefix.
fn opens_plainly<'a>(lines: impl Iterator<Item = &'a [u8]>) -> bool {
    let mut section = section::Section::default();
    let mut records = 0;
    for line in lines {
        if colour::strip(line) != line || section.read(line) || dialect::is_surely_wrapped(line) {
            return false;
        }
        match Head::parse(line) {
            Some(head) if !is_ordinary(line, &head) => return false,
            Some(_) => records += 1,
            None => {}
        }
        if records == PLAIN_RECORDS {
            break;
        }
    }
    records > 0
}

/// Whether the line opens with a stamp that is no prefix.
fn is_ordinary(line: &[u8], head: &Head) -> bool {
    let Some(stamp) = head.stamp.filter(|_| head.stamp_span.start <= 1) else { return false };
    let rest = &line[head.stamp_span.end..];
    let next_word = rest.split(|byte| b"] ".contains(byte)).find(|word| !word.is_empty()).unwrap_or_default();
    let is_from_gc_log = rest.starts_with(b"][") || rest.starts_with(b": ");
    if is_from_gc_log || Level::named_in_any_case(next_word).is_some() {
        return true;
    }
    // A thread's name can stand before the level. So can a writer's, but the tools that print one give a zone.
    let has_second_time = rest.windows(4).any(|bytes| matches!(bytes, [b':', _, _, b':']));
    head.level.is_some() && is_dated(stamp.wall) && stamp.offset.is_none() && !has_second_time
}
