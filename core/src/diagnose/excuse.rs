//! Lowers the effects of a planned cause to `info`, unless they went on too long.

use super::episode::{Episode, Episodes};
use super::link::Links;
use super::signals;
use crate::cluster::{Cluster, Signal};
use crate::name;
use crate::time::Millis;
use crate::vocabulary::Severity;

pub(super) fn lower_excused<'c>(cluster: &'c Cluster<'c>, mut episodes: Episodes<'c>, links: &Links) -> Episodes<'c> {
    let stops: Vec<&Signal> = signals::named(cluster, name::NODE_DOWN).collect();
    for (episode, link) in episodes.iter_mut().zip(links) {
        let Some(link) = link.as_ref().filter(|link| link.fit.is_excused) else { continue };
        let longest = link.by.excuses_up_to.as_ref().map(|amount| episode.scope.resolve(amount));
        if longest.is_none_or(|longest| seen_until(episode, &stops) - episode.first <= longest) {
            (episode.severity, episode.because) = (Severity::Info, None);
        }
    }
    episodes
}

/// A state holds until its recovery, but only as long as the node that reported it kept running. A cluster that is
/// stopped as a whole has no outage.
fn seen_until(effect: &Episode, stops: &[&Signal]) -> Millis {
    if effect.rule.recovered_by.is_empty() {
        return effect.last;
    }
    let reporter = effect.last_signal().writer();
    let end = match effect.recovery {
        Some(recovery) => recovery.time,
        None => effect.cluster().span_of_node(reporter).map_or(effect.last, |span| span.last),
    };
    let later = stops[stops.partition_point(|stop| stop.time < effect.last)..].iter();
    later.take_while(|stop| stop.time < end).find(|stop| stop.writer() == reporter).map_or(end, |stop| stop.time)
}
