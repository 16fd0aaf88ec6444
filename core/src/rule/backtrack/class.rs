//! A set of bytes, and how far a text stays within it.

use itertools::Itertools;
use wide::u8x16;

/// `\w` has this many ranges, and most other classes have fewer.
const MOST_RANGES: usize = 4;

#[derive(Debug)]
pub(super) struct ByteClass {
    members: [bool; 256],
    /// Each has its first byte and the distance to its last, in every lane. Some can be the same.
    ranges: Option<[[u8x16; 2]; MOST_RANGES]>,
}

impl ByteClass {
    pub(super) fn new(members: [bool; 256]) -> Self {
        let singles = (0..=u8::MAX).filter(|&byte| members[usize::from(byte)]).map(|byte| (byte, byte));
        let ranges = singles.coalesce(|a, b| if a.1 + 1 == b.0 { Ok((a.0, b.1)) } else { Err((a, b)) }).collect_vec();
        let in_lanes = |(first, last): (u8, u8)| [first, last - first].map(u8x16::splat);
        let are_few = (1..=MOST_RANGES).contains(&ranges.len());
        Self { members, ranges: are_few.then(|| std::array::from_fn(|n| in_lanes(ranges[n % ranges.len()]))) }
    }

    #[inline]
    pub(super) fn has(&self, byte: u8) -> bool {
        self.members[usize::from(byte)]
    }

    /// How many of the text's first bytes are of the class, up to `most`.
    #[inline(always)]
    pub(super) fn length_in(&self, text: &[u8], most: usize) -> usize {
        let mut length = 0;
        while let Some(ranges) = &self.ranges
            && let Some(&block) = text[length..].first_chunk()
        {
            let fits = |&[first, distance]: &[u8x16; 2]| {
                let above = u8x16::from_array(block) - first;
                above.min(distance).simd_eq(above)
            };
            let fitting = ranges.iter().map(fits).fold(u8x16::ZERO, |any, one| any | one).to_bitmask().trailing_ones();
            length += fitting as usize;
            if (fitting as usize) < block.len() || length >= most {
                return length.min(most);
            }
        }
        length + text[length..].iter().take(most - length).take_while(|&&byte| self.has(byte)).count()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_run_ends_at_the_first_other_byte(
            others in prop::collection::vec(any::<u8>(), 0..6),
            text in prop::collection::vec(any::<u8>(), 0..200),
            most in 0..200_usize,
        ) {
            let class = ByteClass::new(std::array::from_fn(|byte| !others.contains(&(byte as u8))));
            let length = text.iter().take(most).take_while(|byte| !others.contains(byte)).count();
            prop_assert_eq!(class.length_in(&text, most), length);
        }
    }
}
