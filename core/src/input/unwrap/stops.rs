//! Finds the end of a value that is likely to be short, such as the text between two escapes.
//!
//! A call of `memchr` costs more than the few bytes that it would pass over, so this compares a block as one number.

const BLOCK: usize = size_of::<u128>();
const LOW_BITS: u128 = u128::MAX / 0xff;

/// The position of the first byte that is one of `stops`, or else the text's length.
#[inline(always)]
pub(super) fn find<const N: usize>(text: &[u8], stops: [u8; N]) -> usize {
    let mut at = 0;
    while let Some(block) = text[at..].first_chunk() {
        if let Some(position) = find_in_block(block, stops) {
            return at + position;
        }
        at += BLOCK;
    }
    at + text[at..].iter().take_while(|byte| !stops.contains(byte)).count()
}

/// Adds the bytes before that position to `out`, and returns their number.
#[inline(always)]
pub(super) fn copy_before<const N: usize>(text: &[u8], stops: [u8; N], out: &mut Vec<u8>) -> usize {
    let (start, mut at) = (out.len(), 0);
    while let Some(block) = text[at..].first_chunk() {
        // A whole block is quicker to copy than a part of one.
        out.extend_from_slice(block);
        if let Some(position) = find_in_block(block, stops) {
            out.truncate(start + at + position);
            return at + position;
        }
        at += BLOCK;
    }
    out.extend(text[at..].iter().take_while(|byte| !stops.contains(byte)));
    out.len() - start
}

#[inline(always)]
fn find_in_block<const N: usize>(block: &[u8; BLOCK], stops: [u8; N]) -> Option<usize> {
    // Only the first byte that is zero, and some after it, gain a high bit when one is taken from each.
    let zeros = |bytes: u128| bytes.wrapping_sub(LOW_BITS) & !bytes & LOW_BITS << 7;
    let block = u128::from_le_bytes(*block);
    let found = stops.into_iter().fold(0, |found, stop| found | zeros(block ^ (LOW_BITS * u128::from(stop))));
    (found != 0).then(|| found.trailing_zeros() as usize / 8)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_first_stop_is_that_of_memchr(text in prop::collection::vec(any::<u8>(), 0..200), stops: [u8; 2]) {
            let (expected, mut out) = (memchr::memchr2(stops[0], stops[1], &text).unwrap_or(text.len()), vec![7]);
            prop_assert_eq!([find(&text, stops), copy_before(&text, stops, &mut out)], [expected; 2]);
            prop_assert_eq!(out, [&[7], &text[..expected]].concat());
        }
    }
}
