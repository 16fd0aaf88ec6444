//! Finds the log entries in JSON of any shape: each object that stands alone or in a list, with a time or a message.
//!
//! An export can be one line of any length, or be cut off anywhere, and evidence needs line numbers. A deserializer
//! allows none of that, so this works on tokens and never fails.

pub(super) mod connector_status;
mod flat;
mod token;

use std::io::{self, BufRead};

use self::token::Token;
use super::fields::{Field, Fields};
use super::keys::{self, RecentKeys, Role};
use super::layers::Layers;
use super::origin::QUOTED;
use super::prefix::Dialect;
use super::{Lines, Span};

const DEEPEST: usize = 64;
/// Of one entry and the objects around it. Further ones are passed over.
const MOST_FIELDS: usize = 4096;
const LONGEST_KEY: usize = 256;

pub(super) fn opens_object(text: &[u8]) -> bool {
    matches!(text.trim_ascii_start(), [b'{', rest @ ..] if rest.trim_ascii_start().starts_with(b"\""))
}

/// An object without the mark that a JSON text sequence or a server-sent event has before it.
pub(super) fn without_framing(line: &[u8]) -> &[u8] {
    let object = line.strip_prefix(b"\x1e").or_else(|| line.strip_prefix(b"data: "));
    object.filter(|object| opens_object(object)).unwrap_or(line)
}

pub(super) fn opens_document(text: &[u8]) -> bool {
    opens_object(&text[text.iter().take_while(|byte| **byte == b'[' || byte.is_ascii_whitespace()).count()..])
}

/// Whether some entry has a message, and a time or a level. Other JSON is best searched as it is.
pub(super) fn holds_logs(text: &[u8]) -> bool {
    let mut holds_logs = false;
    Parser::new(text.len()).read_text(text, 0, &mut |fields, from| {
        holds_logs |= fields.message(from).is_some()
            && fields.entry(from, None).is_some_and(|entry| entry.time.is_some() || entry.level.is_some());
    });
    holds_logs
}

pub(super) fn read_document(lines: &mut Lines, layers: &mut Layers) -> io::Result<()> {
    let mut parser = Parser::new(lines.longest);
    let mut line = Vec::new();
    while !lines.text.peek(1).is_empty() {
        let start = lines.text.peek(QUOTED);
        if parser.open.is_empty() && !opens_document(start) {
            lines.next(&mut line)?;
            layers.add_line(lines.number, &line, Dialect::default());
            continue;
        }
        lines.number += 1;
        let found = &mut |fields: &mut Fields, from| layers.add_fields(fields, from);
        // A line that is all in the buffer is much quicker to read from there.
        let ahead = lines.text.fill_buf().unwrap_or_default();
        if let Some(end) = memchr::memchr(b'\n', ahead) {
            parser.read_line(&mut &ahead[..end], lines.number, &ahead[..end.min(QUOTED)], found);
            lines.text.consume(end + 1);
        } else {
            line.clear();
            line.extend(lines.text.peek(QUOTED).iter().take_while(|&&byte| byte != b'\n'));
            parser.read_line(lines.text, lines.number, &line, found);
        }
    }
    parser.close_all(&mut |fields, from| layers.add_fields(fields, from));
    lines.has_cut |= parser.has_cut;
    lines.text.failure().map_or(Ok(()), Err)
}

/// Is given an entry's fields: those from this position on.
type Found<'a> = dyn FnMut(&mut Fields, usize) + 'a;

pub(super) struct Parser {
    fields: Fields,
    open: Vec<Open>,
    /// The keys that lead to the next value, with dots between them.
    path: Vec<u8>,
    keys: RecentKeys,
    expects_key: bool,
    longest: usize,
    has_cut: bool,
    /// The line's text among the fields' bytes, once a field has needed it.
    original: Option<Span>,
}

/// An object or a list that has not been closed yet.
#[derive(Clone, Copy)]
struct Open {
    is_object: bool,
    /// Whether it stands alone or in a list, and so can be an entry.
    is_item: bool,
    holds_entries: bool,
    /// Where the path within the nearest such item starts, and how long the path was when this opened.
    path: Span,
    first_field: usize,
    first_byte: usize,
}

impl Parser {
    pub(super) fn new(longest: usize) -> Self {
        Self {
            fields: Fields::default(),
            open: Vec::new(),
            path: Vec::new(),
            keys: RecentKeys::default(),
            expects_key: false,
            longest,
            has_cut: false,
            original: None,
        }
    }

    /// JSON that is all there, and counts as one line of the file.
    pub(super) fn read_text(&mut self, mut text: &[u8], line: u64, found: &mut Found) {
        if text.len() <= self.longest && flat::read(text, line, &mut self.keys, &mut self.fields).is_some() {
            self.fields.is_nested = false;
            found(&mut self.fields, 0);
            return self.fields.clear();
        }
        self.fields.clear();
        while !text.is_empty() {
            self.read_line(&mut text, line, &[], found);
        }
        self.close_all(found);
    }

    fn read_line(&mut self, text: &mut impl BufRead, line: u64, original: &[u8], found: &mut Found) {
        self.original = None;
        loop {
            let start = self.fields.bytes.len();
            // An entry's fields together may be a few records long.
            let room = self.longest.min(self.longest.saturating_mul(4).saturating_sub(start));
            match token::next(text, &mut self.fields.bytes, room) {
                Token::LineEnd => return,
                Token::Open { is_object } => self.open(is_object, found),
                Token::Close => self.close(found),
                Token::Comma => self.expects_key = self.open.last().is_some_and(|open| open.is_object),
                Token::Value { is_string, is_cut, is_unfinished } => {
                    self.has_cut |= is_cut;
                    self.value(start, is_string, line, original);
                    if is_unfinished {
                        self.close_all(found);
                    }
                }
            }
        }
    }

