//! The text of the lines that may become evidence, each with the condensed trace of its record.
//!
//! A quoted line is often the same as an earlier one but for its stamp. So a quote keeps only the line's first digits,
//! as one number, and shares the rest, its skeleton, with the others. `docs/performance.md` says how much memory that
//! saves. Nothing outside this file sees the two parts.

use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::payoff::Payoff;
use super::stable_hash;
use crate::exception;
use crate::text_store::{TextId, TextStore};
use crate::words::text_of;

/// Kafka's stamp has this many digits. Those of any later number are not worth the search for them.
const DIGITS_OF_A_STAMP: usize = 17;
/// A `u64` holds this many decimal digits.
const OWN_DIGITS: usize = 19;
/// The search for an equal skeleton starts afresh at this size, which bounds its memory.
const MOST_REMEMBERED: usize = 1 << 16;
/// A record that lists settings has no trace. Its skeleton holds their lines instead, each after this mark.
const SETTING_MARK: &str = "\u{1e}";

index_vec::define_index_type! {
    pub(crate) struct QuoteId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

/// A line of a file, whose text the [`QuoteTexts`] that made it can give back.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Quote {
    pub file_line: u32,
    skeleton: TextId,
    digits: u64,
}

/// Of a source's quotes with one key, only the first is used.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct KeyedQuote {
    pub key: u64,
    pub quote: Quote,
}

/// The line of one setting in a record that lists many.
pub(super) struct SettingLine<'a> {
    pub name: &'a str,
    /// It is this many lines of the file after the quoted one. So the repeats of a dump can share a skeleton.
    pub distance: u32,
    pub text: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct QuoteTexts {
    /// Each is a line with zeros in place of its first digits. Its trace, if it has one, is on the further lines.
    skeletons: TextStore,
    #[serde(skip)]
    by_hash: HashMap<u64, TextId>,
    #[serde(skip)]
    payoff: Payoff,
    /// This buffer saves an allocation for each quote.
    #[serde(skip)]
    skeleton: Vec<u8>,
}

impl QuoteTexts {
    pub(crate) fn quote(&mut self, file_line: u32, text: &str) -> Quote {
        self.quote_bytes(file_line, text.as_bytes())
    }

    pub(super) fn quote_bytes(&mut self, file_line: u32, text: &[u8]) -> Quote {
        self.quote_with(file_line, text, "")
    }

    pub(super) fn quote_with_settings(&mut self, file_line: u32, text: &[u8], settings: &[SettingLine]) -> Quote {
        let mut lines =
            settings.iter().map(|line| format!("{SETTING_MARK}{} {} {}", line.name, line.distance, line.text));
        self.quote_with(file_line, text, &lines.join("\n"))
    }

    /// Quotes a line with the trace that is condensed from `failure`, which is done only for one that is new.
    pub(super) fn quote_with_trace(&mut self, file_line: u32, text: &[u8], failure: &[u8]) -> Quote {
        let digits = self.start_skeleton(text);
        let skeleton = self.store_skeleton(failure, |skeleton| add_lines(skeleton, &exception::condense(failure)));
        Quote { file_line, skeleton, digits }
    }

    fn quote_with(&mut self, file_line: u32, text: &[u8], further_lines: &str) -> Quote {
        let digits = self.start_skeleton(text);
        add_lines(&mut self.skeleton, further_lines);
        Quote { file_line, skeleton: self.store_skeleton(&[], |_| ()), digits }
    }

    /// Returns the digits that it leaves out.
    fn start_skeleton(&mut self, line: &[u8]) -> u64 {
        line.clone_into(&mut self.skeleton);
        let (mut digits, mut place_value) = (0, 1);
        for_own_digits(&mut self.skeleton, |byte| {
            digits += place_value * u64::from(*byte - b'0');
            place_value *= 10;
            *byte = b'0';
        });
        digits
    }

    /// `complete` adds to the skeleton what follows from `rest` alone.
    fn store_skeleton(&mut self, rest: &[u8], complete: impl Fn(&mut Vec<u8>)) -> TextId {
        let hash = self.payoff.is_worth_a_try().then(|| stable_hash::of_text(&self.skeleton, xxh3_64(rest)));
        let mut store = || {
            complete(&mut self.skeleton);
            self.skeletons.push(&self.skeleton)
        };
        let Some(hash) = hash else { return store() };
        if self.by_hash.len() >= MOST_REMEMBERED {
            self.by_hash.clear();
        }
        *self.by_hash.entry(hash).and_modify(|_| self.payoff.note_hit()).or_insert_with(store)
    }

    /// Takes in one quote of another's, of whose texts it has `copied` some already.
    pub(super) fn copy(&mut self, other: &Self, quote: Quote, copied: &mut Copied) -> Quote {
        let skeleton = *copied.0.entry(quote.skeleton).or_insert_with(|| {
            other.skeletons.get(quote.skeleton)[..].clone_into(&mut self.skeleton);
            self.store_skeleton(&[], |_| ())
        });
        Quote { skeleton, ..quote }
    }

