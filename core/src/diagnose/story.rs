//! Puts episodes and incidents into words: summaries, evidence, timelines and advice.

use std::collections::BTreeMap;

use super::episode::Episode;
use super::incident::Incident;
use super::link::{Links, ancestry};
use super::state::States;
use super::{blind_spots, finding_id, impact, ruled_out, suspect, values};
use crate::cluster::{Cluster, Signal};
use crate::name;
use crate::report::{self, Confidence, Evidence, Finding, Status};
use crate::rule::{self, Template, When};

/// The captures that a finding lists as its subjects.
const SUBJECTS: [&str; 4] = [name::PARTITION, name::TOPIC, name::GROUP, name::CLIENT];
const MOST_SUBJECTS: usize = 1000;

pub(super) fn finding(cluster: &Cluster, index: usize, episode: &Episode) -> Finding {
    let subjects =
        SUBJECTS.into_iter().map(|name| (name, episode.values(name))).filter(|(_, values)| !values.is_empty());
    let owned = |values: Vec<&str>| values.into_iter().take(MOST_SUBJECTS).map(str::to_owned).collect();
    Finding {
        subjects: subjects.map(|(name, values)| (name.to_owned(), owned(values))).collect(),
        evidence: evidence(cluster, episode),
        ..finding_in_outline(cluster, index, episode)
    }
}

/// Without subjects and evidence.
pub(super) fn finding_in_outline(cluster: &Cluster, index: usize, episode: &Episode) -> Finding {
    Finding {
        id: finding_id(index),
        rule: episode.rule.id.clone(),
        severity: episode.severity,
        node: node_name(cluster, episode),
        summary: summary(episode),
        because: episode.because.map(|because| text(because, episode)),
        count: episode.lines.len(),
        first: cluster.clock.time(episode.first),
        last: cluster.clock.time(episode.last),
        recovered: episode.recovery.and_then(|recovery| cluster.clock.time(recovery.time)),
        subjects: BTreeMap::new(),
        evidence: Vec::new(),
    }
}

fn node_name(cluster: &Cluster, episode: &Episode) -> Option<String> {
    Some(cluster.nodes.name(episode.node?)?.to_owned())
}

fn text(template: &Template, episode: &Episode) -> String {
    template.text(|name| values::of_episode(episode, name))
}

pub(super) fn summary(episode: &Episode) -> String {
    episode.rule.summary.as_ref().map_or_else(|| episode.rule.title.clone(), |summary| text(summary, episode))
}

pub(super) fn quote(cluster: &Cluster, line: &Signal) -> Evidence {
    let path = cluster.logs.source(line.source).path.to_string();
    let (line, text) = cluster.logs.quote(line);
    Evidence { path, line, text }
}

/// The first line, the longest occurrence, the first of a few other wordings, and one of the last.
fn evidence(cluster: &Cluster, episode: &Episode) -> Vec<Evidence> {
    const MOST_WORDINGS: usize = 3;
    let mut chosen: Vec<&Signal> = Vec::new();
    for &line in &episode.lines {
        if chosen.len() < MOST_WORDINGS
            && !chosen.iter().any(|other| (other.kind, other.wording) == (line.kind, line.wording))
        {
            chosen.push(line);
        }
    }
    for line in episode.longest().into_iter().chain(episode.lines.last().copied()) {
        if !chosen.iter().any(|other| other.quote == line.quote) {
            chosen.push(line);
        }
    }
    chosen.sort_by_key(|line| line.time);
    chosen.into_iter().map(|line| quote(cluster, line)).collect()
}

/// Without `states`, leaves out the parts that take a search of all that happened around it.
pub(super) fn incident<'c>(
    cluster: &Cluster,
    incident: &Incident,
    episodes: &[Episode<'c>],
    links: &Links,
    states: Option<&States<'c>>,
) -> report::Incident {
    let root = &episodes[incident.root];
    let link = |&effect: &usize| {
        let link = links[effect]?;
        let reason = link.by.reason.text(|name| values::of_link(&episodes[link.cause], &episodes[effect], name));
        Some(report::Link { cause: finding_id(link.cause), effect: finding_id(effect), reason, seen: link.is_seen })
    };
    let is_unknown = incident.confidence == Confidence::Unknown;
    let look_next = root.rule.look_next.as_ref().filter(|_| is_unknown);
    report::Incident {
        findings: incident.members.iter().map(|&member| finding_id(member)).collect(),
        links: incident.members.iter().filter_map(link).collect(),
        timeline: timeline(cluster, incident, episodes, links),
        advice: advice(incident, episodes),
        look_next: look_next.map(|template| text(template, root)),
        suspect: states.filter(|_| is_unknown).and_then(|states| suspect::sentence(states, incident, root)),
        impact: states.map(|states| impact::sentences(states, incident, episodes)).unwrap_or_default(),
        not_the_cause: states.map(|_| ruled_out::sentences(incident, episodes)).unwrap_or_default(),
        not_seen: states.map(|_| blind_spots::sentences(incident, episodes)).unwrap_or_default(),
        ..incident_in_outline(cluster, incident)
    }
}

