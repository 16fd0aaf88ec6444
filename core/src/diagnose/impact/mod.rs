//! What an incident did to partitions, nodes, records and groups.
//!
//! Other incidents may overlap this one, so only what lies within its `extent` counts: its own brokers, partitions and
//! groups, at its own time.

mod extent;
mod groups;
mod kinds;
mod last_sign;
mod nodes;
mod outages;
mod partitions;

use self::extent::Extent;
pub(crate) use self::kinds::{Impact, PartitionImpact};
use super::episode::Episodes;
use super::fact::Fact;
use super::incident::Incident;
use super::state::States;
use crate::time::NO_TIME;

/// The gravest comes first.
pub(super) fn find<'c>(incident: &Incident, episodes: &Episodes<'c>, states: &States<'c>) -> Vec<Fact<'c, Impact<'c>>> {
    if incident.end == NO_TIME {
        return Vec::new();
    }
    let extent = Extent::new(incident, episodes, states);
    let mut facts = Vec::new();
    facts.extend(partitions::truncated(&extent, true));
    facts.extend(partitions::leaderless(&extent));
    facts.extend(nodes::no_controller(&extent));
    facts.extend(partitions::under_replicated(&extent));
    facts.extend(nodes::absent(&extent));
    facts.extend(nodes::lagging(&extent));
    facts.extend(nodes::lost_leaderships(&extent));
    facts.extend(nodes::controller_move(&extent));
    facts.extend(groups::rebalanced(&extent));
    facts.extend(partitions::truncated(&extent, false));
    facts
}
