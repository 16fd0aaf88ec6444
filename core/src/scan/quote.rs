//! The text of a line that may become evidence.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::memo::MOST_REMEMBERED;

/// As many as fit a `u64`. They are mostly the stamp, apart from which a line is often the same as an earlier one.
const OWN_DIGITS: usize = 19;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Quote {
    /// In the file.
    pub line: u32,
    /// Indexes a table of blanks: texts with zeros for their first digits.
    pub blank: u32,
    digits: u64,
}

impl Quote {
    /// With its blank.
    pub(crate) fn new(line: u32, text: &str) -> (Self, Box<str>) {
        let mut blank = Vec::new();
        let digits = take_digits(text, &mut blank);
        (Self { line, blank: 0, digits }, String::from_utf8_lossy(&blank).into())
    }

    pub(crate) fn text(self, blanks: &[Box<str>]) -> String {
        let mut text = blanks[self.blank as usize].as_bytes().to_vec();
        let mut digits = self.digits;
        for byte in own_digits(&mut text) {
            *byte = b'0' + (digits % 10) as u8;
            digits /= 10;
        }
        String::from_utf8(text).unwrap_or_default()
    }
}

fn own_digits(text: &mut [u8]) -> impl Iterator<Item = &mut u8> {
    text.iter_mut().filter(|byte| byte.is_ascii_digit()).take(OWN_DIGITS)
}

/// The first digit becomes the lowest.
fn take_digits(text: &str, blank: &mut Vec<u8>) -> u64 {
    text.as_bytes().clone_into(blank);
    let (mut digits, mut place) = (0, 1);
    for byte in own_digits(blank) {
        digits += place * u64::from(std::mem::replace(byte, b'0') - b'0');
        place *= 10;
    }
    digits
}

/// Makes quotes that share their blanks.
#[derive(Default)]
pub(super) struct Quoter {
    pub blanks: Vec<Box<str>>,
    by_hash: HashMap<u64, u32>,
    draft: Vec<u8>,
}

impl Quoter {
    pub(super) fn quote(&mut self, line: u32, text: &str) -> Quote {
        if self.by_hash.len() >= MOST_REMEMBERED {
            self.by_hash.clear();
        }
        let digits = take_digits(text, &mut self.draft);
        let blank = *self.by_hash.entry(xxh3_64(&self.draft)).or_insert_with(|| {
            self.blanks.push(String::from_utf8_lossy(&self.draft).into());
            self.blanks.len() as u32 - 1
        });
        Quote { line, blank, digits }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn every_text_comes_back(texts in prop::collection::vec("[0-9aé :]{0,40}|9{25}", 1..8)) {
            let mut quoter = Quoter::default();
            let quotes: Vec<_> = texts.iter().map(|text| quoter.quote(1, text)).collect();
            prop_assert_eq!(quotes.iter().map(|quote| quote.text(&quoter.blanks)).collect::<Vec<_>>(), texts);
        }
    }
}
