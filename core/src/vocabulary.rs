//! The words that rule files, the diagnosis and the report have in common. They are part of the saved forms.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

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

/// Whether an incident is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Status {
    /// The logs show the recovery.
    Recovered,
    /// Its lines stopped while the logs went on.
    Stopped,
    /// Its lines were still repeating where the logs end.
    Ongoing,
    /// The logs show no recovery.
    Unresolved,
}

/// How sure it is that an incident's root is its cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Confidence {
    /// The cause and each link are in the logs.
    Confirmed,
    /// Some link is inferred from time and subject.
    Likely,
    /// Only symptoms were seen, and the root is the first of them.
    Unknown,
}

/// A notable state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum State {
    /// A node's process was not running.
    Down,
    /// The controller counted a node as gone: fenced under KRaft, unregistered under ZooKeeper.
    Fenced,
    /// A node was the active controller.
    Controller,
    /// A partition had no leader.
    Offline,
    /// A partition's ISR lacked a replica that it had before.
    UnderReplicated,
    /// A partition had a new replica that was still copying it.
    Bootstrapping,
    /// A group was between two generations.
    Rebalancing,
}

/// What a piece of advice is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Step {
    /// To confirm the diagnosis.
    Check,
    /// To end the damage.
    Mitigate,
    /// To remove the cause.
    Fix,
    /// To make it less likely or less harmful next time.
    Prevent,
}

/// What following a piece of advice can cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Risk {
    /// It changes nothing.
    ReadOnly,
    /// It changes something, without a restart.
    Change,
    /// It restarts a process.
    Restart,
    /// It can lose data.
    DataLoss,
}

impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}

impl fmt::Display for Risk {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(out)
    }
}
