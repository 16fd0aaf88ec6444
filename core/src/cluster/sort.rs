//! Sorts millions of items by a number.

/// A thread sorts so many on its own.
const FEW: usize = 1 << 17;

/// The standard library's sort is much quicker than rayon's for such a key, so the threads each get a part for that.
pub(super) fn by_key<T: Send, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K + Copy + Sync) {
    if items.len() <= FEW {
        return items.sort_unstable_by_key(key);
    }
    let (lower, _, higher) = items.select_nth_unstable_by_key(items.len() / 2, key);
    rayon::join(|| by_key(lower, key), || by_key(higher, key));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_are_in_order_among_themselves() {
        let mut items = Vec::from_iter((0..5 * FEW).map(|number| number * 7919 % 100_003));
        let mut expected = items.clone();
        expected.sort();
        by_key(&mut items, |&item| item);
        assert_eq!(items, expected);
    }
}
