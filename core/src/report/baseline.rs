//! The settings that a report keeps so that it can be a baseline, and what differs from one.

use serde::{Deserialize, Serialize};

use super::{Report, Severity, UnexplainedKind};
use crate::Baseline;
use crate::exception::{self, Trace};
use crate::input::logged_part;
use crate::record::{Head, Level};

/// The value that some nodes last had for a setting that the rules declare, or for `version` or `mode`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct LoggedSetting {
    /// Such as `min.insync.replicas`.
    pub name: String,
    /// As it was logged.
    pub value: String,
    /// Empty for the value on which all nodes without a name agree.
    pub nodes: Vec<String>,
    /// The name of its cluster, in a report on several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
}

/// What differs from the baseline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Comparison {
    /// The rules that have a finding above `info` here, and none there.
    pub new_rules: Vec<String>,
    /// How many kinds of unexplained record the baseline does not have.
    pub new_kinds: usize,
    /// How many of the baseline's kinds could not be compared, as its saved report does not list them.
    pub unlisted_kinds: usize,
    /// How many different settings both have for some node.
    pub compared_settings: usize,
    /// The settings and versions that differ.
    pub changes: Vec<SettingChange>,
}

/// A setting, or the `version`, that differs from the baseline's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct SettingChange {
    /// Such as `min.insync.replicas`.
    pub name: String,
    /// The baseline's value.
    pub before: String,
    /// The value in these logs.
    pub after: String,
    /// As far as they have names.
    pub nodes: Vec<String>,
}

impl Report {
    /// What this report holds, for [`Options::baseline`](crate::Options). It lists at most 100 kinds of unexplained
    /// record, so [`Analyzer::baseline`](crate::Analyzer::baseline) is better where the logs are at hand.
    pub fn to_baseline(&self) -> Baseline {
        let (listed, mut baseline) = (&self.unexplained.top, Baseline::default());
        baseline.lacks_exceptions = listed.iter().any(|kind| kind.message.is_none());
        baseline.unlisted_kinds = self.unexplained.kinds.saturating_sub(listed.len());
        baseline.sources = self.sources.len();
        baseline.versions.clone_from(&self.overview.versions);
        if let (Some(first), Some(last)) = (self.overview.first, self.overview.last) {
            baseline.span = Some(last.as_millisecond() - first.as_millisecond());
        }
        for kind in listed {
            let level = Level::named_in_any_case(kind.level.as_bytes()).unwrap_or(Level::Warn);
            baseline.add_kind(level, &trace(kind), kind.count);
        }
        for finding in self.findings.iter().filter(|finding| finding.severity > Severity::Info) {
            baseline.troubles.entry(finding.rule.clone()).or_default().insert(finding.node.clone());
        }
        if self.is_fleet() {
            baseline.versions.clear();
            for cluster in &self.clusters {
                let names = cluster.id.iter().chain(&cluster.former_ids).chain(&cluster.name).cloned().collect();
                baseline.clusters.push((names, self.of_part(cluster).to_baseline()));
            }
            return baseline;
        }
        for LoggedSetting { name, value, nodes, .. } in &self.configuration {
            let by_node = baseline.settings.entry(name.clone()).or_default();
            if nodes.is_empty() {
                by_node.insert(String::new(), value.clone());
            }
            by_node.extend(nodes.iter().map(|node| (node.clone(), value.clone())));
        }
        baseline
    }
}

/// The first releases saved only a kind's line.
fn trace(kind: &UnexplainedKind) -> Trace {
    let Some(message) = kind.message.clone() else {
        let line = logged_part(&kind.example.text).into_bytes();
        let start = Head::parse(&line).map_or(0, |head| head.message_start);
        return Trace::parse(&exception::condense(&line[start..]));
    };
    let innermost =
        kind.exception.iter().map(|it| exception::Exception { class: it.class.clone(), message: it.message.clone() });
    Trace { message, chain: innermost.collect(), ..Trace::default() }
}
