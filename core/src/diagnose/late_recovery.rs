//! Whether an event long after a failure's last line can still be taken for its recovery.

use super::relation::Related;
use crate::cluster::{Cluster, Signal};
use crate::rule::About;
use crate::time::{DAY, HOUR, Millis, SECOND};

/// Up to here a recovery needs no further proof.
pub(super) const PROMPT: Millis = HOUR;
/// Requests that were waiting can still fail this long after a recovery.
const TRAILING: Millis = 10 * SECOND;

/// Of the lines of one subject from `first` to `last`, which `event` is the first to follow.
pub(super) fn is_credible(
    cluster: &Cluster,
    about: About,
    related: &Related,
    [first, last]: [&Signal; 2],
    event: &Signal,
) -> bool {
    let delay = event.time - last.time;
    if delay <= PROMPT {
        return true;
    }
    // Any node's event fits a failure that names none.
    let is_named = about == About::Cluster || cluster.subject(last, about).is_some();
    let was_over = related.first_after(first).is_some_and(|early| (0..=TRAILING).contains(&(last.time - early.time)));
    is_named && !was_over && (delay <= DAY || is_watched(cluster, last.time, event.time))
}

/// Where every broker's logs break off for a day, the files with the true end may be missing.
fn is_watched(cluster: &Cluster, from: Millis, to: Millis) -> bool {
    cluster.nodes.all().filter(|&node| cluster.nodes.is_known_broker(node)).any(|node| {
        let is_unbroken = || {
            cluster
                .presence(node)
                .and_then(|own| own.longest_silence(from..to))
                .is_none_or(|gap| gap.end - gap.start < DAY)
        };
        cluster.span_of_node(node).is_some_and(|(first, last)| first <= from && to - HOUR <= last) && is_unbroken()
    })
}
