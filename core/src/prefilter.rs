//! Finds every occurrence of many strings in a text.
//!
//! Any occurrence of a string of 11 bytes or more covers a whole 8-byte word at an offset divisible by 4. So it
//! is enough to hash the words at those offsets and look each up in a small table, which is about three times as
//! fast as running an automaton over every byte. Shorter strings, if there are any, get a search of their own. The same works
//! with shorter words at more offsets, for shorter strings.

use std::cmp::Reverse;

use aho_corasick::AhoCorasick;
use memchr::memmem::Finder;

use crate::literal::Literal;

const COUNTER_BITS: u32 = 18;
const MULTIPLIER: u64 = 0x9E37_79B9_7F4A_7C15;
/// So many words have one bounds check, and are few enough for their loop to be unrolled.
const BLOCK: usize = 8;
/// A pass for each of so many strings is quicker than one with an automaton.
const FEW: usize = 4;

/// Where the string numbered `literal` starts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Hit {
    pub at: usize,
    pub literal: usize,
}

/// It hashes a word of `WORD` bytes, which are at most eight, at every `STRIDE` bytes. With two `ENTRIES` for each of
/// its own words, the table sends about one other word in five hundred on to a closer look.
pub(crate) struct Prefilter<const WORD: usize = 8, const STRIDE: usize = 4, const ENTRIES: usize = { 1 << 15 }> {
    literals: Vec<Literal>,
    table: Box<[u32; ENTRIES]>,
    /// These are the literals that hold each word, and where in them it is. They are sorted by the word's entry.
    holders: Vec<Hit>,
    /// Each entry's holders end where those of the next start.
    first_holders: Vec<u32>,
    short: ShortStrings,
}

/// Each comes with its number among all literals.
enum ShortStrings {
    Few(Vec<(Finder<'static>, usize)>),
    Many(AhoCorasick, Vec<usize>),
}

impl ShortStrings {
    fn new(literals: &[&str], short: Vec<usize>) -> Self {
        if short.len() > FEW
            && let Ok(automaton) = AhoCorasick::new(short.iter().map(|&literal| literals[literal]))
        {
            return Self::Many(automaton, short);
        }
        Self::Few(short.into_iter().map(|literal| (Finder::new(literals[literal]).into_owned(), literal)).collect())
    }

    fn search(&self, text: &[u8], found: &mut impl FnMut(Hit)) {
        match self {
            Self::Few(finders) => {
                for &(ref finder, literal) in finders {
                    let mut from = 0;
                    while let Some(distance) = text.get(from..).and_then(|rest| finder.find(rest)) {
                        found(Hit { at: from + distance, literal });
                        from += distance + 1;
                    }
                }
            }
            Self::Many(automaton, literals) if automaton.is_match(text) => {
                for hit in automaton.find_overlapping_iter(text) {
                    found(Hit { at: hit.start(), literal: literals[hit.pattern()] });
                }
            }
            Self::Many(..) => {}
        }
    }
}

impl<const WORD: usize, const STRIDE: usize, const ENTRIES: usize> Prefilter<WORD, STRIDE, ENTRIES> {
    pub(crate) const FAST_LENGTH: usize = WORD + STRIDE - 1;

    /// The `typical` texts show which words are common in logs.
    pub(crate) fn new<'a>(literals: &[&'a str], typical: impl Iterator<Item = &'a str>) -> Self {
        let (long, short): (Vec<_>, Vec<_>) =
            (0..literals.len()).partition(|&n| literals[n].len() >= Self::FAST_LENGTH);
        // Zeroed pages would each be faulted in twice, for the first read and for the first write.
        let mut popularity = vec![1_u8; 1 << COUNTER_BITS];
        for text in long.iter().map(|&literal| literals[literal]).chain(typical) {
            for window in text.as_bytes().windows(WORD) {
                let count = &mut popularity[counter(Self::word_at(window, 0))];
                *count = count.saturating_add(1);
            }
        }
        let (mut table, mut holders) = (Box::new([u32::MAX; ENTRIES]), Vec::with_capacity(STRIDE * long.len()));
        for literal in long {
            let text = literals[literal].as_bytes();
            for (at, word) in Self::rarest_words(text, |word| popularity[counter(word)]) {
                let (entry, mask) = slot::<ENTRIES>(word);
                table[entry] &= !mask;
                holders.push((entry, Hit { at, literal }));
            }
        }
        holders.sort_unstable();
        let mut first_holders = vec![0; ENTRIES + 1];
        holders.iter().for_each(|&(entry, _)| first_holders[entry + 1] += 1);
        (0..ENTRIES).for_each(|entry| first_holders[entry + 1] += first_holders[entry]);
        let holders = holders.into_iter().map(|(_, holder)| holder).collect();
        let short = ShortStrings::new(literals, short);
        let literals = literals.iter().map(|literal| Literal::new(literal.as_bytes())).collect();
        Self { literals, table, holders, first_holders, short }
    }

