//! Lets the waits for memory overlap.
//!
//! A step that reads scattered items, and decides something for each, waits for one after the other. A loop that only
//! touches them has no decision to get wrong, so the processor asks for many at once. `docs/performance.md` says what
//! that buys.

use std::hint::black_box;

const BATCH: usize = 64;

/// The same items, which `touch` has brought into the cache a batch at a time.
pub(crate) fn read_ahead<T: Copy, R>(
    mut items: impl Iterator<Item = T>,
    touch: impl Fn(T) -> R,
) -> impl Iterator<Item = T> {
    let (mut batch, mut next) = (Vec::new(), 0);
    std::iter::from_fn(move || {
        if next == batch.len() {
            batch.clear();
            batch.extend(items.by_ref().take(BATCH));
            touch_all(batch.iter().copied().map(&touch));
            next = 0;
        }
        let item = *batch.get(next)?;
        next += 1;
        Some(item)
    })
}

/// Brings into the cache what it takes to work out these values.
#[inline]
pub(crate) fn touch_all(values: impl Iterator) {
    values.for_each(|value| drop(black_box(value)));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_item_comes_in_its_place() {
        for length in [0, 1, BATCH, 2 * BATCH + 1] {
            assert!(read_ahead(0..length, |item| item).eq(0..length));
        }
    }
}
