//! The seconds in which a log has records, from which its silences follow.

use serde::{Deserialize, Serialize};

use crate::time::{DateForm, Millis, SECOND, Stamp, is_dated};

/// Consecutive seconds of a writer's clock, each with a record. Runs may overlap; only their union means anything.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Run {
    first_second: u32,
    last_second: u32,
    offset: Option<i16>,
    form: DateForm,
    /// Its first record starts on this line.
    pub line: u32,
}

impl Run {
    /// Counts a record with the last run if it continues that, and otherwise starts a new one.
    #[inline]
    pub(super) fn extend(runs: &mut Vec<Self>, Stamp { wall, offset, form }: Stamp, line: u64) {
        let Ok(second) = u32::try_from(wall / SECOND) else { return };
        if let Some(run) = runs.last_mut()
            && (run.offset, run.form) == (offset, form)
            && (run.first_second..=run.last_second.saturating_add(1)).contains(&second)
        {
            run.last_second = run.last_second.max(second);
        } else if is_dated(wall) || form == DateForm::NoYear {
            let line = u32::try_from(line).unwrap_or(u32::MAX);
            runs.push(Self { first_second: second, last_second: second, offset, form, line });
        }
    }

    pub(crate) fn start(self) -> Stamp {
        Stamp { wall: Millis::from(self.first_second) * SECOND, offset: self.offset, form: self.form }
    }

    /// The start of its last second.
    pub(crate) fn last(self) -> Stamp {
        Stamp { wall: self.end() - SECOND, ..self.start() }
    }

    /// The reading of the writer's clock just after it.
    pub(crate) fn end(self) -> Millis {
        self.start().wall + self.length()
    }

    pub(crate) fn length(self) -> Millis {
        (Millis::from(self.last_second.saturating_sub(self.first_second)) + 1) * SECOND
    }

    pub(crate) fn move_to(&mut self, start: Stamp) {
        let first_second = u32::try_from(start.wall / SECOND).unwrap_or(self.first_second);
        let last_second = first_second.saturating_add(self.last_second.saturating_sub(self.first_second));
        *self = Self { first_second, last_second, offset: start.offset, ..*self };
    }
}
