//! The seconds in which a log has records, from which its silences follow.

use serde::{Deserialize, Serialize};

use crate::time::{DateForm, Millis, SECOND, Stamp, is_dated};

/// No clock changes its offset within one of these, and a `u32` has a bit for each of its seconds.
const HALF_MINUTE: u32 = 30;

/// The seconds with records in up to half a minute of a writer's clock. Two may overlap; only their union means anything.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Activity {
    first_second: u32,
    /// The lowest bit stands for the first second.
    seconds: u32,
    offset: Option<i16>,
    form: DateForm,
    /// Its first record starts on this line.
    pub line: u32,
}

/// Consecutive seconds of an [`Activity`], each with a record.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run {
    start: Stamp,
    seconds: u32,
    /// Its activity's first record starts on this line. A step back in time always begins a new activity.
    pub line: u32,
}

impl Activity {
    /// Counts a record with the last activity if it continues that, and otherwise starts a new one.
    #[inline]
    pub(super) fn extend(all: &mut Vec<Self>, Stamp { wall, offset, form }: Stamp, line: u64) {
        let Ok(second) = u32::try_from(wall / SECOND) else { return };
        if let Some(last) = all.last_mut()
            && (last.offset, last.form, last.first_second / HALF_MINUTE) == (offset, form, second / HALF_MINUTE)
            && let Some(position) = second.checked_sub(last.first_second)
            && (last.seconds >> position <= 1 || last.seconds >> position & 1 == 1)
        {
            last.seconds |= 1 << position;
        } else if is_dated(wall) || form == DateForm::NoYear {
            let line = u32::try_from(line).unwrap_or(u32::MAX);
            all.push(Self { first_second: second, seconds: 1, offset, form, line });
        }
    }

    pub(crate) fn start(self) -> Stamp {
        Stamp { wall: Millis::from(self.first_second) * SECOND, offset: self.offset, form: self.form }
    }

    pub(crate) fn move_to(&mut self, start: Stamp) {
        let first_second = u32::try_from(start.wall / SECOND).unwrap_or(self.first_second);
        *self = Self { first_second, offset: start.offset, ..*self };
    }

    /// They come in order.
    pub(crate) fn runs(self) -> impl Iterator<Item = Run> + Clone {
        let mut rest = u64::from(self.seconds);
        std::iter::from_fn(move || {
            let first = Some(rest.trailing_zeros()).filter(|&first| first < u32::BITS)?;
            let seconds = (rest >> first).trailing_ones();
            rest &= u64::MAX << (first + seconds);
            let start = Stamp { wall: self.start().wall + Millis::from(first) * SECOND, ..self.start() };
            Some(Run { start, seconds, line: self.line })
        })
    }
}

impl Run {
    pub(crate) fn start(self) -> Stamp {
        self.start
    }

    /// The start of its last second.
    pub(crate) fn last(self) -> Stamp {
        Stamp { wall: self.end() - SECOND, ..self.start }
    }

    /// The reading of the writer's clock just after it.
    pub(crate) fn end(self) -> Millis {
        self.start.wall + self.length()
    }

    pub(crate) fn length(self) -> Millis {
        Millis::from(self.seconds) * SECOND
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn the_runs_cover_just_the_seconds_that_have_records(seconds in prop::collection::vec(1_700_000_000..1_700_000_090_i64, 0..80)) {
            let mut all = Vec::new();
            seconds.iter().for_each(|second| Activity::extend(&mut all, Stamp::utc(second * SECOND + 7), 1));
            let runs = all.iter().flat_map(|activity| activity.runs());
            let covered: BTreeSet<_> = runs.flat_map(|run| run.start().wall / SECOND..run.end() / SECOND).collect();
            prop_assert_eq!(covered, BTreeSet::from_iter(seconds));
        }
    }
}
