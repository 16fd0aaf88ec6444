//! The time that something spent in one state.

use crate::cluster::Signal;
use crate::known::Known;
use crate::time::Millis;

#[derive(Clone, Copy)]
pub(crate) struct Interval<'c> {
    pub opened_by: &'c Signal,
    pub start: Millis,
    /// There is none if the logs do not show it.
    pub end: Option<Millis>,
    /// It is inferred if a bound comes from a silence or a timeout, and not from a record that states it.
    pub known: Known,
}

impl<'c> Interval<'c> {
    pub(super) fn opened_by(signal: &'c Signal) -> Self {
        Self { opened_by: signal, start: signal.time, end: None, known: Known::Seen }
    }

    pub(crate) fn length(&self) -> Option<Millis> {
        Some(self.end? - self.start)
    }

    /// There is no total if one of them has no end.
    pub(crate) fn total(intervals: &[Self]) -> Option<Millis> {
        intervals.iter().map(Self::length).sum()
    }
}
