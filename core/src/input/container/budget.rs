//! Keeps one input, with all that is nested in it, within the limits.

use std::cell::Cell;
use std::io::{self, Read};

use crate::Limits;
use crate::record::count_lines;

/// A short log of one repeated error can compress as well as a bomb does, and this much takes seconds.
const ALWAYS_EXPANDED: u64 = 256 << 20;
/// Time and memory go by lines too, so a shorter one counts as this long. No log has many.
const SHORTEST_LINE: u64 = 64;

pub(super) struct Budget<'a> {
    pub limits: &'a Limits,
    stored: Cell<u64>,
    /// Zip entries can overlap, so reading the same bytes again must earn nothing.
    size: Cell<u64>,
    expanded: Cell<u64>,
    lines: Cell<u64>,
    entries: Cell<usize>,
}

impl<'a> Budget<'a> {
    pub(super) fn new(limits: &'a Limits) -> Self {
        Self { limits, stored: 0.into(), size: u64::MAX.into(), expanded: 0.into(), lines: 0.into(), entries: 0.into() }
    }

    pub(super) fn set_size(&self, size: u64) {
        self.size.set(size);
    }

    /// Counts the input's own bytes.
    pub(super) fn stored<R>(&self, reader: R) -> Stored<'_, R> {
        Stored { reader, count: &self.stored }
    }

    /// Counts a decoder's output, and fails once there is too much.
    pub(super) fn expanded<R>(&'a self, reader: R) -> Expanded<'a, R> {
        Expanded { reader, budget: self }
    }

    pub(super) fn count_entry(&self) -> io::Result<()> {
        let most = self.limits.archive_entries;
        if self.entries.get() >= most {
            return Err(io::Error::other(format!("more than {most} entries (limit: --max-archive-entries)")));
        }
        self.entries.update(|entries| entries + 1);
        self.check_expansion()
    }

    fn check_expansion(&self) -> io::Result<()> {
        let ratio = self.limits.expansion_ratio;
        let allowed = self.stored.get().min(self.size.get()).saturating_mul(ratio).max(ALWAYS_EXPANDED);
        if self.expanded.get().max(self.lines.get() * SHORTEST_LINE) >= allowed {
            let reason = format!("expands to more than {ratio} times its size (limit: --max-expansion-ratio)");
            return Err(io::Error::other(reason));
        }
        Ok(())
    }
}

pub(super) struct Stored<'a, R> {
    reader: R,
    count: &'a Cell<u64>,
}

impl<R: Read> Read for Stored<'_, R> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        self.reader.read(target).inspect(|&read| self.count.update(|count| count + read as u64))
    }
}

impl<R: io::Seek> io::Seek for Stored<'_, R> {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.reader.seek(to)
    }
}

pub(super) struct Expanded<'a, R> {
    reader: R,
    budget: &'a Budget<'a>,
}

impl<R: Read> Read for Expanded<'_, R> {
    fn read(&mut self, target: &mut [u8]) -> io::Result<usize> {
        // Checking only at multiples of this stops a bomb at the same byte whatever the chunk size.
        const STEP: u64 = 1 << 20;
        let into_step = self.budget.expanded.get() % STEP;
        if into_step == 0 {
            self.budget.check_expansion()?;
        }
        let read = self.reader.by_ref().take(STEP - into_step).read(target)?;
        self.budget.expanded.update(|expanded| expanded + read as u64);
        self.budget.lines.update(|lines| lines + count_lines(&target[..read]));
        Ok(read)
    }
}
