//! Tells when a cache costs more than it saves.
//!
//! Lines that each have an id of their own never come again, and a lookup in a large table waits for memory. So a cache
//! that keeps missing gets a rest, and is then tried again. That changes no result, and `docs/performance.md` says
//! what it buys.

/// One hit makes up for this many misses.
const WORTH_OF_A_HIT: u16 = 8;
const MOST_MISSES: u16 = 512;
/// A rest lasts for this many lookups.
const REST: u16 = 16 * MOST_MISSES;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Payoff {
    misses: u16,
    rest: u16,
}

impl Payoff {
    /// Says whether the next lookup is worth making. It counts as a miss unless `note_hit` follows.
    #[inline]
    pub(super) fn is_worth_a_try(&mut self) -> bool {
        if self.misses >= MOST_MISSES {
            *self = Self { misses: 0, rest: REST };
        }
        if self.rest > 0 {
            self.rest -= 1;
            return false;
        }
        self.misses += 1;
        true
    }

    /// For a cache that must not overlook what comes again only after a long time. Some keys are looked up even in a
    /// rest, and those are enough to end it once they return.
    #[inline]
    pub(super) fn is_worth_a_try_for(&mut self, hash: u64) -> bool {
        self.is_worth_a_try() || hash.is_multiple_of(WORTH_OF_A_HIT.into())
    }

    #[inline]
    pub(super) fn note_hit(&mut self) {
        self.misses = self.misses.saturating_sub(1 + WORTH_OF_A_HIT);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tries(payoff: &mut Payoff, lookups: usize, one_hit_in: usize) -> usize {
        let mut tries = 0;
        for _ in 0..lookups {
            if payoff.is_worth_a_try() {
                tries += 1;
                if tries % one_hit_in == 0 {
                    payoff.note_hit();
                }
            }
        }
        tries
    }

    #[test]
    fn a_cache_rests_only_while_it_rarely_hits() {
        let mut payoff = Payoff::default();
        assert_eq!(tries(&mut payoff, 100_000, 5), 100_000);
        assert!(tries(&mut payoff, 100_000, 100) < 10_000);
        assert!(tries(&mut payoff, 100_000, 1) >= 100_000 - usize::from(REST));
    }
}
