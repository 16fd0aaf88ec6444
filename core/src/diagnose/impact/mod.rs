//! What an incident did to partitions, nodes, records, tasks and groups.
//!
//! Other incidents may overlap this one, so only what lies within its `extent` counts: its own brokers, partitions and
//! groups, at its own time.

mod extent;
mod groups;
mod kinds;
mod last_sign;
mod leaderless;
mod nodes;
mod outages;
mod partitions;
mod tasks;

use self::extent::{Extent, LEADERS_RETURN_WITHIN};
pub(crate) use self::kinds::{Impact, PartitionImpact};
use super::episode::Episodes;
use super::fact::Fact;
use super::incident::{Incident, Window};
use super::late_recovery::PROMPT_RECOVERY;
use super::state::States;
use crate::time::{Millis, NO_TIME};
use crate::tolerance::CLOCK_SKEW;

/// The gravest comes first.
pub(super) fn find<'c>(incident: &Incident, episodes: &Episodes<'c>, states: &States<'c>) -> Vec<Fact<'c, Impact<'c>>> {
    if incident.end == NO_TIME {
        return Vec::new();
    }
    let extent = Extent::new(incident, episodes, states);
    let mut facts = Vec::new();
    facts.extend(partitions::wiped(&extent));
    facts.extend(partitions::truncated(&extent, true));
    facts.extend(leaderless::find(&extent));
    facts.extend(nodes::no_controller(&extent));
    facts.extend(partitions::under_replicated(&extent));
    facts.extend(nodes::absent(&extent));
    facts.extend(nodes::lagging(&extent));
    facts.extend(nodes::lost_leaderships(&extent));
    facts.extend(nodes::controller_move(&extent));
    facts.extend(tasks::dead(&extent));
    facts.extend(groups::rebalanced(&extent));
    facts.extend(partitions::truncated(&extent, false));
    facts
}

/// A broker's return ends its incident only once its replicas have caught up too.
pub(super) fn healed_at(incident: &Incident, impact: &[Fact<Impact>]) -> Millis {
    let healed = impact.iter().filter_map(|fact| fact.claim.healed_at());
    let soon = healed.filter(|&time| incident.is_over() && time - incident.end <= PROMPT_RECOVERY);
    soon.fold(incident.end, Millis::max)
}

/// Whether the incident overlaps the window, if only with what it did.
pub(super) fn reaches_into<'c>(
    window: Window,
    incident: &Incident,
    episodes: &Episodes<'c>,
    states: &States<'c>,
) -> bool {
    let does_until = |end| window.overlaps(incident.start, end);
    does_until(incident.end)
        || (does_until(incident.end + PROMPT_RECOVERY)
            && does_until(healed_at(incident, &find(incident, episodes, states))))
}

/// Whether something that the incident did is still so when the logs end.
pub(super) fn outlasts_the_logs<'c>(incident: &Incident, episodes: &Episodes<'c>, states: &States<'c>) -> bool {
    // The whole impact takes a pass over all partitions, so it is worked out only if anything at all stays open.
    let around = incident.start - LEADERS_RETURN_WITHIN..=incident.end + CLOCK_SKEW;
    let mut nodes = incident.members.iter().filter_map(|&member| episodes[member].node);
    let may_do_so = states.may_have_unended_trouble_in(around.clone())
        || nodes.any(|node| states.absences.overlapping(node, &around).iter().any(|it| it.interval.end.is_none()));
    may_do_so && find(incident, episodes, states).iter().any(|fact| fact.claim.is_unended())
}
