//! The wording that the browser app shares with the other outputs. It is hidden from the docs, as it was never meant
//! for other callers, but what has been released of it stays.

pub use super::chain::{Stage, stages};
pub use super::reach::Reach;
pub use super::series::pauses;
pub use super::text::baseline::{change, comparison};
pub use super::text::kinds::{example, marks, merged_kinds};
pub use super::text::words::{
    EMPTY_WINDOW, Folder, NoIncident, ONLY_STANDING, doubt, extent, fleet_overview, length, nothing_found, overview,
    period, status, unexplained,
};
pub(crate) use super::text::words::{in_cluster, incident_in_a_line, name_of_root};
pub use crate::words::span_in_words as span;
pub use crate::words::{count, number, some_of};

/// `05:00:35`.
pub fn time_of_day(time: super::Time) -> String {
    time.time_of_day().to_string()
}
