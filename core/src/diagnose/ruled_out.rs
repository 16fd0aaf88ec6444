//! The alarming things near an incident that did not cause it, each with the reason.

use std::collections::BTreeSet;

use super::coverage::{may_follow_a_pause, watched_jvm};
use super::episode::{Episode, EpisodeId, Episodes};
use super::fact::Fact;
use super::fit::{Misfit, Trial};
use super::incident::Incident;
use crate::cluster::{Cluster, NodeId, Signal};
use crate::known::Known;
use crate::time::{MINUTE, Millis, SECOND, is_dated};

/// People look this far before and after an incident for its cause.
const LOOKED_BACK: Millis = 5 * MINUTE;
const LOOKED_AHEAD: Millis = MINUTE;
/// No timeout is this short.
const HARMLESS_PAUSE: Millis = SECOND;
/// Fewer warnings than this alarm nobody.
const NOTICEABLE: usize = 5;
const MOST_CANDIDATES: usize = 20;
const MOST_FAILURES: usize = 2;

pub(crate) enum RuledOut<'c> {
    /// A failure of a kind that can cause what was seen fits none of it. `misfit` is the closest that it came.
    Failure { episode: EpisodeId, misfit: Misfit<'c> },
    /// The node's GC log covers the time, and has no pause longer than this.
    GcPauses { node: NodeId, longest: Millis },
    /// This many warnings and errors during the incident are routine. The first holds this string of its wording.
    RoutineWarnings { records: usize, string: &'c str },
}

pub(super) fn find<'c>(incident: &Incident, episodes: &Episodes<'c>) -> Vec<Fact<'c, RuledOut<'c>>> {
    if !is_dated(incident.start) {
        return Vec::new();
    }
    let root = &episodes[incident.root];
    let mut facts = failures(incident, episodes);
    facts.extend(harmless_pauses(incident, root));
    facts.extend(routine_warnings(root.cluster(), incident));
    facts
}

fn failures<'c>(incident: &Incident, episodes: &Episodes<'c>) -> Vec<Fact<'c, RuledOut<'c>>> {
    // The first episode of each rule stands for the others.
    let mut kinds = BTreeSet::new();
    let serious = incident.root_and_members().map(|id| &*episodes[id]).filter(|episode| episode.is_serious());
    let effects: Vec<&Episode> = serious.filter(|episode| kinds.insert(episode.kind)).collect();

    let mut facts = Vec::new();
    for id in nearby_root_causes(incident, episodes).into_iter().take(MOST_CANDIDATES) {
        if facts.len() < MOST_FAILURES
            && let Some(misfit) = closest_misfit(&episodes[id], &effects)
        {
            let claim = RuledOut::Failure { episode: id, misfit };
            facts.push(Fact::new(claim, Known::Inferred).shown_by([episodes[id].first_signal()]));
        }
    }
    facts
}

/// The episodes outside the incident that could be a root, the nearest to its start first.
fn nearby_root_causes(incident: &Incident, episodes: &Episodes) -> Vec<EpisodeId> {
    let from = episodes.raw.partition_point(|episode| episode.first < incident.start - LOOKED_BACK);
    let to = episodes.raw.partition_point(|episode| episode.first <= incident.end + LOOKED_AHEAD);
    let mut nearby: Vec<EpisodeId> = (from..to).map(EpisodeId::new).collect();
    nearby.retain(|id| {
        let episode = &episodes[*id];
        let could_be_a_root = episode.rule.root_cause && !episode.rule.change;
        could_be_a_root && looks_guilty(episode) && incident.members.binary_search(id).is_err()
    });
    nearby.sort_by_key(|&id| episodes[id].first.abs_diff(incident.start));
    nearby
}

/// Nobody suspects a harmless INFO line, such as that of a new group with no stored position, unless it tells of a pause.
fn looks_guilty(episode: &Episode) -> bool {
    episode.is_serious() || episode.longest().is_some() || episode.signals.iter().any(|signal| signal.is_alarming())
}

/// Returns `None` if the candidate fits some effect, or is of a rule that none of them names as a cause.
fn closest_misfit<'c>(candidate: &Episode<'c>, effects: &[&Episode<'c>]) -> Option<Misfit<'c>> {
    let mut closest = None;
    for effect in effects {
        for by in effect.rule.caused_by.iter().filter(|by| !by.excuses && by.rule.contains(&candidate.rule.id)) {
            closest = closest.max(Some(match Trial::new(effect, by).fit(candidate) {
                Ok(fit) if fit.is_weak => Misfit::Outweighed,
                Ok(_) => return None,
                Err(misfit) => misfit,
            }));
        }
    }
    closest
}

fn harmless_pauses<'c>(incident: &Incident, root: &Episode<'c>) -> Option<Fact<'c, RuledOut<'c>>> {
    let jvm = if may_follow_a_pause(root) { watched_jvm(root)? } else { return None };
    let since = root.start.min(incident.start) - LOOKED_BACK;
    let until = jvm.stops.partition_point(|stop| stop.start <= incident.end);
    let near = jvm.stops[..until].iter().rev().take_while(|stop| stop.end >= since);
    let longest = near.map(|stop| stop.end - stop.start).max().unwrap_or(0);
    // Many short stalls add up, so any stall leaves the question open unless it is the safepoint of such a pause.
    let mut stalls = jvm.stalls.iter().filter(|stall| stall.start <= incident.end && stall.end >= since);
    if longest >= HARMLESS_PAUSE || stalls.any(|stall| stall.end - stall.start > 2 * longest) {
        return None;
    }
    Some(Fact::new(RuledOut::GcPauses { node: jvm.node, longest }, Known::Seen).shown_by_sources(jvm.sources()))
}

/// The warnings and errors during the incident that only a routine event matches.
fn routine_warnings<'c>(cluster: &'c Cluster<'c>, incident: &Incident) -> Option<Fact<'c, RuledOut<'c>>> {
    let from = cluster.signals.partition_point(|signal| signal.time < incident.start);
    let to = cluster.signals.partition_point(|signal| signal.time <= incident.end);
    let records = cluster.signals[from..to.max(from)].chunk_by(Signal::is_of_same_record);
    let mut routine = records.filter(|record| record.iter().all(|signal| is_routine_warning(cluster, signal)));
    let example = &routine.next()?[0];
    let records = 1 + routine.count();
    if records < NOTICEABLE {
        return None;
    }
    let (_, text) = cluster.catalog.quotes.get(example.quote);
    let strings = &cluster.rules.wordings(example.kind()).get(example.wording())?.contains;
    let string = strings.iter().find(|string| text.contains(string.as_str()))?;
    Some(Fact::new(RuledOut::RoutineWarnings { records, string }, Known::Seen).shown_by([example]))
}

fn is_routine_warning(cluster: &Cluster, signal: &Signal) -> bool {
    signal.is_alarming() && cluster.rules.event(signal.kind()).is_some_and(|event| event.routine)
}
