//! Reduces a warning or error that no rule knows to a template, which its repeats share.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::input::QUOTED;
use crate::record::{Level, Record};
use crate::rule::shape;
use crate::secrets::mask_secrets;

/// Messages that agree on this many words are one.
const WORDS: usize = 14;
/// The cache starts afresh at this size.
const MOST_REMEMBERED: usize = 1 << 12;

/// A template shows no digits, so it is made from the shape of the message, and only once for each shape.
#[derive(Default)]
pub(super) struct Templates {
    by_shape: HashMap<u64, String>,
    /// This buffer saves an allocation for each record.
    shape: Vec<u8>,
}

impl Templates {
    pub(super) fn of(&mut self, record: &Record) -> &str {
        let (level, start) = record.head.as_ref().map_or((None, 0), |head| (head.level, head.message_start));
        let level = level.unwrap_or(Level::Warn);
        let message = opening(&record.text[start..record.text.len().min(start + QUOTED)]);
        // The digits of an escape, such as `%3D` for `=`, can be what shows a secret.
        if memchr::memchr2(b'\\', b'%', message).is_some() {
            message.clone_into(&mut self.shape);
        } else {
            shape::write(message, &mut self.shape);
        }
        if self.by_shape.len() >= MOST_REMEMBERED {
            self.by_shape.clear();
        }
        let key = xxh3_64_with_seed(&self.shape, level as u64);
        self.by_shape.entry(key).or_insert_with(|| template(level, &self.shape))
    }
}

/// A message up to the end of its first line with several words, which leaves out its stack trace.
fn opening(message: &[u8]) -> &[u8] {
    let mut start = 0;
    for end in memchr::memchr_iter(b'\n', message) {
        if message[start..end].trim_ascii().iter().any(u8::is_ascii_whitespace) {
            return &message[..end];
        }
        start = end;
    }
    message
}

/// Returns the level, and then the message's first words with `*` for each run of those that hold a number or a path.
fn template(level: Level, message: &[u8]) -> String {
    // Secrets are masked first, as a `*` could take the place of the name that shows one.
    let text = mask_secrets(String::from_utf8_lossy(message).into_owned());
    // A record's first line can be empty, with its cause on the next.
    let first_line = text.lines().find(|line| line.split_whitespace().nth(1).is_some()).unwrap_or(&text);

    let mut template = Level::NAMES[level as usize].to_owned();
    for word in first_line.split_whitespace().take(WORDS) {
        if !word.contains(|c: char| c.is_ascii_digit() || c == '/' || c == '\\') {
            template.extend([" ", word]);
        } else if !template.ends_with('*') {
            template.push_str(" *");
        }
    }
    template
}
