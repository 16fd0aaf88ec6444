//! Reads what Connect's REST API answers when asked for the status of one connector, or of all.
//!
//! The answer is often one line, and names the connector apart from its tasks. So each connector and task in it becomes
//! a record of its own: `connector=orders-sink task=0 worker_id=10.0.0.5:8083 state=FAILED`, with any trace below.

use std::io::{self, BufRead};

use super::super::layers::Layers;
use super::super::origin::QUOTED;
use super::super::prefix::Dialect;
use super::super::{Entry, Kind, Lines};
use super::token::{self, Token};
use super::{DEEPEST, MOST_FIELDS, opens_document};
use crate::record::Level;

/// The others are passed over, and a connector's settings with them.
const KEYS: [&str; 5] = ["name", "id", "state", "worker_id", "trace"];

pub(in crate::input::unwrap) fn opens(mut text: &[u8]) -> bool {
    if !opens_document(text) || memchr::memmem::find(text, b"\"worker_id\"").is_none() {
        return false;
    }
    let (mut reader, mut has_any) = (Reader::new(text.len()), false);
    loop {
        reader.read_line(&mut text, 0, &[], &mut |_| has_any = true);
        if text.is_empty() || reader.open.is_empty() {
            reader.close_all(&mut |_| has_any = true);
            return has_any;
        }
    }
}

pub(in crate::input::unwrap) fn read(lines: &mut Lines, layers: &mut Layers) -> io::Result<()> {
    let (mut reader, mut line) = (Reader::new(lines.longest), Vec::new());
    while !lines.text.peek(1).is_empty() {
        let start = lines.text.peek(QUOTED);
        if reader.open.is_empty() && !opens_document(start) {
            lines.next(&mut line)?;
            layers.add_line(lines.number, &line, Dialect::default());
            continue;
        }
        line.clear();
        line.extend(start.iter().take_while(|&&byte| byte != b'\n'));
        lines.number += 1;
        reader.read_line(lines.text, lines.number, &line, &mut |entry| layers.add(&entry));
    }
    reader.close_all(&mut |entry| layers.add(&entry));
    lines.text.failure().map_or(Ok(()), Err)
}

/// An object or a list.
#[derive(Default)]
struct Item {
    is_object: bool,
    /// These are in the order of `KEYS`.
    values: [Vec<u8>; KEYS.len()],
    /// This is the number and the text of the line that has its state.
    line: (u64, Vec<u8>),
    /// These are the connector and the tasks in it, which wait for the name.
    instances: Vec<Item>,
}

struct Reader {
    open: Vec<Item>,
    expects_key: bool,
    /// The next value belongs at this position of `KEYS`.
    key: Option<usize>,
    longest: usize,
}

impl Reader {
    fn new(longest: usize) -> Self {
        Self { open: Vec::new(), expects_key: false, key: None, longest }
    }

    fn read_line(&mut self, text: &mut impl BufRead, line: u64, original: &[u8], found: &mut dyn FnMut(Entry)) {
        loop {
            let mut value = Vec::new();
            let key = self.key.take();
            match token::next(text, &mut value, self.longest) {
                Token::LineEnd => return,
                Token::Open { is_object } => {
                    if self.open.len() == DEEPEST {
                        self.close_all(found);
                    }
                    self.open.push(Item { is_object, ..Item::default() });
                    self.expects_key = is_object;
                }
                Token::Close => self.close(found),
                Token::Comma => self.expects_key = self.open.last().is_some_and(|item| item.is_object),
                Token::Value { .. } if std::mem::take(&mut self.expects_key) => {
                    self.key = KEYS.iter().position(|key| key.as_bytes() == value);
                }
                Token::Value { is_string, .. } => {
                    if let Some((item, key)) = self.open.last_mut().zip(key).filter(|_| is_string || value != b"null") {
                        item.values[key] = value;
                        if KEYS[key] == "state" {
                            item.line = (line, original.to_vec());
                        }
                    }
                }
            }
        }
    }

    fn close(&mut self, found: &mut dyn FnMut(Entry)) {
        self.expects_key = false;
        let Some(mut item) = self.open.pop() else { return };
        let [name, _, state, worker, _] = &item.values;
        let instances = std::mem::take(&mut item.instances);
        if !name.is_empty() {
            instances.iter().for_each(|instance| instance.report(name, found));
        } else if let Some(outer) = self.open.last_mut().filter(|outer| outer.instances.len() < MOST_FIELDS) {
            let is_an_instance = !state.is_empty() && !worker.is_empty();
            outer.instances.extend(instances.into_iter().chain(is_an_instance.then_some(item)));
        }
    }

    fn close_all(&mut self, found: &mut dyn FnMut(Entry)) {
        while !self.open.is_empty() {
            self.close(found);
        }
    }
}

impl Item {
    fn report(&self, connector: &[u8], found: &mut dyn FnMut(Entry)) {
        let [_, task, state, worker, trace] = &self.values;
        let mut text = [b"connector=", connector].concat();
        let parts: [(&[u8], _); 4] = [(b" task=", task), (b" worker_id=", worker), (b" state=", state), (b"\n", trace)];
        for (label, value) in parts.into_iter().filter(|(_, value)| !value.is_empty()) {
            text.extend(label.iter().chain(value.trim_ascii_end()));
        }
        let level = Some(if trace.is_empty() { Level::Info } else { Level::Error });
        let (line, original) = (self.line.0, &self.line.1[..]);
        found(Entry { text: &text, line, original, level, kind: Kind::Record, ..Entry::default() });
    }
}
