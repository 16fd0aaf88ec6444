//! Gives a warning or an error that no rule knows its signature, which its repeats share.

use std::ops::Range;

use foldhash::HashMap;

use super::fallback::Fallback;
use super::stable_hash;
use crate::captures::CapturesBuilder;
use crate::exception::{self, Trace};
use crate::name;
use crate::record::{Level, Record};
use crate::rule::shape;
use crate::secrets::mask_secrets;
use crate::signature::{Budget, Signature};
use crate::time::{MINUTE, Millis};

/// The cache starts afresh at this size.
const MOST_REMEMBERED: usize = 1 << 12;
/// This is the shortest part of a UUID.
const SHORTEST_ID: usize = 4;
const QUOTE_SLOT: Millis = MINUTE;

/// A signature shows no digits, so it is made from the shape of the record, and only once for each shape.
#[derive(Default)]
pub(super) struct Signatures {
    by_shape: HashMap<u64, Option<Signed>>,
    /// This has the signatures that `by_shape` refers to.
    spelled: String,
    budget: Budget,
    /// These buffers save allocations for each record.
    shape: Vec<u8>,
    without_frames: Vec<u8>,
}

struct Signed {
    signature: Range<usize>,
    has_exception: bool,
}

impl Signatures {
    /// Adds to the captures of the record's contexts. Returns false for a record that turns out to be no failure.
    pub(super) fn write<'a>(
        &'a mut self,
        record: &Record,
        fallback: Fallback,
        captures: &mut CapturesBuilder<'a>,
    ) -> bool {
        let (level, mut message) = (record.level().unwrap_or(Level::Error), record.message());
        // Only a record without a level needs its frames, to show that it is a failure.
        if fallback == Fallback::Unexplained && record.first_line().len() < record.text.len() {
            exception::without_jvm_frames(message, &mut self.without_frames);
            message = &self.without_frames;
        }
        let mut marks = memchr::memchr3_iter(b'\\', b'%', b'#', message);
        if marks.any(|at| message[at] != b'#' || message[at..].starts_with(b"#012")) {
            message.clone_into(&mut self.shape);
        } else {
            shape::write(message, &mut self.shape);
            blur_ids(&mut self.shape);
        }
        if self.by_shape.len() >= MOST_REMEMBERED {
            self.by_shape.clear();
            self.spelled.clear();
        }
        let says_it_ended = captures.get(name::ENDS).is_some();
        let needs_an_exception = matches!(fallback, Fallback::Trace | Fallback::Aside) && !says_it_ended;
        let key = stable_hash::of_text(&self.shape, (level as u64) << 1 | u64::from(needs_an_exception));
        let sign = || Signed::new(level, &self.shape, needs_an_exception, &mut self.budget, &mut self.spelled);
        let Some(signed) = self.by_shape.entry(key).or_insert_with(sign) else { return false };
        if fallback == Fallback::Aside || (fallback == Fallback::Complaint && !signed.has_exception && !says_it_ended) {
            captures.offer_flag(name::MERE_WORDS);
        }
        if record.head.is_none_or(|head| head.stamp.is_none()) {
            captures.offer_flag(name::UNSTAMPED);
        }
        captures.offer(name::SIGNATURE, &self.spelled[signed.signature.clone()]);
        true
    }
}

/// Makes the hexadecimal numbers in a shape alike too, as an id would otherwise give each record a shape of its own.
fn blur_ids(shape: &mut [u8]) {
    let mut done = 0;
    while let Some(digit) = memchr::memchr(b'0', &shape[done..]).map(|distance| done + distance) {
        let start = digit - shape[..digit].iter().rev().take_while(|&&byte| IS_HEX[usize::from(byte)]).count();
        done = digit + shape[digit..].iter().take_while(|&&byte| IS_HEX[usize::from(byte)]).count();
        let is_whole_word = !shape[..start].last().into_iter().chain(shape.get(done)).any(u8::is_ascii_alphanumeric);
        if is_whole_word && done - start >= SHORTEST_ID {
            shape[start..done].fill(b'0');
        }
    }
}

/// The digits and letters of an id come at random, so a test with a branch for each would be guessed wrong half the time.
const IS_HEX: [bool; 256] = {
    let (mut table, mut byte) = ([false; 256], 0);
    while byte < table.len() {
        table[byte] = (byte as u8).is_ascii_hexdigit();
        byte += 1;
    }
    table
};

impl Signed {
    /// There is none for a record that turns out to be no failure, which the budget must not count.
    fn new(
        level: Level,
        message: &[u8],
        needs_an_exception: bool,
        budget: &mut Budget,
        spelled: &mut String,
    ) -> Option<Self> {
        let trace = Trace::parse(&mask_secrets(exception::condense(message)));
        // Without a level, only a class or frames make it a trace. Any line can have a field called `error`.
        let has_exception = trace.innermost().is_some_and(|it| it.class.is_some() || !trace.frames.is_empty());
        if needs_an_exception && !has_exception {
            return None;
        }
        let start = spelled.len();
        Signature::spell_within(budget, level, &trace, spelled);
        Some(Self { signature: start..spelled.len(), has_exception })
    }
}

/// An error can become a finding, which must quote its own first line, so it gets a quote in each slot of this length.
/// A mere warning needs only one for the whole file.
pub(crate) fn quote_slot(signature: &str) -> Option<Millis> {
    if Signature::parse(signature)?.is_grave() { Some(QUOTE_SLOT) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_are_blurred_and_words_are_not() {
        let mut shape = *b"facade 0c00ab0e-00fa of ec0 at a.Face0Store";
        blur_ids(&mut shape);
        assert_eq!(&shape, b"facade 00000000-0000 of ec0 at a.Face0Store");
    }
}
