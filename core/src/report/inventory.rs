//! What was read, and what was noticed apart from the failures.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer, Serialize};

use super::{Evidence, Exception, GcSeries, Time, WallClock};

/// The cluster and the time that the logs cover.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Overview {
    /// The Kafka versions that brokers logged.
    pub versions: Vec<String>,
    /// `zookeeper`, `kraft`, or both.
    pub modes: Vec<String>,
    /// The nodes whose own logs were read.
    pub nodes: Vec<String>,
    /// The earliest record.
    pub first: Option<Time>,
    /// The latest record.
    pub last: Option<Time>,
    /// Whether the report was limited to a time in which the logs have no records.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub window_is_empty: bool,
}

/// The time that one node's own logs cover.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Coverage {
    /// Its name.
    pub node: String,
    /// Whether it is a broker, a controller or a ZooKeeper server.
    #[serde(default)]
    pub server: bool,
    /// The earliest record in its files.
    pub first: Time,
    /// The latest.
    pub last: Time,
    /// Of a server, the 20 longest times of an hour or more without a record: it was down or idle, or a file is missing.
    pub gaps: Vec<Gap>,
    /// The name of its cluster, in a report on several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
}

/// A time without records.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Gap {
    /// Just after the last record before it.
    pub start: Time,
    /// The first record after it, to the second.
    pub end: Time,
}

/// A file that was read, or the part of it that one of its several writers wrote.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Source {
    /// The path of its input.
    pub path: String,
    /// The service, pod or program whose lines these are, where the file says: `kafka-1`, `host-1/kernel`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stream: Option<String>,
    /// What its content is.
    pub kind: SourceKind,
    /// The node that wrote most of it.
    pub node: Option<String>,
    /// If nothing in the file shows its node, why it is taken to be that one's, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node_guess: Option<String>,
    /// A stack trace or a config dump is part of its record.
    pub records: u64,
    /// Records under `trace`, `debug`, `info`, `warn`, `error` and `fatal`.
    pub levels: BTreeMap<String, u64>,
    /// Its earliest record.
    pub first: Option<Time>,
    /// Its latest record.
    pub last: Option<Time>,
    /// The zone that its stamps were taken to be in, and why, in words.
    pub zone: Option<String>,
    /// That zone without the reason, unless the stamps state it themselves.
    #[serde(skip)]
    pub(crate) unstated_zone: Option<String>,
    /// What else its stamps left open, such as the year, and how that was decided, in words.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<String>,
    /// Why a part of it was not read.
    pub problems: Vec<String>,
    /// The names of its clusters, in a report on several. A ZooKeeper or a MirrorMaker can be in more than one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub clusters: Vec<String>,
}

/// Format 1 saves a zone only together with its reason, as `+09:00, from the GC log beside it`. This is the one place
/// that knows that spelling, so that a saved report is shown like a fresh one.
pub(super) fn read_sources<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Source>, D::Error> {
    let mut sources = Vec::<Source>::deserialize(deserializer)?;
    for source in &mut sources {
        source.unstated_zone = match source.zone.as_deref().and_then(|saved| saved.split_once(", ")) {
            None | Some((_, "in its stamps")) => None,
            Some((zone, _)) => Some(zone.to_owned()),
        };
    }
    Ok(sources)
}

/// What a file's content is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SourceKind {
    /// Records of Kafka, ZooKeeper or a client.
    Log,
    /// A JVM's GC log.
    Gc,
    /// Kafka's settings.
    Settings,
    /// Text in which nothing was recognised.
    Other,
}

/// A file that was not read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Skipped {
    /// The path of its input.
    pub path: String,
    /// Why not.
    pub reason: String,
}

/// The stop-the-world pauses of one JVM's collector.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Gc {
    /// The node that the JVM ran.
    pub node: Option<String>,
    /// Its GC logs.
    pub paths: Vec<String>,
    /// The number of pauses.
    pub pauses: usize,
    /// How many of them were full collections.
    pub full: usize,
    /// Their sum, as the collector counts it.
    pub total_ms: f64,
    /// The longest, as the collector counts it.
    pub max_ms: f64,
    /// The same by the wall clock, if there was a pause.
    #[serde(default)]
    pub wall: Option<WallClock>,
    /// Each pause, in a detailed report.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub series: Option<GcSeries>,
    /// The name of its cluster, in a report on several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
}

/// A setting that could cause or widen an incident.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RiskySetting {
    /// The id of the check that found it.
    pub check: String,
    /// The risk in a few words.
    pub title: String,
    /// The value, what it risks, and what to set.
    pub text: String,
    /// The nodes that have it, as far as they have names.
    pub nodes: Vec<String>,
    /// The topics that have it as a value of their own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topics: Vec<String>,
    /// The ids of the rules whose failures it makes likelier or worse.
    #[serde(default)]
    pub widens: Vec<String>,
    /// The lines that the values were read from, node by node. Of many nodes, only the first have theirs here.
    #[serde(default)]
    pub evidence: Vec<Evidence>,
    /// The name of its cluster, in a report on several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
}

impl RiskySetting {
    /// Its nodes, and then its topics as `topic orders`.
    pub fn holders(&self) -> Vec<String> {
        self.nodes.iter().cloned().chain(self.topics.iter().map(|topic| format!("topic {topic}"))).collect()
    }
}

/// The records of `WARN` and above, and the bare traces, that no rule knows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Unexplained {
    /// The number of `WARN` records.
    pub warnings: u64,
    /// The number of `ERROR` and `FATAL` records, and of failures without a level.
    pub errors: u64,
    /// The number of different messages among them.
    pub kinds: usize,
    /// How many of those stand for more different messages than are told apart.
    #[serde(default)]
    pub merged_kinds: usize,
    /// At most 100 kinds: first findings and the new or growing, then errors, then those that begin near an incident, and
    /// background last.
    pub top: Vec<UnexplainedKind>,
}

/// Unexplained records that have the same message.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct UnexplainedKind {
    /// `warn`, `error` or `fatal`.
    pub level: String,
    /// The message's first words, and after a `|` those of its exception, with `*` for the parts that vary.
    pub template: String,
    /// The number of records.
    pub count: u64,
    /// The first of them.
    pub first: Option<Time>,
    /// The last of them.
    pub last: Option<Time>,
    /// The incident, counted from 1, within a minute of which the first was logged, unless it is background.
    pub near_incident: Option<usize>,
    /// The first record's line.
    pub example: Evidence,
    /// The first record's message, without its stamp, level, logger and trace. It is empty for a bare trace.
    #[serde(default)]
    pub message: Option<String>,
    /// The first record's logger.
    #[serde(default)]
    pub logger: Option<String>,
    /// The first record's innermost exception.
    #[serde(default)]
    pub exception: Option<Exception>,
    /// There is none if it is too seldom, or the logs too short, to say.
    #[serde(default)]
    pub trend: Option<Trend>,
    /// Whether it stands for more different messages than are told apart, so that its records need not be alike.
    #[serde(default)]
    pub merged: bool,
    /// The id of the first `unknown-error` finding that its records became.
    #[serde(default)]
    pub finding: Option<usize>,
    /// The name of its cluster, in a report on several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
}

/// How a kind's records compare with the time before them, or with the baseline if there is one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Trend {
    /// There were none.
    New,
    /// They are ten times as frequent.
    Growing,
    /// They go on for an hour or more without such a rise.
    Steady,
    /// The baseline has them too.
    Baseline,
}
