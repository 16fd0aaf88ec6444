//! Turns a record's matches into messages.

use super::capture_spans::Text;
use super::fallback::Fallback;
use super::matcher::{Match, Matcher, Matches};
use super::message::Message;
use super::message_table::{MessageTable, Stored};
use super::stable_hash;
use super::unexplained::Signatures;
use crate::captures::CapturesBuilder;
use crate::name;
use crate::record::{Level, Record};
use crate::rule::Kind;

/// A signal that still lacks its time and its line, and so holds for every repeat of its record.
#[derive(Clone, Copy)]
pub(super) struct Draft {
    pub kind: Kind,
    pub stored: Stored,
    /// The wording's string starts at this byte of the record.
    pub offset: usize,
    pub text_hash: u32,
}

/// Makes the drafts of one thread.
pub(super) struct Drafter<'r> {
    matcher: &'r Matcher<'r>,
    signatures: Signatures,
    pub table: MessageTable<'r>,
}

impl<'r> Drafter<'r> {
    pub(super) fn new(matcher: &'r Matcher<'r>) -> Self {
        Self { matcher, signatures: Signatures::default(), table: MessageTable::new(matcher) }
    }

    /// Adds a draft for each match, or else the one that the fallback asks for.
    pub(super) fn draft(&mut self, record: &Record, matches: &Matches, fallback: Fallback, drafts: &mut Vec<Draft>) {
        if matches.by_kind.is_empty() {
            return drafts.extend(self.draft_unmatched(record, matches, fallback));
        }
        let (mut context, mut captures) = (CapturesBuilder::default(), CapturesBuilder::default());
        let (text, text_hash) = (Text::of(record), text_hash(record));
        write_context((record, text), matches, &mut context);
        for &Match { kind, wording, offset, captures: ref own } in &matches.by_kind {
            captures.clear();
            matches.captures.write(own.clone(), text, None, &mut captures);
            if self.matcher.is_dump(kind) {
                self.matcher.read_settings(record.text, &mut captures);
            }
            captures.offer_all(&context);
            captures.spell_partition();
            let stored = self.table.store(message(record, kind, wording, &captures));
            drafts.push(Draft { kind, stored, offset, text_hash });
        }
    }

    fn draft_unmatched(&mut self, record: &Record, matches: &Matches, fallback: Fallback) -> Option<Draft> {
        if fallback == Fallback::Nothing {
            return None;
        }
        let mut captures = CapturesBuilder::default();
        write_context((record, Text::of(record)), matches, &mut captures);
        let is_failure = fallback != Fallback::Hint && self.signatures.write(record, fallback, &mut captures);
        let kind = if is_failure { Kind::UNEXPLAINED } else { Kind::HINT };
        draft_unless_empty(record, kind, &captures, &mut self.table)
    }

    /// Reads the declared settings among lines of `name = value`.
    pub(super) fn draft_properties(&mut self, record: &Record) -> Option<Draft> {
        let mut captures = CapturesBuilder::default();
        self.matcher.read_settings(record.text, &mut captures);
        draft_unless_empty(record, Kind::PROPERTIES, &captures, &mut self.table)
    }
}

fn draft_unless_empty(
    record: &Record,
    kind: Kind,
    captures: &CapturesBuilder,
    table: &mut MessageTable,
) -> Option<Draft> {
    let stored = (!captures.is_empty()).then(|| table.store(message(record, kind, 0, captures)))?;
    Some(Draft { kind, stored, offset: 0, text_hash: text_hash(record) })
}

fn message<C>(record: &Record, kind: Kind, wording: u16, captures: C) -> Message<C> {
    Message { kind, wording, is_alarming: record.level() >= Some(Level::Warn), captures }
}

/// Whatever ends in an `INFO` record was meant to.
fn write_context<'a>((record, text): (&Record, Text<'a>), matches: &Matches<'a>, captures: &mut CapturesBuilder<'a>) {
    let is_calm = record.level().is_some_and(|level| level < Level::Warn);
    matches.captures.write(matches.context(), text, is_calm.then_some(name::ENDS), captures);
}

/// Leaves out the stamp and the level, which a console and a file lay out in different ways.
fn text_hash(record: &Record) -> u32 {
    let start = record.head.map_or(0, |head| head.message_start);
    stable_hash::of_text(record.first_line().get(start..).unwrap_or_default().trim_ascii(), 0) as u32
}