    /// Frees what only serves to add more quotes.
    pub(super) fn settle(&mut self) {
        self.by_hash = HashMap::default();
        self.skeletons.shrink_to_fit();
    }

    pub(super) fn unpack(&mut self) {
        self.skeletons.unpack_all();
    }

    /// Says of each quote that it has now whether `test`, to which the digits make no difference, holds for its text.
    pub(super) fn find(&self, test: fn(&str) -> bool) -> impl Fn(Quote) -> bool + use<> {
        let found: Vec<bool> = (0..self.skeletons.len())
            .into_par_iter()
            .map(|id| test(&text_of(&self.skeletons.get(id.into()))))
            .collect();
        move |quote| found[quote.skeleton.index()]
    }

    /// The line, and below it all that is kept of its record.
    pub(super) fn whole(&self, quote: Quote) -> String {
        format!("{}\n{}", self.text(quote), self.parts(quote).1)
    }

    /// A report masks a line and its trace apart, so `change` gets them apart too.
    pub(super) fn rewrite(&mut self, quote: Quote, change: fn(String) -> String) -> Quote {
        let (text, rest) = (change(self.text(quote)), change(self.parts(quote).1));
        self.quote_with(quote.file_line, text.as_bytes(), &rest)
    }

    pub(super) fn size(&self) -> usize {
        self.skeletons.size()
    }

    pub(crate) fn text(&self, quote: Quote) -> String {
        let mut text = self.parts(quote).0.into_bytes();
        let mut digits = quote.digits;
        for_own_digits(&mut text, |byte| {
            *byte = b'0' + (digits % 10) as u8;
            digits /= 10;
        });
        String::from_utf8(text).unwrap_or_default()
    }

    pub(crate) fn trace(&self, quote: Quote) -> String {
        Some(self.parts(quote).1).filter(|trace| !trace.starts_with(SETTING_MARK)).unwrap_or_default()
    }

    /// The number and the text of the line on which the quoted record lists a setting.
    pub(crate) fn setting_line(&self, quote: Quote, name: &str) -> Option<(u32, String)> {
        let (start, lines) = (format!("{SETTING_MARK}{name} "), self.parts(quote).1);
        let (distance, text) = lines.lines().find_map(|line| line.strip_prefix(&start))?.split_once(' ')?;
        Some((quote.file_line.checked_add(distance.parse().ok()?)?, text.to_owned()))
    }

    fn parts(&self, quote: Quote) -> (String, String) {
        let bytes = self.skeletons.get(quote.skeleton);
        let skeleton = text_of(&bytes);
        let (line, rest) = skeleton.split_once('\n').unwrap_or((&skeleton, ""));
        (line.to_owned(), rest.to_owned())
    }

    pub(super) fn holds(&self, quote: Quote) -> bool {
        quote.skeleton < self.skeletons.len()
    }

    /// Takes in another's texts, and returns what turns a quote of that one into a quote of this one.
    pub(crate) fn append(&mut self, other: Self) -> Relocation {
        let relocation = Relocation(self.skeletons.len());
        self.skeletons.append(other.skeletons);
        relocation
    }
}

/// The new ids of the texts that were copied from one store.
#[derive(Default)]
pub(super) struct Copied(HashMap<TextId, TextId>);

#[derive(Clone, Copy)]
pub(crate) struct Relocation(usize);

impl Relocation {
    pub(crate) fn apply(self, quote: Quote) -> Quote {
        Quote { skeleton: quote.skeleton + self.0, ..quote }
    }
}

fn add_lines(skeleton: &mut Vec<u8>, lines: &str) {
    if !lines.is_empty() {
        skeleton.push(b'\n');
        skeleton.extend(lines.as_bytes());
    }
}

/// Passes on the digits up to the end of the number that completes a stamp.
#[inline]
fn for_own_digits(text: &mut [u8], mut visit: impl FnMut(&mut u8)) {
    let mut digits = 0;
    for byte in text {
        if byte.is_ascii_digit() && digits < OWN_DIGITS {
            visit(byte);
            digits += 1;
        } else if digits >= DIGITS_OF_A_STAMP {
            break;
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn every_text_comes_back(texts in prop::collection::vec("[0-9aé :]{0,60}|9{25}", 1..8)) {
            let (mut own, mut all) = (QuoteTexts::default(), QuoteTexts::default());
            let quotes: Vec<_> = texts.iter().map(|text| own.quote(1, text)).collect();
            all.quote(1, "another thread's");
            let relocation = all.append(own);
            prop_assert_eq!(quotes.iter().map(|&quote| all.text(relocation.apply(quote))).collect::<Vec<_>>(), texts);
        }
    }
}
