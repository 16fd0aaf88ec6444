//! What was seen, and where.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Exception, Time};
use crate::vocabulary::Severity;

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
    /// The name of its cluster, if that has one.
    #[serde(default)]
    pub cluster: Option<String>,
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
    /// Of an `unknown-error`, its first record's words with `*` for those that vary. It tells such failures apart.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub template: Option<String>,
    /// The innermost exception of its first record.
    #[serde(default)]
    pub exception: Option<Exception>,
    /// A few of its lines: at least one, unless a library caller asked for its incident only in outline.
    pub evidence: Vec<Evidence>,
}

impl Finding {
    /// What the findings of one failure have in common: their rule, or their words where no rule knows them.
    pub fn failure(&self) -> &str {
        self.template.as_deref().unwrap_or(&self.rule)
    }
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

/// A line of a log that is not quoted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Location {
    /// The path of its input.
    pub path: String,
    /// Counts from 1.
    pub line: u64,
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
