//! Applies the rules' wordings and contexts to one record.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use smallvec::SmallVec;

use super::capture_spans::CaptureSpans;
use crate::captures::CapturesBuilder;
use crate::name;
use crate::prefilter::{Hit, Prefilter};
use crate::record::Record;
use crate::rule::{Check, Kind, RuleSet, Wording, shape};
use crate::time::{Millis, SECOND};

/// Prefixes and logger names are at the two ends of a line, so the middle of a huge one is not searched.
const CONTEXT_REACH: usize = 400;

/// Whatever the rules are `per`, lines that differ in one of these captures cannot stand in for each other.
const ALWAYS_SUBJECTS: [&str; 10] = [
    name::WRITER,
    name::WORKER,
    name::MYID,
    name::CLIENT,
    name::BROKER,
    name::OLD_ISR,
    name::NEW_ISR,
    name::SESSION,
    name::DURATION_MS,
    name::ENDS,
];

pub(crate) struct Matcher<'r> {
    pub(super) rules: &'r RuleSet,
    pub(super) prefilter: Prefilter,
    /// For each of the prefilter's strings, these are the wordings that contain it.
    wordings: Vec<Vec<(Kind, u16)>>,
    contexts: ContextFinder,
    /// These captures can decide which finding a line belongs to.
    subjects: HashSet<&'r str>,
    /// The settings review reads these, and quotes their lines.
    reviewed: HashSet<&'r [u8]>,
    /// A finding can quote a line of these kinds: the rules, and the events that some rule takes. Two episodes that
    /// have lines of such a kind on one subject are further apart than this.
    shortest_gaps: HashMap<Kind, Millis>,
}

/// What the rules make of a record.
#[derive(Clone, Default)]
pub(super) struct Matches<'r> {
    /// Each kind has at most one match, which is that of its first wording that fits.
    pub by_kind: Vec<Match>,
    /// These are the captures of one match after those of another, and last those of the contexts.
    pub captures: CaptureSpans<'r>,
    /// A record of the same shape could match differently, if it has other digits from this byte on.
    pub first_telling_byte: Option<usize>,
}

#[derive(Clone)]
pub(super) struct Match {
    pub kind: Kind,
    pub wording: u16,
    /// The wording's string starts at this byte of the record.
    pub offset: usize,
    /// These are its own among the record's captures.
    pub captures: Range<usize>,
}

impl Matches<'_> {
    /// Whether the matches or their captures could be others if the record had other digits in this span.
    pub(super) fn depend_on_digits_in(&self, span: &Range<usize>) -> bool {
        self.first_telling_byte.is_some_and(|byte| byte < span.end) || self.captures.overlap(span)
    }

    /// The positions of the contexts' captures.
    pub(super) fn context(&self) -> Range<usize> {
        self.by_kind.last().map_or(0, |last| last.captures.end)..self.captures.len()
    }

    fn note_telling_bytes(&mut self, wording: &Wording, text: &[u8]) {
        // An exception is read from escapes too, whose digits matter.
        if self.first_telling_byte == Some(0) || wording.exception.is_some() {
            self.first_telling_byte = Some(0);
            return;
        }
        let regexes = wording.pattern.iter().chain(&wording.unless);
        let bytes = regexes.filter_map(|regex| regex.first_telling_byte(text));
        self.first_telling_byte = bytes.chain(self.first_telling_byte).min();
    }
}

impl<'r> Matcher<'r> {
    pub(crate) fn new(rules: &'r RuleSet) -> Self {
        let mut by_string: IndexMap<&str, Vec<(Kind, u16)>> = IndexMap::new();
        for kind in rules.kinds() {
            for (index, wording) in (0..=u16::MAX).zip(rules.wordings(kind)) {
                for string in wording.contains.iter() {
                    by_string.entry(string).or_default().push((kind, index));
                }
            }
        }
        let (strings, wordings): (Vec<_>, Vec<_>) = by_string.into_iter().unzip();

        let reviewed: HashSet<_> = rules.checks.iter().flat_map(Check::settings).map(|(name, _)| name).collect();
        // A line with another value of a setting is no evidence of this one.
        let mut subjects: HashSet<_> = reviewed.iter().copied().chain(ALWAYS_SUBJECTS).collect();
        let mut shortest_gaps: HashMap<Kind, Millis> = HashMap::default();
        for (kind, rule) in rules.kinds().zip(&rules.rules) {
            subjects.extend(rule.per.iter().map(String::as_str));
            let taken = rule.wordings.iter().flat_map(|wording| wording.event.iter()).filter_map(|id| rules.kind(id));
            for kind in taken.chain([kind]) {
                let gap = shortest_gaps.entry(kind).or_insert(Millis::MAX);
                *gap = rule.shortest_gap().min(*gap);
            }
        }
        for kind in rules.kinds().filter(|&kind| rules.event(kind).is_some_and(|event| event.quoted)) {
            let taken = rules.wordings(kind).iter().flat_map(|wording| wording.event.iter());
            for kind in taken.filter_map(|id| rules.kind(id)).chain([kind]) {
                let gap = shortest_gaps.entry(kind).or_insert(SECOND);
                *gap = SECOND.min(*gap);
            }
        }
        let (prefilter, contexts) = rayon::join(
            || Prefilter::new(&strings, examples(rules).step_by(2)),
            || ContextFinder::new(&rules.contexts, examples(rules).step_by(4)),
        );
        let reviewed = reviewed.into_iter().map(str::as_bytes).collect();
        Self { rules, prefilter, wordings, contexts, subjects, reviewed, shortest_gaps }
    }

