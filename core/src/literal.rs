//! A string that many texts are compared with.

use wide::u8x16;

const LANES: usize = size_of::<u8x16>();

#[derive(Debug)]
pub(crate) struct Literal {
    /// The first and the last bytes settle most comparisons without a call.
    head: u8x16,
    tail: Option<[u8; LANES]>,
    bytes: Box<[u8]>,
}

impl Literal {
    pub(crate) fn new(bytes: &[u8]) -> Self {
        let head = std::array::from_fn(|at| bytes.get(at).copied().unwrap_or_default());
        Self { head: u8x16::from_array(head), tail: bytes.last_chunk().copied(), bytes: bytes.into() }
    }

    #[inline]
    pub(crate) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Whether the text starts with it.
    #[inline(always)]
    pub(crate) fn opens(&self, text: &[u8]) -> bool {
        let Some(&head) = text.first_chunk() else { return text.starts_with(&self.bytes) };
        let equal = u8x16::from_array(head).simd_eq(self.head).to_bitmask().trailing_ones() as usize;
        equal >= self.bytes.len()
            || (equal == LANES
                && text.get(..self.bytes.len()).is_some_and(|text| {
                    text.last_chunk() == self.tail.as_ref() && (text.len() <= 2 * LANES || *text == *self.bytes)
                }))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn it_opens_the_texts_that_start_with_it(shared in "[a\0]{0,40}", own in "[a\0]{0,2}", rest in "[a\0]{0,20}") {
            let (literal, text) = (format!("{shared}{own}"), format!("{shared}{rest}"));
            prop_assert_eq!(Literal::new(literal.as_bytes()).opens(text.as_bytes()), text.starts_with(&literal));
        }
    }
}
