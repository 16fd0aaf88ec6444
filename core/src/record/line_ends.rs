//! Finds all line ends of a text in one pass.
//!
//! A search for each on its own ends in a branch that the processor cannot predict, as lines differ in length. This pass
//! has such a branch only where a block holds several ends. `docs/performance.md` says what that buys.

use wide::u8x16;

const BLOCK: usize = u64::BITS as usize;

/// The positions of the line feeds, in order.
pub(super) fn find(text: &[u8]) -> Vec<usize> {
    let (blocks, rest) = text.as_chunks::<BLOCK>();
    let (mut ends, mut count) = (Vec::new(), 0);
    for (start, block) in (0..).step_by(BLOCK).zip(blocks) {
        if ends.len() < count + BLOCK {
            ends.resize(2 * (count + BLOCK), 0);
        }
        let mut feeds = line_feeds(block);
        loop {
            // Without a line feed, the next block overwrites this.
            ends[count] = start + feeds.trailing_zeros() as usize;
            count += usize::from(feeds != 0);
            feeds &= feeds.wrapping_sub(1);
            if feeds == 0 {
                break;
            }
        }
    }
    ends.truncate(count);
    ends.extend(memchr::memchr_iter(b'\n', rest).map(|at| text.len() - rest.len() + at));
    ends
}

/// A bit for each byte that is a line feed.
#[inline(always)]
fn line_feeds(block: &[u8; BLOCK]) -> u64 {
    let marks = |lanes| u8x16::from_array(lanes).simd_eq(u8x16::splat(b'\n')).to_bitmask();
    block.as_chunks().0.iter().rfold(0, |later, &lanes| later << size_of::<u8x16>() | u64::from(marks(lanes)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn finds_what_a_plain_search_finds(text in "(a{0,150}\n{0,70}){0,6}") {
            prop_assert_eq!(find(text.as_bytes()), Vec::from_iter(memchr::memchr_iter(b'\n', text.as_bytes())));
        }
    }
}
