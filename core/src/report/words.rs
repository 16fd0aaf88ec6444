//! The wording that the browser app shares with the other outputs. No part of the public API: it can change in any
//! release.

pub use super::chain::{Stage, stages};
pub use super::text::words::{Folder, NoIncident, length, overview, period, status, unexplained};
pub use crate::time::span_in_words as span;
pub use crate::words::{count, number, some_of};

/// `05:00:35`.
pub fn time_of_day(time: super::Time) -> String {
    time.time_of_day().to_string()
}
