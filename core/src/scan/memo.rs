//! What one thread remembers from chunk to chunk, so that it works out nothing twice. It changes no result.
//!
//! There are two caches. Most records differ from an earlier one only in their digits, so they have the same
//! [shape](crate::rule::shape) and need no regex. Many differ only in their stamp, and need no work at all. A regex can
//! see the stamp, though, so each cache takes only the results that cannot depend on what its key leaves out.

use std::ops::Range;

use foldhash::HashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::draft::{Draft, Drafter};
use super::fallback::Fallback;
use super::matcher::{Matcher, Matches};
use super::payoff::Payoff;
use super::stable_hash;
use crate::prefilter::Hit;
use crate::record::Record;
use crate::rule::shape;

/// Each cache starts afresh at its limit, which keeps it small and quick however varied the logs are.
const MOST_TEXTS: usize = 1 << 16;
const MOST_SHAPES: usize = 1 << 14;
const SIGHTINGS: usize = 1 << 16;

pub(super) struct Memo<'r> {
    matcher: &'r Matcher<'r>,
    pub drafter: Drafter<'r>,
    /// Each entry is a range of `drafts`.
    by_text: HashMap<u64, Range<usize>>,
    drafts: Vec<Draft>,
    /// The drafts after so many are only those of the last record.
    kept_drafts: usize,
    /// A shape has none if its digits can make a difference.
    by_shape: HashMap<u64, Option<Matches<'r>>>,
    /// Each has some bits of the key of a recent shape or text. Most with an id in them never come again, so one is kept
    /// only when it does.
    sightings: Vec<u16>,
    /// Some wordings have an id in each line, so the records are told apart by the first of the rules' strings in them.
    /// The last entry is for those that have none.
    payoffs: Vec<Payoff>,
    /// These buffers save allocations for each record.
    shape: Vec<u8>,
    matches: Matches<'r>,
}

impl<'r> Memo<'r> {
    pub(super) fn new(matcher: &'r Matcher<'r>) -> Self {
        Self {
            matcher,
            drafter: Drafter::new(matcher),
            by_text: HashMap::default(),
            drafts: Vec::new(),
            kept_drafts: 0,
            by_shape: HashMap::default(),
            sightings: vec![0; SIGHTINGS],
            payoffs: vec![Payoff::default(); matcher.strings() + 1],
            shape: Vec::new(),
            matches: Matches::default(),
        }
    }

    /// The signals that a record gives, where `hits` are the rules' strings that it holds.
    pub(super) fn drafts(&mut self, record: &Record, hits: &[Hit], fallback: Fallback) -> &[Draft] {
        if self.by_text.len().max(self.kept_drafts) >= MOST_TEXTS {
            self.by_text.clear();
            self.kept_drafts = 0;
        }
        let first = self.kept_drafts;
        self.drafts.truncate(first);
        if !self.payoff_of(hits).is_worth_a_try() {
            self.draft_afresh(record, hits, fallback, false);
            return &self.drafts[first..];
        }
        let hits_hash = hash_hits(record, hits, fallback);
        let key = self.text_key(record, hits_hash);
        if let Some(known) = self.by_text.get(&key).cloned() {
            self.payoff_of(hits).note_hit();
            return &self.drafts[known];
        }
        let holds_for_any_stamp = self.draft_by_shape(record, hits, fallback, hits_hash, key);
        if holds_for_any_stamp {
            self.kept_drafts = self.drafts.len();
            self.by_text.insert(key, first..self.kept_drafts);
        }
        &self.drafts[first..]
    }

    fn payoff_of(&mut self, hits: &[Hit]) -> &mut Payoff {
        &mut self.payoffs[hits.first().map_or(self.matcher.strings(), |hit| hit.literal)]
    }

    fn draft_afresh(&mut self, record: &Record, hits: &[Hit], fallback: Fallback, to_be_kept: bool) {
        self.matcher.apply(record, hits, fallback != Fallback::Nothing, to_be_kept, &mut self.matches);
        self.drafter.draft(record, &self.matches, fallback, &mut self.drafts);
    }

    /// Hashes all of a record but the digits of its stamp.
    fn text_key(&mut self, record: &Record, seed: u64) -> u64 {
        let (stamp, text) = (stamp_span(record), record.text);
        let message_start = record.head.map_or(0, |head| head.message_start);
        let level = record.level().map_or(0, |level| level as usize + 1);
        // A wrapper's stamp is not in the text.
        let has_stamp = usize::from(record.head.is_some_and(|head| head.stamp.is_some()));
        // A digit's shape depends on the byte after it.
        shape::write(&text[stamp.start..text.len().min(stamp.end + 1)], &mut self.shape);
        let seed = seed ^ xxh3_64_with_seed(&self.shape, xxh3_64(&text[..stamp.start]));
        stable_hash::of_text(
            &text[stamp.end..],
            stable_hash::of_numbers([message_start, stamp.len() << 4 | level << 1 | has_stamp], seed),
        )
    }

