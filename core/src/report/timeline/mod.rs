//! The events of all nodes in time order.

mod csv;
mod filter;
mod fold;
mod text;

use std::io::{self, Write};

use serde::{Deserialize, Serialize};

pub(crate) use self::csv::csv_rows;
pub use self::filter::Filter;
pub(crate) use self::fold::runs;
use super::{Report, Severity, Time};

/// One thing that happened, or a run of repeats of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Event {
    /// When it began.
    pub first: Option<Time>,
    /// Its last record.
    pub last: Option<Time>,
    /// The number of records.
    pub count: usize,
    /// That of its finding, or else `info`.
    pub severity: Severity,
    /// The node that it is about, which need not be the one that logged it.
    pub node: Option<String>,
    /// The id of the rule or routine event. There is none for a warning or an error that no rule knows.
    pub rule: Option<String>,
    /// The id of the finding that it is part of.
    pub finding: Option<usize>,
    /// What happened, in a sentence.
    pub text: String,
    /// The topics that its records name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topics: Vec<String>,
    /// The partitions that its records name, such as `orders-3`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub partitions: Vec<String>,
    /// The consumer groups that its records name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<String>,
    /// The file that has its first record.
    pub path: String,
    /// The line in that file.
    pub line: u64,
    /// The name of its cluster, in a report on several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
}

impl Event {
    /// `prod/broker-2` in a report on several clusters, and otherwise just the node.
    pub(crate) fn cluster_and_node(&self) -> String {
        super::words::in_cluster(self.cluster.as_deref(), self.node.as_deref())
    }

    /// From its first record to its last, in milliseconds, if it is dated.
    pub(crate) fn span(&self) -> Option<(i64, i64)> {
        Some((self.first?.as_millisecond(), self.last?.as_millisecond()))
    }
}

/// A choice of a report's events, folded for reading.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Timeline<'a> {
    #[serde(skip)]
    report: &'a Report,
    schema: u32,
    /// In time order. The same thing on many partitions at once is one event here.
    pub events: Vec<Event>,
}

impl Report {
    /// The events that `filter` admits. There are none unless [`Options::detailed`](crate::Options) was set.
    pub fn timeline(&self, filter: &Filter) -> Timeline<'_> {
        let events = self.events.iter().flatten().filter(|event| filter.admits(event));
        Timeline { report: self, schema: Self::SCHEMA, events: fold::across_subjects(events.cloned().collect()) }
    }

    /// The timeline of all events, which leave the report for it. That takes half the memory of a copy.
    pub fn take_timeline(&mut self) -> Timeline<'_> {
        let events = fold::across_subjects(self.events.take().unwrap_or_default());
        Timeline { report: self, schema: Self::SCHEMA, events }
    }
}

impl Timeline<'_> {
    /// An object with `schema` and `events`.
    pub fn to_json(&self) -> String {
        super::json::pretty(self)
    }

    /// Like [`Timeline::to_json`], without holding all of it in memory.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        serde_json::to_writer_pretty(&mut *out, self)?;
        writeln!(out)
    }
}

/// Writing text to memory cannot fail.
fn written(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> String {
    let mut bytes = Vec::new();
    write(&mut bytes).ok().and_then(|()| String::from_utf8(bytes).ok()).unwrap_or_default()
}
