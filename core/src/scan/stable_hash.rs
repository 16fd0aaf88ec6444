//! A hash that is the same on every platform, as the digests of several machines can be merged.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Hashes each number as 32 bits, which is all that a `usize` has in the browser.
pub(super) fn of_numbers<const N: usize>(numbers: [usize; N], seed: u64) -> u64 {
    xxh3_64_with_seed(numbers.map(|number| (number as u32).to_le_bytes()).as_flattened(), seed)
}

/// XXH3 takes long to get going on a longer text than this, which most records are.
const PIECE: usize = 128;

#[inline]
pub(super) fn of_text(text: &[u8], seed: u64) -> u64 {
    text.chunks(PIECE).fold(seed, |hash, piece| xxh3_64_with_seed(piece, hash))
}
