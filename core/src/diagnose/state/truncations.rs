//! How much of a partition each replica threw away.

use foldhash::HashMap;

use crate::cluster::{Cluster, NodeId, Signal};
use crate::diagnose::lines::lines_named;
use crate::name;
use crate::time::{MINUTE, Millis};

/// A replica truncates at its first fetch, so an end of its log that is older than this says nothing of it.
const END_HOLDS_FOR: Millis = MINUTE;

pub(in crate::diagnose) struct Truncation<'c> {
    pub line: &'c Signal,
    pub partition: &'c str,
    /// At least this many.
    pub offsets: u64,
}

/// In time order.
pub(super) fn find<'c>(cluster: &'c Cluster) -> Vec<Truncation<'c>> {
    let number = |line: &Signal, name| cluster.captures(line).get(name)?.parse::<u64>().ok();
    let mut stated = lines_named(cluster, name::PARTITION_STATE).peekable();
    let mut ends: HashMap<(NodeId, Option<&str>), &Signal> = HashMap::default();
    let truncation = |line: &'c Signal| {
        while let Some(earlier) = stated.next_if(|earlier| earlier.time <= line.time) {
            if line.time - earlier.time <= END_HOLDS_FOR && number(earlier, name::LOG_END).is_some() {
                ends.insert((earlier.writer, cluster.captures(earlier).get(name::PARTITION)), earlier);
            }
        }
        let partition = cluster.captures(line).get(name::PARTITION)?;
        let earlier = ends.get(&(line.writer, Some(partition))).filter(|end| line.time - end.time <= END_HOLDS_FOR);
        let end = earlier.and_then(|earlier| number(earlier, name::LOG_END)).max(number(line, name::LOG_END))?;
        let offsets = end.checked_sub(number(line, name::OFFSET)?).filter(|&offsets| offsets > 0)?;
        Some(Truncation { line, partition, offsets })
    };
    lines_named(cluster, name::LOG_TRUNCATED).filter_map(truncation).collect()
}
