//! One log: a file, or one stream of a file that holds several.

use std::ops::Range;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;

use super::NodeId;
use crate::input::StreamName;
use crate::record::Level;
use crate::scan::{GcLine, Kept, Piece, RawSignal, Run, Share};
use crate::time::{Stamp, is_dated};

#[derive(Default)]
pub(crate) struct Source {
    pub path: Arc<str>,
    /// Numbers its file among several of the same name.
    pub namesake: Option<usize>,
    pub stream: StreamName,
    /// Sources in one place mostly come from one machine.
    pub place: u32,
    /// The rotations of one log share this.
    pub series: u32,
    /// The id that its path gives to a broker that wrote it.
    pub broker_by_path: Option<Box<str>>,
    /// Whether a rule, an event or a context knows any of its records, even if those are copies.
    pub is_recognised: bool,
    pub records: u64,
    pub levels: [u64; Level::NAMES.len()],
    pub span: Option<(Stamp, Stamp)>,
    /// Until they have joined `span`.
    pub unusual_days: Vec<(Stamp, Stamp)>,
    /// What its stamps left open and how that was decided, in words.
    pub assumptions: Vec<String>,
    /// Who wrote most of it, if it has any signal.
    pub writer: Option<NodeId>,
    /// Of `Logs::raw`, in the order of their lines.
    pub(super) shares: Vec<Share>,
    /// Sorted: the lines whose number in the file is another, with that.
    file_lines: Vec<(u32, u32)>,
}

impl Source {
    pub(super) fn new(path: Arc<str>, namesake: Option<usize>, stream: StreamName) -> Self {
        Self { path, namesake, stream, ..Self::default() }
    }

    /// The pieces must come in the order of their lines.
    pub(super) fn append(&mut self, mut piece: Piece) {
        self.records += piece.records;
        self.levels.iter_mut().zip(piece.levels).for_each(|(total, count)| *total += count);
        piece.span.into_iter().flat_map(<[Stamp; 2]>::from).for_each(|stamp| Piece::widen(&mut self.span, stamp));
        self.unusual_days.extend(piece.unusual_days);
        self.shares.push(piece.share);
        piece.file_lines.sort_unstable();
        self.file_lines.extend(piece.file_lines);
    }

    pub(crate) fn has_gc(&self) -> bool {
        self.shares.iter().any(|share| !share.gc.is_empty())
    }

    pub(super) fn signals<'a>(&'a self, raw: &'a Kept) -> impl Iterator<Item = &'a RawSignal> {
        self.shares.iter().flat_map(|share| &raw.signals[share.signals.clone()])
    }

    /// In the order of their lines.
    pub(super) fn change_signals(&self, raw: &mut Kept, mut change: impl FnMut(&mut RawSignal)) {
        self.shares.iter().for_each(|share| raw.signals[share.signals.clone()].iter_mut().for_each(&mut change));
    }

    pub(super) fn runs<'a>(&'a self, raw: &'a Kept) -> impl DoubleEndedIterator<Item = &'a Run> {
        dated_runs(&self.shares, raw)
    }

    /// Each run with the next.
    pub(super) fn neighbouring_runs<'a>(&'a self, raw: &'a Kept) -> impl ParallelIterator<Item = (&'a Run, &'a Run)> {
        (0..self.shares.len()).into_par_iter().flat_map_iter(|share| {
            dated_runs(&self.shares[share..=share], raw).zip(dated_runs(&self.shares[share..], raw).skip(1))
        })
    }

    pub(super) fn move_runs(&self, raw: &mut Kept, new_start: impl Fn(&Run) -> Stamp + Sync) {
        let own = parts(&mut raw.runs, self.shares.iter().map(|share| share.runs.clone()));
        own.into_par_iter().flatten_iter().for_each(|run| run.move_to(new_start(run)));
    }

    /// Each with its position in `raw.gc`.
    pub(super) fn gc_lines<'a>(&'a self, raw: &'a Kept) -> impl Iterator<Item = (usize, GcLine<'a>)> {
        self.shares.iter().flat_map(|share| raw.gc.within(share.gc.clone()))
    }

    /// Changes the stamps of its runs and its GC lines.
    pub(super) fn restamp(&self, raw: &mut Kept, change: impl Fn(Stamp) -> Stamp + Sync) {
        self.move_runs(raw, |run| change(run.start()));
        self.shares.iter().for_each(|share| raw.gc.restamp(share.gc.clone(), &change));
    }

    pub(super) fn file_line(&self, line: u32) -> u32 {
        self.file_lines.binary_search_by_key(&line, |pair| pair.0).map_or(line, |at| self.file_lines[at].1)
    }
}

fn dated_runs<'a>(shares: &'a [Share], raw: &'a Kept) -> impl DoubleEndedIterator<Item = &'a Run> {
    shares.iter().flat_map(|share| &raw.runs[share.runs.clone()]).filter(|run| is_dated(run.start().wall))
}

/// The parts of a list at these ranges, in the list's order. One that overlaps another is left out.
fn parts<T>(mut list: &mut [T], ranges: impl Iterator<Item = Range<usize>>) -> Vec<&mut [T]> {
    let mut passed = 0;
    let part = |range: Range<usize>| {
        list.split_off_mut(..range.start.checked_sub(passed)?)?;
        passed = range.end;
        list.split_off_mut(..range.len())
    };
    ranges.filter(|range| !range.is_empty()).sorted_by_key(|range| range.start).filter_map(part).collect()
}

#[cfg(test)]
mod tests {
    use super::parts;

    #[test]
    fn parts_come_in_the_order_of_the_list() {
        let mut list = [0, 1, 2, 3, 4, 5, 6];
        assert_eq!(parts(&mut list, [5..7, 1..1, 0..2, 2..3].into_iter()), [&[0, 1][..], &[2], &[5, 6]]);
    }

    #[test]
    fn a_part_that_overlaps_or_runs_past_the_end_is_left_out() {
        let mut list = [0, 1, 2, 3, 4, 5, 6];
        assert_eq!(parts(&mut list, [0..3, 2..4, 4..5, 6..9].into_iter()), [&[0, 1, 2][..], &[4]]);
    }
}
