//! Holds a few megabytes of entries, to put them oldest first. Stores export the newest first, even line by line.

use super::stream::Streams;
use super::{Entry, Span, is_same_writer};
use crate::time::{MINUTE, Millis, TimeRange};

const SIZE: usize = 4 << 20;
/// A batch of this size stays in the cache.
const SIZE_OF_ONE_LOG: usize = 64 << 10;

#[derive(Default)]
pub(super) struct Batch {
    bytes: Vec<u8>,
    entries: Vec<Stored>,
}

/// How a file's entries have come so far.
#[derive(Default)]
pub(super) struct Course {
    first_writer: Option<[Vec<u8>; 3]>,
    times: Option<TimeRange>,
    /// Some entry was older than the one before it, or by another writer.
    is_mixed: bool,
}

impl Course {
    #[inline]
    pub(super) fn follow(&mut self, entry: &Entry) {
        let writer = self.first_writer.get_or_insert_with(|| entry.writer().map(<[u8]>::to_vec));
        self.is_mixed |= !is_same_writer(writer.each_ref().map(Vec::as_slice), entry.writer());
        if let Some(instant) = entry.time.map(|time| time.instant(0)) {
            let times = self.times.get_or_insert(TimeRange { first: instant, last: instant });
            self.is_mixed |= instant < std::mem::replace(&mut times.last, instant);
        }
    }

    /// One writer's entries have come oldest first for long enough to set its clock, so there is nothing to wait for.
    pub(super) fn is_one_log(&self) -> bool {
        !self.is_mixed && self.times.is_some_and(|times| times.last - times.first >= MINUTE)
    }
}

struct Stored {
    /// With its slices empty.
    entry: Entry<'static>,
    /// Its own time, or else that of the entry before it.
    instant: Millis,
    site: Span,
    machine: Span,
    program: Span,
    original: Span,
    text: Span,
}

impl Batch {
    pub(super) fn push(&mut self, entry: &Entry) {
        let Entry { line, time, level, kind, .. } = *entry;
        let instant = time.map(|time| time.instant(0)).or(self.entries.last().map(|last| last.instant)).unwrap_or(0);
        let [site, machine, program, original, text] =
            [entry.site, entry.machine, entry.program, entry.original, entry.text]
                .map(|bytes| Span::push(&mut self.bytes, bytes));
        let entry = Entry { line, time, level, kind, ..Entry::default() };
        self.entries.push(Stored { entry, instant, site, machine, program, original, text });
    }

    /// Adds to the last entry's text, and says whether all of it fitted within `longest`.
    pub(super) fn extend_last(&mut self, text: &[u8], longest: usize) -> bool {
        let Some(last) = self.entries.last_mut() else { return false };
        let kept = text.len().min(longest.saturating_sub(last.text.end - last.text.start));
        last.text.end = Span::push(&mut self.bytes, &text[..kept]).end;
        kept == text.len()
    }

    pub(super) fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub(super) fn first(&self) -> Option<Entry<'_>> {
        self.iter().next()
    }

    /// A full batch still takes the entries of its last moment, which are likely to be one record's lines.
    pub(super) fn ends_before(&self, next: &Entry, course: &Course) -> bool {
        let size = self.bytes.len() + self.entries.len() * size_of::<Stored>();
        let is_same_moment =
            || next.time.is_some() && self.entries.last().is_some_and(|last| last.entry.time == next.time);
        size >= 2 * SIZE || (size >= if course.is_one_log() { SIZE_OF_ONE_LOG } else { SIZE } && !is_same_moment())
    }

    pub(super) fn drain(&mut self, streams: &mut Streams) {
        let steps =
            |order| self.entries.windows(2).filter(|pair| pair[0].instant.cmp(&pair[1].instant) == order).count();
        let (forward, back) = (steps(std::cmp::Ordering::Less), steps(std::cmp::Ordering::Greater));
        if back > forward {
            self.entries.reverse();
            // The further lines of an entry have no time, and follow its first in an export of either order.
            for lines in self.entries.split_inclusive_mut(|stored| stored.entry.time.is_some()) {
                lines.reverse();
            }
        }
        // A log steps back now and then by itself. Search results ranked by relevance do so all the time.
        if 10 * forward.min(back) > forward + back {
            self.entries.sort_by_key(|stored| stored.instant);
        }
        streams.add(self.iter());
        self.entries.clear();
        self.bytes.clear();
    }

    fn iter(&self) -> impl Iterator<Item = Entry<'_>> + Clone {
        self.entries.iter().map(|stored| Entry {
            site: stored.site.of(&self.bytes),
            machine: stored.machine.of(&self.bytes),
            program: stored.program.of(&self.bytes),
            original: stored.original.of(&self.bytes),
            text: stored.text.of(&self.bytes),
            ..stored.entry
        })
    }
}
