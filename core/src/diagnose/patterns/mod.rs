//! Finds the failures that no single line states: they show in the state over time, or in what several nodes log.
//!
//! Each file here looks for one pattern, and gives the records that show it as an `Inference`. The rule that it names
//! has the words, the links and the advice, so from there on it is an episode like any other.

mod changes;
mod crash_loop;
mod lagging;
mod network;
mod own_causes;
mod stops;
mod wiped;

use self::own_causes::OwnCauses;
use super::episode::{self, Episodes};
use super::inference::Inference;
use super::relapse::Relapses;
use super::state::States;
use crate::cluster::Cluster;

pub(super) fn add<'c>(
    cluster: &'c Cluster<'c>,
    known: Episodes<'c>,
    states: &States<'c>,
    relapses: &Relapses,
) -> Episodes<'c> {
    let mut found: Vec<Inference> = changes::of_settings(cluster, states);
    let own_causes = OwnCauses::new(&known);
    let unusable = changes::unusable_addresses(cluster, states);
    found.extend(network::partitions(cluster, &own_causes, states, &unusable));
    found.extend(unusable);
    found.extend(lagging::after_a_return(cluster, states));
    found.extend(wiped::brokers(cluster, states));
    found.extend(stops::overlapping(cluster, states));
    found.extend(crash_loop::members(cluster, &own_causes));
    episode::with_more(known, episode::of_inferences(cluster, relapses, found))
}
