//! What one thread remembers from chunk to chunk, so that it works out nothing twice. It changes no result.

use std::ops::Range;

use foldhash::HashMap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::digest::{RawGist, Table};
use super::matcher::{Matcher, Reading};
use super::quote::Quoter;
use super::{Kept, unexplained};
use crate::captures::CapturesBuilder;
use crate::name;
use crate::record::{Level, Record};
use crate::rule::{Hit, Kind, shape};

/// Each cache starts afresh at this size, which keeps it small and quick however varied the logs are.
pub(super) const MOST_REMEMBERED: usize = 1 << 16;

/// What a record becomes if it matches nothing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Otherwise {
    Nothing,
    Hint,
    Unexplained,
}

/// A match, with its gist stored.
#[derive(Clone, Copy)]
pub(super) struct Outcome {
    pub kind: Kind,
    /// Where in the record the wording's string is.
    pub at: usize,
    pub gist: u32,
    /// Equal for the lines that can stand in for each other as evidence, were they close in time.
    pub likeness: u64,
    /// Of the record's message.
    pub hash: u32,
}

pub(super) struct Memo<'r> {
    pub matcher: &'r Matcher<'r>,
    pub quoter: Quoter,
    /// Of the last chunk.
    pub kept: Kept,
    store: Store<'r>,
    /// Failures repeat themselves to the letter. Each has a range of the store's outcomes.
    by_text: HashMap<u64, Range<usize>>,
    /// And more often still with other numbers.
    by_shape: HashMap<u64, Reading<'r>>,
    shape: Vec<u8>,
}

struct Store<'r> {
    matcher: &'r Matcher<'r>,
    gists: Vec<RawGist>,
    /// By their hash: the position of each, and its likeness.
    stored: HashMap<u64, (u32, u64)>,
    outcomes: Vec<Outcome>,
    draft: CapturesBuilder,
}

impl<'r> Memo<'r> {
    pub(super) fn new(matcher: &'r Matcher<'r>) -> Self {
        let store = Store {
            matcher,
            gists: Vec::new(),
            stored: HashMap::default(),
            outcomes: Vec::new(),
            draft: Default::default(),
        };
        Self {
            matcher,
            quoter: Quoter::default(),
            kept: Kept::default(),
            store,
            by_text: HashMap::default(),
            by_shape: HashMap::default(),
            shape: Vec::new(),
        }
    }

    pub(super) fn into_table(self) -> Table {
        Table { gists: self.store.gists, blanks: self.quoter.blanks }
    }

    pub(super) fn outcomes(&mut self, record: &Record, hits: &[Hit], otherwise: Otherwise) -> &[Outcome] {
        let (stamp, message) =
            record.head.as_ref().map_or((0..0, 0), |head| (head.stamp_span.clone(), head.message_start));
        let level = record.head.as_ref().and_then(|head| head.level).map_or(0, |level| level as usize + 1);
        let seed = mix([stamp.len(), message, level, otherwise as usize], xxh3_64(&record.text[..stamp.start]));
        shape::write(&record.text[stamp.start..record.text.len().min(stamp.end + 1)], &mut self.shape);
        let seed = xxh3_64_with_seed(&self.shape, seed);
        let seed = hits.iter().fold(seed, |seed, hit| mix([hit.literal, hit.at - record.start], seed));
        let key = xxh3_64_with_seed(&record.text[stamp.end..], seed);
        if let Some(known) = self.by_text.get(&key) {
            return &self.store.outcomes[known.clone()];
        }
        if self.store.outcomes.len().max(self.by_text.len()) >= MOST_REMEMBERED {
            self.by_text.clear();
            self.store.outcomes.clear();
        }
        let first = self.store.outcomes.len();
        if self.work_out(record, hits, otherwise, &stamp) {
            self.by_text.insert(key, first..self.store.outcomes.len());
        }
        &self.store.outcomes[first..]
    }

    /// Returns whether the outcomes would be the same with other digits in the stamp.
    fn work_out(&mut self, record: &Record, hits: &[Hit], otherwise: Otherwise, stamp: &Range<usize>) -> bool {
        let wants_context = otherwise != Otherwise::Nothing;
        shape::write(record.text, &mut self.shape);
        let found = hits.iter().fold(wants_context.into(), |seed, hit| mix([hit.literal, hit.at - record.start], seed));
        let key = xxh3_64_with_seed(&self.shape, found);
        if let Some(reading) = self.by_shape.get(&key) {
            self.store.add_all(record, reading, otherwise);
            return !reading.captures_any_of(stamp);
        }
        let reading = self.matcher.read(record, hits, wants_context);
        self.store.add_all(record, &reading, otherwise);
        let ignores_stamp = stamp.is_empty() || (reading.fits_the_shape && !reading.captures_any_of(stamp));
        if reading.fits_the_shape {
            if self.by_shape.len() >= MOST_REMEMBERED / 4 {
                self.by_shape.clear();
            }
            self.by_shape.insert(key, reading);
        }
        ignores_stamp
    }