    fn open(&mut self, is_object: bool, found: &mut Found) {
        // Where a key should be, the object before this one was cut off.
        if self.expects_key || self.open.len() == DEEPEST {
            self.close_all(found);
        }
        let outer = self.open.last();
        let is_item = outer.is_none_or(|outer| !outer.is_object);
        let start = outer.filter(|_| !is_item).map_or(self.path.len(), |outer| outer.path.start);
        let path = Span { start, end: self.path.len() };
        let (first_field, first_byte) = (self.fields.list.len(), self.fields.bytes.len());
        self.open.push(Open { is_object, is_item, holds_entries: false, path, first_field, first_byte });
        self.expects_key = is_object;
    }

    /// The token's bytes are at the end of the fields', from `start`.
    fn value(&mut self, start: usize, is_string: bool, line: u64, original: &[u8]) {
        let Fields { list, bytes, .. } = &mut self.fields;
        let value = Span { start, end: bytes.len() };
        let Some(open) = self.open.last() else { return bytes.truncate(start) };
        if std::mem::take(&mut self.expects_key) {
            self.path.truncate(open.path.end);
            self.path.extend((open.path.start < open.path.end).then_some(b'.'));
            self.path.extend_from_slice(&bytes[start..bytes.len().min(start + LONGEST_KEY)]);
            bytes.truncate(start);
            return;
        }
        let key = &self.path[open.path.start..];
        // The journal gives a message with control characters as a list of bytes.
        let byte =
            (!open.is_object && key == b"MESSAGE").then(|| str::from_utf8(value.of(bytes)).ok()?.parse::<u8>().ok());
        if let (Some(Some(byte)), Some(message)) = (byte, list[open.first_field..].last_mut()) {
            bytes.truncate(start);
            bytes.push(byte);
            message.value.end = bytes.len();
        } else if list.len() >= MOST_FIELDS || (!is_string && value.of(bytes) == b"null") {
            bytes.truncate(start);
        } else {
            let original = *self.original.get_or_insert_with(|| Span::push(bytes, original));
            let (meaning, key) = (self.keys.meaning(list.len(), key), Span::push(bytes, key));
            let value = byte.flatten().map_or(value, |byte| Span::push(bytes, &[byte]));
            self.fields.push(Field { key, meaning, value, is_string: is_string || byte.is_some(), line, original });
        }
    }

    fn close(&mut self, found: &mut Found) {
        self.expects_key = false;
        let Some(closed) = self.open.pop() else { return };
        self.path.truncate(closed.path.end);
        let from = closed.first_field;
        if closed.is_item && !closed.holds_entries && !self.open.is_empty() && self.fold(&closed) {
            return;
        }
        let is_entry = closed.is_item && self.fields.list.len() > from && self.is_entry(&closed);
        if is_entry {
            self.fields.is_nested = !self.open.is_empty();
            found(&mut self.fields, from);
        }
        if let Some(outer) = self.open.last_mut() {
            outer.holds_entries |= is_entry || closed.holds_entries;
        }
        if closed.is_item {
            self.fields.list.truncate(from);
            self.fields.bytes.truncate(closed.first_byte);
            self.original = self.original.filter(|original| original.end <= closed.first_byte);
        }
    }

    /// A store's answer has lists of all sorts, but only its entries have times.
    fn is_entry(&self, item: &Open) -> bool {
        let has_time = || self.fields.time(item.first_field).is_some();
        let has_message = || self.fields.message(item.first_field).is_some();
        match self.open[..] {
            _ if item.holds_entries => has_message() && has_time(),
            [] | [_] => true,
            [.., list] => has_time() || (list.holds_entries && has_message()),
        }
    }

    /// Gives meaning to the lists in which stores and layouts spell out fields. Says whether the item has become a
    /// field of what is around it.
    fn fold(&mut self, item: &Open) -> bool {
        let Fields { list, bytes, .. } = &mut self.fields;
        let named = |names: &[&[u8]]| {
            list[item.first_field..].iter().find(|field| names.contains(&field.key.of(bytes))).copied()
        };
        let field = if !item.is_object {
            // Loki's `[time, line]`.
            if let [time, _, ..] = &list[item.first_field..]
                && time.key.of(bytes).is_empty()
            {
                self.fields.give_role(item.first_field, Role::Time);
                self.fields.give_role(item.first_field + 1, Role::Message);
            }
            return false;
        } else if let (Some(key), Some(value)) = (named(&[b"field", b"key"]), named(&[b"value", b"value.stringValue"]))
        {
            Field { key: key.value, meaning: keys::meaning(key.value.of(bytes)), ..value }
        } else if let (Some(class), Some(method), None) =
            (named(&[b"class"]), named(&[b"method"]), named(&[b"message"]))
        {
            let start = bytes.len();
            bytes.extend_from_within(class.value.start..class.value.end);
            bytes.push(b'.');
            bytes.extend_from_within(method.value.start..method.value.end);
            bytes.extend(b"()");
            Field { meaning: Some((Role::Frame, 0)), value: Span { start, end: bytes.len() }, ..class }
        } else {
            return false;
        };
        list.truncate(item.first_field);
        self.fields.push(field);
        true
    }

    fn close_all(&mut self, found: &mut Found) {
        while !self.open.is_empty() {
            self.close(found);
        }
    }
}