/// Enough to list it.
pub(super) fn incident_in_outline(cluster: &Cluster, incident: &Incident) -> report::Incident {
    report::Incident {
        severity: incident.severity,
        status: incident.status,
        start: cluster.clock.time(incident.start),
        end: cluster.clock.time(incident.end),
        root: finding_id(incident.root),
        confidence: incident.confidence,
        findings: vec![finding_id(incident.root)],
        links: Vec::new(),
        timeline: Vec::new(),
        advice: Vec::new(),
        look_next: None,
        suspect: None,
        impact: Vec::new(),
        not_the_cause: Vec::new(),
        not_seen: Vec::new(),
    }
}

/// When each finding began that is serious or led to one that is, and when it recovered.
fn timeline(cluster: &Cluster, incident: &Incident, episodes: &[Episode], links: &Links) -> Vec<report::Happening> {
    let serious = incident.members.iter().filter(|&&member| episodes[member].is_serious());
    let mut entries = BTreeMap::new();
    for member in serious.flat_map(|&member| ancestry(links, member)) {
        let episode = &episodes[member];
        let entry = |time, line: &Signal, text, recovery| {
            let (path, line) = cluster.logs.place(line);
            report::Happening {
                time: cluster.clock.time(time),
                finding: finding_id(member),
                recovery,
                text,
                path,
                line,
            }
        };
        // A cause comes before an effect that is logged in the same millisecond.
        let depth = ancestry(links, member).count();
        entries
            .entry((episode.first, false, depth, member))
            .or_insert_with(|| entry(episode.first, episode.lines[0], summary(episode), false));
        if let Some(recovery) = episode.recovery {
            let key = (recovery.time, true, recovery.source as usize, recovery.line as usize);
            entries.entry(key).or_insert_with(|| entry(recovery.time, recovery, event_title(cluster, recovery), true));
        }
    }
    entries.into_values().collect()
}

pub(super) fn event_title(cluster: &Cluster, line: &Signal) -> String {
    let node = cluster.subject(line, cluster.rules.about(line.kind));
    match (cluster.rules.rule(line.kind), cluster.rules.event(line.kind)) {
        (Some(rule), _) => rule.title.clone(),
        (_, Some(rule::Event { title: Some(title), .. })) => {
            title.text(|name| values::of_line(cluster, line, node, name))
        }
        (_, event) => event.map(|event| event.id.replace('-', " ")).unwrap_or_default(),
    }
}

/// The root's advice, and that of effects which its fix would not cure. The other effects' advice is for when they
/// stand alone, and can do harm here: a stalled host needs no larger heap.
fn advice(incident: &Incident, episodes: &[Episode<'_>]) -> Vec<report::Advice> {
    let lasting = |&member: &usize| episodes[member].rule.outlasts_cause && episodes[member].is_serious();
    let status = if matches!(incident.status, Status::Recovered | Status::Stopped) { When::Over } else { When::Open };
    let mut advised = Vec::new();
    let mut steps: Vec<report::Advice> = Vec::new();
    for member in std::iter::once(incident.root).chain(incident.members.iter().copied().filter(lasting)) {
        let episode = &episodes[member];
        if advised.contains(&episode.kind) {
            continue;
        }
        advised.push(episode.kind);
        let (version, mode, library) = (episode.scope.broker_version(), episode.scope.mode(), episode.scope.library());
        for advice in episode.rule.advice.iter().filter(|advice| advice.fits(version, mode, library, status)) {
            let command = advice
                .command
                .as_ref()
                .map(|command| command.command(|name| values::of_incident(episode, incident, episodes, name)));
            if command.is_none() || steps.iter().all(|step| step.command != command) {
                let text = text(&advice.text, episode);
                steps.push(report::Advice {
                    finding: finding_id(member),
                    step: advice.step,
                    risk: advice.risk,
                    text,
                    command,
                });
            }
        }
    }
    steps.sort_by_key(|step| step.step);
    steps
}