    /// Overwrites `matches`. The contexts are tried only on a record that matches, unless the caller `wants_context` anyway.
    /// Finding out which digits matter takes a further search, so unless the result is `to_be_kept`, all are taken to.
    pub(super) fn apply(
        &self,
        record: &Record,
        hits: &[Hit],
        wants_context: bool,
        to_be_kept: bool,
        matches: &mut Matches<'r>,
    ) {
        matches.by_kind.clear();
        matches.captures.clear();
        matches.first_telling_byte = (self.contexts.tell_digits_apart || !to_be_kept).then_some(0);
        for (kind, index, hit_at) in self.candidates(hits) {
            if matches.by_kind.last().is_some_and(|earlier| earlier.kind == kind) {
                continue;
            }
            let wording = &self.rules.wordings(kind)[usize::from(index)];
            matches.note_telling_bytes(wording, record.text);
            let earlier = matches.captures.len();
            if matches.captures.apply(wording, record.text) {
                let captures = earlier..matches.captures.len();
                matches.by_kind.push(Match { kind, wording: index, offset: hit_at - record.start, captures });
            }
        }
        if wants_context || !matches.by_kind.is_empty() {
            for index in self.contexts.find(record.first_line()) {
                let context = &self.rules.contexts[index];
                matches.note_telling_bytes(context, record.first_line());
                matches.captures.apply(context, record.first_line());
            }
        }
    }

    /// The prefilter searches for this many.
    pub(super) fn strings(&self) -> usize {
        self.wordings.len()
    }

    /// The wordings whose strings were hit, in the order of the rule files, each with its first hit.
    fn candidates(&self, hits: &[Hit]) -> SmallVec<[(Kind, u16, usize); 16]> {
        let mut candidates = SmallVec::new();
        for hit in hits {
            candidates.extend(self.wordings[hit.literal].iter().map(|&(kind, wording)| (kind, wording, hit.at)));
        }
        candidates.sort_unstable();
        candidates.dedup_by_key(|&mut (kind, wording, _)| (kind, wording));
        candidates
    }

    pub(super) fn is_dump(&self, kind: Kind) -> bool {
        self.rules.event(kind).is_some_and(|event| event.dump)
    }

    /// Takes the declared settings from lines of `name = value`. Others may be secrets, and are never stored.
    pub(super) fn read_settings<'a>(&self, text: &'a [u8], captures: &mut CapturesBuilder<'a>) {
        for line in text.split(|&byte| byte == b'\n') {
            if let Some((name, value)) = name_and_value(line)
                && let Ok(name) = str::from_utf8(name)
                && self.rules.settings.contains_key(name)
            {
                let value = String::from_utf8_lossy(value);
                let value = value.strip_prefix('[').and_then(|list| list.strip_suffix(']')).unwrap_or(&value);
                if value != "null" {
                    captures.offer(name, value.replace(", ", ","));
                }
            }
        }
    }

    /// The setting that a line of `name = value` gives a value, if the review reads it.
    pub(super) fn reviewed_setting<'l>(&self, line: &'l [u8]) -> Option<&'l str> {
        let (name, value) = name_and_value(line)?;
        if value != b"null" && self.reviewed.contains(name) { str::from_utf8(name).ok() } else { None }
    }

    /// There is none for a kind that no finding quotes.
    pub(super) fn shortest_gap(&self, kind: Kind) -> Option<Millis> {
        self.shortest_gaps.get(&kind).copied()
    }

    /// Lines that differ in this capture could be in different findings of a rule, however close they are in time.
    pub(super) fn is_a_subject(&self, name: &str) -> bool {
        self.subjects.contains(name)
    }
}

/// The first example of each wording is a fair sample of what logs say.
fn examples(rules: &RuleSet) -> impl Iterator<Item = &str> {
    rules.kinds().flat_map(|kind| rules.wordings(kind)).filter_map(|wording| Some(wording.examples.first()?.text()))
}

fn name_and_value(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let equals = memchr::memchr(b'=', line)?;
    Some((line[..equals].trim_ascii(), line[equals + 1..].trim_ascii()))
}

/// Finds the contexts whose strings a line holds.
struct ContextFinder {
    /// Contexts have few strings, and short ones.
    strings: Prefilter<4, 2, { 1 << 11 }>,
    /// For each of those, this is the position of its context.
    owners: Vec<usize>,
    tell_digits_apart: bool,
}

impl ContextFinder {
    fn new<'a>(contexts: &'a [Wording], typical: impl Iterator<Item = &'a str>) -> Self {
        let (mut strings, mut owners) = (Vec::new(), Vec::new());
        for (position, context) in contexts.iter().enumerate() {
            strings.extend(context.contains.iter());
            owners.resize(strings.len(), position);
        }
        let tell_digits_apart = strings.iter().any(|string| shape::literal_tells_digits_apart(string.as_bytes()));
        Self {
            strings: Prefilter::new(&Vec::from_iter(strings.into_iter().map(String::as_str)), typical),
            owners,
            tell_digits_apart,
        }
    }

    /// Returns their positions, in order.
    fn find(&self, line: &[u8]) -> SmallVec<[usize; 8]> {
        let is_huge = line.len() > 2 * CONTEXT_REACH;
        let ends = if is_huge { &[&line[..CONTEXT_REACH], &line[line.len() - CONTEXT_REACH..]][..] } else { &[line] };
        let mut contexts = SmallVec::new();
        for end in ends {
            self.strings.search(end, |hit| contexts.push(self.owners[hit.literal]));
        }
        contexts.sort_unstable();
        contexts.dedup();
        contexts
    }
}
