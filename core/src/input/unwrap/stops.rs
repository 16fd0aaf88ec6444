//! Reads values that are short, or full of escapes.
//!
//! A call of `memchr` costs more than the few bytes that it would pass over, so this marks all stops in a block at once.
//! `docs/performance.md` says what that buys.

use wide::u8x16;

const LANES: usize = size_of::<u8x16>();
const BLOCK: usize = 2 * LANES;

/// The position of the first byte that is one of `stops`, or else the text's length.
#[inline(always)]
pub(super) fn find<const N: usize>(text: &[u8], stops: [u8; N]) -> usize {
    let mut at = 0;
    while let Some(&lanes) = text[at..].first_chunk() {
        if let marks @ 1.. = mark(lanes, stops) {
            return at + marks.trailing_zeros() as usize;
        }
        at += LANES;
    }
    at + text[at..].iter().take_while(|byte| !stops.contains(byte)).count()
}

/// Copies the start of a text, with what `unescape` makes of each stop and the byte after it. It ends at the first stop
/// that stands for nothing, or else near the end of the text, and returns how many bytes it has read.
#[inline(always)]
pub(super) fn unescape_some<const N: usize>(
    text: &[u8],
    stops: [u8; N],
    unescape: impl Fn([u8; 2]) -> Option<u8>,
    out: &mut Vec<u8>,
) -> usize {
    let mut at = 0;
    // A whole block is quicker to copy than a part of one, so the window has room for one from any of its places.
    while let Some(window) = text[at..].first_chunk::<{ 2 * BLOCK + 1 }>() {
        let copy = |from: usize, to: usize, out: &mut Vec<u8>| {
            let length = out.len() + to - from;
            out.extend_from_slice(&window[from..from + BLOCK]);
            out.truncate(length);
        };
        let halves = window.as_chunks().0;
        let (mut marks, mut done) = (mark(halves[0], stops) | mark(halves[1], stops) << LANES, 0);
        while marks != 0 {
            let stop = marks.trailing_zeros() as usize;
            copy(done, stop, out);
            let Some(byte) = unescape([window[stop], window[stop + 1]]) else { return at + stop };
            out.push(byte);
            (marks, done) = (marks & !(0b11 << stop), stop + 2);
        }
        copy(done, done.max(BLOCK), out);
        at += done.max(BLOCK);
    }
    at
}

/// A bit for each of the bytes that is one of `stops`.
#[inline(always)]
fn mark<const N: usize>(bytes: [u8; LANES], stops: [u8; N]) -> u32 {
    let bytes = u8x16::from_array(bytes);
    stops.into_iter().fold(u8x16::ZERO, |found, stop| found | bytes.simd_eq(u8x16::splat(stop))).to_bitmask()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_first_stop_is_that_of_memchr(text in prop::collection::vec(any::<u8>(), 0..200), stops: [u8; 2]) {
            prop_assert_eq!(find(&text, stops), memchr::memchr2(stops[0], stops[1], &text).unwrap_or(text.len()));
        }

        #[test]
        fn each_escape_before_the_end_of_a_value_is_replaced(value in "([ab]{0,40}(%%){0,3}){0,12}") {
            let (text, mut out) = (format!("{value}%{}", "c".repeat(2 * BLOCK)), b"before".to_vec());
            let read = unescape_some(text.as_bytes(), *b"%", |pair| (pair == *b"%%").then_some(b'!'), &mut out);
            prop_assert_eq!((read, out), (value.len(), format!("before{}", value.replace("%%", "!")).into_bytes()));
        }
    }
}
