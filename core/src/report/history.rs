//! The cluster's state over time, as far as the logs show it.

use serde::{Deserialize, Serialize};

use super::{Location, Time};
use crate::vocabulary::State;

/// What brokers, partitions and groups went through. Each list is in time order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct History {
    /// The stretches of time in which something was in a notable state.
    pub periods: Vec<Period>,
    /// Each change of a partition's leader or ISR.
    pub partitions: Vec<PartitionChange>,
    /// Each generation of each consumer group.
    pub groups: Vec<Generation>,
}

/// A stretch of time that a node, a partition or a group spent in one state.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Period {
    /// The state, which also says what `subject` is.
    pub state: State,
    /// The name of a node, a partition or a group.
    pub subject: String,
    /// When it entered the state.
    pub start: Time,
    /// When it left it, if the logs show that.
    pub end: Option<Time>,
    /// The file that shows the start.
    pub path: String,
    /// The line in that file.
    pub line: u64,
    /// The name of its cluster, in a report on several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
}

/// A partition's leader and ISR from one moment on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct PartitionChange {
    /// When.
    pub time: Option<Time>,
    /// Such as `orders-3`.
    pub partition: String,
    /// A broker's id, or -1 for no leader, once the logs have shown it.
    pub leader: Option<i32>,
    /// Brokers' ids, once the logs have shown them.
    pub isr: Option<Vec<i32>>,
    /// The file that shows it.
    pub path: String,
    /// The line in that file.
    pub line: u64,
    /// The name of its cluster, in a report on several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
}

/// The outcome of one rebalance.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[non_exhaustive]
pub struct Generation {
    /// When the group settled on it.
    pub time: Option<Time>,
    /// The group's id.
    pub group: String,
    /// The generation, or the epoch under the consumer protocol of Kafka 4.
    pub number: Option<u64>,
    /// Why the group rebalanced, in the log's own words.
    pub reason: Option<String>,
    /// The line that gives the reason.
    #[serde(default)]
    pub reason_at: Option<Location>,
    /// The file that shows it.
    pub path: String,
    /// The line in that file.
    pub line: u64,
    /// The name of its cluster, in a report on several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cluster: Option<String>,
}
