//! Turns a record's matches into messages, and stores those that repeat once.

use foldhash::HashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::fallback::Fallback;
use super::matcher::{Matcher, Matches};
use super::message::{Message, MessageId, MessageList};
use super::payoff::Payoff;
use super::stable_hash;
use super::unexplained::{self, Signatures};
use crate::captures::{Captures, CapturesBuilder};
use crate::name;
use crate::record::{Level, Record};
use crate::rule::Kind;
use crate::time::Millis;

/// A signal that still lacks its time and its line, and so holds for every repeat of its record.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    pub kind: Kind,
    pub message: MessageId,
    /// The wording's string starts at this byte of the record.
    pub offset: usize,
    /// Lines with the same hash can stand in for each other as evidence, if they are close in time.
    pub subject_hash: u64,
    /// A finding can quote such a line, so it needs a quote in each time slot of this length.
    pub quote_slot: Option<Millis>,
    pub text_hash: u32,
}

/// A message, with what it takes long to work out from it.
#[derive(Clone, Copy)]
struct Stored {
    message: MessageId,
    subject_hash: u64,
    /// It is an unexplained record that can become a finding.
    is_grave: bool,
}

impl Stored {
    fn new(new: Message<Captures>, hash: u64, matcher: &Matcher, messages: &mut MessageList) -> Self {
        let (message, Message { kind, wording, captures, .. }) = (messages.push(new), new);
        if kind == Kind::UNEXPLAINED {
            return Self { message, subject_hash: hash, is_grave: unexplained::quote_slot(captures).is_some() };
        }
        let subject_hash = stable_hash::of_numbers([kind.index(), wording.into()], matcher.subject_hash(captures));
        Self { message, subject_hash, is_grave: false }
    }
}

/// The messages of one thread. Of a kind that seldom repeats, some are stored twice, until the threads are joined.
pub(super) struct MessageTable<'r> {
    matcher: &'r Matcher<'r>,
    pub messages: MessageList,
    /// Finds a stored message by the hash of its content.
    by_hash: HashMap<u64, Stored>,
    /// Each rule and each event has one, and the last is for all other kinds.
    payoffs: Vec<Payoff>,
    signatures: Signatures,
    /// These are the captures of the message that is being put together.
    captures: CapturesBuilder,
    /// These are the captures that all matches of the record share.
    context: CapturesBuilder,
}

impl<'r> MessageTable<'r> {
    pub(super) fn new(matcher: &'r Matcher<'r>) -> Self {
        Self {
            matcher,
            messages: MessageList::default(),
            by_hash: HashMap::default(),
            payoffs: vec![Payoff::default(); matcher.rules.kinds().len() + 1],
            signatures: Signatures::default(),
            captures: CapturesBuilder::default(),
            context: CapturesBuilder::default(),
        }
    }

    /// Adds a draft for each match, or else the one that the fallback asks for.
    pub(super) fn draft(&mut self, record: &Record, matches: &Matches, fallback: Fallback, drafts: &mut Vec<Draft>) {
        if matches.by_kind.is_empty() {
            return drafts.extend(self.draft_unmatched(record, matches, fallback));
        }
        write_context(record, matches, &mut self.context);
        let text_hash = text_hash(record);
        for found in &matches.by_kind {
            self.captures.clear();
            matches.captures.write(found.captures.clone(), record.text, None, &mut self.captures);
            if self.matcher.is_dump(found.kind) {
                self.matcher.read_settings(record.text, &mut self.captures);
            }
            self.captures.offer_all(self.context.captures());
            self.captures.spell_partition();
            drafts.push(self.store(record, text_hash, found.kind, found.wording, found.offset));
        }
    }

    fn draft_unmatched(&mut self, record: &Record, matches: &Matches, fallback: Fallback) -> Option<Draft> {
        if fallback == Fallback::Nothing {
            return None;
        }
        write_context(record, matches, &mut self.captures);
        let is_failure = fallback != Fallback::Hint && self.signatures.write(record, fallback, &mut self.captures);
        self.store_unless_empty(record, if is_failure { Kind::UNEXPLAINED } else { Kind::HINT })
    }

    /// Reads the declared settings among lines of `name = value`.
    pub(super) fn draft_properties(&mut self, record: &Record) -> Option<Draft> {
        self.captures.clear();
        self.matcher.read_settings(record.text, &mut self.captures);
        self.store_unless_empty(record, Kind::PROPERTIES)
    }

    fn store_unless_empty(&mut self, record: &Record, kind: Kind) -> Option<Draft> {
        (!self.captures.captures().0.is_empty()).then(|| self.store(record, text_hash(record), kind, 0, 0))
    }

    fn store(&mut self, record: &Record, text_hash: u32, kind: Kind, wording: u16, offset: usize) -> Draft {
        let captures = self.captures.captures();
        let is_alarming = record.level() >= Some(Level::Warn);
        let seed = u64::from(kind.0) << 32 | u64::from(wording) << 1 | u64::from(is_alarming);
        let hash = xxh3_64_with_seed(captures.0.as_bytes(), seed);
        let message = Message { kind, wording, is_alarming, captures };
        let mut store = || Stored::new(message, hash, self.matcher, &mut self.messages);
        let payoff = &mut self.payoffs[kind.index().min(self.matcher.rules.kinds().len())];
        let Stored { message, subject_hash, is_grave } = if payoff.is_worth_a_try_for(hash) {
            *self.by_hash.entry(hash).and_modify(|_| payoff.note_hit()).or_insert_with(store)
        } else {
            store()
        };
        let quote_slot = if is_grave { Some(unexplained::QUOTE_SLOT) } else { self.matcher.shortest_gap(kind) };
        Draft { kind, message, offset, subject_hash, quote_slot, text_hash }
    }
}

/// Whatever ends in an `INFO` record was meant to.
fn write_context(record: &Record, matches: &Matches, captures: &mut CapturesBuilder) {
    let is_calm = record.level().is_some_and(|level| level < Level::Warn);
    captures.clear();
    matches.captures.write(matches.context(), record.text, is_calm.then_some(name::ENDS), captures);
}

/// Leaves out the stamp and the level, which a console and a file lay out in different ways.
fn text_hash(record: &Record) -> u32 {
    let start = record.head.map_or(0, |head| head.message_start);
    xxh3_64(record.first_line().get(start..).unwrap_or_default().trim_ascii()) as u32
}
