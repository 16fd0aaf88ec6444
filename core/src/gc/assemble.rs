//! Joins a file's fragments into pauses.

use super::{Fragment, Heap, Micros, Times};
use crate::time::{Millis, Stamp};

/// One stop of the application by the collector. `L` is the caller's reference to a line.
#[derive(Clone, Debug)]
pub(crate) struct Pause<L> {
    pub start: Stamp,
    pub duration: Micros,
    pub full: bool,
    pub heap: Option<Heap>,
    pub times: Option<Times>,
    pub first_line: L,
    pub times_line: Option<L>,
}

impl<L> Pause<L> {
    /// How long the application stood still: the wall time also covers waits that the collector does not count.
    pub(crate) fn wall(&self) -> Millis {
        (self.duration / 1000).max(self.times.map_or(0, |times| Millis::from(times.real)))
    }
}

/// Fragments before the first opening, as a rotated file has, and pauses that never end are left out.
pub(crate) fn assemble<L: Copy>(fragments: impl Iterator<Item = (Stamp, Fragment, L)>) -> Vec<Pause<L>> {
    let mut pauses: Vec<Pause<L>> = Vec::new();
    let mut open: Option<(Pause<L>, i32)> = None;
    for (stamp, fragment, line) in fragments {
        if let Some(opening) = fragment.opens {
            let before_stamp = fragment.duration.filter(|_| opening.stamped_at_end).unwrap_or(0) / 1000;
            let start = Stamp { wall: stamp.wall - before_stamp, ..stamp };
            let pause = Pause {
                start,
                duration: 0,
                full: opening.full,
                heap: None,
                times: None,
                first_line: line,
                times_line: None,
            };
            open = Some((pause, 0));
        }
        if let Some((pause, depth)) = &mut open {
            *depth = depth.saturating_add(fragment.depth.into());
            let Some(duration) = fragment.duration.filter(|_| *depth <= 0) else { continue };
            pause.duration = duration;
            pauses.extend(open.take().map(|(pause, _)| pause));
        }
        if let Some(pause) = pauses.last_mut().filter(|pause| pause.times.is_none()) {
            pause.heap = pause.heap.or(fragment.heap);
            pause.times = fragment.times;
            pause.times_line = fragment.times.map(|_| line);
        }
    }
    pauses
}
