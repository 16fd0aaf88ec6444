//! Writes an incident with its account.

use itertools::Itertools;

use super::place::{finding_id, path_and_line, time};
use super::steps::{self, StepWriter};
use super::{data_loss, effects, key, sentences, values};
use crate::diagnose::{Account, EpisodeId, Episodes, Incident, Links, Milestone, Suspect};
use crate::report;
use crate::vocabulary::Confidence;

pub(super) fn in_full<'c>(
    incident: &Incident,
    account: &Account<'c>,
    episodes: &Episodes<'c>,
    links: &Links,
) -> report::Incident {
    let root = &episodes[incident.root];
    let cluster = root.cluster();
    // The logs of one client say little of what many share.
    let is_shared = account.suspect.as_ref().is_some_and(|fact| matches!(fact.claim, Suspect::SomethingShared { .. }));
    let is_unexplained = incident.confidence == Confidence::Unknown && !is_shared;
    report::Incident {
        findings: incident.members.iter().map(|&member| finding_id(member)).collect(),
        end: time(cluster, account.end(incident)),
        alternatives: alternatives(incident, episodes, links),
        changes: account.changes.iter().map(|&change| beginning(change, episodes)).collect(),
        links: links_of(incident, episodes, links),
        timeline: account.milestones.iter().map(|milestone| happening(milestone, episodes)).collect(),
        advice: steps::of_incident(incident, account, episodes),
        look_next: if is_unexplained { sentences::look_next(&account.wanted_logs, root) } else { None },
        suspect: account.suspect.as_ref().and_then(|fact| sentences::suspect(cluster, &fact.claim)),
        impact: effects::sentences(cluster, &account.impact),
        effects: effects::list(cluster, &account.impact),
        data_loss: Some(data_loss::of(incident, account, episodes)),
        not_the_cause: (account.ruled_out.iter())
            .filter_map(|fact| sentences::ruled_out(&fact.claim, incident, episodes))
            .collect(),
        not_seen: (account.blind_spots.iter())
            .filter_map(|fact| sentences::blind_spot(&fact.claim, incident, episodes))
            .collect(),
        ..in_outline(incident, episodes)
    }
}

/// Has just enough to list it.
pub(super) fn in_outline(incident: &Incident, episodes: &Episodes) -> report::Incident {
    let cluster = episodes[incident.root].cluster();
    report::Incident {
        key: key::of(incident, episodes),
        cluster: None,
        coincides_with: Vec::new(),
        severity: incident.severity,
        status: incident.status,
        start: time(cluster, incident.start),
        end: time(cluster, incident.end),
        root: finding_id(incident.root),
        confidence: incident.confidence,
        findings: [incident.root, incident.gravest].into_iter().sorted().dedup().map(finding_id).collect(),
        links: Vec::new(),
        alternatives: Vec::new(),
        changes: Vec::new(),
        timeline: Vec::new(),
        advice: Vec::new(),
        look_next: None,
        suspect: None,
        impact: Vec::new(),
        effects: Vec::new(),
        data_loss: None,
        not_the_cause: Vec::new(),
        not_seen: Vec::new(),
    }
}

fn links_of(incident: &Incident, episodes: &Episodes, links: &Links) -> Vec<report::Link> {
    let mut written = Vec::new();
    for &effect in &incident.members {
        let Some(link) = &links[effect] else { continue };
        written.push(report::Link {
            cause: finding_id(link.cause),
            effect: finding_id(effect),
            reason: link.by.reason.text(|name| values::of_link(&episodes[link.cause], &episodes[effect], name)),
            seen: link.is_seen(),
        });
    }
    written
}

fn alternatives<'c>(incident: &Incident, episodes: &Episodes<'c>, links: &Links) -> Vec<report::Alternative> {
    let mut written = Vec::new();
    for rival in &incident.rivals {
        let (Some(by), cause) = (rival.by(links), &episodes[rival.cause]) else { continue };
        let reason = by.reason.text(|name| values::of_link(cause, &episodes[rival.effect], name));
        let check = cause.scope.first_check(cause.rule);
        let (check, command) = check.and_then(|check| StepWriter::new(incident, episodes).write(check, cause)).unzip();
        written.push(report::Alternative {
            root: finding_id(rival.cause),
            reason: format!("{} That fits too: {reason}.", values::summary(cause)),
            check,
            command: command.flatten(),
        });
    }
    written
}

fn beginning(id: EpisodeId, episodes: &Episodes) -> report::Happening {
    let episode = &episodes[id];
    happening(
        &Milestone { time: episode.first, episode: id, is_recovery: false, signal: episode.first_signal() },
        episodes,
    )
}

fn happening(milestone: &Milestone, episodes: &Episodes) -> report::Happening {
    let episode = &episodes[milestone.episode];
    let cluster = episode.cluster();
    let (path, line) = path_and_line(cluster, milestone.signal);
    report::Happening {
        time: time(cluster, milestone.time),
        finding: finding_id(milestone.episode),
        recovery: milestone.is_recovery,
        text: if milestone.is_recovery { values::title(cluster, milestone.signal) } else { values::summary(episode) },
        path,
        line,
    }
}
