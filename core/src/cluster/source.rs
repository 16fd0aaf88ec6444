//! One log: a file, or one stream of a file that holds several.

use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::NodeId;
use crate::input::StreamName;
use crate::record::Level;
use crate::scan::{GcLine, GcLines, Piece, RawSignal, Run};
use crate::time::Stamp;

/// What its pieces hold stays in their allocations, as joining those would need the memory twice.
#[derive(Default)]
pub(crate) struct Source {
    pub path: Arc<str>,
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
    /// Until the cluster has its clock.
    pub(super) activity: Vec<Vec<Run>>,
    /// Until they have become pauses.
    pub(super) gc: Vec<GcLines>,
    pub has_gc: bool,
    /// Who wrote most of it, if it has any signal.
    pub writer: Option<NodeId>,
    /// Where its raw signals are, in the order of their lines.
    raw: Vec<Range<usize>>,
    /// Sorted: the lines whose number in the file is another, with that.
    file_lines: Vec<(u32, u32)>,
}

impl Source {
    pub(super) fn new(path: Arc<str>, stream: StreamName) -> Self {
        Self { path, stream, ..Self::default() }
    }

    /// The pieces must come in the order of their lines.
    pub(super) fn append(&mut self, mut piece: Piece) {
        self.records += piece.records;
        self.levels.iter_mut().zip(piece.levels).for_each(|(total, count)| *total += count);
        piece.span.into_iter().flat_map(<[Stamp; 2]>::from).for_each(|stamp| Piece::widen(&mut self.span, stamp));
        self.unusual_days.extend(piece.unusual_days);
        self.activity.push(piece.activity);
        if !piece.gc.is_empty() {
            self.has_gc = true;
            self.gc.push(piece.gc);
        }
        self.raw.push(piece.signals);
        piece.file_lines.sort_unstable();
        self.file_lines.extend(piece.file_lines);
    }

    /// In the order of their lines.
    pub(super) fn signals<'a>(&'a self, raw: &'a [RawSignal]) -> impl Iterator<Item = &'a RawSignal> {
        self.raw.iter().flat_map(|range| &raw[range.clone()])
    }

    /// In the order of their lines.
    pub(super) fn change_signals(&self, raw: &mut [RawSignal], mut change: impl FnMut(&mut RawSignal)) {
        self.raw.iter().for_each(|range| raw[range.clone()].iter_mut().for_each(&mut change));
    }

    pub(super) fn runs(&self) -> impl DoubleEndedIterator<Item = &Run> {
        self.activity.iter().flatten()
    }

    /// Each run with the next.
    pub(super) fn neighbouring_runs(&self) -> impl Iterator<Item = (&Run, &Run)> {
        self.runs().zip(self.runs().skip(1))
    }

    pub(super) fn gc_lines(&self) -> impl Iterator<Item = GcLine<'_>> {
        self.gc.iter().flat_map(GcLines::iter).map(|(_, line)| line)
    }

    /// Changes the stamps of its runs and its GC lines.
    pub(super) fn restamp(&mut self, change: impl Fn(Stamp) -> Stamp + Sync) {
        self.activity.iter_mut().flatten().for_each(|run| run.move_to(change(run.start())));
        self.gc.par_iter_mut().for_each(|lines| lines.restamp(&change));
    }

    pub(super) fn file_line(&self, line: u32) -> u32 {
        self.file_lines.binary_search_by_key(&line, |pair| pair.0).map_or(line, |at| self.file_lines[at].1)
    }
}
