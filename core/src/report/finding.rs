//! What was seen, and where.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Time;
use crate::rule::Rule;

/// One episode of one rule on one subject.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Finding {
    /// Unique in its report.
    pub id: usize,
    /// The id of the rule.
    pub rule: String,
    /// Its effect on the cluster.
    pub severity: Severity,
    /// The node that it is about, which need not be the one that logged it.
    pub node: Option<String>,
    /// What happened, in a sentence.
    pub summary: String,
    /// Why it is graver than the rule's lines usually are.
    pub because: Option<String>,
    /// The number of records.
    pub count: usize,
    /// When it began.
    pub first: Option<Time>,
    /// Its last record.
    pub last: Option<Time>,
    /// When the logs show that it was over.
    pub recovered: Option<Time>,
    /// The values that its records name under `partition`, `topic`, `group` and `client`: at most 1,000 of each.
    pub subjects: BTreeMap<String, Vec<String>>,
    /// A few of its lines: at least one, unless a library caller asked for its incident only in outline.
    pub evidence: Vec<Evidence>,
}

/// A line of a log.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Evidence {
    /// The path of its input.
    pub path: String,
    /// Counts from 1.
    pub line: u64,
    /// The start of the line, with secrets masked.
    pub text: String,
}

/// The effect on the cluster, which the log level says little about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Routine, or a blip that healed.
    #[default]
    Info,
    /// Degraded, or close to failing.
    Warning,
    /// Requests or a process failed.
    Error,
    /// A broker is down, partitions are unavailable, or data was lost.
    Critical,
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

impl FromStr for Severity {
    type Err = serde::de::value::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::deserialize(serde::de::value::StrDeserializer::new(text))
    }
}

/// What a rule says of its failure in general.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct RuleText {
    /// The failure in a few words.
    pub title: String,
    /// What it means and whether it matters.
    pub explanation: String,
    /// Tickets and documents.
    pub references: Vec<String>,
    /// The ids of runbooks.
    pub runbooks: Vec<String>,
}

impl RuleText {
    pub(crate) fn of(rule: &Rule) -> (String, Self) {
        let text = Self {
            title: rule.title.clone(),
            explanation: rule.explanation.trim().to_owned(),
            references: rule.references.clone(),
            runbooks: rule.runbooks.clone(),
        };
        (rule.id.clone(), text)
    }
}
