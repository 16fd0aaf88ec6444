//! The lists that grow with the logs.
//!
//! All pieces share one allocation for each. That needs no copy when pieces are joined, and an allocator hands a large
//! block back to the system when it is freed, where it would keep thousands of small ones.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{GcLines, Quote, Run};
use crate::time::ShortStamp;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Kept {
    pub signals: Vec<RawSignal>,
    pub runs: Vec<Run>,
    /// Each after a key. Of the quotes with one key, only a file's first is used.
    pub quotes: Vec<(u64, Quote)>,
    pub gc: GcLines,
}

/// One piece's share of each list.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Share {
    pub signals: Range<usize>,
    pub runs: Range<usize>,
    pub quotes: Range<usize>,
    pub gc: Range<usize>,
}

/// One recognised record, uninterpreted.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct RawSignal {
    pub stamp: ShortStamp,
    /// Counts the lines of its stream, oldest first, so it tells records apart and orders them.
    pub line: u32,
    /// Of the record's message, to find its copies in other files.
    pub hash: u32,
    /// Indexes the gists of the piece's table, and those of all files once the pieces are joined.
    pub gist: u32,
    /// Indexes the piece's quotes, and later those of all files: this line, or an earlier one like it.
    pub quote: u32,
}

impl Kept {
    /// Moves the items of `other` here, and says where they are.
    pub(super) fn append(&mut self, other: &mut Self) -> Share {
        fn append<T>(list: &mut Vec<T>, other: &mut Vec<T>) -> Range<usize> {
            let start = list.len();
            list.append(other);
            start..list.len()
        }
        Share {
            signals: append(&mut self.signals, &mut other.signals),
            runs: append(&mut self.runs, &mut other.runs),
            quotes: append(&mut self.quotes, &mut other.quotes),
            gc: append(&mut self.gc.bytes, &mut other.gc.bytes),
        }
    }
}

impl Share {
    /// Where it is once its lists have become the share `whole` of others.
    pub(super) fn within(self, whole: &Self) -> Self {
        let within = |own: Range<usize>, whole: &Range<usize>| whole.start + own.start..whole.start + own.end;
        Self {
            signals: within(self.signals, &whole.signals),
            runs: within(self.runs, &whole.runs),
            quotes: within(self.quotes, &whole.quotes),
            gc: within(self.gc, &whole.gc),
        }
    }
}
