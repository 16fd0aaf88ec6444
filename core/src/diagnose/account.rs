//! All that there is to say of one incident: how it unfolded, what it did, and what to do.

use std::collections::BTreeMap;

use super::blind_spots::{self, BlindSpot};
use super::episode::{EpisodeId, Episodes};
use super::fact::Fact;
use super::impact::{self, Impact};
use super::incident::Incident;
use super::link::{Links, ancestry};
use super::recent_changes;
use super::ruled_out::{self, RuledOut};
use super::state::States;
use super::suspect::{self, Suspect};
use super::wanted_logs::{self, WantedLog};
use crate::cluster::{Signal, SourceId};
use crate::rule::{Advice, When};
use crate::time::Millis;
use crate::vocabulary::Confidence;

#[derive(Default)]
pub(crate) struct Account<'c> {
    pub milestones: Vec<Milestone<'c>>,
    /// Each piece of advice comes with the episode that it addresses.
    pub advice: Vec<(EpisodeId, &'c Advice)>,
    /// The gravest comes first.
    pub impact: Vec<Fact<'c, Impact<'c>>>,
    /// These could show a cause that was not found.
    pub wanted_logs: Vec<WantedLog>,
    pub suspect: Option<Fact<'c, Suspect>>,
    /// These are not among its members. The latest comes first.
    pub changes: Vec<EpisodeId>,
    pub ruled_out: Vec<Fact<'c, RuledOut<'c>>>,
    pub blind_spots: Vec<Fact<'c, BlindSpot<'c>>>,
}

/// An episode's beginning or its recovery.
pub(crate) struct Milestone<'c> {
    pub time: Millis,
    pub episode: EpisodeId,
    pub is_recovery: bool,
    pub signal: &'c Signal,
}

/// Orders the milestones of one millisecond.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    /// A cause, which has fewer ancestors, comes before its effect.
    Beginning { ancestors: usize, episode: EpisodeId },
    /// One record can end several episodes, and is listed once.
    Recovery { source: SourceId, line: u32 },
}

impl<'c> Account<'c> {
    pub(super) fn new(incident: &Incident, episodes: &Episodes<'c>, links: &Links, states: &States<'c>) -> Self {
        Self {
            milestones: milestones(incident, episodes, links),
            advice: advice(incident, episodes, states),
            impact: impact::find(incident, episodes, states),
            wanted_logs: match incident.confidence {
                Confidence::Unknown => wanted_logs::find(incident, &episodes[incident.root], states),
                _ => Vec::new(),
            },
            ..Self::default()
        }
    }

    pub(crate) fn end(&self, incident: &Incident) -> Millis {
        impact::healed_at(incident, &self.impact)
    }

    /// Adds what takes a search of all that happened around the incident.
    pub(super) fn examined(self, incident: &Incident, episodes: &Episodes<'c>, states: &States<'c>) -> Self {
        Self {
            suspect: if incident.confidence == Confidence::Unknown {
                suspect::find(incident, episodes, states)
            } else {
                None
            },
            changes: recent_changes::find(incident, episodes),
            ruled_out: ruled_out::find(incident, episodes),
            blind_spots: blind_spots::find(incident, episodes),
            ..self
        }
    }
}

/// When each episode began that is serious or led to one that is, and when it recovered.
fn milestones<'c>(incident: &Incident, episodes: &Episodes<'c>, links: &Links) -> Vec<Milestone<'c>> {
    let serious = incident.members.iter().filter(|&&member| episodes[member].is_serious());
    let mut milestones = BTreeMap::new();
    for id in serious.flat_map(|&member| ancestry(links, member)) {
        let episode = &episodes[id];
        let turn = Turn::Beginning { ancestors: ancestry(links, id).count(), episode: id };
        let beginning =
            Milestone { time: episode.first, episode: id, is_recovery: false, signal: episode.first_signal() };
        milestones.entry((beginning.time, turn)).or_insert(beginning);
        if let Some(signal) = episode.shown_over_by() {
            let turn = Turn::Recovery { source: signal.source(), line: signal.line };
            let recovery = Milestone { time: signal.time, episode: id, is_recovery: true, signal };
            milestones.entry((recovery.time, turn)).or_insert(recovery);
        }
    }
    milestones.into_values().collect()
}

/// The root's advice, and that of the effects which its fix would not cure. The other effects' advice is for when they
/// stand alone, and can do harm here: a stalled host needs no larger heap.
fn advice<'c>(incident: &Incident, episodes: &Episodes<'c>, states: &States) -> Vec<(EpisodeId, &'c Advice)> {
    let status = if incident.is_over() { When::Over } else { When::Open };
    let (mut advised_rules, mut advice) = (Vec::new(), Vec::new());
    for id in incident.root_and_members() {
        let episode = &episodes[id];
        let needs_advice = id == incident.root || (episode.rule.outlasts_cause && episode.is_serious());
        if needs_advice && !advised_rules.contains(&episode.kind) {
            advised_rules.push(episode.kind);
            let fitting = episode.scope.fitting_advice(episode.rule, status).filter(|advice| {
                advice.without_logs.is_none_or(|log| wanted_logs::if_missing(log, incident, episode, states).is_some())
            });
            advice.extend(fitting.map(|advice| (id, advice)));
        }
    }
    advice
}
