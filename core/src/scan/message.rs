//! What the rules make of a record, apart from when and where it was logged. Repeats share one message.

use foldhash::HashMap;
use index_vec::IndexVec;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::matcher::{Matcher, Matches};
use super::stable_hash;
use super::unexplained::Templates;
use crate::captures::CapturesBuilder;
use crate::name;
use crate::record::{Level, Record};
use crate::rule::Kind;

index_vec::define_index_type! {
    pub(crate) struct MessageId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

/// Its captures `C` are text during the scan, and an id once all files share one table of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Message<C> {
    pub kind: Kind,
    /// This is the position of the `[[match]]` that fitted, among those of its kind.
    pub wording: u16,
    /// The record was logged as a warning or worse.
    pub is_alarming: bool,
    pub captures: C,
}

/// What is kept of a record that no wording matches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fallback {
    Nothing,
    /// Its context is kept, which can tell who writes the file.
    Hint,
    /// It is a warning or an error, which the report lists.
    Unexplained,
}

/// A signal that still lacks its time and its line, and so holds for every repeat of its record.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    pub kind: Kind,
    pub message: MessageId,
    /// The wording's string starts at this byte of the record.
    pub offset: usize,
    /// Lines with the same hash can stand in for each other as evidence, if they are close in time.
    pub subject_hash: u64,
    pub text_hash: u32,
}

/// The messages of one thread, each stored once.
pub(super) struct MessageTable<'r> {
    matcher: &'r Matcher<'r>,
    pub messages: IndexVec<MessageId, Message<Box<str>>>,
    /// Finds a stored message, and its subject hash, by the hash of its content.
    by_hash: HashMap<u64, (MessageId, u64)>,
    templates: Templates,
    /// These are the captures of the message that is being put together.
    captures: CapturesBuilder,
}

impl<'r> MessageTable<'r> {
    pub(super) fn new(matcher: &'r Matcher<'r>) -> Self {
        Self {
            matcher,
            messages: IndexVec::new(),
            by_hash: HashMap::default(),
            templates: Templates::default(),
            captures: CapturesBuilder::default(),
        }
    }

    /// Adds a draft for each match, or else the one that the fallback asks for.
    pub(super) fn draft(&mut self, record: &Record, matches: &Matches, fallback: Fallback, drafts: &mut Vec<Draft>) {
        for found in &matches.by_kind {
            self.captures.clear();
            found.captures.write(record.text, &mut self.captures);
            if self.matcher.is_dump(found.kind) {
                self.matcher.read_settings(record.text, &mut self.captures);
            }
            matches.context.write(record.text, &mut self.captures);
            self.captures.spell_partition();
            drafts.push(self.store(record, found.kind, found.wording, found.offset));
        }
        if matches.by_kind.is_empty() {
            drafts.extend(self.draft_unmatched(record, matches, fallback));
        }
    }

    fn draft_unmatched(&mut self, record: &Record, matches: &Matches, fallback: Fallback) -> Option<Draft> {
        let kind = match fallback {
            Fallback::Nothing => return None,
            Fallback::Hint => Kind::HINT,
            Fallback::Unexplained => Kind::UNEXPLAINED,
        };
        self.captures.clear();
        matches.context.write(record.text, &mut self.captures);
        if fallback == Fallback::Unexplained {
            self.captures.offer(name::TEMPLATE, self.templates.of(record));
        }
        self.store_unless_empty(record, kind)
    }

    /// Reads the declared settings among lines of `name = value`.
    pub(super) fn draft_properties(&mut self, record: &Record) -> Option<Draft> {
        self.captures.clear();
        self.matcher.read_settings(record.text, &mut self.captures);
        self.store_unless_empty(record, Kind::PROPERTIES)
    }

    fn store_unless_empty(&mut self, record: &Record, kind: Kind) -> Option<Draft> {
        if self.captures.captures().0.is_empty() { None } else { Some(self.store(record, kind, 0, 0)) }
    }

    fn store(&mut self, record: &Record, kind: Kind, wording: u16, offset: usize) -> Draft {
        let captures = self.captures.captures();
        let is_alarming = record.head.as_ref().and_then(|head| head.level) >= Some(Level::Warn);
        let seed = u64::from(kind.0) << 32 | u64::from(wording) << 1 | u64::from(is_alarming);
        let hash = xxh3_64_with_seed(captures.0.as_bytes(), seed);
        let &mut (message, subject_hash) = self.by_hash.entry(hash).or_insert_with(|| {
            let message = self.messages.push(Message { kind, wording, is_alarming, captures: captures.0.into() });
            (message, stable_hash::of_numbers([kind.index(), wording.into()], self.matcher.subject_hash(captures)))
        });
        Draft { kind, message, offset, subject_hash, text_hash: text_hash(record) }
    }
}

/// Leaves out the stamp and the level, which a console and a file lay out in different ways.
fn text_hash(record: &Record) -> u32 {
    let start = record.head.as_ref().map_or(0, |head| head.message_start);
    xxh3_64(record.first_line().get(start..).unwrap_or_default().trim_ascii()) as u32
}
