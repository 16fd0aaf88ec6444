//! The result of an analysis, and the ways to show it. Knows nothing of how it was computed.
//!
//! A [`Report`] serializes to the JSON that `docs/json.md` describes, and reads back from it.

mod baseline;
mod brief;
mod chain;
mod effect;
mod exception;
mod fields;
mod finding;
mod fleet;
mod history;
mod incident;
mod inventory;
mod json;
mod key_parts;
mod markup;
mod picture;
mod postmortem;
mod reach;
mod redact;
#[cfg(test)]
mod schema;
mod secrets;
mod series;
mod silence;
mod text;
mod time;
mod timeline;
#[doc(hidden)]
pub mod words;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::baseline::{Comparison, LoggedSetting, SettingChange};
pub use self::effect::{Effect, EffectKind};
pub use self::exception::{Exception, Wrapper};
pub(crate) use self::fields::Field;
pub use self::finding::{Evidence, Finding, Location, RuleText};
pub(crate) use self::fleet::merge;
pub use self::fleet::{Cluster, ClusterRow, UNPLACED};
pub use self::history::{Generation, History, PartitionChange, Period};
pub use self::incident::{Advice, Alternative, DataLoss, Happening, Incident, Link, StandingCondition};
pub use self::inventory::{
    Coverage, Gap, Gc, Overview, RiskySetting, Skipped, Source, SourceKind, Trend, Unexplained, UnexplainedKind,
};
pub use self::json::OpenError;
pub use self::picture::{Picture, Spot, View};
pub(crate) use self::redact::{Redaction, Redactor, private_names};
pub use self::series::{GcSeries, Pause, WallClock};
pub(crate) use self::text::Page;
pub(crate) use self::text::words::severity_style;
pub use self::text::{Detail, TextStyle};
pub use self::time::Time;
pub use self::timeline::{Event, Filter, Timeline};
pub(crate) use self::timeline::{csv_rows, runs};
pub use crate::vocabulary::{Confidence, Risk, Severity, State, Status, Step};
pub use crate::words::printable;

/// Everything that an analysis found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Report {
    /// The version of this format.
    pub schema: u32,
    /// Whether names and addresses were replaced with aliases.
    #[serde(default)]
    pub redacted: bool,
    /// The cluster and the time that the logs cover.
    pub overview: Overview,
    /// The clusters in the logs, the worst first. A report that an earlier release saved has none.
    #[serde(default)]
    pub clusters: Vec<Cluster>,
    /// The logs that could be tied to none of the clusters, as if they were one more.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unplaced: Option<Cluster>,
    /// Most important first.
    pub incidents: Vec<Incident>,
    /// The trouble that goes on all day, and so is no incident.
    #[serde(default)]
    pub standing: Vec<StandingCondition>,
    /// In time order, which is also the order of their ids.
    pub findings: Vec<Finding>,
    /// What each rule that has a finding means, by its id.
    pub rules: BTreeMap<String, RuleText>,
    /// Settings that are risky, whether or not anything failed.
    pub settings: Vec<RiskySetting>,
    /// Warnings and errors that no rule knows.
    pub unexplained: Unexplained,
    /// What differs from the baseline, if there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Comparison>,
    /// The nodes' settings and versions, for when this report is a baseline. A redacted report has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub configuration: Vec<LoggedSetting>,
    /// One entry for each JVM that has a GC log.
    pub gc: Vec<Gc>,
    /// The time that each node's own logs cover.
    pub coverage: Vec<Coverage>,
    /// The files that were read, wholly or in part.
    #[serde(deserialize_with = "inventory::read_sources")]
    pub sources: Vec<Source>,
    /// The files that were not.
    pub skipped: Vec<Skipped>,
    /// The state of brokers, partitions and groups over time, in a detailed report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub history: Option<History>,
    /// What happened on all nodes in time order, each event on one subject, in a detailed report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub events: Option<Vec<Event>>,
    /// The names in the logs that redaction replaces, by their kind, in a detailed report that is not redacted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub names: Option<BTreeMap<String, Vec<String>>>,
}

impl Report {
    pub(crate) const SCHEMA: u32 = 1;

    /// What a rule's failure is called.
    pub(crate) fn title<'a>(&'a self, rule: &'a str) -> &'a str {
        self.rules.get(rule).map_or(rule, |rule| &rule.title)
    }

    /// How many files the sources are in.
    pub(crate) fn file_count(&self) -> usize {
        // A file has each stream once, so a stream that repeats is of another file with the same name.
        self.sources.chunk_by(|a, b| a.path == b.path && a.stream != b.stream).count()
    }

    /// The finding that an incident or a link refers to.
    pub fn finding(&self, id: usize) -> Option<&Finding> {
        self.findings.get(self.findings.binary_search_by_key(&id, |finding| finding.id).ok()?)
    }
}
