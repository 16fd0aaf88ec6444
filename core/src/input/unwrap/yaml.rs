//! The YAML that `gcloud logging read` prints by default, with one document for each entry.

use std::io;

use saphyr_parser::{Event, Parser, ScanError};

use super::fields::{Field, Fields};
use super::layers::Layers;
use super::origin::QUOTED;
use super::prefix::Dialect;
use super::{Lines, Span, keys};
use crate::record;

pub(super) const DOCUMENT_START: &[u8] = b"---";
const DEEPEST: usize = 8;

/// Every entry of Cloud Logging has an id and the name of its log.
pub(super) fn holds_logs(text: &[u8]) -> bool {
    [&b"\ninsertId: "[..], b"\nlogName: "].iter().all(|key| memchr::memmem::find(text, key).is_some())
}

pub(super) fn read(lines: &mut Lines, layers: &mut Layers) -> io::Result<()> {
    let (mut line, mut document) = (Vec::new(), Vec::new());
    let mut first_line = 1;
    let end = loop {
        match lines.next(&mut line) {
            Ok(true) => {}
            end => break end.map(drop),
        }
        if line != DOCUMENT_START {
            document.extend_from_slice(&line);
            document.push(b'\n');
        }
        if line == DOCUMENT_START || document.len() > lines.longest {
            add_document(&document, first_line, layers);
            document.clear();
            first_line = lines.number + 1;
        }
    };
    add_document(&document, first_line, layers);
    end
}

/// A document that is damaged or has no message is searched as text.
fn add_document(document: &[u8], first_line: u64, layers: &mut Layers) {
    let Some(document) = document.strip_suffix(b"\n") else { return };
    let lines: Vec<&[u8]> = record::lines(document).collect();
    match fields(&String::from_utf8_lossy(document), &lines, first_line) {
        Ok(mut fields) if fields.message(0).is_some() => layers.add_fields(&mut fields, 0),
        _ => {
            for (number, line) in (first_line..).zip(lines) {
                layers.add_line(number, line, Dialect::default());
            }
        }
    }
}

/// A mapping or a sequence that has not been closed yet.
struct Open {
    is_mapping: bool,
    /// In a mapping, the key whose value comes next.
    key: Option<String>,
}

/// Each value under its keys, with dots between them as for JSON.
fn fields(document: &str, lines: &[&[u8]], first_line: u64) -> Result<Fields, ScanError> {
    let mut fields = Fields::default();
    let mut open: Vec<Open> = Vec::new();
    for event in Parser::new_from_str(document) {
        let (event, place) = event?;
        match event {
            Event::MappingStart(..) | Event::SequenceStart(..) => {
                open.push(Open { is_mapping: matches!(event, Event::MappingStart(..)), key: None });
                continue;
            }
            Event::MappingEnd | Event::SequenceEnd => drop(open.pop()),
            Event::Scalar(text, ..) => {
                if let Some(Open { is_mapping: true, key: key @ None }) = open.last_mut() {
                    *key = Some(text.chars().take(QUOTED).collect());
                    continue;
                }
                let path: Vec<&str> = open.iter().take(DEEPEST).filter_map(|open| open.key.as_deref()).collect();
                let path = path.join(".");
                let index = place.start.line().saturating_sub(1).min(lines.len() - 1);
                let original = &lines[index][..lines[index].len().min(QUOTED)];
                let [key, value, original] =
                    [path.as_bytes(), text.as_bytes(), original].map(|bytes| Span::push(&mut fields.bytes, bytes));
                let (meaning, line) = (keys::meaning(path.as_bytes()), first_line + index as u64);
                fields.push(Field { key, meaning, value, is_string: true, line, original });
            }
            _ => {}
        }
        if let Some(outer) = open.last_mut() {
            outer.key = None;
        }
    }
    Ok(fields)
}
