//! Applies the rules' wordings and contexts to one record.

use std::ops::Range;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use foldhash::HashSet;
use indexmap::IndexMap;

use super::Fields;
use crate::captures::{Captures, CapturesBuilder};
use crate::name;
use crate::record::Record;
use crate::rule::{Hit, Kind, Prefilter, RuleSet, Wording, shape};

/// Prefixes and logger names are at the two ends of a line, so the middle of a huge one is not searched.
const CONTEXT_REACH: usize = 400;

pub(crate) struct Matcher<'r> {
    rules: &'r RuleSet,
    pub(super) prefilter: Prefilter,
    /// For each of the prefilter's literals, the wordings that contain it.
    wordings: Vec<Vec<(Kind, u16)>>,
    context_finder: Option<AhoCorasick>,
    /// For each of the finder's literals, the index of its context.
    contexts: Vec<usize>,
    contexts_tell_digits_apart: bool,
    /// The captures that can decide which finding a line belongs to.
    subjects: HashSet<&'r str>,
    /// For each kind, whether it is a rule or some rule takes its lines.
    is_evidence: Vec<bool>,
}

/// What the rules make of a record.
pub(super) struct Reading<'r> {
    /// At most one for each kind: that of its first wording that fits.
    pub matches: Vec<Match<'r>>,
    pub context: Fields<'r>,
    /// Whether it holds for any record of the same shape in which the same strings were found.
    pub fits_the_shape: bool,
}

impl Reading<'_> {
    pub(super) fn captures_any_of(&self, span: &Range<usize>) -> bool {
        self.context.overlaps(span) || self.matches.iter().any(|found| found.fields.overlaps(span))
    }
}

pub(super) struct Match<'r> {
    pub kind: Kind,
    pub wording: u16,
    /// Where in the record the wording's string is.
    pub at: usize,
    pub fields: Fields<'r>,
}

impl<'r> Matcher<'r> {
    pub(crate) fn new(rules: &'r RuleSet) -> Self {
        let mut by_literal: IndexMap<&str, Vec<(Kind, u16)>> = IndexMap::new();
        for kind in rules.kinds() {
            for (index, wording) in (0..=u16::MAX).zip(rules.wordings(kind)) {
                wording.contains.iter().for_each(|literal| by_literal.entry(literal).or_default().push((kind, index)));
            }
        }
        let (literals, wordings): (Vec<_>, Vec<_>) = by_literal.into_iter().unzip();
        let (context_literals, contexts): (Vec<_>, Vec<_>) = (rules.contexts.iter().enumerate())
            .flat_map(|(index, context)| context.contains.iter().map(move |literal| (literal, index)))
            .unzip();
        let who = [name::WRITER, name::MYID, name::CLIENT, name::BROKER, name::OLD_ISR, name::NEW_ISR, name::SESSION];
        let per = rules.rules.iter().flat_map(|rule| rule.per.iter().map(String::as_str));
        let taken = rules.rules.iter().flat_map(|rule| &rule.wordings).flat_map(|wording| wording.event.iter());
        let taken: HashSet<Kind> = taken.filter_map(|id| rules.kind(id)).collect();
        Self {
            rules,
            is_evidence: rules.kinds().map(|kind| rules.rule(kind).is_some() || taken.contains(&kind)).collect(),
            prefilter: Prefilter::new(&literals),
            wordings,
            contexts_tell_digits_apart: (context_literals.iter())
                .any(|literal| shape::literal_tells_digits_apart(literal.as_bytes())),
            context_finder: AhoCorasick::builder()
                .kind(Some(AhoCorasickKind::ContiguousNFA))
                .build(context_literals)
                .ok(),
            contexts,
            subjects: who.into_iter().chain([name::DURATION_MS, name::TEMPLATE]).chain(per).collect(),
        }
    }

    /// The context is left empty if nothing matches, unless it `is_wanted`.
    pub(super) fn read(&self, record: &Record, hits: &[Hit], is_wanted: bool) -> Reading<'r> {
        let mut candidates: Vec<_> = (hits.iter())
            .flat_map(|hit| self.wordings[hit.literal].iter().map(|&(kind, wording)| (kind, wording, hit.at)))
            .collect();
        candidates.sort_unstable();
        candidates.dedup_by_key(|&mut (kind, wording, _)| (kind, wording));

        let mut fits_the_shape = !self.contexts_tell_digits_apart;
        let mut apply = |fields: &mut Fields<'r>, wording: &'r Wording, text| {
            fits_the_shape &= !wording.pattern.iter().chain(&wording.unless).any(|regex| regex.tells_digits_apart());
            fields.apply(wording, text)
        };
        let mut matches: Vec<Match> = Vec::new();
        for (kind, wording, at) in candidates {
            let mut fields = Fields::default();
            if matches.last().is_none_or(|earlier| earlier.kind != kind)
                && apply(&mut fields, &self.rules.wordings(kind)[usize::from(wording)], record.text)
            {
                matches.push(Match { kind, wording, at: at - record.start, fields });
            }
        }
        let mut context = Fields::default();
        if is_wanted || !matches.is_empty() {
            for index in self.contexts_in(record.first_line()) {
                apply(&mut context, &self.rules.contexts[index], record.first_line());
            }
        }
        Reading { matches, context, fits_the_shape }
    }

    fn contexts_in(&self, line: &[u8]) -> Vec<usize> {
        let (start, rest) = line.split_at(line.len().min(CONTEXT_REACH));
        let ends = if rest.len() > CONTEXT_REACH { [start, &rest[rest.len() - CONTEXT_REACH..]] } else { [line, &[]] };
        let found = self.context_finder.iter().flat_map(|finder| ends.map(|end| finder.find_overlapping_iter(end)));
        let mut contexts: Vec<usize> = found.flatten().map(|hit| self.contexts[hit.pattern()]).collect();
        contexts.sort_unstable();
        contexts.dedup();
        contexts
    }

    pub(super) fn is_dump(&self, kind: Kind) -> bool {
        self.rules.event(kind).is_some_and(|event| event.dump)
    }

    /// Takes the declared settings from lines of `name = value`. Others may be secrets, and are never stored.
    pub(super) fn read_settings(&self, text: &[u8], captures: &mut CapturesBuilder) {
        for line in text.split(|&byte| byte == b'\n') {
            if let Some(equals) = memchr::memchr(b'=', line)
                && let Ok(name) = str::from_utf8(line[..equals].trim_ascii())
                && self.rules.settings.contains_key(name)
            {
                let value = String::from_utf8_lossy(line[equals + 1..].trim_ascii());
                let value = value.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(&value);
                if value != "null" {
                    captures.offer(name, &value.replace(", ", ","));
                }
            }
        }
    }

    pub(super) fn may_be_evidence(&self, kind: Kind) -> bool {
        self.is_evidence.get(kind.index()) == Some(&true)
    }

    /// Equal for lines that could not be in different findings of a rule, were they close in time.
    pub(super) fn subject_hash(&self, captures: Captures) -> u64 {
        let subjects = captures.iter().filter(|(name, _)| self.subjects.contains(name));
        subjects.fold(0, |hash, (_, value)| xxhash_rust::xxh3::xxh3_64_with_seed(value.as_bytes(), hash))
    }
}
