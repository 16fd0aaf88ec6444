//! When a broker that the controller gave up on had in fact stopped serving.

use super::episode::Episode;
use super::lines::lines_named;
use super::scope::Scope;
use super::state::NodePeriod;
use crate::cluster::Cluster;
use crate::name;
use crate::rule::About;
use crate::time::{Millis, SECOND};

/// A new JVM writes its GC log for some seconds before the broker in it logs its start.
const START_LOGGED_WITHIN: Millis = 10 * SECOND;

/// Its last heartbeat, one session timeout before it was fenced, or its last record if that is later. A quiet
/// broker's last record alone can be minutes too early. `None` if it went on logging, as one does that is only cut
/// off from the controller and still serves its clients.
pub(super) fn before_fencing(cluster: &Cluster, fenced: &NodePeriod, finding: &Episode) -> Option<Millis> {
    let (node, noticed) = (fenced.node, fenced.time.start);
    let timeout = match cluster.captures(fenced.time.opened_by).get(name::MODE).unwrap_or(finding.scope.mode()) {
        // It is the controller's value that counts.
        name::KRAFT => Scope::of(cluster, fenced.time.opened_by, About::Writer).setting(name::KRAFT_SESSION_TIMEOUT),
        _ => finding.scope.setting(name::ZOOKEEPER_SESSION_TIMEOUT),
    };
    let timeout = Millis::from(timeout?.parse::<u32>().ok()?);
    let heartbeat = noticed - timeout;
    let (Some(own), Some((first, last))) = (cluster.presence(node), cluster.span_of_node(node)) else {
        return Some(heartbeat);
    };
    let mut starts = lines_named(cluster, name::BROKER_STARTING);
    let restart =
        starts.find(|line| line.writer == node && (heartbeat..noticed + START_LOGGED_WITHIN).contains(&line.time));
    let silent_since = match restart {
        Some(restart) => {
            let silences = own.silences(heartbeat..restart.time.min(noticed));
            let longest = silences.max_by_key(|silence| silence.end - silence.start.max(heartbeat));
            longest.map_or(heartbeat, |silence| silence.start)
        }
        None if first >= noticed => heartbeat,
        None if last < noticed => last,
        None => own.silences(noticed..noticed + 1).next()?.start,
    };
    (restart.is_some() || noticed - silent_since >= timeout / 2).then_some(silent_since.max(heartbeat))
}
