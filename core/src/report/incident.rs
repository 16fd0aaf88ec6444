//! Why it happened, and what to do.

use serde::{Deserialize, Serialize};

use super::{Effect, Evidence, Time};
use crate::vocabulary::{Confidence, Risk, Severity, Status, Step};

/// A failure with its effects. Each finding of `warning` or above is in exactly one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Incident {
    /// A name that stays the same while the logs grow, and wherever they are read. It is empty in a report that an
    /// earlier release saved.
    #[serde(default)]
    pub key: String,
    /// The name of its cluster, if that has one.
    #[serde(default)]
    pub cluster: Option<String>,
    /// The keys of other clusters' incidents that began within a minute of it, and are the same failure or errors too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub coincides_with: Vec<String>,
    /// That of its gravest finding.
    pub severity: Severity,
    /// Whether it is over.
    pub status: Status,
    /// The first sign of it.
    pub start: Option<Time>,
    /// The recovery, or the last sign of trouble.
    pub end: Option<Time>,
    /// The id of the finding furthest upstream.
    pub root: usize,
    /// How sure it is that the root is the cause.
    pub confidence: Confidence,
    /// Other causes that fit about as well. With one, the confidence is not `confirmed`.
    #[serde(default)]
    pub alternatives: Vec<Alternative>,
    /// What was changed in the half hour before it and is not known to be its cause, the latest first.
    #[serde(default)]
    pub changes: Vec<Happening>,
    /// The ids of its findings.
    pub findings: Vec<usize>,
    /// What led to what.
    pub links: Vec<Link>,
    /// What it did to partitions, groups and records, in sentences with numbers, the gravest first.
    pub impact: Vec<String>,
    /// The same as data, with every subject and period.
    #[serde(default)]
    pub effects: Vec<Effect>,
    /// Whether it cost records. A report that an earlier release saved does not say.
    #[serde(default)]
    pub data_loss: Option<DataLoss>,
    /// When its findings began and recovered.
    pub timeline: Vec<Happening>,
    /// Read-only checks first.
    pub advice: Vec<Advice>,
    /// If the cause is unknown, the node that the logs point at and why.
    pub suspect: Option<String>,
    /// If the cause is unknown, the logs that could show it.
    pub look_next: Option<String>,
    /// Alarming things near it that did not cause it, each with the reason.
    pub not_the_cause: Vec<String>,
    /// What the logs at hand cannot show about it.
    pub not_seen: Vec<String>,
}

impl Incident {
    /// Whether the logs show neither a recovery nor that its lines have stopped.
    pub fn is_open(&self) -> bool {
        !matches!(self.status, Status::Recovered | Status::Stopped)
    }
}

/// What the logs show of records that are gone, or were never delivered or read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct DataLoss {
    /// Whether there is a sign of that. Its absence proves nothing of what was not logged.
    pub suspected: bool,
    /// The signs, or that there are none.
    pub text: String,
    /// How many offsets replicas dropped that may have been acknowledged, if the logs show that.
    pub offsets: Option<u64>,
    /// The ids of the findings that are such signs.
    pub findings: Vec<usize>,
}

/// Another cause that would explain an incident.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Alternative {
    /// A finding's id.
    pub root: usize,
    /// What it is, and why it fits.
    pub reason: String,
    /// What to look at to tell it from the root.
    pub check: Option<String>,
    /// The command for that check, for a POSIX shell.
    pub command: Option<String>,
}

impl Alternative {
    /// The reason and the check in one paragraph.
    pub fn in_words(&self) -> String {
        self.check.as_ref().map_or(self.reason.clone(), |check| format!("{} To tell: {check}", self.reason))
    }
}

/// Trouble that clients make all through the logs at a steady rate. Its findings are `info`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct StandingCondition {
    /// The id of its rule.
    pub rule: String,
    /// What happens.
    pub summary: String,
    /// The number of records.
    pub count: usize,
    /// Its first record.
    pub first: Option<Time>,
    /// Its last record.
    pub last: Option<Time>,
    /// The line of the first.
    pub example: Evidence,
    /// The name of its cluster, in a report on several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
}

/// One finding led to another.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Link {
    /// A finding's id.
    pub cause: usize,
    /// A finding's id.
    pub effect: usize,
    /// Why the one leads to the other.
    pub reason: String,
    /// Whether the lines of both name the same subject. If not, the link is inferred from their times.
    pub seen: bool,
}

/// An entry in an incident's timeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Happening {
    /// When.
    pub time: Option<Time>,
    /// The id of the finding that began or recovered.
    pub finding: usize,
    /// Whether it is the recovery.
    pub recovery: bool,
    /// What happened.
    pub text: String,
    /// The file that shows it.
    pub path: String,
    /// The line in that file.
    pub line: u64,
}

impl Happening {
    /// The text after its time of day.
    pub fn in_words(&self) -> String {
        self.time.map_or(self.text.clone(), |time| format!("{}: {}", time.time_of_day(), self.text))
    }
}

/// Something to do about an incident.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Advice {
    /// The id of the finding that it addresses.
    pub finding: usize,
    /// What it is for.
    pub step: Step,
    /// What it can cost.
    pub risk: Risk,
    /// What to do.
    pub text: String,
    /// For a POSIX shell. A word in capitals is a value that the logs did not give.
    pub command: Option<String>,
}