    /// The declared settings among lines of `name = value`.
    pub(super) fn properties(&mut self, record: &Record) -> Option<Outcome> {
        self.store.draft.clear();
        self.matcher.read_settings(record.text, &mut self.store.draft);
        (!self.store.draft.captures().0.is_empty()).then(|| self.store.outcome(record, Kind::PROPERTIES, 0, 0))
    }
}

impl Store<'_> {
    fn add_all(&mut self, record: &Record, reading: &Reading, otherwise: Otherwise) {
        for found in &reading.matches {
            self.draft.clear();
            found.fields.write(record.text, &mut self.draft);
            if self.matcher.is_dump(found.kind) {
                self.matcher.read_settings(record.text, &mut self.draft);
            }
            reading.context.write(record.text, &mut self.draft);
            self.draft.spell_partition();
            let outcome = self.outcome(record, found.kind, found.wording, found.at);
            self.outcomes.push(outcome);
        }
        if !reading.matches.is_empty() || otherwise == Otherwise::Nothing {
            return;
        }
        self.draft.clear();
        reading.context.write(record.text, &mut self.draft);
        let kind = if otherwise == Otherwise::Hint { Kind::HINT } else { Kind::UNEXPLAINED };
        if kind == Kind::UNEXPLAINED {
            self.draft.offer(name::TEMPLATE, &unexplained::template(record));
        }
        if !self.draft.captures().0.is_empty() {
            let outcome = self.outcome(record, kind, 0, 0);
            self.outcomes.push(outcome);
        }
    }

    /// With the captures in `draft`.
    fn outcome(&mut self, record: &Record, kind: Kind, wording: u16, at: usize) -> Outcome {
        let draft = self.draft.captures();
        let is_alarming = record.head.as_ref().and_then(|head| head.level) >= Some(Level::Warn);
        let seed = u64::from(kind.0) << 32 | u64::from(wording) << 1 | u64::from(is_alarming);
        let key = xxh3_64_with_seed(draft.0.as_bytes(), seed);
        let &mut (gist, likeness) = self.stored.entry(key).or_insert_with(|| {
            self.gists.push(RawGist { kind, wording, is_alarming, captures: draft.0.into() });
            (self.gists.len() as u32 - 1, mix([kind.index(), wording.into()], self.matcher.subject_hash(draft)))
        });
        let message = record.first_line().get(record.head.as_ref().map_or(0, |head| head.message_start)..);
        let hash = xxh3_64(message.unwrap_or_default().trim_ascii()) as u32;
        Outcome { kind, at, gist, likeness, hash }
    }
}

/// The same on every platform, as the digests of several can be merged.
pub(super) fn mix<const N: usize>(numbers: [usize; N], seed: u64) -> u64 {
    xxh3_64_with_seed(numbers.map(|number| (number as u32).to_le_bytes()).as_flattened(), seed)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{RuleFile, RuleSet, record};

    /// Wordings that read the stamp in each way that a rule can, and some that do not.
    const WORDINGS: [&str; 8] = [
        r#"contains = "no progress""#,
        r#"contains = "05 02:""#,
        "contains = 'no progress'\nunless = '^\\[\\S+ 02:'",
        "contains = 'no progress'\npattern = '^\\[\\S+ (?<hour>\\d+)'",
        "contains = 'no progress'\npattern = '^\\[\\d+ Mar'",
        "contains = 'no progress'\npattern = 'on (?<partition>\\S+)'",
        "contains = 'no progress'\npattern = 'on a-1'",
        "contains = 'on b-'\npattern = '0\\] (?<level>\\w+)'",
    ];

    fn line() -> impl Strategy<Value = String> {
        r"\[(2024-03-05|05 Mar 2024|05 Apr 2024) [01]2:00:00,00[01]\] (INFO|WARN) (no|some) progress on [ab]-[12]\n"
    }

    fn results(memo: &mut Memo, text: &str) -> Vec<String> {
        let record = record::records(text.as_bytes(), 1).next().unwrap();
        let hits = memo.matcher.prefilter.find(record.text);
        let outcomes = memo.outcomes(&record, &hits, Otherwise::Unexplained).to_vec();
        let describe = |Outcome { kind, at, gist, likeness, hash }| {
            format!("{kind:?} {at} {likeness} {hash} {:?}", memo.store.gists[gist as usize])
        };
        outcomes.into_iter().map(describe).collect()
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
