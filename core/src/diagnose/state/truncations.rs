//! How much of a partition each replica threw away.

use foldhash::HashMap;

use crate::cluster::{Cluster, NodeId, Signal};
use crate::diagnose::signals;
use crate::name;
use crate::time::{MINUTE, Millis};

/// A replica truncates at its first fetch, so an end of its log that is older than this says nothing of it.
const END_HOLDS_FOR: Millis = MINUTE;

#[derive(Clone, Copy)]
pub(crate) struct Truncation<'c> {
    pub signal: &'c Signal,
    pub partition: &'c str,
    /// At least this many offsets were cut off, and that is more than none.
    pub offsets: u64,
}

/// They come in time order.
pub(super) fn find<'c>(cluster: &'c Cluster) -> Vec<Truncation<'c>> {
    let mut partition_states = signals::named(cluster, name::PARTITION_STATE).peekable();
    // For each replica, this has when it last stated the end of its log, and that end.
    let mut log_ends: HashMap<(NodeId, &str), (Millis, u64)> = HashMap::default();
    let mut truncations = Vec::new();
    for signal in signals::named(cluster, name::LOG_TRUNCATED) {
        while let Some(earlier) = partition_states.next_if(|earlier| earlier.time <= signal.time) {
            if signal.time - earlier.time <= END_HOLDS_FOR
                && let Some(log_end) = number(cluster, earlier, name::LOG_END)
                && let Some(partition) = cluster.captures(earlier).get(name::PARTITION)
            {
                log_ends.insert((earlier.writer(), partition), (earlier.time, log_end));
            }
        }
        let Some(partition) = cluster.captures(signal).get(name::PARTITION) else { continue };
        let earlier_end = match log_ends.get(&(signal.writer(), partition)) {
            Some(&(time, log_end)) if signal.time - time <= END_HOLDS_FOR => Some(log_end),
            _ => None,
        };
        if let Some(log_end) = earlier_end.max(number(cluster, signal, name::LOG_END))
            && let Some(offset) = number(cluster, signal, name::OFFSET)
            && offset < log_end
        {
            truncations.push(Truncation { signal, partition, offsets: log_end - offset });
        }
    }
    truncations
}

fn number(cluster: &Cluster, signal: &Signal, capture: &str) -> Option<u64> {
    cluster.captures(signal).get(capture)?.parse().ok()
}