    /// All hits, sorted.
    pub(crate) fn find(&self, text: &[u8]) -> Vec<Hit> {
        let mut hits = Vec::new();
        self.search(text, |hit| hits.push(hit));
        hits.sort_unstable();
        hits
    }

    /// Passes on all hits, in no order.
    pub(crate) fn search(&self, text: &[u8], mut found: impl FnMut(Hit)) {
        let mut at = 0;
        while let Some(block) = text[at..].get(..BLOCK * STRIDE + size_of::<u64>()) {
            for offset in (0..BLOCK).map(|position| position * STRIDE) {
                if self.may_hold(Self::word_at(block, offset)) {
                    self.verify(text, at + offset, &mut found);
                }
            }
            at += BLOCK * STRIDE;
        }
        for at in (at..text.len().saturating_sub(WORD - 1)).step_by(STRIDE) {
            if self.may_hold(Self::word_at(text, at)) {
                self.verify(text, at, &mut found);
            }
        }
        self.short.search(text, &mut found);
    }

    #[inline(always)]
    fn may_hold(&self, word: u64) -> bool {
        let (entry, mask) = slot::<ENTRIES>(word);
        self.table[entry] & mask == 0
    }

    #[inline(never)]
    fn verify(&self, text: &[u8], at: usize, found: &mut impl FnMut(Hit)) {
        let (entry, _) = slot::<ENTRIES>(Self::word_at(text, at));
        for holder in &self.holders[self.first_holders[entry] as usize..self.first_holders[entry + 1] as usize] {
            if let Some(start) = at.checked_sub(holder.at)
                && self.literals[holder.literal].opens(&text[start..])
            {
                found(Hit { at: start, ..*holder });
            }
        }
    }

    /// One word for each alignment that the literal can have in a text. A word that few other texts have, and then
    /// one made of rare bytes, is in the fewest other lines.
    fn rarest_words(literal: &[u8], popularity: impl Fn(u64) -> u8) -> impl Iterator<Item = (usize, u64)> {
        let rarity = move |&at: &usize| {
            let unusual = literal[at..at + WORD].iter().filter(|byte| !byte.is_ascii_lowercase()).count();
            (Reverse(popularity(Self::word_at(literal, at))), unusual)
        };
        (0..STRIDE)
            .filter_map(move |alignment| (alignment..=literal.len() - WORD).step_by(STRIDE).max_by_key(&rarity))
            .map(|at| (at, Self::word_at(literal, at)))
    }

    #[inline(always)]
    fn word_at(text: &[u8], at: usize) -> u64 {
        if let Some(&bytes) = text[at..].first_chunk() {
            return u64::from_le_bytes(bytes) & u64::MAX >> (8 * (8 - WORD));
        }
        let mut word = [0; 8];
        word[..WORD].copy_from_slice(&text[at..at + WORD]);
        u64::from_le_bytes(word)
    }
}

fn counter(word: u64) -> usize {
    (word.wrapping_mul(MULTIPLIER) >> (u64::BITS - COUNTER_BITS)) as usize
}

/// A word's entry in the table, and the bits that it clears there.
#[inline(always)]
fn slot<const ENTRIES: usize>(word: u64) -> (usize, u32) {
    let hash = word.wrapping_mul(MULTIPLIER);
    ((hash >> (u64::BITS - ENTRIES.ilog2())) as usize, hash as u32)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn finds_what_a_plain_search_finds(literals in prop::collection::vec("[ab]{1,16}", 1..12), filler in prop::collection::vec("[ab]{0,90}", 12)) {
            let text: String = filler.iter().zip(&literals).flat_map(|(filler, literal)| [filler.as_str(), literal]).collect();
            let literals: Vec<&str> = literals.iter().map(String::as_str).collect();
            let expected: Vec<Hit> = (0..text.len())
                .flat_map(|at| (0..literals.len()).map(move |literal| Hit { at, literal }))
                .filter(|hit| text[hit.at..].starts_with(literals[hit.literal]))
                .collect();
            prop_assert_eq!(&Prefilter::<4, 2>::new(&literals, [&*text].into_iter()).find(text.as_bytes()), &expected);
            prop_assert_eq!(&Prefilter::<3, 1>::new(&literals, [&*text].into_iter()).find(text.as_bytes()), &expected);
            prop_assert_eq!(<Prefilter>::new(&literals, [&*text].into_iter()).find(text.as_bytes()), expected);
        }
    }
}
