//! Finds the signals of one kind.

use rayon::prelude::*;

use super::signal::Signal;
use crate::rule::Kind;
use crate::time::Millis;

/// The signals are indexed in blocks of this many, in parallel. A position within a block takes two bytes.
const BLOCK: usize = 1 << u16::BITS;

/// For each block of signals and each kind, this has their positions in the block.
pub(super) struct ByKind(Vec<Vec<Vec<u16>>>);

impl ByKind {
    pub(super) fn new(kinds: usize, signals: &[Signal]) -> Self {
        Self(signals.par_chunks(BLOCK).map(|block| index_block(kinds, block)).collect())
    }

    /// Those before `since` are skipped by bisection, so that a look at one moment does not cost a walk from the start.
    pub(super) fn find<'c>(
        &'c self,
        kind: Kind,
        signals: &'c [Signal],
        since: Millis,
    ) -> impl Iterator<Item = &'c Signal> {
        let first_block = signals.partition_point(|signal| signal.time < since) / BLOCK;
        self.0.iter().zip(signals.chunks(BLOCK)).skip(first_block).flat_map(move |(by_kind, block)| {
            let positions = &by_kind[kind.index()];
            let first = positions.partition_point(|&at| block[usize::from(at)].time < since);
            positions[first..].iter().map(|&at| &block[usize::from(at)])
        })
    }
}

fn index_block(kinds: usize, block: &[Signal]) -> Vec<Vec<u16>> {
    let mut by_kind = vec![Vec::new(); kinds];
    for (position, signal) in (0..=u16::MAX).zip(block) {
        // Hints and the like are of no rule or event, and nobody asks for them by kind.
        if let Some(positions) = by_kind.get_mut(signal.kind().index()) {
            positions.push(position);
        }
    }
    by_kind.iter_mut().for_each(Vec::shrink_to_fit);
    by_kind
}

#[cfg(test)]
mod tests {
    use super::BLOCK;
    use crate::{Analyzer, Input, Options, RuleSet, cluster};

    #[test]
    fn a_finding_has_the_lines_of_every_block() {
        let line = "[2024-03-05 06:07:08,090] INFO [Partition a-0 broker=1] Shrinking ISR from 1,2 to 1\n";
        let (log, rules) = (line.repeat(2 * BLOCK + 1), RuleSet::load(&[]).unwrap());
        let report = Analyzer::new(&rules, Options::default()).analyze(vec![Input::from_bytes("log", log.as_bytes())]);
        assert_eq!(report.findings[0].count, 2 * BLOCK + 1);
    }

    #[test]
    fn a_search_from_a_time_finds_all_later_signals_whichever_block_it_starts_in() {
        let line = |number: usize| {
            // Three lines share each stamp, so that one time lies on both sides of a block's end.
            let (minute, second, milli) = (number / 3 / 60_000, number / 3 / 1000 % 60, number / 3 % 1000);
            let stamp = format!("2024-03-05 06:{minute:02}:{second:02},{milli:03}");
            format!("[{stamp}] INFO [Partition a-0 broker=1] Shrinking ISR from 1,2 to 1\n")
        };
        let (log, rules) = ((0..2 * BLOCK + 10).map(line).collect::<String>(), RuleSet::load(&[]).unwrap());
        let digest = Analyzer::new(&rules, Options::default()).scan(vec![Input::from_bytes("log", log.as_bytes())]);
        let cluster = cluster::build(&rules, digest, &Options::default());
        let (signals, kind) = (&cluster.signals, cluster.signals[BLOCK].kind());
        for position in [0, BLOCK - 1, BLOCK, BLOCK + 3, 2 * BLOCK, signals.len() - 1] {
            for since in [signals[position].time, signals[position].time + 1] {
                let later = signals.iter().filter(|signal| signal.kind() == kind && signal.time >= since);
                assert!(cluster.signals_of(kind, since).eq(later), "from {since}");
            }
        }
    }
}