    /// Adds the record's drafts, and returns whether they would be the same with other digits in its stamp.
    fn draft_by_shape(
        &mut self,
        record: &Record,
        hits: &[Hit],
        fallback: Fallback,
        hits_hash: u64,
        text_key: u64,
    ) -> bool {
        let stamp = stamp_span(record);
        shape::write(record.text, &mut self.shape);
        let key = stable_hash::of_text(&self.shape, hits_hash);
        let has_come_again = match self.by_shape.get(&key) {
            Some(Some(matches)) => {
                self.drafter.draft(record, matches, fallback, &mut self.drafts);
                let holds_for_any_stamp = !matches.depend_on_digits_in(&stamp);
                self.payoff_of(hits).note_hit();
                return holds_for_any_stamp;
            }
            Some(None) => self.note_sighting(text_key),
            None => self.note_sighting(key),
        };
        self.draft_afresh(record, hits, fallback, has_come_again);
        if !has_come_again {
            return false;
        }
        if self.by_shape.len() >= MOST_SHAPES {
            self.by_shape.clear();
        }
        self.by_shape.insert(key, self.matches.first_telling_byte.is_none().then(|| self.matches.clone()));
        !self.matches.depend_on_digits_in(&stamp)
    }

    /// Returns whether the key has been seen lately.
    fn note_sighting(&mut self, key: u64) -> bool {
        let mark = (key >> 48) as u16;
        std::mem::replace(&mut self.sightings[key as usize % SIGHTINGS], mark) == mark
    }
}

fn stamp_span(record: &Record) -> Range<usize> {
    record.head.map_or(0..0, |head| head.stamp_span.clone())
}

/// Both keys need this, as a rule's string can hold digits, even those of a stamp.
fn hash_hits(record: &Record, hits: &[Hit], fallback: Fallback) -> u64 {
    let mut hash = fallback as u64;
    for hit in hits {
        hash = stable_hash::of_numbers([hit.literal, hit.at - record.start], hash);
    }
    hash
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{RuleFile, RuleSet, record};

    /// Wordings that read the stamp in each way that a rule can, and some that do not.
    const WORDINGS: [&str; 10] = [
        r#"contains = "no progress""#,
        r#"contains = "05 02:""#,
        "contains = 'no progress'\nunless = '^\\[\\S+ 02:'",
        "contains = 'no progress'\npattern = '^\\[\\S+ (?<hour>\\d+)'",
        "contains = 'no progress'\npattern = '^\\[\\d+ Mar'",
        "contains = 'no progress'\npattern = 'on (?<partition>\\S+)'",
        "contains = 'no progress'\npattern = 'on a-1'",
        "contains = 'on a-'\npattern = '(?<first>1)'",
        "contains = 'on a-'\nunless = ',001|a-2'",
        "contains = 'on b-'\npattern = '0\\] (?<level>\\w+)'",
    ];

    fn line() -> impl Strategy<Value = String> {
        r"\[(2024-03-05|05 Mar 2024|05 Apr 2024) [01]2:00:00,00[01]\] (INFO|WARN) (no|some) progress on [ab]-[12]\n"
    }

    fn results(memo: &mut Memo, text: &str) -> Vec<String> {
        let lines = record::Lines::new(text.as_bytes());
        let record = lines.records(text.as_bytes(), 1).next().unwrap();
        let hits = memo.matcher.prefilter.find(record.text);
        let drafts = memo.drafts(&record, &hits, Fallback::Unexplained).to_vec();
        let describe = |Draft { kind, stored, offset, text_hash }| {
            let (message, subject_hash) = (memo.drafter.table.messages.get(stored.message), stored.subject_hash);
            let message = message.with(Vec::from_iter(message.captures.iter()));
            format!("{kind:?} {offset} {subject_hash} {text_hash} {:?} {message:?}", stored.quote_slot)
        };
        drafts.into_iter().map(describe).collect()
    }

    #[test]
    fn a_rest_changes_no_result() {
        let rules = RuleSet::load(&[]).unwrap();
        let matcher = Matcher::new(&rules);
        let mut memo = Memo::new(&matcher);
        for number in (0..1500).chain(0..1500) {
            let group =
                number.to_string().replace(|digit: char| digit < '5', "x").replace('7', "y") + &"z".repeat(number / 9);
            let line = format!("[2024-03-05 06:07:08,090] INFO Stabilized group {group} generation {number}\n");
            assert_eq!(results(&mut memo, &line), results(&mut Memo::new(&matcher), &line));
        }
        assert!(memo.payoffs.iter_mut().any(|payoff| !payoff.is_worth_a_try()));
    }

    #[test]
    fn the_memo_changes_no_result() {
        for wording in WORDINGS {
            let file = format!("id = 'own'\ntitle = 'x'\nseverity = 'error'\nexplanation = 'x'\n[[match]]\n{wording}");
            let rules = RuleSet::load(&[RuleFile::new("own.toml", &file)]).unwrap();
            let matcher = Matcher::new(&rules);
            let config = ProptestConfig { cases: 32, failure_persistence: None, ..ProptestConfig::default() };
            proptest!(config, |(lines in prop::collection::vec(line(), 1..60))| {
                let mut memo = Memo::new(&matcher);
                for line in &lines {
                    prop_assert_eq!(results(&mut memo, line), results(&mut Memo::new(&matcher), line), "{}", wording);
                }
            });
        }
    }
}
